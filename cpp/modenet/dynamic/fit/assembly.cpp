#include "modenet/dynamic/fit/assembly.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/dynamic/fit/limits.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/gram.h"

namespace modenet::identification {
namespace {

// A network has no path around its hidden layer, so the linear part goes through units of its own, where the activation
// is a straight line: tanh within 1e-7 of one, and the others on their positive side.
struct Bypass {
  double factor;
  double bias;
};
constexpr Bypass tanhBypass{1e-4, 0};
constexpr Bypass positiveBypass{1e-2, 1};

// The state's covariance is found from so many rows.
constexpr Index rowsOfCovariance = 2000;
// So many states put one near any that a run goes through.
constexpr Index landmarkCount = 32;
// A new record may start where no fitted one has been: this far off, in standard deviations.
constexpr double leastStateSpread = 0.03;
// Of an output, in standard deviations. It keeps an exact model's estimate of its state regular.
constexpr double leastOutputNoise = 1e-6;

// One layer's weights, as polynomials in the parameters.
class PolynomialLayer {
 public:
  PolynomialLayer(const Schedule& schedule, Index terms, Index from, Index to)
      : schedule_(schedule), from_(from), to_(to) {
    Shape shape;
    for (Index axis = 0; axis < schedule.axes(); ++axis) {
      product_.axes.push_back(schedule.polynomials(axis, schedule.degreeAlong(axis, terms)));
      shape.push_back(product_.axes.back().count());
    }
    shape.push_back((from + 1) * to);
    product_.core = Tensor::zeros(shape);
  }

  double& weight(Index term, Index source, Index target) { return valuesOf(term)[target * from_ + source]; }
  double& bias(Index term, Index target) { return valuesOf(term)[from_ * to_ + target]; }
  TensorProduct take() { return std::move(product_); }

 private:
  double* valuesOf(Index term) {
    Index at = 0;
    for (Index axis = 0; axis < schedule_.axes(); ++axis)
      at = at * product_.axes[axis].count() + schedule_.terms()[term][axis];
    return product_.core.data() + at * product_.valueCount();
  }

  const Schedule& schedule_;
  Index from_;
  Index to_;
  TensorProduct product_;
};

class Assembly {
 public:
  Assembly(std::span<const Member> members, const Signals& signals, const DynamicOptions& options)
      : members_(members),
        signals_(signals),
        lags_{signals.channels.outputs, options.givenInputLags(signals.channels), members[0].structure.outputLags} {
    lags_.inputLags.resize(signals.channels.inputs);
    lags_.isWholeState = options.outputLags.has_value();
    lags_.members = std::ssize(members);
    for (const Member& member : members) {
      lags_.hiddenStates = std::max(lags_.hiddenStates, member.structure.hiddenStates);
      units_ += member.structure.units;
      if (member.structure.units > 0) activation_ = member.structure.activation;
      for (const auto [input, lag] : member.structure.taps)
        lags_.inputLags[input] = std::max(lags_.inputLags[input], lag);
    }
    taps_ = lags_.taps();
    for (Index i = 0; i < lags_.firstTap(); ++i) gauges_.push_back(gaugeOfState(i));
    for (const Tap& tap : taps_) gauges_.push_back(signals.inputGauges[tap.input]);
  }

  [[nodiscard]] const Lags& lags() const { return lags_; }

  [[nodiscard]] std::shared_ptr<Model> local() const {
    const Index regressors = std::ssize(gauges_);
    NetworkSpec spec{{regressors}, {}, {lags_.members * lags_.memberSteps()}};
    if (units_ > 0) spec.layers.push_back({{units_ + std::ssize(bypassed())}, activation_});
    auto model = std::make_shared<Model>(spec, std::nullopt);
    for (Index i = 0; i < regressors; ++i) model->inputScaling.setElement(i, gauges_[i].centre, gauges_[i].spread);
    const std::vector<Move> moves = lags_.moves();
    for (Index i = 0; i < lags_.firstTap(); ++i) {
      if (moves[i].regressor == i) model->targetScaling.setElement(moves[i].step, 0, gauges_[i].spread * gainOf(i));
    }
    model->inputScaling.fix();
    model->targetScaling.fix();
    return model;
  }

