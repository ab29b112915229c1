#pragma once

#include <optional>
#include <vector>

#include "modenet/core/thread_pool.h"
#include "modenet/dynamic/fit/member.h"
#include "modenet/dynamic/fit/piece_run.h"
#include "modenet/solve/least_squares.h"

namespace modenet::identification {

// The error of a member's free runs on pieces of the signals, as a function of its weights.
//
// Each piece starts from a state of its own, which is unknown too. Those are eliminated from the normal equations piece
// by piece, and follow each step of the weights, so that the work grows only as the number of rows.
class FreeRunProblem final : public LeastSquaresProblem {
 public:
  struct Options {
    Index horizon;               // the most rows of a piece
    double leastLoss;            // the penalties follow the loss down to this
    std::vector<double> decays;  // of each weight: its penalty, over the loss and the weight's square
  };

  // The pieces start from the member's `states` or, if it has none, from the measured outputs.
  FreeRunProblem(Member& member, const Signals& signals, Options options, ThreadPool& pool);

  [[nodiscard]] double rows() const override { return targetCount_; }
  double loss(const double* theta) override;
  const Tensor* linearize(const double* theta) override;
  void regularize(const State& state, double* slope, const MatrixView<double>& system) override;
  [[nodiscard]] double penalty(const double* theta) const override;
  void pullBack(const double* theta, double* result) override;

  // Gives the member these weights, and the states, run and losses that go with them.
  void conclude(const std::vector<double>& theta);
  // After that: the held-out loss when each start is told by the first few outputs alone, as a user's is. It is far
  // higher for a model whose slow states only stand in for trends. The problem is of no use afterwards.
  Task findHeldOutLossInUse(double& found);

 private:
  // A fixed share of the pieces, so that the sums do not depend on the number of threads.
  struct Lane {
    PieceRun run;
    Tensor sums;
    std::vector<double> slope;
    double squares = 0;
    std::optional<Task> task;
  };

  template <typename Body>
  void forEachPiece(const Body& body);
  void moveStarts(const double* theta);
  Task linearizeLane(Index lane, const double* theta);

  Member& member_;
  Options options_;
  ThreadPool* pool_;
  bool hasStates_;
  RunData data_;
  std::vector<Piece> pieces_;
  std::vector<Lane> lanes_;
  std::vector<double> base_;  // the weights of the last linearization
  double targetCount_ = 0;
  double loss_ = 0;
  // How far the starts follow their own step. It shrinks while steps fail, since damping does not reach them.
  double trust_ = 1;
  double nextTrust_ = 1;
};

}  // namespace modenet::identification
