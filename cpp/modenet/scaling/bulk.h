#pragma once

#include <vector>

#include "modenet/core/matrix_view.h"
#include "modenet/kernels/moments.h"

namespace modenet {

// Where most of the values of each element lie. It comes from order statistics, so up to a quarter of the values may be
// anything. Each radius is a distance from the median, and infinite for an element that varies too seldom to tell.
struct Bulk {
  // The ratio of two neighbouring distances from the median that counts as a wide gap. Noise of any usual kind leaves
  // none so wide.
  static constexpr double leastGap = 8;

  explicit Bulk(const Rows& rows);

  // How far out a sample lies, in these radii: above 1, some value is outside its own.
  [[nodiscard]] double distance(Values sample, const std::vector<double>& radii) const {
    return farthestInRadii(sample, medians.data(), radii.data(), std::ssize(radii));
  }

  std::vector<double> medians;
  // Holds all of a bell curve, but not a long tail.
  std::vector<double> body;
  // Holds a long tail too: all the values up to the first wide gap between one and the next.
  std::vector<double> whole;
  // A wide gap beyond all but the last few values.
  std::vector<double> tailFence;
  // A wide gap beyond the whole.
  std::vector<double> gapFence;

 private:
  void measure(Index element, const MatrixView<const double>& sorted);
};

}  // namespace modenet