  [[nodiscard]] std::vector<TensorProduct> layers(const Schedule& schedule) const {
    Index terms = 1;
    Index unitParameters = 0;
    for (const Member& member : members_) {
      terms = std::max(terms, member.structure.terms);
      if (member.structure.units > 0) unitParameters = std::max(unitParameters, member.structure.unitParameters);
    }
    const Index regressors = std::ssize(gauges_);
    const Shape passed = bypassed();
    const Index width = units_ > 0 ? units_ + std::ssize(passed) : regressors;
    const Bypass bypass = activation_ == Activation::Tanh ? tanhBypass : positiveBypass;
    PolynomialLayer inner(schedule, 1 + unitParameters, regressors, width);
    PolynomialLayer outer(schedule, terms, width, lags_.members * lags_.memberSteps());
    for (Index k = 0; k < std::ssize(passed) && units_ > 0; ++k) {
      inner.weight(0, passed[k], units_ + k) = bypass.factor;
      inner.bias(0, units_ + k) = bypass.bias;
    }
    const auto addLinear = [&](Index term, Index regressor, Index step, double weight) {
      if (units_ > 0) {
        regressor = units_ + (std::ranges::find(passed, regressor) - passed.begin());
        weight /= bypass.factor;
        outer.bias(term, step) -= weight * bypass.bias;
      }
      outer.weight(term, regressor, step) += weight;
    };
    for (Index m = 0, firstUnit = 0; m < lags_.members; firstUnit += members_[m++].structure.units) {
      const Structure& structure = members_[m].structure;
      const Index firstStep = m * lags_.memberSteps();
      const double* weight = members_[m].weights.data();
      for (const Link& link : linksOf(structure)) {
        const double value = *weight++;
        const bool isBias = link.from == Link::Kind::One || link.from == Link::Kind::Parameter;
        if (link.to == Link::Kind::Unit && isBias) {
          inner.bias(link.from == Link::Kind::One ? 0 : link.source + 1, firstUnit + link.target) = value;
        } else if (link.to == Link::Kind::Unit) {
          inner.weight(0, regressorOf(m, link), firstUnit + link.target) = value;
        } else if (isBias) {
          outer.bias(link.term, firstStep + link.target) += value;
        } else if (link.from == Link::Kind::Unit) {
          outer.weight(link.term, firstUnit + link.source, firstStep + link.target) = value;
        } else {
          addLinear(link.term, regressorOf(m, link), firstStep + link.target, value);
        }
      }
      // An output that is read out forgets its last value, and so does a hidden state that this member lacks.
      for (Index i = 0; i < lags_.order(); ++i) {
        if (i < structure.firstFed()) addLinear(0, m * lags_.order() + i, firstStep + i, -1);
        if (i >= structure.states())
          addLinear(0, m * lags_.order() + i, firstStep + structure.steps() + i - structure.states(), -1);
      }
    }
    std::vector<TensorProduct> products;
    if (units_ > 0) products.push_back(inner.take());
    products.push_back(outer.take());
    return products;
  }

  [[nodiscard]] StatePrior prior() const {
    const Index size = std::ssize(gauges_) - lags_.inputs();
    Tensor samples = stateSamples(size);
    StatePrior prior{std::vector<double>(size), Tensor({std::min(landmarkCount, samples.cols()), size}),
                     Tensor::zeros({size, size}), Tensor::zeros({2, size})};
    const auto count = static_cast<double>(samples.cols());
    for (Index i = 0; i < size; ++i) {
      for (Index k = 0; k < samples.cols(); ++k) prior.start[i] += samples.row(i)[k] / count;
      for (Index k = 0; k < samples.cols(); ++k) samples.row(i)[k] -= prior.start[i];
    }
    addGram(prior.spread.matrix(), samples.matrix());
    for (Index i = 0; i < size; ++i) prior.spread.row(i)[i] += count * leastStateSpread * leastStateSpread;
    ThreadPool alone;
    factorCholesky(prior.spread.matrix(), alone);
    for (Index i = 0; i < size; ++i) {
      const Gauge& gauge = gauges_[i < lags_.firstTap() ? i : i + lags_.inputs()];
      std::fill(prior.spread.row(i) + i + 1, prior.spread.row(i) + size, 0.0);
      scale(prior.spread.row(i), gauge.spread / std::sqrt(count), size);
      for (Index k = 0; k < prior.landmarks.rows(); ++k) {
        const auto sample = static_cast<Index>(goldenPhase(k) * count);
        prior.landmarks.row(k)[i] = gauge.raw(prior.start[i] + samples.row(i)[sample]);
      }
      prior.start[i] = 0;
      for (const Stretch& stretch : signals_.stretches) prior.start[i] += valueOf(i, stretch, stretch.first);
      prior.start[i] = gauge.raw(prior.start[i] / static_cast<double>(signals_.stretches.size()));
    }
    for (Index m = 0; m < lags_.members; ++m) {
      Index i = m * lags_.order();
      for (const auto [low, high] : limitsInUse(members_[m], signals_)) {
        prior.limits.row(0)[i] = gauges_[i].raw(low);
        prior.limits.row(1)[i] = gauges_[i].raw(high);
        ++i;
      }
    }
    for (Index j = 0; j < lags_.outputs; ++j) prior.noise.push_back(noiseOf(j) * signals_.outputGauges[j].spread);
    return prior;
  }

