#include "modenet/dynamic/fit/free_run.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "modenet/core/deadline.h"
#include "modenet/dynamic/dynamic_model.h"
#include "modenet/dynamic/fit/held_out.h"
#include "modenet/kernels/elementwise.h"

namespace modenet::identification {
namespace {

constexpr Index mostLanes = 4;
// With fewer rows than this, a lane is not worth a thread.
constexpr Index leastRowsOfLane = 1000;
// So many rows for each weight settle JᵀJ. Its cost grows as the cube of the weights, so a large model makes do with
// the second figure, once that gives the third.
constexpr Index gramRowsOfWeight = 30;
constexpr Index leastGramRowsOfWeight = 8;
constexpr Index manyGramRows = 9000;
constexpr double secondsOfLinearizing = 0.002;
// A loss is never taken for less than this, so that the penalties that follow it keep the equations regular.
constexpr double leastLoss = 1e-14;

}  // namespace

FreeRunProblem::FreeRunProblem(Member& member, const Signals& signals, Options options, ThreadPool& pool)
    : member_(member),
      options_(std::move(options)),
      pool_(&pool),
      hasStates_(std::ssize(member.states) == signals.rows() * member.structure.states()),
      data_(member, signals, limitsInFit(member, signals)) {
  for (Index i = 0; i < std::ssize(data_.targets); ++i) {
    if (signals.heldOut[i / signals.channels.outputs] != 0) data_.targets[i] = NAN;
  }
  data_.frames.resize(signals.rows() * data_.moving.frameSize());
  const Structure& structure = member.structure;
  const Index size = structure.states();
  for (Stretch rows : cut(signals.stretches, options_.horizon)) {
    const Index earliest = signals.stretches[rows.source].first;
    const Index skipped = std::max<Index>(earliest + structure.leadIn() - rows.first, 0);
    rows = {rows.first + skipped, rows.count - skipped};
    if (rows.count <= 0) continue;
    std::vector<double> start(size);
    if (hasStates_) std::copy_n(&member.states[rows.first * size], size, start.begin());
    for (Index j = 0; j < structure.outputs && !hasStates_; ++j) {
      if (const double measured = data_.targets[rows.first * structure.outputs + j]; !std::isnan(measured))
        start[j] = measured;
    }
    for (Index i = rows.first * structure.outputs; i < rows.end() * structure.outputs; ++i)
      targetCount_ += std::isnan(data_.targets[i]) ? 0 : 1;
    pieces_.push_back({rows, earliest, start, start});
  }
  targetCount_ = std::max(targetCount_, 1.0);
  std::ranges::fill(member.states, 0.0);
  const Index count = structure.weightCount();
  const Index gramRows = std::clamp(manyGramRows, leastGramRowsOfWeight * count, gramRowsOfWeight * count);
  // A stride that shares a factor with the number of outputs would miss some of them.
  data_.stride = std::max<Index>(1, static_cast<Index>(targetCount_) / gramRows);
  while (std::gcd(data_.stride, structure.outputs) > 1) ++data_.stride;
  const Index lanes = std::clamp<Index>(std::min(std::ssize(pieces_), signals.rows() / leastRowsOfLane), 1, mostLanes);
  lanes_.reserve(lanes);
  while (std::ssize(lanes_) < lanes) lanes_.push_back({PieceRun(data_), Tensor({count + 1, count + 1})});
  loss_ = member.loss > 0 ? std::min(member.loss, 1.0) : 1e-2;
}

template <typename Body>
void FreeRunProblem::forEachPiece(const Body& body) {
  pool_->forEach(std::ssize(lanes_), [&](Index lane, int) {
    for (Index piece = lane; piece < std::ssize(pieces_); piece += std::ssize(lanes_))
      body(lanes_[lane], pieces_[piece]);
  });
}

void FreeRunProblem::moveStarts(const double* theta) {
  if (base_.empty()) return;
  std::vector<double> change(base_.size());
  addScaled(change.data(), theta, -1.0, base_.data(), std::ssize(change));
  for (Piece& piece : pieces_) lanes_[0].run.moveStart(piece, change.data(), trust_);
}

double FreeRunProblem::loss(const double* theta) {
  moveStarts(theta);
  for (Lane& lane : lanes_) lane.squares = 0;
  forEachPiece([&](Lane& lane, const Piece& piece) { lane.squares += lane.run.simulate(piece, theta); });
  double squares = 0;
  for (const Lane& lane : lanes_) squares += lane.squares;
  return squares / targetCount_;
}

Task FreeRunProblem::linearizeLane(Index lane, const double* theta) {
  Lane& own = lanes_[lane];
  std::ranges::fill(own.sums.values(), 0.0);
  for (Index piece = lane; piece < std::ssize(pieces_); piece += std::ssize(lanes_)) {
    co_await own.run.linearize(pieces_[piece], theta, own.sums);
  }
}

const Tensor* FreeRunProblem::linearize(const double* theta) {
  if (!lanes_[0].task) {
    moveStarts(theta);
    for (Piece& piece : pieces_) piece.start = piece.trial;
    base_.assign(theta, theta + member_.weights.size());
    data_.startDecay = member_.redundancy * loss_;
    nextTrust_ = 1;
    for (Index lane = 0; lane < std::ssize(lanes_); ++lane)
      lanes_[lane].task.emplace(linearizeLane(lane, base_.data()));
  }
  pool_->forEach(std::ssize(lanes_), [&](Index lane, int) {
    const Deadline own(secondsOfLinearizing);
    for (Task& task = *lanes_[lane].task; !task.finished() && !own.passed();) task.step();
  });
  if (!std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.task->finished(); })) return nullptr;
  Tensor& sums = lanes_[0].sums;
  for (Lane& lane : lanes_) {
    lane.task.reset();
    if (&lane.sums != &sums) addScaled(sums.data(), sums.data(), 1.0, lane.sums.data(), sums.size());
  }
  return &sums;
}

