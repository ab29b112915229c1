#pragma once

#include "modenet/varying/fit/candidate.h"
#include "modenet/varying/fit/options.h"

namespace modenet {

// The sizes of model that a fit tries in turn, each about twice the last.
class SizeSearch {
 public:
  // The options must outlive it.
  explicit SizeSearch(const VaryingOptions& options) : options_(&options) {}

  // How many sizes came before the present one.
  [[nodiscard]] Index level() const { return level_; }

  [[nodiscard]] NetworkSpec localSpec() const;
  // The most numbers that the whole model may have, with this local network and so many parameters.
  [[nodiscard]] Index budget(const Architecture& architecture, Index axes) const;

  // Moves to the next size and returns true, if that is worth trying after `best` on data of so many rows.
  bool grow(const Candidate& best, double rows, double negligibleLoss);

 private:
  const VaryingOptions* options_;
  Index level_ = 0;
};

}  // namespace modenet
