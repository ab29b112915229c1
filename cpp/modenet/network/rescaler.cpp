#include "modenet/network/rescaler.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "modenet/kernels/elementwise.h"
#include "modenet/network/folding.h"
#include "modenet/scaling/linearity.h"

namespace modenet {
namespace {

// Training takes steps of a set size, and cannot in reasonable time bring back a layer that magnifies more than this.
constexpr double largestGain = 6;

// Fewer samples may be narrow just because they are few, as those of a correction are.
constexpr Index fewestToNarrow = 32;

// In multiples of the bound. A network extrapolates some way from its inputs, so those may lie further out.
constexpr float wildInput = 4;
constexpr float wildTarget = 2;

// A stream's recent and usual loss are means over about so many samples, of which none counts as worse than this.
// A model still does well while the one is within this multiple of the other.
constexpr std::array lossWindows{16.0, 512.0};
constexpr double worstLoss = 4;
constexpr double tolerableRise = 2;

// A scaling that came with a file or with weights counts as learned from so many samples.
constexpr Index samplesOfUnknownFit = 1024;

// The typical size of what a layer makes of values of size one, before its activation.
double gainOf(const Architecture& architecture, const Layer& layer, const double* weights) {
  double gain = 1;
  for (const ModeProduct& product : architecture.productsOf(layer)) {
    const Index outputs = product.channels * product.to;
    gain *= squaredNorm(weights + product.offset, outputs * product.from) / static_cast<double>(outputs);
  }
  const Index size = layer.output.size();
  if (layer.spec.bias) gain += squaredNorm(weights + layer.biasOffset, size) / static_cast<double>(size);
  return std::sqrt(gain);
}

bool isTrainable(const Model& model, const std::vector<double>& folded) {
  const std::vector<double> present(model.weights.begin(), model.weights.end());
  const auto holds = [&](const Layer& layer) {
    return gainOf(model.architecture, layer, folded.data()) <=
           std::max(largestGain, 1.5 * gainOf(model.architecture, layer, present.data()));
  };
  return holds(model.architecture.layers().front()) && holds(model.architecture.layers().back());
}

// Only a network that bends can undo a log term where the target is linear in the raw input.
bool takesLogTerms(const Model& model) { return model.architecture.spec().hasNonlinearLayer(); }

// An element keeps its term, or its lack of one, for as long as it keeps its scaling. But it gains one if it has come
// to span decades and the model does not serve.
void suitLogTerms(Scaling& scaling, const Model& model, const Samples& samples, Selection selection,
                  const std::function<bool()>& serves) {
  const Rows inputs = model.inputsOf(samples, selection);
  LogTerms learned(inputs);
  if (learned.any() && !model.classifies()) {
    const Linearity linearity(inputs, model.targetsOf(samples, selection));
    for (Index i = 0; i < inputs.extent.size(); ++i) {
      if (learned.has(i) && linearity.holdsFor(i)) learned.remove(i);
    }
    learned.declare();
  }
  const Scaling& before = model.inputScaling;
  LogTerms& terms = scaling.logTerms();
  for (Index i = 0; i < inputs.extent.size(); ++i) {
    const bool hasMoved = before.offset(i) != scaling.offset(i) || before.factor(i) != scaling.factor(i);
    if (hasMoved || (learned.has(i) && !terms.has(i) && !serves())) terms.copyElement(i, learned);
  }
  terms.declare();
}

// A classifier loses nothing by compression. A regression should extrapolate, so it compresses only the inputs of which
// it is about to learn from far values.
void chooseTails(Scaling& scaling, const Rows& rows, bool classifies, Trim trim) {
  if (classifies) return scaling.setTails(Scaling::Tail::Compress);
  for (Index i = 0; i < rows.extent.size(); ++i) {
    if (scaling.tail(i) == Scaling::Tail::Ignore) scaling.setTail(i, Scaling::Tail::Keep);
  }
  scaling.declare(scaling.state());
  const float far = scaling.bound() * (trim == Trim::Tails ? 1 : wildInput);
  Buffer<float> scaled(rows.extent.size());
  for (Index k = 0; k < rows.count(); ++k) {
    if (standardize({scaled.data(), 1, std::ssize(scaled)}, rows.sample(rows.selection[k]), scaling.map()) <= far)
      continue;
    for (Index i = 0; i < std::ssize(scaled); ++i) {
      if (std::abs(scaled[i]) > far) scaling.setTail(i, Scaling::Tail::Compress);
    }
  }
}

}  // namespace

Rescaler::Rescaler(Model& model)
    : model_(&model), inputs_(model.architecture.input()), targets_(model.architecture.output()) {}

bool Rescaler::isBlank() const {
  return model_->inputScaling.state() == Scaling::State::Blank ||
         model_->targetScaling.state() == Scaling::State::Blank;
}

// A change that the weights absorb alters no prediction. But where they do badly on the new data, what they make of it
// is worth less than having their units spread over it, so they are left as they are.
void Rescaler::moveTo(Scaling input, Scaling target, bool folds) {
  const auto folded = folds ? foldScaling(*model_, input, target) : std::nullopt;
  if (folded && isTrainable(*model_, *folded)) std::ranges::copy(*folded, model_->weights.begin());
  model_->inputScaling = std::move(input);
  model_->targetScaling = std::move(target);
}

void Rescaler::suit(const Samples& samples, Selection selection, Trim inputTrim, const std::function<bool()>& serves) {
  bool isFirst = false;
  Change change = Change::None;
  const auto suited = [&](Scaling scaling, StreamWindow& window, const Rows& rows, Trim trim) {
    if (scaling.state() == Scaling::State::Fixed) return scaling;
    if (scaling.state() == Scaling::State::Learned && !(window.isSettling() && window.count() < rows.count())) {
      change = std::max(change, revise(scaling, rows, {.trim = trim, .mayNarrow = rows.count() >= fewestToNarrow}));
    } else {
      scaling.adopt(Estimate(rows, scaling.role(), trim));
      isFirst = true;
    }
    if (scaling.state() == Scaling::State::Learned) window.restart(rows.count());
    return scaling;
  };
  const Rows inputs = model_->inputsOf(samples, selection);
  Scaling input = suited(model_->inputScaling, inputs_, inputs, inputTrim);
  Scaling target = suited(model_->targetScaling, targets_, model_->targetsOf(samples, selection), Trim::Nothing);
  // Asking runs the network, so it is done at most once.
  std::optional<bool> answer;
  const auto stillServes = [&] {
    if (!answer) answer = !isFirst && serves();
    return *answer;
  };
  if (takesLogTerms(*model_) && input.state() != Scaling::State::Fixed) {
    // Log terms resolve narrow data already, and the weights could not absorb a change of them.
    if (change == Change::Narrowed && input.logTerms().any() && stillServes()) {
      input = model_->inputScaling;
    } else {
      suitLogTerms(input, *model_, samples, selection, stillServes);
    }
  }
  const bool folds = !isFirst && (change == Change::Narrowed || (change == Change::Outgrown && stillServes()));
  moveTo(std::move(input), std::move(target), folds);
  if (model_->inputScaling.state() != Scaling::State::Fixed)
    chooseTails(model_->inputScaling, inputs, model_->classifies(), inputTrim);
}

Rescaler::Outcome Rescaler::follow(const Samples& samples, Index sample) {
  const Values x = model_->inputsOf(samples, {}).sample(sample);
  const Values y = model_->targetsOf(samples, {}).sample(sample);
  const auto observe = [](StreamWindow& window, const Scaling& scaling, Values values) {
    if (scaling.state() != Scaling::State::Fixed) window.observe(scaling, values);
  };
  observe(inputs_, model_->inputScaling, x);
  observe(targets_, model_->targetScaling, y);

  Outcome outcome;
  if (inputs_.isDue() || targets_.isDue()) {
    const bool settles = (inputs_.isDue() && inputs_.isSettling()) || (targets_.isDue() && targets_.isSettling());
    Scaling input = model_->inputScaling;
    Scaling target = model_->targetScaling;
    Change change = Change::None;
    if (inputs_.isDue())
      change = inputs_.review(input, model_->classifies() ? Trim::Tails : Trim::Outliers, takesLogTerms(*model_));
    if (targets_.isDue()) change = std::max(change, targets_.review(target, Trim::Outliers));
    outcome.rescaled = change != Change::None;
    const auto [recent, usual] = losses_;
    const bool folds = !settles && (change == Change::Narrowed || recent < std::max(goodLoss, tolerableRise * usual));
    if (outcome.rescaled && model_->classifies()) input.setTails(Scaling::Tail::Compress);
    if (outcome.rescaled) moveTo(std::move(input), std::move(target), folds);
  }
  if (model_->classifies()) return outcome;
  const auto farthest = [](StreamWindow& window, const Scaling& scaling, Values values) {
    return scaling.state() == Scaling::State::Learned ? window.farthest(scaling, values) : 0;
  };
  outcome.farthestInput = farthest(inputs_, model_->inputScaling, x);
  outcome.isOutlier = outcome.farthestInput > wildInput * model_->inputScaling.bound() ||
                      farthest(targets_, model_->targetScaling, y) > wildTarget * model_->targetScaling.bound();
  return outcome;
}

void Rescaler::noteLoss(double loss) {
  for (std::size_t k = 0; k < losses_.size(); ++k)
    losses_[k] += (std::min(worstLoss, loss) - losses_[k]) / lossWindows[k];
}

void Rescaler::list(std::vector<NamedArray>& arrays) {
  arrays.push_back({"optimizer.input.losses", {std::ssize(losses_)}, losses_.data()});
  inputs_.list(arrays, "optimizer.input");
  if (!model_->classifies()) targets_.list(arrays, "optimizer.target");
}

void Rescaler::restart() {
  if (model_->inputScaling.state() == Scaling::State::Learned) inputs_.restart(samplesOfUnknownFit);
  if (model_->targetScaling.state() == Scaling::State::Learned) targets_.restart(samplesOfUnknownFit);
}

}  // namespace modenet
