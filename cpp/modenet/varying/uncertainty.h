#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "modenet/solve/gaussian_process.h"

namespace modenet {

// How far a model's scaled outputs may be from a measurement. That is a floor, for noise and for the model's own
// misfit, plus the variance of a Gaussian process that has seen some of the places where the data was: its landmarks. A
// variance does not depend on the measured values, so none are kept.
class Uncertainty {
 public:
  // For one output, or for all.
  struct Map {
    Tensor landmarks;  // [count, dimensions], in the frame's coordinates
    GaussianProcess::Hyperparameters hyperparameters;
  };

  // The columns of `terms`. An error stays within scale·(−ln(1 − level))^shape·√(floor + signal·the map's variance)
  // with probability `level`. That is Weibull's law, whose shape lets it follow the tails of the held-out errors.
  enum Term : std::uint8_t { Floor, Signal, Scale, Tail, TermCount };
  // Those of a bell curve.
  static constexpr double bellScale = 0.88;
  static constexpr double bellTail = 0.73;

  // Widens one output's intervals for an error of this mean square, apart from those that its terms were made for.
  static void addError(double* terms, double meanSquare);

  // `frame` is [2, dimensions]: the origin and the unit of each transformed parameter and, unless there are too many,
  // of each transformed input. `terms` is [outputs, TermCount]. Refuses parts that do not fit together.
  Uncertainty(Tensor frame, std::vector<Map> maps, Tensor terms);

  [[nodiscard]] const Tensor& frame() const { return frame_; }
  [[nodiscard]] const std::vector<Map>& maps() const { return maps_; }
  [[nodiscard]] const Tensor& terms() const { return terms_; }
  [[nodiscard]] double* termsOf(Index output) { return terms_.row(output); }
  [[nodiscard]] Index dimensions() const { return frame_.cols(); }

  // The half-widths, [rows, outputs], at transformed places, [rows, dimensions].
  [[nodiscard]] Tensor halfWidths(Tensor places, double level, ThreadPool& pool);

  // The process of one map, which is factorized when it is first needed.
  const GaussianProcess& process(Index map, ThreadPool& pool);

 private:
  Tensor frame_;
  std::vector<Map> maps_;
  Tensor terms_;
  std::vector<std::shared_ptr<GaussianProcess>> processes_;
};

// The frame in which each column of some places spans −1 to 1.
Tensor frameOf(const Tensor& places);

// Takes transformed places to a frame's coordinates.
void toCoordinates(Tensor& places, const Tensor& frame);

}  // namespace modenet
