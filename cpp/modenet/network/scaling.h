#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/network/spec.h"

namespace modenet {

// Maps raw values to a mean of zero and a spread near one: (value − offset)·factor, for each element of a sample.
// A factor is that of its row times that of its column. So rows or columns may come in their own units,
// and yet a bilinear relation between raw samples stays bilinear.
class Scaling {
 public:
  enum class Of : std::uint8_t {
    Inputs,
    // For a classifier without biases. It is centred as a whole, since the average sample then stands in for them.
    UnbiasedInputs,
    Targets,
  };

  Scaling(Extent extent, Of of);

  [[nodiscard]] std::span<float> offsets() { return offsets_; }
  [[nodiscard]] std::span<float> factors() { return factors_; }
  [[nodiscard]] const float* offsetData() const { return offsets_.data(); }
  [[nodiscard]] const float* factorData() const { return factors_.data(); }

  // A settled scaling observes nothing more.
  [[nodiscard]] bool settled() const { return settled_; }
  void settle();
  // Makes room for the statistics; observing does so too.
  void beginObserving();

  template <typename Source>
  void observe(const Source* sample);
  [[nodiscard]] double observed() const { return statistics_.empty() ? 0 : statistics_.back(); }

  // Recomputes the offsets and factors from what was observed. Returns whether the samples differed at all.
  bool update();

  // Empty before the first sample, and once settled.
  [[nodiscard]] std::span<double> statistics() { return statistics_; }

 private:
  enum Statistic : std::uint8_t { Mean, SquaredDeviations, Lowest, Highest, Statistics };
  double* column(Statistic statistic) { return &statistics_[statistic * extent_.size()]; }
  std::vector<double> unitsOfElements();

  Extent extent_;
  Of of_;
  bool settled_ = false;
  Buffer<float> offsets_;
  Buffer<float> factors_;
  std::vector<double> statistics_;  // [statistic][element], then the number of samples
};

}  // namespace modenet
