#include "modenet/dynamic/fit/piece_run.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/set_up.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/gram.h"

namespace modenet::identification {
namespace {

// So many rows of J fill the product's tiles, and stay in cache.
constexpr Index jacobianBlock = 64;
// A piece's first rows tell its start, so each of them enters JᵀJ.
constexpr Index rowsOfStart = 16;
// A linearization pauses after about so many multiply-adds, which take a millisecond or two.
constexpr Index workBetweenPauses = 4'000'000;
// A start's effect dies away, and would at last be a denormal number, which is slow.
constexpr double forgotten = 1e-30;

MODENET_SET_UP Recurrence recurrenceOf(const Member& member, const Structure& structure,
                                       const std::vector<Limits>& limits) {
  Recurrence net{{},
                 structure.firstFed(),
                 structure.unitParameters,
                 structure.regressors(),
                 structure.units,
                 structure.steps(),
                 structure.terms,
                 structure.unitTerms,
                 structure.activation};
  for (const auto [carried, step] : structure.moves()) {
    const Index state = std::ssize(net.states);
    const auto [low, high] = limits[state];
    net.states.push_back({carried, step, member.gains[state], low, high});
  }
  return net;
}

}  // namespace

MODENET_SET_UP RunData::RunData(Member& of, const Signals& on, const std::vector<Limits>& limits)
    : member(&of),
      signals(&on),
      moving(recurrenceOf(of, of.structure, limits)),
      frozen(recurrenceOf(of, of.structure.frozen(), limits)),
      targets(on.outputs) {
  of.states.resize(on.rows() * of.structure.states());
  of.run.assign(on.outputs.size(), NAN);
  const std::vector<Link> frozenLinks = linksOf(of.structure.frozen());
  for (Link link : linksOf(of.structure)) {
    termOf.push_back(std::exchange(link.term, 0));
    frozenPlace.push_back(std::ranges::find(frozenLinks, link) - frozenLinks.begin());
  }
}

MODENET_SET_UP PieceRun::PieceRun(RunData& data)
    : data_(&data),
      outer_(data.moving.steps * data.moving.width()),
      state_(data.moving.states.size()),
      next_(state_),
      frame_(data.moving.frameSize()),
      scratch_(data.moving.scratchSize()) {}

void PieceRun::begin(const Piece& piece, const double* weights) {
  moves_ = data_->moving.terms > 1 && data_->signals->movesIn(piece.rows);
  net_ = moves_ ? &data_->moving : &data_->frozen;
  weights_ = weights;
  foldedTerms_ = pieceTerms_ = data_->signals->termsAt(piece.rows.first);
  data_->moving.fold(weights, pieceTerms_, outer_.data());
}

const double* PieceRun::termsFor(Index row) {
  const double* terms = data_->signals->termsAt(row);
  if (moves_ && terms != std::exchange(foldedTerms_, terms)) net_->fold(weights_, terms, outer_.data());
  return terms;
}

void PieceRun::advance(const Piece& piece, Index row, double* frame) {
  const Signals& signals = *data_->signals;
  const double* terms = termsFor(row);
  for (Index k = 0; k < net_->parameters; ++k) frame[k] = terms[k + 1];
  double* input = frame + net_->parameters + std::ssize(state_) - net_->firstFed;
  for (const Tap& tap : data_->member->structure.taps)
    *input++ = signals.inputs[std::max(row - tap.lag, piece.earliest) * signals.channels.inputs + tap.input];
  *input = 1;
  net_->forward(weights_, outer_.data(), state_.data(), frame, next_.data(), scratch_.data());
  state_.swap(next_);
}

double PieceRun::simulate(const Piece& piece, const double* weights) {
  begin(piece, weights);
  Member& member = *data_->member;
  const Index outputs = member.structure.outputs;
  const Index size = std::ssize(state_);
  state_ = piece.trial;
  double squares = data_->startDecay * dot(state_.data(), state_.data(), size);
  for (Index row = piece.rows.first; row < piece.rows.end(); ++row) {
    for (Index i = 0; i < size; ++i) member.states[row * size + i] = state_[i];
    advance(piece, row, frame_.data());
    for (Index j = 0, at = row * outputs; j < outputs; ++j, ++at) {
      member.run[at] = state_[j];
      const double target = data_->targets[at];
      if (!std::isnan(target)) squares += (state_[j] - target) * (state_[j] - target);
    }
  }
  return squares;
}

// The columns of its own J are the weights, the start, and the error.
Task PieceRun::linearize(Piece& piece, const double* weights, Tensor& sums) {
  begin(piece, weights);
  const Index outputs = data_->member->structure.outputs;
  const Index size = std::ssize(state_);
  const Index columns = ownCount() + size;
  Tensor gram = Tensor::zeros({columns + 1, columns + 1});
  Tensor block({jacobianBlock, columns});
  Tensor slopes = Tensor::zeros({size, columns});
  Tensor nextSlopes({size, columns});
  for (Index i = 0; i < size; ++i) slopes.row(i)[ownCount() + i] = 1;
  double* byError = gram.row(columns);
  Index filled = 0;
  Index seen = 0;
  Index work = 0;
  const auto flush = [&] {
    if (filled > 0)
      addGram(gram.matrix().block(0, 0, columns, columns), block.matrix().block(0, 0, filled, columns).transposed());
    work += std::exchange(filled, 0) * columns * columns / 2;
  };
  // What follows the last target has no part in the sums.
  Index end = piece.rows.end() * outputs;
  while (end > piece.rows.first * outputs && std::isnan(data_->targets[end - 1])) --end;
  const double weightOfStride = std::sqrt(static_cast<double>(data_->stride));
  state_ = piece.start;
  for (Index row = piece.rows.first; row * outputs < end; ++row) {
    double* frame = &data_->frames[row * std::ssize(frame_)];
    advance(piece, row, frame);
    net_->tangent(weights, outer_.data(), foldedTerms_, frame, slopes.data(), nextSlopes.data(), columns,
                  scratch_.data());
    std::swap(slopes, nextSlopes);
    for (Index j = 0; j < outputs; ++j) {
      if (std::isnan(data_->targets[row * outputs + j])) continue;
      const double error = state_[j] - data_->targets[row * outputs + j];
      addScaled(byError, byError, error, slopes.row(j), columns);
      byError[columns] += error * error;
      const bool isEarly = ++seen <= rowsOfStart * outputs;
      if (!isEarly && seen % data_->stride != 0) continue;
      double* kept = block.row(filled);
      std::copy_n(slopes.row(j), columns, kept);
      if (!isEarly && data_->stride > 1) scale(kept, weightOfStride, columns);
      if (++filled == jacobianBlock) flush();
    }
    if (row % jacobianBlock != 0) continue;
    for (double& slope : slopes.values()) slope = std::abs(slope) < forgotten ? 0 : slope;
    work += jacobianBlock * size * (size + jacobianBlock / 8) * columns;
    if (work < workBetweenPauses) continue;
    work = 0;
    co_await nextStep;
  }
  flush();
  eliminateStart(piece, gram, sums);
}

// The Schur complement of the start's block. The sum of the squared errors stays as it is.
void PieceRun::eliminateStart(Piece& piece, Tensor& gram, Tensor& sums) const {
  const Index size = std::ssize(state_);
  const Index own = ownCount();
  const MatrixView<double> all = gram.matrix();
  const MatrixView<double> factor = all.block(own, own, size, size);
  double* byError = gram.row(own + size);
  Tensor reach({own + 1, size});
  for (Index i = 0; i < size; ++i) {
    factor(i, i) +=
        data_->startDecay + data_->startDamping * static_cast<double>(piece.rows.count) + 1e-12 * factor(i, i);
    byError[own + size] += data_->startDecay * piece.start[i] * piece.start[i];
    for (Index k = 0; k < own; ++k) reach.row(k)[i] = all(own + i, k);
    reach.row(own)[i] = byError[own + i] + data_->startDecay * piece.start[i];
  }
  ThreadPool alone;
  if (!factorCholesky(factor, alone)) byError[own + size] = NAN;
  for (Index k = 0; k <= own; ++k) solveLower(factor, reach.row(k));
  Tensor lost = reach.transposed();
  scale(lost.data(), -1.0, lost.size());
  const MatrixView<const double> ofWeights = lost.matrix().block(0, 0, size, own);
  multiply<double>(all.block(0, 0, own, own), reach.matrix().block(0, 0, own, size), ofWeights, Write::Add);
  multiply<double>({byError, 1, own}, reach.matrix().block(own, 0, 1, size), ofWeights, Write::Add);
  for (Index k = 0; k <= own; ++k) solveUpper(factor, reach.row(k));
  piece.response = reach.transposed();

  const Index count = sums.rows() - 1;
  if (own < count) mirrorLowerTriangle(all.block(0, 0, own, own));
  for (Index i = 0; i <= count; ++i) {
    const double* from = i < count ? gram.row(placeOf(i)) : byError;
    const double ofRow = i < count ? factorOf(i) : 1;
    double* to = sums.row(i);
    const Index length = std::min(i + 1, count);
    if (own == count) addScaled(to, to, 1.0, from, length);
    for (Index k = 0; k < length && own < count; ++k) to[k] += ofRow * factorOf(k) * from[placeOf(k)];
  }
  sums.row(count)[count] += byError[own + size];
}

void PieceRun::moveStart(Piece& piece, const double* change, double trust) {
  begin(piece, change);
  own_.assign(ownCount() + 1, 0);
  for (Index k = 0; k < std::ssize(data_->termOf); ++k) own_[placeOf(k)] += factorOf(k) * change[k];
  own_.back() = trust;
  for (Index i = 0; i < std::ssize(state_); ++i)
    piece.trial[i] = piece.start[i] - dot<double>(piece.response.row(i), own_.data(), std::ssize(own_));
}

void PieceRun::pullBack(const Piece& piece, const double* weights, double* slope) {
  begin(piece, weights);
  const Member& member = *data_->member;
  const Index outputs = member.structure.outputs;
  own_.assign(ownCount(), 0);
  std::ranges::fill(state_, 0.0);
  bool hasBegun = false;
  for (Index row = piece.rows.end() - 1; row >= piece.rows.first; --row) {
    for (Index j = 0, at = row * outputs; j < outputs; ++j, ++at) {
      if (std::isnan(data_->targets[at])) continue;
      state_[j] += member.run[at] - data_->targets[at];
      hasBegun = true;
    }
    if (!hasBegun) continue;
    const double* terms = termsFor(row);
    net_->adjoint(weights, outer_.data(), terms, &data_->frames[row * std::ssize(frame_)], state_.data(), next_.data(),
                  own_.data(), scratch_.data());
    state_.swap(next_);
  }
  for (Index i = 0; i < std::ssize(state_); ++i) {
    const double byStart = state_[i] + data_->startDecay * piece.trial[i];
    addScaled(own_.data(), own_.data(), -byStart, piece.response.row(i), ownCount());
  }
  for (Index k = 0; k < std::ssize(data_->termOf); ++k) slope[k] += factorOf(k) * own_[placeOf(k)];
}

}  // namespace modenet::identification
