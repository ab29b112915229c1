#include "modenet/tensor/hosvd.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/tensor/mode_svd.h"

namespace modenet {
namespace {

// A singular value this far below the largest is rounding error.
constexpr double roundingLevel = 5e-14;
constexpr Index defaultMaskIterations = 500;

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

// The largest entry is made positive; among entries that tie to within rounding, the first.
void fixSigns(Tensor& vectors) {
  for (Index row = 0; row < vectors.rows(); ++row) {
    const std::span vector(vectors.row(row), vectors.cols());
    double largest = 0;
    for (const double value : vector) largest = std::abs(value) > std::abs(largest) * (1 + 1e-9) ? value : largest;
    if (largest < 0) scale(vector.data(), -1.0, vectors.cols());
  }
}

// Take the last mode first, while the tensor is small: its product is the slowest.
void expandMode(Tucker& tucker, std::size_t k, ThreadPool& pool) {
  writeModeProduct(tucker.core, tucker.core, tucker.factors[k].matrix().transposed(), tucker.modes[k], pool);
}

// Every large product is written into the core, which has the room of x from the start. So memory stays bounded,
// whatever the ranks.
class Decomposer {
 public:
  Decomposer(HosvdOptions options, double squares, ThreadPool& pool)
      : options_(std::move(options)), squares_(squares), pool_(&pool) {}

  // Takes the modes in turn, each on what the ones before it left. The errors are orthogonal to each other, so the
  // discarded singular values add up to the true error, with no difference of large numbers.
  // x may be the core itself.
  void truncate(Tucker& tucker, const Tensor& x) const {
    tucker.modes = options_.modes;
    tucker.factors.clear();
    tucker.singularValues.clear();
    double discarded = 0;
    for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
      const Tensor& rest = k == 0 ? x : tucker.core;
      const auto choose = [&](const std::vector<double>& values) { return chooseRank(values, k, discarded); };
      Spectrum spectrum = modeSvd(rest, tucker.modes[k], choose, *pool_);
      for (std::size_t i = spectrum.vectors.rows(); i < spectrum.values.size(); ++i)
        discarded += spectrum.values[i] * spectrum.values[i];
      fixSigns(spectrum.vectors);
      writeModeProduct(tucker.core, rest, spectrum.vectors.matrix(), tucker.modes[k], *pool_);
      tucker.factors.push_back(std::move(spectrum.vectors));
      tucker.singularValues.push_back(std::move(spectrum.values));
    }
    tucker.relativeError = relative(discarded);
  }

  Tucker iterate(Tensor x) {
    Tucker tucker{Tensor(x.shape())};
    truncate(tucker, x);
    for (Index sweep = 0; sweep < options_.iterations.value_or(0); ++sweep) {
      const double before = squaredNorm(tucker.core.data(), tucker.core.size());
      improve(tucker, x);
      if (squaredNorm(tucker.core.data(), tucker.core.size()) - before <= 1e-15 * squares_) break;
    }
    Tensor& residual = expand(tucker);
    addScaled(residual.data(), residual.data(), -1.0, x.data(), x.size());
    tucker.relativeError = relative(squaredNorm(residual.data(), residual.size()));
    project(tucker, x);
    return tucker;
  }

  // Expectation-maximisation: the missing values start at the mean, and then take those of the fit.
  Tucker fitObserved(Tensor x) {
    const auto observed =
        static_cast<double>(x.size() - std::count(options_.observed, options_.observed + x.size(), 0));
    const double mean = std::accumulate(x.data(), x.data() + x.size(), 0.0) / observed;
    for (Index i = 0; i < x.size(); ++i) x.data()[i] = options_.observed[i] != 0 ? x.data()[i] : mean;
    Tucker tucker{Tensor(x.shape())};
    truncate(tucker, x);
    double error = refill(x, tucker);
    for (Index round = 0; round < options_.iterations.value_or(defaultMaskIterations) && error > roundingLevel;
         ++round) {
      if (options_.tolerance) {
        truncate(tucker, x);
      } else {
        improve(tucker, x);
      }
      const double before = std::exchange(error, refill(x, tucker));
      if (std::abs(before - error) <= 1e-7 * error) break;
    }
    project(tucker, tucker.core);
    Tucker filled{std::move(x)};
    truncate(filled, filled.core);
    tucker.singularValues = std::move(filled.singularValues);
    tucker.relativeError = error;
    return tucker;
  }

  // Truncating one mode spoils the orthogonality of the core in the others. Rotating within the factors' spans mends
  // it.
  void makeCanonical(Tucker& tucker) const {
    for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
      const Tensor rotation = leadingVectors(tucker.core, tucker, k);
      Tensor factor = product(rotation.matrix(), tucker.factors[k].matrix());
      fixSigns(factor);
      const Tensor signedRotation = product(factor.matrix(), tucker.factors[k].matrix().transposed());
      writeModeProduct(tucker.core, tucker.core, signedRotation.matrix(), tucker.modes[k], *pool_);
      tucker.factors[k] = std::move(factor);
    }
  }

