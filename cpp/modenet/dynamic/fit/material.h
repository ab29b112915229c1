#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "modenet/dynamic/fit/signals.h"
#include "modenet/varying/evaluation.h"

namespace modenet::identification {

// The records, in the forms that the stages of a fit need.
class Material {
 public:
  // With `mendsInputs`, an input that jumps far out and back is held at its last sound value.
  Task prepare(std::span<const Record> records, const Channels& channels, const Schedule& schedule, bool mendsInputs);

  // Holds other rows out. There is only one fold if the search has a sample.
  void chooseFold(Index fold);
  // Leaves out of `raw` and `all` the outputs that these signals lack, if they have all the rows.
  void adoptGaps(const Signals& screened);

  [[nodiscard]] bool isSampled() const { return search.rows() < all.rows(); }
  // The most rows of a free run: in the search, in the last refinement, and in a trial as a user would make it.
  [[nodiscard]] Index searchHorizon() const;
  [[nodiscard]] Index finalHorizon() const;
  [[nodiscard]] Index trialHorizon() const;
  // Against the spread of all the outputs, since a held-out stretch may be flat.
  [[nodiscard]] double relativeError(const ErrorSums& sums) const;
  // The raw stretches that begin a record.
  [[nodiscard]] std::vector<Record> beginnings() const;
  // The steps of which a value was left out or mended, counted through all the records.
  [[nodiscard]] Shape outliers(std::span<const Record> records) const;

  Signals raw;
  Signals all;     // the same, standardized
  Signals search;  // the same, or a sample that is enough to choose between models
  bool hasWildInputs = false;
  bool holdsPointsOut = false;  // or there is only one

 private:
  [[nodiscard]] bool isDriven() const { return raw.channels.inputs > 0; }
  [[nodiscard]] Index longestStretch() const { return std::ranges::max(all.stretches, {}, &Stretch::count).count; }

  std::vector<Stretch> origins_;  // of each stretch, in the records
  Index cycle_ = 0;               // one block of so many rows is held out
};

}  // namespace modenet::identification
