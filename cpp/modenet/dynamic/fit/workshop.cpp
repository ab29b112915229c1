#include "modenet/dynamic/fit/workshop.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "modenet/core/deadline.h"

namespace modenet::identification {
namespace {

// The held-out rows are few, so the loss on the others has some say too.
constexpr double sayOfHeldOut = 0.75;
// Below this loss, models differ only by rounding.
constexpr double exactLoss = 1e-10;
// A member of which one probe in so many latches counts as twice as bad.
constexpr double costOfLatching = 10;

constexpr double secondsOfTurn = 0.004;

// Only as many tasks run at once as there are threads, which bounds the memory. The last has the pool to itself.
// Returns false once all have finished.
bool takeTurn(std::vector<Task>& tasks, ThreadPool& pool) {
  std::vector<Task*> running;
  for (Task& task : tasks) {
    if (!task.finished()) running.push_back(&task);
  }
  if (running.empty()) return false;
  std::atomic<Index> next = std::min<Index>(std::ssize(running), pool.threads());
  const Deadline deadline(secondsOfTurn);
  pool.forEach(next, [&](Index index, int) {
    while (index < std::ssize(running)) {
      running[index]->step();
      if (deadline.passed()) return;
      if (running[index]->finished()) index = next++;
    }
  });
  return true;
}

}  // namespace

// Each weight is charged for as in Akaike's criterion, and for more where the errors are not independent.
double scoreOf(const Member& member, const Signals& signals) {
  const double heldOut = std::isinf(member.heldOutLoss) ? member.loss : member.heldOutLoss;
  const double loss = std::pow(heldOut, sayOfHeldOut) * std::pow(member.loss, 1 - sayOfHeldOut) + exactLoss;
  const double share = static_cast<double>(member.weights.size()) / static_cast<double>(signals.outputs.size());
  const double score = loss * (1 + 2 * share * std::sqrt(member.redundancy)) * (1 + costOfLatching * member.latching);
  return std::isnan(score) ? HUGE_VAL : score;
}

Index bestOf(std::span<const Member> members, const Signals& signals) {
  const auto score = [&](const Member& member) { return scoreOf(member, signals); };
  return std::ranges::min_element(members, {}, score) - members.begin();
}

void sortByScore(std::vector<Member>& members, const Signals& signals) {
  for (std::span rest(members); !rest.empty(); rest = rest.subspan(1)) {
    if (const Index best = bestOf(rest, signals); best > 0) std::swap(rest[0], rest[best]);
  }
}

void keepBest(std::vector<Member>& members, const Signals& signals, Index most, double worstScore) {
  while (members.size() > 1 && (std::ssize(members) > most || scoreOf(members.back(), signals) > worstScore))
    members.pop_back();
}

void Workshop::beginStage(FitStatus::Stage stage, double shareOfRest, double expected) {
  status.begin(stage, shareOfRest);
  work = 0;
  expectedWork = expected;
}

Task Workshop::trainAll(std::vector<Member>& members, Training training) {
  std::vector<Task> tasks;
  std::vector<double> costs;
  for (Member& member : members) {
    member.iterations = 0;
    tasks.push_back(train(member, training));
    costs.push_back(workOfIteration(member.structure, *training.signals));
  }
  const double before = work;
  while (takeTurn(tasks, pool)) {
    work = before;
    for (std::size_t k = 0; k < costs.size(); ++k) work += costs[k] * static_cast<double>(members[k].iterations);
    status.ofStage = work / expectedWork;
    co_await nextStep;
  }
  const Member& best = members[bestOf(members, *training.signals)];
  status.loss = best.loss;
  if (best.heldOutLoss < status.validationLoss.value_or(HUGE_VAL)) status.validationLoss = best.heldOutLoss;
}

Task Workshop::trainAll(std::vector<Member>& members, Index iterations, double tolerance) {
  return trainAll(members, {&signals, &pool, horizon, iterations, tolerance, options.smoothness});
}

}  // namespace modenet::identification
