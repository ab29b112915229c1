#include "modenet/network/scaling.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/eigen.h"

namespace modenet {
namespace {

// A range this small against the values themselves is float32 rounding, not variation.
constexpr double roundingNoise = 4e-7;

// Gives the lines that never varied the range of the widest input or the narrowest target: either way, a later
// change or an error in them does the least harm.
void fillConstants(std::vector<double>& ranges, bool widest) {
  double fill = 0;
  for (const double range : ranges) {
    if (range > 0 && (fill == 0 || (range > fill) == widest)) fill = range;
  }
  std::ranges::replace(ranges, 0.0, fill);
}

float toFactor(double spread) { return static_cast<float>(1 / std::clamp(spread, 1e-37, 1e37)); }

}  // namespace

Scaling::Scaling(Extent extent, Of of)
    : extent_(extent), of_(of), offsets_(extent.size(), 0), factors_(extent.size(), 1) {}

void Scaling::settle() {
  settled_ = true;
  std::vector<double>().swap(statistics_);
}

void Scaling::beginObserving() { statistics_.resize(Statistics * extent_.size() + 1); }

template <typename Source>
void Scaling::observe(const Source* sample) {
  const Index size = extent_.size();
  beginObserving();
  const double count = ++statistics_.back();
  const double share = 1 / count;
  double* __restrict mean = column(Mean);
  double* __restrict deviations = column(SquaredDeviations);
  double* __restrict lowest = column(Lowest);
  double* __restrict highest = column(Highest);
  for (Index i = 0; count == 1 && i < size; ++i) lowest[i] = highest[i] = sample[i];
  // Welford's update.
  for (Index i = 0; i < size; ++i) {
    const double value = sample[i];
    const double step = value - mean[i];
    mean[i] += step * share;
    deviations[i] += step * (value - mean[i]);
    lowest[i] = std::min(lowest[i], value);
    highest[i] = std::max(highest[i], value);
  }
}

// Units come from ranges, since a standard deviation would magnify the rarely lit pixels at an image's edge.
// Empty when nothing varied.
std::vector<double> Scaling::unitsOfElements() {
  const double* lowest = column(Lowest);
  const double* highest = column(Highest);
  std::vector<double> lines(extent_.lines());
  std::vector<double> cols(extent_.cols);
  bool commonBackground = true;
  for (Index i = 0; i < extent_.size(); ++i) {
    const double range = highest[i] - lowest[i];
    commonBackground = commonBackground && lowest[i] == lowest[0];
    if (range <= roundingNoise * std::abs(highest[i])) continue;
    lines[i / extent_.cols] = std::max(lines[i / extent_.cols], range);
    cols[i % extent_.cols] = std::max(cols[i % extent_.cols], range);
  }
  const double widest = std::ranges::max(lines);
  if (widest == 0) return {};
  fillConstants(lines, of_ != Of::Targets);
  fillConstants(cols, of_ != Of::Targets);

  // Pixels on one background, with ranges that 8 bits can hold, share a unit however few samples were seen.
  const bool isImage = extent_.lines() > 1 && extent_.cols > 1 && commonBackground &&
                       std::min(std::ranges::min(lines), std::ranges::min(cols)) * 256 >= widest;
  std::vector<double> units(extent_.size(), widest);
  for (Index i = 0; !isImage && i < extent_.size(); ++i)
    units[i] = lines[i / extent_.cols] * cols[i % extent_.cols] / widest;
  return units;
}

bool Scaling::update() {
  const Index size = extent_.size();
  const auto mean = asArray(column(Mean), size);
  const std::vector<double> units = unitsOfElements();
  if (units.empty()) {
    // Centring equal samples would erase them, and a network without biases could learn nothing from its first.
    const double magnitude = std::sqrt(mean.square().mean());
    const bool centres = of_ == Of::Targets;
    for (Index i = 0; i < size; ++i) offsets_[i] = centres ? static_cast<float>(mean[i]) : 0;
    std::ranges::fill(factors_, magnitude > 0 ? toFactor(centres ? magnitude * 1e-3 : magnitude) : 1);
    return false;
  }
  const auto unit = asArray(units.data(), size);
  // Only values of one unit can share an offset, and only one that is not far outside their range.
  const double overall = mean.mean();
  const double apart = (mean - overall).square().mean();
  const double variance = (asArray(column(SquaredDeviations), size) / unit.square()).mean() / observed();
  const bool asWhole =
      of_ == Of::UnbiasedInputs && unit.minCoeff() == unit.maxCoeff() && apart < variance * unit[0] * unit[0];
  for (Index i = 0; i < size; ++i) {
    offsets_[i] = static_cast<float>(asWhole ? overall : mean[i]);
    factors_[i] = toFactor(unit[i] * std::sqrt(variance));
  }
  return true;
}

template void Scaling::observe(const std::uint8_t*);
template void Scaling::observe(const float*);

}  // namespace modenet