 private:
  [[nodiscard]] double relative(double squares) const { return squares_ > 0 ? std::sqrt(squares / squares_) : 0; }

  [[nodiscard]] Tensor leadingVectors(const Tensor& x, const Tucker& tucker, std::size_t k) const {
    const Index rank = tucker.factors[k].rows();
    return modeSvd(x, tucker.modes[k], [rank](const std::vector<double>&) { return rank; }, *pool_).vectors;
  }

  [[nodiscard]] Index chooseRank(const std::vector<double>& values, std::size_t k, double discarded) const {
    if (!options_.ranks.empty() && !options_.tolerance) return options_.ranks[k];
    Index rank = std::ssize(values);
    if (const double tolerance = options_.tolerance.value_or(0); tolerance > 0) {
      // Each mode may spend an equal share of what is left, less a margin for rounding.
      const double allowed = std::max(0.0, tolerance * (1 - 1e-7) - roundingLevel);
      double budget = (allowed * allowed * squares_ - discarded) / static_cast<double>(options_.modes.size() - k);
      for (; rank > 1 && values[rank - 1] * values[rank - 1] <= budget; --rank)
        budget -= values[rank - 1] * values[rank - 1];
    } else {
      while (rank > 1 && values[rank - 1] <= roundingLevel * values[0]) --rank;
    }
    return options_.ranks.empty() ? rank : std::min(rank, options_.ranks[k]);
  }

  // x times the factors from `first` on, but for `skipped`: in the core, or x itself if there are none.
  const Tensor& project(Tucker& tucker, const Tensor& x, std::size_t first = 0,
                        std::optional<std::size_t> skipped = {}) const {
    const Tensor* projected = &x;
    for (std::size_t k = tucker.modes.size(); k-- > first;) {
      if (k == skipped) continue;
      writeModeProduct(tucker.core, *projected, tucker.factors[k].matrix(), tucker.modes[k], *pool_);
      projected = &tucker.core;
    }
    return *projected;
  }

  // Replaces the core by the whole fit.
  Tensor& expand(Tucker& tucker) const {
    for (std::size_t k = tucker.modes.size(); k-- > 0;) expandMode(tucker, k, *pool_);
    return tucker.core;
  }

  // One sweep of higher-order orthogonal iteration: each factor becomes the best one, given the others.
  void improve(Tucker& tucker, const Tensor& x) {
    const bool narrows = tucker.factors[0].rows() <= tucker.factors[0].cols() / 2;
    for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
      const Tensor& projected = narrows && k > 0 ? project(tucker, narrowed_, 1, k) : project(tucker, x, 0, k);
      tucker.factors[k] = leadingVectors(projected, tucker, k);
      if (k + 1 == tucker.modes.size()) {
        writeModeProduct(tucker.core, projected, tucker.factors[k].matrix(), tucker.modes[k], *pool_);
      } else if (narrows && k == 0) {
        writeModeProduct(narrowed_, x, tucker.factors[0].matrix(), tucker.modes[0], *pool_);
      }
    }
  }

  // Returns the relative error on the observed values, and leaves the whole fit in the core.
  double refill(Tensor& x, Tucker& tucker) const {
    const Tensor& fit = expand(tucker);
    double squares = 0;
    for (Index i = 0; i < x.size(); ++i) {
      if (options_.observed[i] == 0) x.data()[i] = fit.data()[i];
      const double difference = x.data()[i] - fit.data()[i];
      squares += difference * difference;
    }
    return relative(squares);
  }

  HosvdOptions options_;
  double squares_;
  ThreadPool* pool_;
  Tensor narrowed_;  // x on the first factor, which a sweep keeps where that at least halves it
};

}  // namespace

Tucker hosvd(Tensor tensor, HosvdOptions options, ThreadPool& pool) {
  complete(options, tensor.shape());
  const bool masked = options.observed != nullptr;
  if (masked) {
    if (std::count(options.observed, options.observed + tensor.size(), 0) == tensor.size()) {
      fail(ErrorKind::Value, {"mask leaves no value: it must be 1 where x is known and 0 where it is missing."});
    }
    for (Index i = 0; i < tensor.size(); ++i) tensor.data()[i] = options.observed[i] != 0 ? tensor.data()[i] : 0;
  }
  const auto [exponent, squares] = normalize(tensor);
  const bool truncates = !options.ranks.empty() || options.tolerance.value_or(0) > 0;
  const bool iterates = !masked && truncates && options.iterations.value_or(0) > 0;
  Decomposer decomposer(std::move(options), squares, pool);

  const Index room = tensor.size();
  Tucker tucker;
  if (masked) {
    tucker = decomposer.fitObserved(std::move(tensor));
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
