#include "modenet/dynamic/fit/held_out.h"

#include <algorithm>
#include <cmath>

namespace modenet::identification {
namespace {

// One row in so many is held out; and one in so many of the stretches that can be spared.
constexpr Index heldOutPeriod = 5;
// A stretch of fewer rows has no part that is long enough to show a drift.
constexpr Index leastRowsToSplit = 100;
// With fewer operating points, none lies between two that would be left.
constexpr Index leastPointsToSpare = 4;

// The stretches that stay at one operating point, which lies inside the ranges of the others'.
std::vector<Stretch> innerStretches(const Signals& signals) {
  const Index axes = signals.channels.parameters;
  std::vector<double> low(axes, HUGE_VAL);
  std::vector<double> high(axes, -HUGE_VAL);
  for (Index i = 0; i < std::ssize(signals.parameters); ++i) {
    low[i % axes] = std::min(low[i % axes], signals.parameters[i]);
    high[i % axes] = std::max(high[i % axes], signals.parameters[i]);
  }
  std::vector<Stretch> inner;
  for (const Stretch& stretch : signals.stretches) {
    const double* point = signals.parameters.data() + stretch.first * axes;
    bool isInside = false;
    for (Index axis = 0; axis < axes; ++axis) isInside |= point[axis] > low[axis] && point[axis] < high[axis];
    if (isInside && std::equal(point, point + (stretch.count - 1) * axes, point + axes)) inner.push_back(stretch);
  }
  return inner;
}

}  // namespace

bool holdOut(Signals& signals, Index cycle, Index fold) {
  std::ranges::fill(signals.heldOut, 0);
  const auto mark = [&](Index first, Index end) {
    std::fill(&signals.heldOut[first], signals.heldOut.data() + end, 1);
  };
  const Index count = std::ssize(signals.stretches);
  if (count >= heldOutPeriod && signals.rows() < count * leastRowsToSplit) {
    for (Index i = (fold + 2) % heldOutPeriod; i < count; i += heldOutPeriod)
      mark(signals.stretches[i].first, signals.stretches[i].end());
    return true;
  }
  Index turn = 0;
  for (const Stretch& piece : cut(signals.stretches, cycle)) {
    if (piece.count >= heldOutPeriod) {
      // The first rows tell a run's start. The block moves from cycle to cycle, so as to follow no period of the
      // inputs.
      const Index lead = std::max<Index>(piece.count / 10, 1);
      const Index block = (2 * turn++ + fold + 4) % heldOutPeriod;
      const auto edge = [&](Index k) { return piece.first + lead + k * (piece.count - lead) / heldOutPeriod; };
      mark(edge(block), edge(block + 1));
    }
  }
  const std::vector<Stretch> inner = innerStretches(signals);
  const Index size = std::ssize(inner);
  if (count < leastPointsToSpare || size == 0) return false;
  // These tell how the model does between its operating points.
  const Index spared = divideRoundingUp(size, 2 * heldOutPeriod);
  for (Index k = 0; k < spared; ++k) {
    const Stretch& whole = inner[((2 * k + 1) * size / (2 * spared) + fold) % size];
    if (2 * whole.count < signals.rows()) mark(whole.first, whole.end());
  }
  return true;
}

double heldOutLoss(const std::vector<double>& run, const Signals& signals) {
  double count = 0;
  double squares = 0;
  for (Index i = 0; i < std::ssize(run); ++i) {
    const double error = run[i] - signals.outputs[i];
    if (signals.heldOut[i / signals.channels.outputs] == 0 || std::isnan(error)) continue;
    squares += error * error;
    ++count;
  }
  return count > 0 ? squares / count : HUGE_VAL;
}

}  // namespace modenet::identification
