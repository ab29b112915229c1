#include "modenet/dynamic/fit/member.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/kernels/elementwise.h"

namespace modenet::identification {
namespace {

using LinkKind = Link::Kind;

// New units begin in their curved part, and short of saturation.
constexpr double unitWeightSpread = 0.8;
constexpr double unitBiasSpread = 0.7;

// A steady step of 1 moves a state by at most so many standard deviations, so that the penalties hold slow ones too.
constexpr double mostSteadyShift = 3;
// An integrator would drift without end.
constexpr Index mostDriftSteps = 1024;

// Copies each weight to the link that `rename` gives it, if `to` has that one.
template <typename Rename>
void copyWeights(const Member& from, Member& to, const Rename& rename) {
  const std::vector<Link> links = linksOf(to.structure);
  const double* weight = from.weights.data();
  for (const Link& link : linksOf(from.structure)) {
    if (const auto found = std::ranges::find(links, rename(link)); found != links.end()) {
      to.weights[found - links.begin()] = *weight;
      to.anchors[found - links.begin()] = from.anchors[weight - from.weights.data()];
    }
    ++weight;
  }
}

// Passes on what a fit found. The states of `from` are those of `to` from this one on.
void inherit(const Member& from, Member& to, Index firstState) {
  std::ranges::copy(from.gains, to.gains.begin() + firstState);
  const Index size = from.structure.states();
  const Index larger = to.structure.states();
  to.states.resize(std::ssize(from.states) / size * larger);
  for (Index i = 0; i < std::ssize(from.states); ++i)
    to.states[i / size * larger + firstState + i % size] = from.states[i];
  to.loss = from.loss;
  to.redundancy = from.redundancy;
  to.decay = from.decay;
  to.drifts = from.drifts;
}

// The state that a step moves.
Index stateOfStep(const Structure& structure, Index step) {
  return step < structure.outputs ? step : step + structure.states() - structure.steps();
}

// How far a steady push of 1 in each step takes a state.
double driftOf(Tensor power, Index state) {
  Tensor sum = Tensor::identity(power.rows());
  double farthest = 1;
  for (Index steps = 1; steps < mostDriftSteps; steps *= 2) {
    const Tensor later = product(power.matrix(), sum.matrix());
    addScaled(sum.data(), sum.data(), 1.0, later.data(), sum.size());
    power = product(power.matrix(), power.matrix());
    farthest = std::max(farthest, std::abs(sum.row(state)[state]));
  }
  return std::min<double>(farthest, mostDriftSteps);
}

}  // namespace

Index Structure::leadIn() const {
  Index rows = 0;
  for (const Tap& tap : taps) rows = std::max(rows, tap.lag - 1);
  return rows;
}

Structure Structure::frozen() const {
  Structure local = *this;
  local.terms = local.unitTerms = 1;
  return local;
}

std::vector<Move> Structure::moves() const {
  std::vector<Move> all = Lags{outputs, {}, outputLags, hiddenStates}.moves();
  for (Index j = 0; j < firstFed(); ++j) all[j].regressor = Move::none;
  return all;
}

std::vector<Link> linksOf(const Structure& structure) {
  std::vector<Link> sources;
  const auto addSources = [&](LinkKind kind, Index first, Index end) {
    for (Index i = first; i < end; ++i) sources.push_back({kind, i});
  };
  addSources(LinkKind::Parameter, 0, structure.unitParameters);
  addSources(LinkKind::State, structure.firstFed(), structure.states());
  for (const auto [input, lag] : structure.taps) sources.push_back({LinkKind::Input, input, lag});
  addSources(LinkKind::One, 0, 1);
  const Index firstUnit = std::ssize(sources);
  addSources(LinkKind::Unit, 0, structure.units);

  std::vector<Link> links;
  const auto add = [&](Index source, LinkKind to, Index target, Index term) {
    links.push_back({sources[source].from, sources[source].source, sources[source].lag, to, target, term});
  };
  for (Index i = 0; i < structure.firstStepWeight(); ++i)
    add(i / structure.units, LinkKind::Unit, i % structure.units, 0);
  for (Index step = 0; step < structure.steps(); ++step) {
    for (Index term = 0; term < structure.terms; ++term) {
      const Index end = term < structure.unitTerms ? std::ssize(sources) : firstUnit;
      for (Index source = structure.unitParameters; source < end; ++source) add(source, LinkKind::Step, step, term);
    }
  }
  return links;
}

Member::Member(Structure shape)
    : structure(std::move(shape)), weights(structure.weightCount()), anchors(weights), gains(structure.states(), 1) {}

double& Member::weightOf(const Link& link) {
  const std::vector<Link> links = linksOf(structure);
  return weights[std::ranges::find(links, link) - links.begin()];
}

Tensor Member::transition() const {
  const std::vector<Move> moves = structure.moves();
  Tensor matrix = Tensor::zeros({structure.states(), structure.states()});
  for (Index i = 0; i < matrix.rows(); ++i) {
    const auto [carried, step] = moves[i];
    double* fed = matrix.row(i) + structure.firstFed();
    if (step != Move::none)
      addScaled(fed, fed, gains[i], &weights[structure.firstStepWeight() + step * structure.weightsOfStep()],
                structure.order());
    if (carried != Move::none) matrix.row(i)[carried] += 1;
  }
  return matrix;
}

Member Member::reshaped(const Structure& next, Random& random) const {
  Member member(next);
  const double spread = unitWeightSpread / std::sqrt(static_cast<double>(next.unitParameters + next.regressors()));
  for (Index i = 0; i < next.firstStepWeight(); ++i) {
    const bool isBias = i >= next.firstStepWeight() - next.units;
    if (i % next.units >= structure.units) member.weights[i] = (isBias ? unitBiasSpread : spread) * random.normal();
  }
  copyWeights(*this, member, [](const Link& link) { return link; });
  // A network is drawn to the linear model that it began as, averaged over the parameters.
  if (structure.units == 0 && next.units > 0) {
    for (Index at = next.firstStepWeight(); at < next.weightCount(); at += next.weightsOfStep())
      std::copy_n(&member.weights[at], next.regressors(), &member.anchors[at]);
  }
  inherit(*this, member, 0);
  return member;
}

Member Member::withState(double timeConstant, Random& random) const {
  Structure next = structure;
  ++next.hiddenStates;
  Member member = reshaped(next, random);
  const Index state = structure.states();
  // Driven by noise, such a filter has steps of this size and a variance of about 1.
  member.gains[state] = 1 / std::sqrt(timeConstant);
  const std::vector<Link> links = linksOf(next);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const auto [from, source, lag, to, target, term] = links[i];
    if (to != LinkKind::Step || target != structure.steps() || term > 0) continue;
    const bool drives = from == LinkKind::Input || (from == LinkKind::State && source < next.firstFed() + next.outputs);
    if (drives) member.weights[i] = member.gains[state] * random.normal();
    if (from == LinkKind::State && source == state) member.weights[i] = -member.gains[state];
    if (next.units > 0) member.anchors[i] = member.weights[i];
  }
  return member;
}

