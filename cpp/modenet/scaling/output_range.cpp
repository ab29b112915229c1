#include "modenet/scaling/output_range.h"

#include <algorithm>

namespace modenet {
namespace {

// A rectifier has no top, but learns best at outputs of about this size.
constexpr double rectifierTop = 4;

// The share of a range that is left free at each end, where a sigmoid or tanh is flat.
constexpr double headroom = 0.1;

}  // namespace

bool bringWithinReach(Scaling& targets, const Estimate& estimate, bool keepsRange) {
  const Activation activation = targets.activation();
  const bool saturates = activation == Activation::Sigmoid || activation == Activation::Tanh;
  const double bottom = activation == Activation::Tanh ? -1 : 0;
  const double top = saturates ? 1 : rectifierTop;
  bool changed = false;
  for (Index i = 0; i < targets.extent().size(); ++i) {
    if (!keepsRange) targets.setElement(i, 0, 1);
    double low = estimate.lowest[i];
    double high = low + estimate.ranges[i];
    const bool isReached = targets.scaled(i, low) >= bottom && targets.scaled(i, high) <= (saturates ? top : 2 * top);
    if (isReached && (saturates || keepsRange)) continue;
    if (keepsRange) {
      low = std::min(low, targets.raw(i, bottom));
      high = std::max(high, targets.raw(i, top));
    }
    // A rectifier's zero stays the targets' zero.
    if (!saturates) low = std::min(low, 0.0);
    const double range = high > low ? high - low : std::max(std::abs(high), 1.0);
    const double margin = saturates ? headroom * range : 0;
    const double spread = (range + 2 * margin) / (top - bottom);
    targets.setElement(i, low - margin - bottom * spread, spread);
    changed = true;
  }
  targets.declare(targets.state());
  return changed;
}

}  // namespace modenet
