#include "modenet/tensor/hosvd.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/tensor/completion.h"

namespace modenet {
namespace {

void complete(HosvdOptions& options, const Shape& shape) {
  if (shape.empty()) fail(ErrorKind::Shape, {"x is a single number, but it must have at least one axis."});
  if (options.modes.empty()) {
    options.modes.resize(shape.size());
    std::iota(options.modes.begin(), options.modes.end(), 0);
  }
  if (options.ranks.size() == 1) options.ranks.resize(options.modes.size(), Index{options.ranks[0]});
  if (!options.ranks.empty() && options.ranks.size() != options.modes.size()) {
    fail(ErrorKind::Shape,
         {"ranks has ", options.ranks.size(), " entries, but ", options.modes.size(), " modes are decomposed."});
  }
  for (std::size_t k = 0; k < options.modes.size(); ++k) {
    const ModeLayout layout = ModeLayout::of(shape, options.modes[k]);
    if (std::ranges::count(options.modes, options.modes[k]) > 1)
      fail(ErrorKind::Value, {"modes names mode ", options.modes[k], " twice."});
    if (options.ranks.empty()) continue;
    requireValue(options.ranks[k] >= 1, "A rank", static_cast<double>(options.ranks[k]), "at least 1");
    options.ranks[k] = std::min({options.ranks[k], layout.size, layout.columns()});
  }
  const double tolerance = options.tolerance.value_or(0);
  requireValue(tolerance >= 0 && tolerance < 1, "tolerance", tolerance, "at least 0 and below 1");
  requireValue(options.iterations.value_or(0) >= 0, "iterations", static_cast<double>(options.iterations.value_or(0)),
               "at least 0");
}

void multiplyByPowerOfTwo(std::span<double> values, int exponent) {
  if (exponent == 0) return;
  for (double& value : values) value = std::ldexp(value, exponent);
}

// Divides by a power of two where squares would overflow or vanish. Returns that power and the squared norm.
std::pair<int, double> normalize(Tensor& x) {
  const double squares = squaredNorm(x.data(), x.size());
  if (squares > 1e-60 && squares < 1e60) return {0, squares};
  requireFinite<double>(x.values(), x.shape(), "x");
  double largest = 0;
  for (const double value : x.values()) largest = std::max(largest, std::abs(value));
  const int exponent = largest > 0 ? std::ilogb(largest) : 0;
  multiplyByPowerOfTwo(x.values(), -exponent);
  return {exponent, squaredNorm(x.data(), x.size())};
}

}  // namespace

Tucker hosvd(Tensor tensor, HosvdOptions options, ThreadPool& pool) {
  complete(options, tensor.shape());
  // A mask that hides nothing is no mask.
  const bool masked =
      options.observed != nullptr && std::count(options.observed, options.observed + tensor.size(), 0) > 0;
  if (masked) {
    requireCompletable(tensor.shape(), options);
    for (Index i = 0; i < tensor.size(); ++i) tensor.data()[i] = options.observed[i] != 0 ? tensor.data()[i] : 0;
  }
  const auto [exponent, squares] = normalize(tensor);
  const bool truncates = !options.ranks.empty() || options.tolerance.value_or(0) > 0;
  const bool iterates = !masked && truncates && options.iterations.value_or(0) > 0;
  Decomposer decomposer(std::move(options), squares, pool);

  const Index room = tensor.size();
  Tucker tucker;
  if (masked) {
    tucker = completeTensor(std::move(tensor), decomposer);
  } else if (iterates) {
    tucker = decomposer.iterate(std::move(tensor));
  } else {
    tucker.core = std::move(tensor);
    decomposer.truncate(tucker, tucker.core);
  }
  // A copy gives back the room that the core no longer needs.
  if (tucker.core.size() < room) tucker.core = Tensor(tucker.core);
  if (masked || iterates || (truncates && tucker.relativeError > 0)) decomposer.makeCanonical(tucker);

  multiplyByPowerOfTwo(tucker.core.values(), exponent);
  for (std::vector<double>& values : tucker.singularValues) multiplyByPowerOfTwo(values, exponent);
  if (std::isinf(tucker.singularValues[0][0]))
    fail(ErrorKind::Value, {"The largest singular value of x is past 1.8e308. Use a larger unit."});
  return tucker;
}

Tensor reconstruct(Tucker tucker, ThreadPool& pool) {
  for (std::size_t k = tucker.modes.size(); k-- > 0;) {
    expandMode(tucker, k, pool);
    tucker.factors.pop_back();
  }
  return std::move(tucker.core);
}

}  // namespace modenet
