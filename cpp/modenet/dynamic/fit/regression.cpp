#include "modenet/dynamic/fit/regression.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/gram.h"
#include "modenet/linalg/square_svd.h"

namespace modenet::identification {
namespace {

// Smooth inputs make their lags nearly dependent. This is added to the variance of each standardized regressor.
constexpr double regressionRidge = 1e-8;
// So many rows for each regressor settle a regression.
constexpr Index rowsOfRegressor = 25;
constexpr Index leastRegressionRows = 2000;
// Together over all inputs and outputs. The work grows as their squares.
constexpr Index mostPastValues = 40;
constexpr Index mostLaggedInputs = 130;
// So many past outputs take up most of the dynamics and the noise, so that an input's first effect stands out.
constexpr Index outputLagsForDeadTime = 6;
// An effect counts if chance would hardly give it, and if it is not dwarfed by a later one.
constexpr double leastChiSquare = 12;
constexpr double leastShareOfEffect = 0.01;
// Short records get fewer lags.
constexpr Index leastRowsOfLag = 8;
constexpr Index leastRowsOfPastValue = 12;

// The least-squares weights of the first `count` rows for each later one, from the Cholesky factor of all.
Tensor weightsFrom(const Tensor& factor, Index count) {
  Tensor weights = Tensor::copyOf(factor.matrix().block(count, 0, factor.rows() - count, count));
  for (Index row = 0; row < weights.rows(); ++row)
    solveUpper(factor.matrix().block(0, 0, count, count), weights.row(row));
  return weights;
}

}  // namespace

Regressions::Regressions(const Signals& signals) : signals_(signals), outputs_(signals.outputs.size()) {
  const Index width = signals.channels.outputs;
  for (const Stretch& stretch : signals.stretches) {
    longest_ = std::max(longest_, stretch.count);
    for (Index j = 0; j < width; ++j) {
      const auto at = [&](Index row) -> double& { return outputs_[row * width + j]; };
      for (Index row = stretch.first, last = -1; row < stretch.end(); ++row) {
        const double value = signals.outputs[row * width + j];
        if (std::isnan(value) || signals.heldOut[row] != 0) {
          at(row) = last < 0 ? 0 : at(last);
          continue;
        }
        for (Index gap = last < 0 ? stretch.first : last + 1; gap <= row; ++gap)
          at(gap) = last < 0
                        ? value
                        : std::lerp(at(last), value, static_cast<double>(gap - last) / static_cast<double>(row - last));
        last = row;
      }
    }
  }
}

void Regressions::writeLagged(double* to, bool ofInputs, Index column, Index lag) const {
  const double* values = (ofInputs ? signals_.inputs : outputs_).data() + column;
  const Index width = ofInputs ? signals_.channels.inputs : signals_.channels.outputs;
  for (const Stretch& stretch : signals_.stretches) {
    for (Index row = stretch.first; row < stretch.end(); ++row)
      to[row] = values[std::clamp(row - lag, stretch.first, stretch.end() - 1) * width];
  }
}

Tensor Regressions::factorOf(const Tensor& data, Index before, Index after, Index* used) const {
  Shape rows;
  for (const Stretch& stretch : signals_.stretches) {
    for (Index row = stretch.first, known = 0; row < stretch.end(); ++row) {
      known = signals_.heldOut[row] != 0 ? 0 : known + 1;
      if (known > before + after) rows.push_back(row - after);
    }
  }
  const Index count = std::min(std::ssize(rows), std::max(rowsOfRegressor * data.rows(), leastRegressionRows));
  if (used != nullptr) *used = count;
  Tensor gram = Tensor::zeros({data.rows(), data.rows()});
  if (count > 0) {
    Tensor sample({data.rows(), count});
    for (Index k = 0; k < count; ++k) {
      const Index row = rows[static_cast<std::int64_t>(k) * std::ssize(rows) / count];
      for (Index i = 0; i < data.rows(); ++i) sample.row(i)[k] = data.row(i)[row];
    }
    addGram(gram.matrix(), sample.matrix());
    scale(gram.data(), 1 / static_cast<double>(count), gram.size());
  }
  for (Index i = 0; i < gram.rows(); ++i) gram.row(i)[i] += regressionRidge * (1 + gram.row(i)[i]);
  ThreadPool alone;
  factorCholesky(gram.matrix(), alone);
  return gram;
}

// With an input's lags in falling order, the last row of the factor holds what each adds to the longer ones.
Index Regressions::deadTimeOf(Index input) const {
  const auto [axes, inputs, outputs] = signals_.channels;
  const Index lags = std::min(
      {Lags::mostLag, mostLaggedInputs / inputs, std::min(longest_, signals_.rows() / inputs) / leastRowsOfLag});
  if (lags < 3) return 0;
  const Index count = 1 + outputLagsForDeadTime * outputs + lags * inputs;
  Tensor data({count + outputs, signals_.rows()});
  Index at = 0;
  std::fill_n(data.row(at++), data.cols(), 1.0);
  for (Index k = 0; k < outputLagsForDeadTime * outputs; ++k)
    writeLagged(data.row(at++), false, k % outputs, 1 + k / outputs);
  for (Index k = lags * inputs - 1; k >= 0; --k)
    writeLagged(data.row(at++), true, (input + k / lags) % inputs, k % lags);
  for (Index j = 0; j < outputs; ++j) writeLagged(data.row(at++), false, j, 0);
  Index used = 0;
  const Tensor factor = factorOf(data, lags, 0, &used);
  std::vector<double> effects(lags);
  for (Index j = count; j < count + outputs; ++j) {
    const double unexplained = squaredNorm(factor.row(j) + count, j - count + 1);
    for (Index lag = 0; lag < lags; ++lag)
      effects[lag] += factor.row(j)[count - 1 - lag] * factor.row(j)[count - 1 - lag] / unexplained;
  }
  const double least =
      std::max(leastChiSquare / static_cast<double>(used), leastShareOfEffect * *std::ranges::max_element(effects));
  return (std::ranges::find_if(effects, [&](double effect) { return effect > least; }) - effects.begin()) % lags;
}

Task Regressions::findHiddenStates(const Structure& structure, Index count, ThreadPool& pool, Tensor& states) const {
  const auto [axes, inputs, outputs] = signals_.channels;
  const Index span = std::max<Index>(2, std::min({mostPastValues / (inputs + outputs), longest_ / leastRowsOfLag,
                                                  signals_.rows() / leastRowsOfPastValue / (inputs + outputs)}));
  Shape deadTimes(inputs, Lags::mostLag);
  for (const auto [input, lag] : structure.taps) deadTimes[input] = std::min(deadTimes[input], lag);

  // The terms, the present and past inputs and the past outputs; then the coming inputs; then the coming outputs.
  const Index given = structure.terms + inputs;
  const Index past = given + span * (inputs + outputs);
  const Index known = past + span * inputs;
  const Index coming = (span + 1) * outputs;
  Tensor data({known + coming, signals_.rows()});
  Index at = 0;
  for (; at < structure.terms; ++at) {
    for (Index row = 0; row < data.cols(); ++row) data.row(at)[row] = signals_.termsAt(row)[at];
  }
  const auto write = [&](bool ofInputs, Index firstLag, Index lastLag) {
    for (Index lag = firstLag; lag <= lastLag; ++lag) {
      for (Index j = 0; j < (ofInputs ? inputs : outputs); ++j)
        writeLagged(data.row(at++), ofInputs, j, ofInputs ? lag + deadTimes[j] : lag > 0 ? lag : firstLag - lag);
    }
  };
  write(true, 0, span);
  write(false, 1, span);
  write(true, -span, -1);
  write(false, -span, 0);
  co_await nextStep;
  const Tensor weights = weightsFrom(factorOf(data, span, span), known);
  co_await nextStep;

  Tensor foreseen({given + coming, data.cols()});
  std::copy_n(data.data(), given * data.cols(), foreseen.data());
  multiply<double>(foreseen.matrix().block(given, 0, coming, data.cols()), weights.matrix().block(0, 0, coming, past),
                   data.matrix().block(0, 0, past, data.cols()));
  co_await nextStep;
  const Index present = given + outputs;
  const Index later = coming - outputs;
  const Tensor factor = factorOf(foreseen, span, 0);
  Tensor explaining = weightsFrom(factor, present);
  scale(explaining.data(), -1.0, explaining.size());
  const MatrixView<double> rest = foreseen.matrix().block(present, 0, later, data.cols());
  multiply<double>(rest, explaining.matrix(), foreseen.matrix().block(0, 0, present, data.cols()), Write::Add);
  Tensor root = Tensor::zeros({later, later});
  for (Index i = 0; i < later; ++i) std::copy_n(factor.row(present + i) + present, i + 1, root.row(i));
  if (!allFinite(root.data(), root.size())) co_return;
  const SquareSvd svd(std::move(root), pool);
  Tensor directions = svd.vectors(std::min(count, later), pool);
  for (Index k = 0; k < directions.rows(); ++k) scale(directions.row(k), 1 / svd.values()[k], later);
  states = product(directions.matrix(), rest);
}

Member Regressions::oneStep(const Structure& structure, const Tensor& hidden) const {
  const Index outputs = structure.outputs;
  const Index size = structure.states();
  const Index rows = signals_.rows();
  Member member(structure);
  // The states before each row, the taps and the 1; the same times each further term; and the steps.
  const Index width = structure.regressors();
  const Index count = structure.terms * width;
  Tensor data({count + structure.steps(), rows});
  std::vector<double> other(rows);
  for (Index i = 0; i < outputs * structure.outputLags; ++i) {
    writeLagged(data.row(i), false, i % outputs, std::max<Index>(i / outputs, 1));
    writeLagged(other.data(), false, i % outputs, i < outputs ? 0 : i / outputs + 1);
    if (i < outputs) addScaled(data.row(count + i), other.data(), -1.0, data.row(i), rows);
    if (i >= outputs) addScaled(data.row(i), data.row(i), -1.0, other.data(), rows);
  }
  for (Index k = 0; k < structure.hiddenStates; ++k) {
    double* before = data.row(size - structure.hiddenStates + k);
    before[0] = 0;
    std::copy_n(hidden.row(k), rows - 1, before + 1);
    addScaled(data.row(count + outputs + k), hidden.row(k), -1.0, before, rows);
  }
  const std::vector<Move> moves = structure.moves();
  for (Index i = 0; i < size; ++i) {
    if (i >= outputs && i < size - structure.hiddenStates) {
      scale(data.row(i), 1 / member.gains[i % outputs], rows);
      continue;
    }
    double* steps = data.row(count + moves[i].step);
    member.gains[i] = std::sqrt(squaredNorm(steps, rows) / static_cast<double>(rows)) + leastStateScale;
    scale(steps, 1 / member.gains[i], rows);
  }
  Index at = size;
  for (const auto [input, lag] : structure.taps) writeLagged(data.row(at++), true, input, lag);
  std::fill_n(data.row(at++), rows, 1.0);
  for (; at < count; ++at) {
    for (Index row = 0; row < rows; ++row)
      data.row(at)[row] = data.row(at % width)[row] * signals_.termsAt(row)[at / width];
  }
  // An estimate of hidden states needs a few rows to settle.
  const Index before = std::max(structure.leadIn() + 1, structure.outputLags) + (structure.hiddenStates > 0 ? 4 : 0);
  const Tensor weights = weightsFrom(factorOf(data, before, 0), count);
  if (allFinite(weights.data(), weights.size())) std::ranges::copy(weights.values(), member.weights.begin());
  const Tensor states = Tensor::copyOf(data.matrix().block(0, 0, size, rows).transposed());
  member.states.assign(states.data(), states.data() + states.size());
  return member;
}

}  // namespace modenet::identification
