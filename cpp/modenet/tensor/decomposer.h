#pragma once

#include <optional>
#include <utility>

#include "modenet/tensor/hosvd.h"

namespace modenet {

// The steps of a Tucker decomposition. Every large product is written into the core, which has the room of x from the
// start. So memory stays bounded, whatever the ranks.
class Decomposer {
 public:
  // A singular value this far below the largest is rounding error.
  static constexpr double roundingLevel = 5e-14;

  // The options have an entry for each mode. `squares` is the squared norm of x.
  Decomposer(HosvdOptions options, double squares, ThreadPool& pool)
      : options_(std::move(options)), squares_(squares), pool_(&pool) {}

  [[nodiscard]] const HosvdOptions& options() const { return options_; }
  [[nodiscard]] double squares() const { return squares_; }
  // In place of those of the options, and of their tolerance.
  void setRanks(Shape ranks);

  // Takes the modes in turn, each on what the ones before it left. The errors are orthogonal to each other, so the
  // discarded singular values add up to the true error, with no difference of large numbers.
  // x may be the core itself.
  void truncate(Tucker& tucker, const Tensor& x) const;

  // One sweep of higher-order orthogonal iteration: each factor becomes the best one, given the others.
  void improve(Tucker& tucker, const Tensor& x);

  // Truncates, and then improves for as long as the options allow and it helps.
  Tucker iterate(Tensor x);

  // Replaces the core by the whole fit.
  Tensor& expand(Tucker& tucker) const;

  // x times the factors from `first` on, but for `skipped`: in the core, or x itself if there are none.
  const Tensor& project(Tucker& tucker, const Tensor& x, std::size_t first = 0,
                        std::optional<std::size_t> skipped = {}) const;

  // Truncating one mode spoils the orthogonality of the core in the others. Rotating within the factors' spans mends
  // it.
  void makeCanonical(Tucker& tucker) const;

 private:
  [[nodiscard]] double relative(double squares) const;
  [[nodiscard]] Tensor leadingVectors(const Tensor& x, const Tucker& tucker, std::size_t k) const;
  [[nodiscard]] Index chooseRank(const std::vector<double>& values, std::size_t k, double discarded) const;

  HosvdOptions options_;
  double squares_;
  ThreadPool* pool_;
  Tensor narrowed_;  // x on the first factor, which a sweep keeps where that at least halves it
};

// Multiplies the core by one factor. Take the last mode first, while the tensor is small: its product is the slowest.
void expandMode(Tucker& tucker, std::size_t k, ThreadPool& pool);

}  // namespace modenet
