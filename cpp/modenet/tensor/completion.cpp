#include "modenet/tensor/completion.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/random.h"
#include "modenet/kernels/holes.h"

namespace modenet {
namespace {

// Filling holes converges linearly, and with many holes that takes some hundred sweeps.
constexpr Index defaultIterations = 500;

// Enough values to tell an error to a few percent, and few enough to leave the fit as good.
constexpr double heldShare = 0.1;
constexpr double mostHeld = 20'000;

// Relative changes of an error in one sweep, at which given ranks and chosen ones count as converged. Chosen ranks stop
// sooner, because a fit that goes on only wanders off at the holes.
constexpr double convergedAtGivenRanks = 1e-7;
constexpr double convergedAtChosenRanks = 1e-3;

// Higher ranks must lower the held-out error by this share. The search ends when so many in a row have not.
constexpr double leastGain = 0.01;
constexpr int patience = 3;

// A step adds up to this share to a rank, in vectors that hold at least half as much as the best of any mode.
constexpr double growth = 0.25;

// A sweep takes a hole only the known share of the way to its value, so its step is lengthened by as much. Steps of two
// times or more could diverge.
constexpr double mostRelaxation = 1.7;

// The number of known values in each slice of each decomposed mode.
class SliceCounts {
 public:
  SliceCounts(const Shape& shape, const HosvdOptions& options) {
    for (const Index mode : options.modes) {
      const ModeLayout layout = layouts_.emplace_back(ModeLayout::of(shape, mode));
      Shape& counts = counts_.emplace_back(layout.size);
      const std::uint8_t* run = options.observed;
      for (Index slab = 0; slab < layout.outer; ++slab) {
        for (Index& count : counts) {
          for (const std::uint8_t* end = run + layout.inner; run != end; ++run) count += *run != 0 ? 1 : 0;
        }
      }
    }
  }

  [[nodiscard]] const Shape& of(std::size_t k) const { return counts_[k]; }

  // Takes a value away, unless it is the last of some slice.
  bool take(Index offset) {
    const auto count = [&](std::size_t k) -> Index& {
      return counts_[k][offset / layouts_[k].inner % layouts_[k].size];
    };
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      if (count(k) < 2) return false;
    }
    for (std::size_t k = 0; k < counts_.size(); ++k) --count(k);
    return true;
  }

 private:
  std::vector<ModeLayout> layouts_;
  std::vector<Shape> counts_;
};

class Completion {
 public:
  Completion(Tensor x, Decomposer& decomposer)
      : x_(std::move(x)),
        decomposer_(&decomposer),
        options_(decomposer.options()),
        iterations_(options_.iterations.value_or(defaultIterations)),
        tucker_{Tensor(x_.shape())},
        known_(options_.observed, options_.observed + x_.size()) {
    const auto known = static_cast<double>(x_.size() - std::count(options_.observed, options_.observed + x_.size(), 0));
    meanSquare_ = decomposer.squares() / known;
    holdOut(std::min(heldShare, mostHeld / known));
    const double mean =
        std::accumulate(x_.data(), x_.data() + x_.size(), 0.0) / (known - static_cast<double>(held_.size()));
    for (const Held& held : held_) known_[held.offset] = 0;
    for (Index i = 0; i < x_.size(); ++i) x_.data()[i] += known_[i] != 0 ? 0 : mean;
    relaxation_ =
        std::min(mostRelaxation, static_cast<double>(x_.size()) / (known - static_cast<double>(held_.size())));
  }

  Tucker run() && {
    const bool choosesRanks = options_.ranks.empty() || options_.tolerance;
    Index sweepsLeft = iterations_;
    if (choosesRanks) {
      chooseRanks();
    } else {
      start(options_.ranks);
      // The last sweeps are for the values that were held out.
      sweepsLeft -= converge(iterations_ * 4 / 5, convergedAtGivenRanks);
    }
    const std::optional heldOutError = held_.empty() ? std::nullopt : std::optional(heldOutError_);
    for (const Held& held : std::exchange(held_, {})) {
      x_.data()[held.offset] = held.value;
      known_[held.offset] = 1;
    }
    knownError_ = HUGE_VAL;
    converge(std::max<Index>(sweepsLeft, 1), choosesRanks ? convergedAtChosenRanks : convergedAtGivenRanks);

    decomposer_->project(tucker_, tucker_.core);
    Tucker filled{std::move(x_)};
    decomposer_->truncate(filled, filled.core);
    tucker_.singularValues = std::move(filled.singularValues);
    tucker_.heldOutError = heldOutError;
    tucker_.relativeError = choosesRanks ? heldOutError.value_or(knownError_) : knownError_;
    return std::move(tucker_);
  }

 private:
  struct Held {
    Index offset;
    double value;
  };

  void holdOut(double share) {
    SliceCounts counts(x_.shape(), options_);
    Random random(1);
    for (Index i = 0; i < x_.size(); ++i) {
      if (options_.observed[i] != 0 && random.uniform() < share && counts.take(i))
        held_.push_back({i, std::exchange(x_.data()[i], 0)});
    }
  }

  // Measures both errors, and leaves the whole fit in the core.
  void refill(double relaxation = 1) {
    const double* fit = decomposer_->expand(tucker_).data();
    const auto relative = [&](double meanSquare) { return meanSquare_ > 0 ? std::sqrt(meanSquare / meanSquare_) : 0; };
    double squares = 0;
    for (const Held& held : held_) squares += (fit[held.offset] - held.value) * (fit[held.offset] - held.value);
    heldOutError_ = relative(squares / std::max(1.0, static_cast<double>(held_.size())));
    squares = fillHoles(x_.data(), fit, known_.data(), relaxation, x_.size());
    knownError_ = decomposer_->squares() > 0 ? std::sqrt(squares / decomposer_->squares()) : 0;
  }

