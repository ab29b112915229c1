#pragma once

#include <span>
#include <vector>

#include "modenet/dynamic/fit/options.h"
#include "modenet/dynamic/fit/training.h"
#include "modenet/varying/fit/status.h"

namespace modenet::identification {

// What the stages of a search share.
struct Workshop {
  const DynamicOptions& options;
  const Schedule& schedule;
  const Signals& signals;
  ThreadPool& pool;
  FitStatus& status;
  Random random;
  Index horizon = 0;
  // About how many multiply-adds this stage has taken, and may take. Budgets are in these, so that no result depends on
  // a clock.
  double work = 0;
  double expectedWork = 1;

  void beginStage(FitStatus::Stage stage, double shareOfRest, double expected);
  // Fits the members side by side.
  Task trainAll(std::vector<Member>& members, Training training);
  // The same on the search's own signals.
  Task trainAll(std::vector<Member>& members, Index iterations, double tolerance);
};

// What a member's loss on new records is taken to be.
double scoreOf(const Member& member, const Signals& signals);
Index bestOf(std::span<const Member> members, const Signals& signals);
// The best comes first.
void sortByScore(std::vector<Member>& members, const Signals& signals);
// Of sorted members, keeps the first, and up to so many in all whose scores are no worse than this.
void keepBest(std::vector<Member>& members, const Signals& signals, Index most, double worstScore);

}  // namespace modenet::identification
