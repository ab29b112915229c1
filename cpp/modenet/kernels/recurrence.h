#pragma once

#include <vector>

#include "modenet/kernels/activation.h"

namespace modenet {

// One step of a small recurrent network, and its derivatives. Its vectors have a handful of values, on which a call of
// the general product would cost more than the arithmetic.
//
// A frame holds (p, fed states, inputs and a 1, units, gates). The units are f(W·(p, fed states, inputs, 1)). Each row
// of the outer weights takes (fed states, inputs, 1, units) to a step, and is a sum over some terms.
struct Recurrence {
  // A next state is the state `carried` plus `gain` times the step, held between two limits. An index of −1 is nothing.
  struct State {
    Index carried;
    Index step;
    double gain;
    double low;
    double high;
  };

  std::vector<State> states;
  Index firstFed;    // the states before it are not in the frame
  Index parameters;  // the length of p
  Index regressors;  // the fed states, the inputs and the 1
  Index units;
  Index steps;
  Index terms;      // the weights are W, then for each step and term the regressors' weights
  Index unitTerms;  // and, for so many first terms, the units'
  Activation activation;

  [[nodiscard]] Index width() const { return regressors + units; }
  [[nodiscard]] Index frameSize() const { return parameters + width() + std::ssize(states); }
  [[nodiscard]] Index innerCount() const { return (parameters + regressors) * units; }
  [[nodiscard]] Index weightsOfStep() const { return terms * regressors + unitTerms * units; }
  [[nodiscard]] Index scratchSize() const {
    return (steps + 1) * units + std::ssize(states) * (std::ssize(states) + 1);
  }

  // Sums the outer weights over the terms, as [steps, width].
  void fold(const double* weights, const double* termValues, double* outer) const;

  // Fills in a frame that has its p and inputs, and writes the next state. A gate is 0 where a limit held, and else 1.
  void forward(const double* weights, const double* outer, const double* state, double* frame, double* next,
               double* scratch) const;

  // Takes the states' derivatives over the step of a frame. Both are [states, columns], and the first columns are those
  // of the weights.
  void tangent(const double* weights, const double* outer, const double* termValues, const double* frame,
               const double* before, double* after, Index columns, double* scratch) const;

  // Takes the slope by the next state back to that by the state, and adds to that by the weights.
  void adjoint(const double* weights, const double* outer, const double* termValues, const double* frame,
               const double* byNext, double* byState, double* byWeights, double* scratch) const;
};

}  // namespace modenet
