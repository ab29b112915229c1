#pragma once

#include "modenet/dynamic/fit/member.h"

// Linear models from plain regressions on the training rows. Noise biases them, so they are only where fits begin.
namespace modenet::identification {

class Regressions {
 public:
  explicit Regressions(const Signals& signals);

  // The steps that pass before an input has any effect.
  [[nodiscard]] Index deadTimeOf(Index input) const;

  // Estimates hidden states at each row, the most telling first: [states, rows]. They are the principal components of
  // what the past says about the coming outputs, beyond what the present ones say (subspace identification).
  // It leaves `states` as it is if it fails.
  Task findHiddenStates(const Structure& structure, Index count, ThreadPool& pool, Tensor& states) const;

  // A linear member whose every step is regressed on the state before it. `hidden` has at least its hidden states.
  [[nodiscard]] Member oneStep(const Structure& structure, const Tensor& hidden) const;

 private:
  // Writes a column of the inputs or outputs, as it was so many rows before each row.
  void writeLagged(double* to, bool ofInputs, Index column, Index lag) const;
  // The Cholesky factor of the mean products of the rows of `data`. Only those rows of the signals count that have so
  // many training rows before and after them; `used` receives their number.
  [[nodiscard]] Tensor factorOf(const Tensor& data, Index before, Index after, Index* used = nullptr) const;

  const Signals& signals_;
  Index longest_ = 0;  // of the stretches
  // Lines join the training outputs across their gaps.
  std::vector<double> outputs_;
};

}  // namespace modenet::identification