Member Member::readingOut() const {
  const Index outputs = structure.outputs;
  Structure next = structure;
  next.hiddenStates += outputs;
  next.readsOut = true;
  Member member(next);
  const auto hidden = [outputs](Link link, bool movesStep) {
    if (link.from == LinkKind::State) link.source += outputs;
    if (link.to == LinkKind::Step && movesStep) link.target += outputs;
    return link;
  };
  copyWeights(*this, member, [&](const Link& link) { return hidden(link, false); });
  copyWeights(*this, member, [&](const Link& link) { return hidden(link, true); });
  for (Index j = 0; j < outputs; ++j) {
    for (Index i = 0; i < next.weightsOfStep(); ++i)
      member.weights[next.firstStepWeight() + j * next.weightsOfStep() + i] *= gains[j];
    member.weightOf({LinkKind::State, outputs + j, 0, LinkKind::Step, j}) += 1;
  }
  inherit(*this, member, outputs);
  return member;
}

void Member::normalize(const Signals& signals) {
  const Index size = structure.states();
  const std::vector<Link> links = linksOf(structure);
  for (Index step = structure.firstFed(); step < structure.steps(); ++step) {
    const Index state = stateOfStep(structure, step);
    double count = 0;
    double sum = 0;
    double squares = 0;
    double squaredSteps = 0;
    for (const Stretch& stretch : signals.stretches) {
      for (Index row = stretch.first + structure.leadIn() + 1; row + 1 < stretch.end(); ++row, ++count) {
        const double value = states[row * size + state];
        const double change = states[(row + 1) * size + state] - value;
        sum += value;
        squares += value * value;
        squaredSteps += change * change;
      }
    }
    if (count == 0) return;
    const bool isHidden = step >= structure.outputs;
    const double mean = isHidden ? sum / count : 0;
    const double spread = isHidden ? std::sqrt(std::max(0.0, squares / count - mean * mean)) + leastStateScale : 1;
    const double gain = std::min(std::sqrt(squaredSteps / count) / spread + leastStateScale,
                                 mostSteadyShift / driftOf(transition(), state));
    // Differences of the outputs are measured in their steps' gain, which must then stay.
    if (!isHidden && structure.outputLags > 1) continue;
    for (std::size_t i = 0; i < links.size(); ++i) {
      Link bias = links[i];
      if (bias.from != LinkKind::State || bias.source != state) continue;
      bias.from = LinkKind::One;
      bias.source = 0;
      weights[std::ranges::find(links, bias) - links.begin()] += mean * weights[i];
      weights[i] *= spread;
    }
    for (Index i = 0; i < structure.weightsOfStep(); ++i)
      weights[structure.firstStepWeight() + step * structure.weightsOfStep() + i] *= gains[state] / spread / gain;
    gains[state] = gain;
    for (Index i = state; i < std::ssize(states); i += size) states[i] = (states[i] - mean) / spread;
  }
}

}  // namespace modenet::identification
