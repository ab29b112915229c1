#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "modenet/core/random.h"
#include "modenet/kernels/product.h"

// Checks the product kernel against a naive one. It needs no test framework, so it also runs on the wasm kernels.
namespace modenet {

// c[m, n] = a[m, k]·b[k, n]. The bits of `layout` transpose a, b and c, and add to c.
struct ProductCase {
  Index m;
  Index n;
  Index k;
  unsigned layout;
  Index margin;
};

// Sizes below, at and above every tile, panel and slab.
inline std::vector<ProductCase> productCases() {
  std::vector<ProductCase> cases;
  for (unsigned layout = 0; layout < 16; ++layout) {
    for (const Index m : {1, 2, 3, 4, 5, 6, 7, 9}) {
      for (const Index n : {1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 15, 16, 17, 21, 28, 32, 33, 37, 50}) {
        for (const Index k : {1, 3, 4, 5, 19}) cases.push_back({m, n, k, layout, (m + n + k) % 2});
      }
    }
    cases.insert(cases.end(), {{5, 6, 1025, layout, 0},
                               {3, 9, 2050, layout, 1},
                               {70, 35, 130, layout, 0},
                               {13, 256, 40, layout, 0},
                               {13, 128, 66, layout, 0}});
  }
  return cases;
}

// A matrix inside a wider one, so that a write past its edge shows.
template <typename T>
struct Operand {
  Operand(Index rows, Index cols, bool transposed, Index margin, std::uint64_t seed)
      : storage((rows + margin) * (cols + margin)),
        view(transposed ? MatrixView<T>{storage.data(), cols, rows, rows + margin}.transposed()
                        : MatrixView<T>{storage.data(), rows, cols, cols + margin}) {
    Random random(seed);
    for (T& value : storage) value = static_cast<T>(random.uniform(-2, 2));
  }

  std::vector<T> storage;
  MatrixView<T> view;
};

template <typename T, typename Kernel = decltype(&multiply<T>)>
bool matchesNaiveProduct(const ProductCase& sizes, Kernel kernel = multiply<T>) {
  const auto [m, n, k, layout, margin] = sizes;
  const Operand<T> a(m, k, (layout & 1U) != 0, margin, 1);
  const Operand<T> b(k, n, (layout & 2U) != 0, margin, 2);
  const Operand<T> c(m, n, (layout & 4U) != 0, margin, 3);
  const Operand<T> expected(m, n, (layout & 4U) != 0, margin, 3);
  const Write write = (layout & 8U) != 0 ? Write::Add : Write::Replace;
  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; j < n; ++j) {
      double sum = write == Write::Add ? expected.view(i, j) : 0;
      for (Index l = 0; l < k; ++l) sum += static_cast<double>(a.view(i, l)) * b.view(l, j);
      expected.view(i, j) = static_cast<T>(sum);
    }
  }
  kernel(c.view, a.view, b.view, write);
  const double tolerance = 8 * static_cast<double>(k + 1) * std::numeric_limits<T>::epsilon();
  for (std::size_t i = 0; i < c.storage.size(); ++i) {
    if (!(std::abs(c.storage[i] - expected.storage[i]) <= tolerance)) return false;
  }
  return true;
}

}  // namespace modenet
