#include "modenet/dynamic/fit/screening.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "modenet/core/quantiles.h"

namespace modenet::identification {
namespace {

constexpr Index screeningSamples = 2000;
// The bulk of the values lies between these quantiles, and a wild one so many times its width past it.
constexpr double bulkTail = 0.05;
constexpr double wildWidths = 2;
// It is also so many times as far out as the values on each side.
constexpr double jumpFactor = 4;
// A spike stands out from its neighbours by so many times what nine in ten values do. That is 8σ of normal noise.
constexpr double spikeFactor = 5;
// Less than this, in standard deviations, does a fit no harm.
constexpr double leastSpike = 0.2;
// An output saturates if so many successive values are at its extreme, to within this share of its range.
constexpr Index saturatedRows = 5;
constexpr double saturationBand = 2e-3;
// It must have come from this far off just before, and an input must meanwhile move by so many standard deviations.
constexpr double saturationApproach = 0.02;
constexpr double saturatedInputMove = 0.3;

Quantiles quantilesOfColumn(const std::vector<double>& values, Index width, Index column) {
  std::vector<double> sample;
  Index seen = 0;
  for (Index i = column; i < std::ssize(values); i += width) seen += std::isnan(values[i]) ? 0 : 1;
  const Index stride = divideRoundingUp(seen, screeningSamples);
  for (Index i = column; i < std::ssize(values); i += width) {
    if (!std::isnan(values[i]) && seen-- % stride == 0) sample.push_back(values[i]);
  }
  return Quantiles(std::move(sample));
}

// The places of one column's values that are not NaN.
Shape placesIn(const std::vector<double>& values, const Stretch& stretch, Index width, Index column) {
  Shape places;
  for (Index i = stretch.first * width + column; i < stretch.end() * width; i += width) {
    if (!std::isnan(values[i])) places.push_back(i);
  }
  return places;
}

bool saturatesAt(const Signals& signals, Index output, double limit, double range) {
  const auto [axes, inputs, outputs] = signals.channels;
  const auto distance = [&](Index row) { return std::abs(signals.outputs[row * outputs + output] - limit) / range; };
  for (const Stretch& stretch : signals.stretches) {
    for (Index row = stretch.first + 2, held = 0; row < stretch.end(); ++row) {
      held = distance(row) < saturationBand ? held + 1 : 0;
      const Index first = row - held + 1;
      // A response that settles comes to its end slowly, and one at a peak turns at once.
      if (held < saturatedRows || !(distance(first - 2) > saturationApproach)) continue;
      for (Index j = 0; j < inputs; ++j) {
        if (std::abs(signals.inputs[row * inputs + j] - signals.inputs[first * inputs + j]) > saturatedInputMove)
          return true;
      }
    }
  }
  return false;
}

// The places of the short runs of values that jump far from all the others of their column, and back.
Shape wildPlaces(const std::vector<double>& values, std::span<const Stretch> stretches, Index width) {
  Shape wild;
  for (Index j = 0; j < width; ++j) {
    const Quantiles bulk = quantilesOfColumn(values, width, j);
    const double centre = bulk.at(0.5);
    const double fence = (wildWidths + 0.5) * (bulk.at(1 - bulkTail) - bulk.at(bulkTail));
    for (const Stretch& stretch : stretches) {
      const Shape places = placesIn(values, stretch, width, j);
      const auto distance = [&](Index k) {
        return k < 0 || k >= std::ssize(places) ? 0 : std::abs(values[places[k]] - centre);
      };
      for (Index k = 0, first = 0; k <= std::ssize(places) && fence > 0; ++k) {
        if (distance(k) > fence) continue;
        // A true excursion comes or goes through the values between.
        const bool jumps = first < k && jumpFactor * distance(first - 1) < distance(first) &&
                           jumpFactor * distance(k) < distance(k - 1);
        for (; jumps && first < k; ++first) wild.push_back(places[first]);
        first = k + 1;
      }
    }
  }
  return wild;
}

}  // namespace

void screenWildOutputs(Signals& signals) {
  for (const Index place : wildPlaces(signals.measured, signals.stretches, signals.channels.outputs)) {
    signals.isWild[place] = 1;
    signals.outputs[place] = NAN;
  }
}

bool screenWildInputs(Signals& signals, bool mends) {
  const Index width = signals.channels.inputs;
  const Shape wild = wildPlaces(signals.inputs, signals.stretches, width);
  if (!mends) return !wild.empty();
  for (const Index place : wild) {
    signals.inputs[place] =
        place < width ? quantilesOfColumn(signals.inputs, width, place).at(0.5) : signals.inputs[place - width];
  }
  return !wild.empty();
}

double squaredErrors(const std::vector<double>& run, const Signals& signals) {
  double sum = 0;
  for (std::size_t i = 0; i < run.size(); ++i) {
    if (const double error = run[i] - signals.outputs[i]; !std::isnan(error)) sum += error * error;
  }
  return sum;
}

void screenSpikes(Signals& signals, const std::vector<double>& run) {
  const Index width = signals.channels.outputs;
  std::vector<double> errors(run.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double measured = signals.measured[i];
    const bool isWrong = signals.isWild[i] != 0 && !(std::abs(measured - run[i]) < std::abs(measured) / 2);
    signals.outputs[i] = isWrong ? NAN : measured;
    errors[i] = signals.outputs[i] - run[i];
  }
  // Against the median of five, which two spikes do not move.
  constexpr Index reach = 2;
  std::vector<double> heights(errors.size(), NAN);
  for (Index j = 0; j < width; ++j) {
    for (const Stretch& stretch : signals.stretches) {
      const Shape places = placesIn(errors, stretch, width, j);
      for (Index k = 0; k < std::ssize(places) && std::ssize(places) > 2 * reach; ++k) {
        std::array<double, 2 * reach + 1> near{};
        const Index first = std::clamp<Index>(k - reach, 0, std::ssize(places) - std::ssize(near));
        for (Index i = 0; i < std::ssize(near); ++i) near[i] = errors[places[first + i]];
        for (Index i = 0; i <= reach; ++i) std::swap(near[i], *std::min_element(near.begin() + i, near.end()));
        heights[places[k]] = std::abs(errors[places[k]] - near[reach]);
      }
    }
    const double least = std::max(spikeFactor * quantilesOfColumn(heights, width, j).at(0.9), leastSpike);
    for (Index i = j; i < std::ssize(heights); i += width) {
      if (heights[i] > least && std::abs(errors[i]) > least) signals.outputs[i] = NAN;
    }
  }
}

void findSaturation(Signals& signals) {
  for (Index j = 0; j < signals.channels.outputs; ++j) {
    Gauge& gauge = signals.outputGauges[j];
    const double range = (gauge.high - gauge.low) / gauge.spread;
    gauge.saturatesLow = saturatesAt(signals, j, gauge.scaled(gauge.low), range);
    gauge.saturatesHigh = saturatesAt(signals, j, gauge.scaled(gauge.high), range);
  }
}

}  // namespace modenet::identification
