#include "modenet/dynamic/fit/signals.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "modenet/scaling/scaling.h"

namespace modenet::identification {
namespace {

// A column of rare pulses has a tiny standard deviation, which would scale them far out. Its spread is at least its
// range over this.
constexpr double mostRangeInSpreads = 10;
constexpr Index rowsOfTermsInStep = 16'384;

template <typename T>
void appendRows(std::vector<T>& to, const T* from, Index width, const Stretch& rows) {
  to.insert(to.end(), from + rows.first * width, from + rows.end() * width);
}

Gauge standardizeColumn(std::vector<double>& values, Index width, Index column) {
  Gauge gauge{.low = HUGE_VAL, .high = -HUGE_VAL};
  double count = 0;
  double squares = 0;
  for (Index i = column; i < std::ssize(values); i += width) {
    if (std::isnan(values[i])) continue;
    const double step = values[i] - gauge.centre;
    gauge.centre += step / ++count;
    squares += step * (values[i] - gauge.centre);
    gauge.low = std::min(gauge.low, values[i]);
    gauge.high = std::max(gauge.high, values[i]);
  }
  if (gauge.low < gauge.high) {
    gauge.spread = std::max(std::sqrt(squares / count), (gauge.high - gauge.low) / mostRangeInSpreads);
  } else if (gauge.centre != 0) {
    gauge.spread = std::abs(gauge.centre);
  }
  // The model's own scaling must be able to hold these exactly.
  Scaling rounded(Extent{1, 1, 1}, Role::Inputs);
  rounded.setElement(0, gauge.centre, gauge.spread);
  gauge.centre = rounded.offset(0);
  gauge.spread = 1 / rounded.factor(0);
  for (Index i = column; i < std::ssize(values); i += width) values[i] = gauge.scaled(values[i]);
  return gauge;
}

}  // namespace

double goldenPhase(Index count) {
  const double turns = static_cast<double>(count) * std::numbers::phi;
  return turns - std::floor(turns);
}

std::vector<Stretch> cut(std::span<const Stretch> stretches, Index longest) {
  std::vector<Stretch> pieces;
  for (const Stretch& whole : stretches) {
    for (Index left = divideRoundingUp(whole.count, longest), first = whole.first; left > 0; --left) {
      pieces.push_back({first, (whole.end() - first) / left, &whole - stretches.data()});
      first = pieces.back().end();
    }
  }
  return pieces;
}

std::vector<Stretch> sampleOf(std::span<const Stretch> stretches, Index rows, Index longest) {
  double total = 0;
  for (const Stretch& whole : stretches) total += static_cast<double>(whole.count);
  const double share = static_cast<double>(rows) / total;
  if (share >= 1) return cut(stretches, static_cast<Index>(total));
  std::vector<Stretch> sample;
  for (Index source = 0; source < std::ssize(stretches); ++source) {
    const std::vector<Stretch> pieces = cut(stretches.subspan(source, 1), longest);
    double wanted = share * static_cast<double>(pieces.size());
    // A short record may be the only one at its operating point.
    if (std::ssize(stretches) * longest <= 2 * rows) wanted = std::max(1.0, std::round(wanted));
    const double phase = goldenPhase(source);
    for (Index k = 0; static_cast<double>(k) + phase < wanted; ++k) {
      sample.push_back(
          pieces[static_cast<Index>((static_cast<double>(k) + phase) / wanted * static_cast<double>(pieces.size()))]);
      sample.back().source = source;
    }
  }
  return sample;
}

Signals Signals::copyOf(std::span<const Record> records, std::span<const Stretch> stretches, const Channels& channels) {
  Signals signals{channels};
  Index rows = 0;
  for (const Stretch& stretch : stretches) {
    const Record& record = records[stretch.source];
    signals.stretches.push_back({rows, stretch.count, stretch.source});
    rows += stretch.count;
    for (Index t = stretch.first; t < stretch.end(); ++t)
      appendRows(signals.parameters, record.points.of(t, channels.parameters), channels.parameters, {0, 1});
    appendRows(signals.inputs, record.inputs, channels.inputs, stretch);
    appendRows(signals.outputs, record.outputs, channels.outputs, stretch);
  }
  signals.measured = signals.outputs;
  signals.isWild.resize(signals.outputs.size());
  signals.heldOut.resize(rows);
  return signals;
}

Task Signals::standardize(const Schedule& schedule) {
  for (Index j = 0; j < channels.inputs; ++j) {
    inputGauges.push_back(standardizeColumn(inputs, channels.inputs, j));
    co_await nextStep;
  }
  for (Index j = 0; j < channels.outputs; ++j) outputGauges.push_back(standardizeColumn(outputs, channels.outputs, j));
  for (Index i = 0; i < std::ssize(measured); ++i) measured[i] = outputGauges[i % channels.outputs].scaled(measured[i]);
  termCount = std::ssize(schedule.terms());
  const Index axes = channels.parameters;
  for (Index row = 0; row < rows(); ++row) {
    const double* point = parameters.data() + row * axes;
    if (row == 0 || !std::equal(point, point + axes, point - axes)) {
      terms.resize(terms.size() + termCount);
      schedule.evaluate(point, &*(terms.end() - termCount));
    }
    pointOf.push_back(std::ssize(terms) / termCount - 1);
    if (row % rowsOfTermsInStep == 0) co_await nextStep;
  }
}

Signals Signals::part(std::span<const Stretch> pieces) const {
  Signals signals{.channels = channels,
                  .inputGauges = inputGauges,
                  .outputGauges = outputGauges,
                  .termCount = termCount,
                  .terms = terms};
  for (const Stretch& piece : pieces) {
    signals.stretches.push_back({signals.rows(), piece.count, piece.source});
    appendRows(signals.inputs, inputs.data(), channels.inputs, piece);
    appendRows(signals.outputs, outputs.data(), channels.outputs, piece);
    appendRows(signals.measured, measured.data(), channels.outputs, piece);
    appendRows(signals.isWild, isWild.data(), channels.outputs, piece);
    appendRows(signals.heldOut, heldOut.data(), 1, piece);
    appendRows(signals.pointOf, pointOf.data(), 1, piece);
  }
  return signals;
}

bool Signals::moves() const {
  return std::ranges::any_of(stretches, [this](const Stretch& stretch) { return movesIn(stretch); });
}

Record Signals::recordOf(const Stretch& piece) const {
  return channels.part({rows(), {parameters.data(), false, true}, inputs.data(), outputs.data()}, piece.first,
                       piece.count);
}

}  // namespace modenet::identification
