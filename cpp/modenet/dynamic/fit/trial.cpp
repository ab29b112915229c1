#include "modenet/dynamic/fit/trial.h"

#include <algorithm>

#include "modenet/dynamic/observer.h"
#include "modenet/kernels/elementwise.h"

namespace modenet::identification {
namespace {

constexpr Index trialStepsBetweenPauses = 1024;
// Each run begins with a search for its state, so the number of runs is bounded.
constexpr Index mostTrialRuns = 48;
// So many records show how a typical one begins.
constexpr Index mostRecordsOfStart = 8;

}  // namespace

Task addRunErrors(DynamicModel model, const Material& material, ErrorSums& sums) {
  const Signals& raw = material.raw;
  const Index width = raw.channels.outputs;
  const auto counts = [&](Index row) { return raw.heldOut[row] != 0; };
  std::vector<Stretch> pieces;
  for (Stretch piece : cut(raw.stretches, material.trialHorizon())) {
    const Index given = model.givenOf(piece.count);
    while (piece.count > given && !counts(piece.end() - 1)) --piece.count;
    if (piece.count > given) pieces.push_back({piece.first, piece.count, given});
  }
  const Index runs = std::min(std::ssize(pieces), mostTrialRuns);
  std::vector<double> outputs(trialStepsBetweenPauses * width);
  for (Index k = 0; k < runs; ++k) {
    const auto [first, count, given] = pieces[k * std::ssize(pieces) / runs];
    Observation found;
    co_await observe(model, raw.recordOf({first, given}), found);
    for (Index row = first + given; row < first + count;) {
      const Index steps = std::min(trialStepsBetweenPauses, first + count - row);
      model.run(raw.recordOf({row, steps}), found.after.data(), outputs.data());
      for (Index t = 0; t < steps; ++t, ++row) {
        if (counts(row)) sums.add(&outputs[t * width], &raw.outputs[row * width]);
      }
      co_await nextStep;
    }
  }
}

Task learnStart(DynamicModel& model, std::span<const Record> records) {
  const Index count = std::min(std::ssize(records), mostRecordsOfStart);
  std::vector<double> mean(model.stateSize());
  for (Index k = 0; k < count; ++k) {
    Record record = records[k * std::ssize(records) / count];
    record.steps = std::min(record.steps, mostObservedSteps);
    Observation found;
    co_await observe(model, record, found);
    addScaled(mean.data(), mean.data(), 1 / static_cast<double>(count), found.before.data(), model.stateSize());
  }
  model.setStart(std::move(mean));
}

}  // namespace modenet::identification
