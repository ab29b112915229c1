#pragma once

#include <vector>

#include "modenet/dynamic/fit/limits.h"
#include "modenet/kernels/recurrence.h"

namespace modenet::identification {

// What the runs of one member on all its pieces share. Each piece writes only its own rows.
struct RunData {
  // It gives the member room for its states and its run.
  RunData(Member& of, const Signals& on, const std::vector<Limits>& limits);

  Member* member;
  const Signals* signals;
  Recurrence moving;
  Recurrence frozen;  // for a piece at one operating point, which has far fewer weights
  Shape frozenPlace;  // of each weight
  Shape termOf;
  std::vector<double> targets;  // NaN where there is nothing to learn
  std::vector<double> frames;   // of the last linearization
  // The weight of a start's squared size among the squared errors. It keeps a start from standing in for an offset.
  double startDecay = 0;
  double startDamping = 0;
  // Only one row in so many enters JᵀJ, which then still has many for each weight. All of them enter Jᵀe.
  Index stride = 1;
};

// Rows that are run from one start.
struct Piece {
  Stretch rows;
  Index earliest;  // taps that reach before this row repeat it
  std::vector<double> start;
  std::vector<double> trial;  // the start that goes with the weights that are being tried
  // [states, weights + 1]: how the best start falls with each weight, and last how far it is from the best now.
  Tensor response;
};

// Runs a member on one piece at a time, on one thread.
class PieceRun {
 public:
  explicit PieceRun(RunData& data);

  // From the piece's trial start. Writes the member's states and run, and returns the squared errors.
  double simulate(const Piece& piece, const double* weights);
  // Adds [J e]ᵀ·[J e] to `sums`, with the start eliminated, and sets the piece's response.
  Task linearize(Piece& piece, const double* weights, Tensor& sums);
  // Adds Jᵀ·e, with the J of the last `linearize` and the e of the last `simulate`.
  void pullBack(const Piece& piece, const double* weights, double* slope);
  // Sets the trial start for a change of the weights.
  void moveStart(Piece& piece, const double* change, double trust);

 private:
  void begin(const Piece& piece, const double* weights);
  const double* termsFor(Index row);
  void advance(const Piece& piece, Index row, double* frame);
  [[nodiscard]] Index ownCount() const { return net_->innerCount() + net_->steps * net_->weightsOfStep(); }
  // A weight's place among those of the piece's own recurrence, and its factor there.
  [[nodiscard]] Index placeOf(Index weight) const { return moves_ ? weight : data_->frozenPlace[weight]; }
  [[nodiscard]] double factorOf(Index weight) const { return moves_ ? 1 : pieceTerms_[data_->termOf[weight]]; }
  void eliminateStart(Piece& piece, Tensor& gram, Tensor& sums) const;

  RunData* data_;
  const Recurrence* net_ = nullptr;
  bool moves_ = false;
  const double* weights_ = nullptr;
  const double* pieceTerms_ = nullptr;
  const double* foldedTerms_ = nullptr;
  std::vector<double> outer_;
  std::vector<double> state_;
  std::vector<double> next_;
  std::vector<double> frame_;
  std::vector<double> scratch_;
  std::vector<double> own_;  // a value for each of the piece's own weights
};

}  // namespace modenet::identification
