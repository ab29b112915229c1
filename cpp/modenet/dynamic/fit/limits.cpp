#include "modenet/dynamic/fit/limits.h"

#include <algorithm>

#include "modenet/dynamic/fit/piece_run.h"
#include "modenet/kernels/elementwise.h"

namespace modenet::identification {
namespace {

// How far past the range of the records a state may go, in widths of that range. A network knows nothing further out. A
// linear model may be an integrator's; and one that is stable is right at any size, so its limits only keep it finite.
constexpr double networkReach = 0.5;
constexpr double linearReach = 5;
constexpr double stableReach = 1e6;
// While it is fitted, a hidden state has no known range. This is in standard deviations.
constexpr double hiddenReachInFit = 20;
// A linear model is stable if it forgets its state within so many times the length of the records.
constexpr Index recordsToForget = 16;

// The probe has runs of this length, and about so many rows in all.
constexpr Index probeSteps = 128;
constexpr Index probeRows = 3072;
// They start up to this far outside the ranges of the states, and have failed if they end this far outside.
constexpr double probeStartReach = 0.1;
constexpr double probeFailureReach = 0.4;

Limits widened(Limits range, double reach) {
  const double margin = reach * (range.high - range.low);
  return {range.low - margin, range.high + margin};
}

Limits limitsOfOutput(const Member& member, const Gauge& gauge, double reach) {
  const Limits range{gauge.scaled(gauge.low), gauge.scaled(gauge.high)};
  const Limits wide = widened(range, reach);
  const bool saturates = member.structure.units > 0;
  return {saturates && gauge.saturatesLow ? range.low : wide.low,
          saturates && gauge.saturatesHigh ? range.high : wide.high};
}

std::vector<Limits> visitedBy(const Member& member) {
  const Index size = member.structure.states();
  std::vector<Limits> ranges(size, {HUGE_VAL, -HUGE_VAL});
  for (Index i = 0; i < std::ssize(member.states); ++i) {
    Limits& range = ranges[i % size];
    range = {std::min(range.low, member.states[i]), std::max(range.high, member.states[i])};
  }
  return ranges;
}

bool isStable(const Member& member, const Signals& signals) {
  if (member.structure.terms > 1) return false;
  Tensor power = member.transition();
  for (Index steps = 1; steps < recordsToForget * signals.rows(); steps *= 2)
    power = product(power.matrix(), power.matrix());
  return squaredNorm(power.data(), power.size()) < 1;
}

}  // namespace

std::vector<Limits> limitsInFit(const Member& member, const Signals& signals) {
  const bool isLinear = member.structure.units == 0;
  const double reach = isLinear ? stableReach : hiddenReachInFit;
  std::vector<Limits> limits(member.structure.states(), {-reach, reach});
  for (Index j = 0; j < member.structure.outputs && !isLinear; ++j)
    limits[j] = limitsOfOutput(member, signals.outputGauges[j], networkReach);
  return limits;
}

std::vector<Limits> limitsInUse(const Member& member, const Signals& signals) {
  const double reach = member.structure.units > 0  ? networkReach
                       : isStable(member, signals) ? stableReach
                                                   : linearReach;
  std::vector<Limits> limits = visitedBy(member);
  for (Limits& range : limits) {
    range = widened(range, reach);
    // A network may have learned to lean on the limits that it was fitted with.
    if (member.structure.units > 0)
      range = {std::max(range.low, -hiddenReachInFit), std::min(range.high, hiddenReachInFit)};
  }
  for (Index j = 0; j < member.structure.outputs; ++j)
    limits[j] = limitsOfOutput(member, signals.outputGauges[j], reach);
  return limits;
}

double latchingOf(const Member& member, const Signals& signals) {
  const Index size = member.structure.states();
  const std::vector<Limits> visited = visitedBy(member);
  Signals probe = signals.part(sampleOf(signals.stretches, probeRows, probeSteps));
  // Backwards, the inputs are of the same kind but new. Each run meets those of another place in the records.
  const Index width = probe.channels.inputs;
  double* inputs = probe.inputs.data();
  for (Index row = 0; row < probe.rows() / 2; ++row)
    std::swap_ranges(inputs + row * width, inputs + (row + 1) * width, inputs + (probe.rows() - 1 - row) * width);
  Member probed = member;
  RunData data(probed, probe, limitsInUse(member, signals));
  PieceRun run(data);
  Random random(1);
  const std::vector<Stretch> pieces = cut(probe.stretches, probeSteps);
  const Index runs = probeRows / probeSteps;
  double failures = 0;
  for (Index k = 0; k < runs; ++k) {
    const Stretch& rows = pieces[k % std::ssize(pieces)];
    Piece piece{rows, rows.first};
    for (const Limits& range : visited) {
      const auto [low, high] = widened(range, probeStartReach);
      piece.trial.push_back(random.uniform(low, high));
    }
    run.simulate(piece, member.weights.data());
    const double* last = &probed.states[(rows.end() - 1) * size];
    failures += std::ranges::any_of(visited,
                                    [&](const Limits& range) {
                                      const auto [low, high] = widened(range, probeFailureReach);
                                      const double value = last[&range - visited.data()];
                                      return value < low || value > high;
                                    })
                    ? 1
                    : 0;
  }
  return failures / static_cast<double>(runs);
}

}  // namespace modenet::identification
