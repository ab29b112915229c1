#include "modenet/dynamic/fit/material.h"

#include <algorithm>
#include <cmath>

#include "modenet/dynamic/fit/held_out.h"
#include "modenet/dynamic/fit/screening.h"

namespace modenet::identification {
namespace {

// More rows would teach so small a model nothing. They are sampled in stretches that are long enough for slow states.
constexpr Index mostFittedRows = 1 << 17;
constexpr Index longestFittedStretch = 1 << 15;
constexpr Index longestSearchedRun = 1 << 14;

// The search has at least so many rows, or one in so many, or so many for each record at a point of its own.
constexpr Index leastSearchedRows = 8192;
constexpr Index rowsForSearchedRow = 6;
constexpr Index searchedRowsOfPoint = 512;

// Blocks are held out in so many places, so that they meet unlike parts of the records.
constexpr Index cyclesInRecords = 4;
constexpr Index shortestCycle = 50;
constexpr Index longestCycle = 2048;
// Without inputs, nothing keeps a run in phase with its record for long.
constexpr Index longestUndrivenRun = 256;

// The last refinement has so many runs, for the threads to share, unless they would be shorter than this.
constexpr Index finalRuns = 4;
constexpr Index shortestFinalRun = 4096;

}  // namespace

Task Material::prepare(std::span<const Record> records, const Channels& channels, const Schedule& schedule,
                       bool mendsInputs) {
  std::vector<Stretch> whole;
  for (const Record& record : records) whole.push_back({0, record.steps});
  origins_ = sampleOf(whole, mostFittedRows, longestFittedStretch);
  raw = Signals::copyOf(records, origins_, channels);
  co_await nextStep;
  screenWildOutputs(raw);
  hasWildInputs = screenWildInputs(raw, mendsInputs);
  co_await nextStep;
  all = raw;
  co_await all.standardize(schedule);
  findSaturation(all);

  // No sample of a moving parameter's values can be trusted to cover them.
  const Index stretches = std::ssize(all.stretches);
  const Index forPoints = channels.parameters > 0 ? std::min(longestFittedStretch, searchedRowsOfPoint * stretches) : 0;
  const Index searched =
      all.moves() ? all.rows() : std::max({leastSearchedRows, all.rows() / rowsForSearchedRow, forPoints});
  cycle_ = std::clamp(all.rows() / cyclesInRecords, shortestCycle, isDriven() ? longestCycle : longestUndrivenRun);
  if (searched < all.rows()) cycle_ = std::min(cycle_, std::max(searched / stretches, searchedRowsOfPoint));
  chooseFold(0);
  search = all.part(sampleOf(all.stretches, searched, cycle_));
}

void Material::chooseFold(Index fold) {
  holdsPointsOut = holdOut(raw, cycle_, fold) || all.moves() || std::ssize(all.terms) == all.termCount;
  all.heldOut = raw.heldOut;
  if (fold > 0) search.heldOut = raw.heldOut;
}

void Material::adoptGaps(const Signals& screened) {
  if (screened.rows() < all.rows()) return;
  for (std::size_t i = 0; i < raw.outputs.size(); ++i) {
    all.outputs[i] = screened.outputs[i];
    raw.outputs[i] = std::isnan(screened.outputs[i]) ? NAN : raw.measured[i];
  }
}

Index Material::searchHorizon() const {
  return isDriven() && !isSampled() ? std::min(longestStretch(), longestSearchedRun) : cycle_;
}

Index Material::finalHorizon() const {
  return isDriven() ? std::min(longestStretch(), std::max(all.rows() / finalRuns + 1, shortestFinalRun)) : cycle_;
}

Index Material::trialHorizon() const { return isDriven() ? longestFittedStretch : cycle_; }

double Material::relativeError(const ErrorSums& sums) const {
  const Index width = raw.channels.outputs;
  ErrorSums whole(width);
  for (Index row = 0; row < raw.rows(); ++row) whole.add(&raw.outputs[row * width], &raw.outputs[row * width]);
  double squares = 0;
  for (Index j = 0; j < width; ++j) squares += sums.meanSquaredError(j) / whole.squaredSpread(j);
  return std::sqrt(squares / static_cast<double>(width));
}

std::vector<Record> Material::beginnings() const {
  std::vector<Record> records;
  for (std::size_t k = 0; k < origins_.size(); ++k) {
    if (origins_[k].first == 0) records.push_back(raw.recordOf(raw.stretches[k]));
  }
  return records;
}

Shape Material::outliers(std::span<const Record> records) const {
  const auto [axes, inputs, outputs] = raw.channels;
  Shape steps;
  Index row = 0;
  Index source = 0;
  Index before = 0;
  for (const Stretch& origin : origins_) {
    while (source < origin.source) before += records[source++].steps;
    for (Index t = origin.first; t < origin.end(); ++t, ++row) {
      const double* used = raw.inputs.data() + row * inputs;
      bool isChanged = !std::equal(used, used + inputs, records[source].inputs + t * inputs);
      for (Index i = row * outputs; i < (row + 1) * outputs; ++i)
        isChanged |= std::isnan(raw.outputs[i]) != std::isnan(raw.measured[i]);
      if (isChanged) steps.push_back(before + t);
    }
  }
  return steps;
}

}  // namespace modenet::identification