void FreeRunProblem::regularize(const State& state, double* slope, const MatrixView<double>& system) {
  trust_ = std::exchange(nextTrust_, nextTrust_ / 2);
  data_.startDamping = member_.structure.units > 0 ? state.damping : 0;
  if (std::isfinite(state.loss)) loss_ = std::min(std::max(state.loss, leastLoss + options_.leastLoss), 1.0);
  for (Index i = 0; i < system.rows; ++i) {
    const double decay = loss_ * options_.decays[i];
    slope[i] += decay * (state.theta[i] - member_.anchors[i]);
    system(i, i) += decay + state.damping;
  }
}

double FreeRunProblem::penalty(const double* theta) const {
  double sum = 0;
  for (std::size_t i = 0; i < options_.decays.size(); ++i) {
    const double away = theta[i] - member_.anchors[i];
    sum += options_.decays[i] * away * away;
  }
  return loss_ * sum;
}

void FreeRunProblem::pullBack(const double* theta, double* result) {
  for (Lane& lane : lanes_) lane.slope.assign(base_.size(), 0);
  forEachPiece([&](Lane& lane, const Piece& piece) { lane.run.pullBack(piece, theta, lane.slope.data()); });
  std::fill_n(result, base_.size(), 0.0);
  for (const Lane& lane : lanes_) addScaled(result, result, 1.0, lane.slope.data(), std::ssize(base_));
}

void FreeRunProblem::conclude(const std::vector<double>& theta) {
  // The starts stay where they are if no step has been taken since they were last moved.
  if (theta == base_) trust_ = 0;
  member_.loss = loss(theta.data());
  member_.weights = theta;
  member_.heldOutLoss = heldOutLoss(member_.run, *data_.signals);
}

// Nothing but the starts moves, and they see only the first rows.
Task FreeRunProblem::findHeldOutLossInUse(double& found) {
  const Signals& signals = *data_.signals;
  const Index width = signals.channels.outputs;
  for (const Piece& piece : pieces_) {
    const Index given = givenStepsOf(piece.rows.count);
    for (Index i = piece.rows.first * width; i < piece.rows.end() * width; ++i)
      data_.targets[i] = i < (piece.rows.first + given) * width ? signals.outputs[i] : NAN;
  }
  const std::vector<double> states = member_.states;
  const std::vector<double> run = member_.run;
  data_.startDamping = 0;
  for (Index round = 0; round < 2; ++round) {
    while (linearize(member_.weights.data()) == nullptr) co_await nextStep;
    trust_ = 1;
  }
  co_await nextStep;
  loss(member_.weights.data());
  found = heldOutLoss(member_.run, signals);
  member_.states = states;
  member_.run = run;
}

}  // namespace modenet::identification
