#include "modenet/tensor/leading_spectrum.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "modenet/core/random.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/dense.h"
#include "modenet/linalg/square_svd.h"

namespace modenet {
namespace {

// Vectors beyond those that are wanted, which let the last of them converge.
constexpr Index oversampling = 8;
constexpr int mostPasses = 20;
// The last pass is seen to lower the squared error by less than this share of it, or by no more than rounding.
constexpr double leastPassGain = 3e-4;
constexpr double roundingGain = 1e-14;

// Adds what a panel of the unfolding's columns gives to a total. `along` is the panel in the coordinates of the
// vectors.
using AddPanel = std::function<void(Tensor& total, const MatrixView<double>& panel, const MatrixView<double>& along)>;

// One pass over the tensor, in which each panel is used twice while it is in the cache.
Tensor sumOverPanels(const Tensor& tensor, Index mode, const Tensor& vectors, const Shape& shape, ThreadPool& pool,
                     const AddPanel& add) {
  constexpr Index valuesInPanel = 1 << 16;
  const ModeLayout layout = ModeLayout::of(tensor.shape(), mode);
  const Index width = std::clamp<Index>(valuesInPanel / layout.size / 12, 4, 14) * 12;
  const Index shares = pool.threadsFor(static_cast<double>(tensor.size()) * static_cast<double>(vectors.rows()));
  std::vector<Tensor> totals(shares);
  pool.forEach(shares, [&](Index share, int) {
    totals[share] = Tensor::zeros(shape);
    Tensor panels({layout.size, width});
    Tensor coordinates({vectors.rows(), width});
    for (Index first = share * width; first < layout.columns(); first += shares * width) {
      const Index count = std::min(width, layout.columns() - first);
      const MatrixView<double> panel{panels.data(), layout.size, count};
      const MatrixView<double> along{coordinates.data(), vectors.rows(), count};
      gatherColumns(panel, tensor.data(), layout, first);
      multiply(along, vectors.matrix(), panel);
      add(totals[share], panel, along);
    }
  });
  for (Index share = 1; share < shares; ++share)
    addScaled(totals[0].data(), totals[0].data(), 1.0, totals[share].data(), totals[0].size());
  return std::move(totals[0]);
}

}  // namespace

bool isLongMode(ModeLayout layout, Index rank) {
  // Up to this side the whole spectrum takes a few milliseconds, and is always worth having.
  constexpr double shortSide = 128;
  const auto side = static_cast<double>(std::min(layout.size, layout.columns()));
  const auto length = static_cast<double>(std::max(layout.size, layout.columns()));
  const auto block = static_cast<double>(rank + oversampling);
  // In multiply-adds for each value: a Gram matrix and its SVD, against some six passes of two products.
  return side > std::max(shortSide, 3 * block) && side / 2 + 12 * side * side / length > 12 * block;
}

Spectrum leadingSpectrum(const Tensor& tensor, Index mode, Index rank, ThreadPool& pool) {
  const double squares = squaredNorm(tensor.data(), tensor.size());
  Tensor basis({rank + oversampling, tensor.shape()[mode]});
  Random random(1);
  for (double& value : basis.values()) value = random.uniform(-1, 1);
  for (int pass = 1; pass <= mostPasses; ++pass) {
    const Tensor next =
        sumOverPanels(tensor, mode, basis, basis.shape(), pool,
                      [](Tensor& total, const MatrixView<double>& panel, const MatrixView<double>& along) {
                        multiply(total.matrix(), along, panel.transposed(), Write::Add);
                      });
    const auto captured = [&] {
      const SquareSvd svd(product(next.matrix(), basis.matrix().transposed()), pool);
      return std::accumulate(svd.values().begin(), svd.values().begin() + rank, 0.0);
    };
    // Both bound from below what the best vectors hold of the tensor, and they meet at those.
    const double before = pass > 1 ? captured() : 0;
    basis = next;
    orthonormalizeRows(basis);
    if (pass > 1 && captured() - before <= leastPassGain * std::abs(squares - before) + roundingGain * squares) break;
  }
  Spectrum spectrum =
      modeSvd(modeProduct(tensor, basis.matrix(), mode, pool), mode, [rank](const auto&) { return rank; }, pool);
  spectrum.values.resize(rank);
  spectrum.vectors = product(spectrum.vectors.matrix(), basis.matrix());
  return spectrum;
}

double squaresOutside(const Tensor& tensor, Index mode, const Tensor& vectors, ThreadPool& pool) {
  return *sumOverPanels(tensor, mode, vectors, {1}, pool,
                        [&](Tensor& total, const MatrixView<double>& panel, const MatrixView<double>& along) {
                          scale(along.data, -1.0, along.rows * along.cols);
                          multiply(panel, vectors.matrix().transposed(), along, Write::Add);
                          *total.data() += squaredNorm(panel.data, panel.rows * panel.cols);
                        })
              .data();
}

}  // namespace modenet