 private:
  [[nodiscard]] double gainOf(Index state) const {
    const std::vector<double>& gains = members_[state / lags_.order()].gains;
    return state % lags_.order() < std::ssize(gains) ? gains[state % lags_.order()] : 1;
  }

  [[nodiscard]] Gauge gaugeOfState(Index state) const {
    const Index own = state % lags_.order();
    if (own >= lags_.outputs * lags_.outputLags) return {};
    const Gauge& output = signals_.outputGauges[own % lags_.outputs];
    return own < lags_.outputs ? output : Gauge{0, output.spread * gainOf(state - own + own % lags_.outputs)};
  }

  [[nodiscard]] Index regressorOf(Index member, const Link& link) const {
    if (link.from == Link::Kind::State) return member * lags_.order() + link.source;
    return lags_.firstTap() + (std::ranges::find(taps_, Tap{link.source, link.lag}) - taps_.begin());
  }

  // The regressors that any member reads. A dead time leaves many that none does.
  [[nodiscard]] Shape bypassed() const {
    Shape regressors;
    for (Index i = 0; i < std::ssize(gauges_); ++i) {
      const auto reads = [&](const Member& member) {
        return std::ranges::count(member.structure.taps, taps_[i - lags_.firstTap()]) > 0;
      };
      if (i < lags_.firstTap() || std::ranges::any_of(members_, reads)) regressors.push_back(i);
    }
    return regressors;
  }

  // One of the state's standardized values before a row. Until a member's run begins, it is as it will be then.
  [[nodiscard]] double valueOf(Index i, const Stretch& stretch, Index row) const {
    if (i >= lags_.firstTap()) {
      const auto [input, lag] = taps_[i - lags_.firstTap() + lags_.inputs()];
      return signals_.inputs[std::max(row - lag, stretch.first) * lags_.inputs() + input];
    }
    const Member& member = members_[i / lags_.order()];
    const Index size = member.structure.states();
    row = std::min(std::max(row, stretch.first + member.structure.leadIn()), stretch.end() - 1);
    return i % lags_.order() < size ? member.states[row * size + i % lags_.order()] : 0;
  }

  // [state, samples]
  [[nodiscard]] Tensor stateSamples(Index size) const {
    Tensor samples({size, std::min(signals_.rows(), rowsOfCovariance)});
    const Stretch* stretch = signals_.stretches.data();
    for (Index k = 0; k < samples.cols(); ++k) {
      const Index row = k * signals_.rows() / samples.cols();
      while (row >= stretch->end()) ++stretch;
      for (Index i = 0; i < size; ++i) samples.row(i)[k] = valueOf(i, *stretch, row);
    }
    return samples;
  }

  [[nodiscard]] double noiseOf(Index output) const {
    double count = 0;
    double squares = 0;
    for (Index i = output; i < std::ssize(signals_.outputs); i += lags_.outputs) {
      double error = -signals_.outputs[i];
      for (const Member& member : members_) error += member.run[i] / static_cast<double>(lags_.members);
      if (std::isnan(error)) continue;
      squares += error * error;
      ++count;
    }
    return std::sqrt(squares / std::max(count, 1.0)) + leastOutputNoise;
  }

  std::span<const Member> members_;
  const Signals& signals_;
  Lags lags_;
  std::vector<Tap> taps_;
  std::vector<Gauge> gauges_;  // of the regressors
  Index units_ = 0;
  Activation activation_ = Activation::Tanh;
};

}  // namespace

DynamicModel assemble(std::span<const Member> members, const Signals& signals, const Schedule& schedule,
                      const DynamicOptions& options, ThreadPool& pool) {
  const Assembly assembly(members, signals, options);
  Columns columns = options.columns;
  columns.transforms = schedule.transforms();
  return {VaryingModel(assembly.local(), assembly.layers(schedule), pool, std::move(columns)), assembly.lags(),
          std::vector<double>(signals.channels.outputs), assembly.prior()};
}

}  // namespace modenet::identification