  void start(const Shape& ranks) {
    decomposer_->setRanks(ranks);
    decomposer_->truncate(tucker_, x_);
    refill();
  }

  void sweep(double relaxation = 1) {
    decomposer_->improve(tucker_, x_);
    refill(relaxation);
  }

  // Returns the number of sweeps.
  Index converge(Index most, double change) {
    Index sweeps = 0;
    for (double before = 0; sweeps < most && knownError_ > Decomposer::roundingLevel; ++sweeps) {
      if (sweeps > 0 && std::abs(before - knownError_) <= change * knownError_) break;
      before = knownError_;
      sweep(relaxation_);
    }
    return sweeps;
  }

  void improveHeldOut() {
    double best = heldOutError_;
    int stalled = 0;
    for (Index sweeps = 0; sweeps < iterations_ && stalled < patience && best > Decomposer::roundingLevel; ++sweeps) {
      sweep();
      stalled = heldOutError_ < (1 - convergedAtChosenRanks) * best ? 0 : stalled + 1;
      best = std::min(best, heldOutError_);
    }
  }

  // The ranks to try next, or the same if they cannot rise.
  Shape grown(const Shape& ranks) {
    Shape most = ranks;
    for (std::size_t k = 0; k < ranks.size(); ++k) {
      const ModeLayout layout = ModeLayout::of(x_.shape(), options_.modes[k]);
      const Index limit = options_.ranks.empty() ? std::min(layout.size, layout.columns()) : options_.ranks[k];
      most[k] =
          std::min(limit, ranks[k] + std::max<Index>(1, static_cast<Index>(growth * static_cast<double>(ranks[k]))));
    }
    decomposer_->setRanks(most);
    decomposer_->truncate(tucker_, x_);
    const auto valueAt = [&](std::size_t k, Index rank) {
      const std::vector<double>& values = tucker_.singularValues[k];
      return rank < std::min(most[k], std::ssize(values)) ? values[rank] : 0;
    };
    double largest = 0;
    for (std::size_t k = 0; k < ranks.size(); ++k) largest = std::max(largest, valueAt(k, ranks[k]));
    Shape next = ranks;
    for (std::size_t k = 0; k < ranks.size(); ++k) {
      while (valueAt(k, next[k]) > largest / 2) ++next[k];
    }
    // A rank beyond the product of the others adds nothing, so then they all rise.
    double cells = static_cast<double>(x_.size());
    for (std::size_t k = 0; k < ranks.size(); ++k)
      cells *= static_cast<double>(next[k]) / static_cast<double>(x_.shape()[options_.modes[k]]);
    const auto highest = static_cast<double>(std::ranges::max(next));
    return highest * highest > cells + 0.5 ? most : next;
  }

  // Raises the ranks from 1, each fit starting from the last, and goes back to the best on the held-out values.
  void chooseRanks() {
    const double enough = std::max(options_.tolerance.value_or(0), 20 * Decomposer::roundingLevel);
    Tucker best;
    Shape bestRanks;
    for (auto [ranks, stalled] = std::pair(Shape(options_.modes.size(), 1), 0);;) {
      start(ranks);
      improveHeldOut();
      ++stalled;
      if (bestRanks.empty() || heldOutError_ <= std::max(enough, (1 - leastGain) * best.relativeError)) {
        decomposer_->project(tucker_, tucker_.core);
        best = tucker_;
        best.relativeError = heldOutError_;
        bestRanks = ranks;
        stalled = 0;
      }
      if (heldOutError_ <= enough || stalled == patience) break;
      Shape next = grown(ranks);
      if (next == ranks) break;
      ranks = std::move(next);
    }
    decomposer_->setRanks(bestRanks);
    tucker_.factors = std::move(best.factors);
    tucker_.core.resize(best.core.shape());
    std::ranges::copy(best.core.values(), tucker_.core.data());
    refill();
  }

  Tensor x_;
  Decomposer* decomposer_;
  HosvdOptions options_;
  Index iterations_;
  Tucker tucker_;
  std::vector<std::uint8_t> known_;  // zero at the holes, and at the values that are held out
  double relaxation_ = 1;
  double meanSquare_ = 0;  // of the known values
  std::vector<Held> held_;
  double knownError_ = 0;
  double heldOutError_ = 0;
};

}  // namespace

void requireCompletable(const Shape& shape, const HosvdOptions& options) {
  const SliceCounts counts(shape, options);
  for (std::size_t k = 0; k < options.modes.size(); ++k) {
    const Shape& known = counts.of(k);
    if (std::ranges::max(known) == 0)
      fail(ErrorKind::Value, {"mask leaves no value: it must be 1 where x is known and 0 where it is missing."});
    if (const auto empty = std::ranges::find(known, 0); empty != known.end()) {
      fail(ErrorKind::Value, {"mask leaves no value at index ", empty - known.begin(), " of mode ", options.modes[k],
                              ", so nothing can be said of that slice. Remove it from x."});
    }
  }
}

Tucker completeTensor(Tensor x, Decomposer& decomposer) { return Completion(std::move(x), decomposer).run(); }

}  // namespace modenet
