#include "modenet/varying/varying_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/random.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"
#include "modenet/varying/starting_weights.h"

namespace modenet {
namespace {

// The sizes that are tried in turn.
struct Rung {
  Index hidden;
  Index numbers;     // in the whole model
  Index terms;       // or so many times the local network's weights, if that is more
  double neededFor;  // the rung is tried only if the held-out loss is still above this
};
constexpr std::array ladder{Rung{6, 160, 6, 0}, Rung{9, 320, 9, 1e-7}, Rung{12, 560, 12, 1e-6},
                            Rung{18, 1100, 16, 1e-4}};

constexpr Penalty::Strength usualPrior{1, 2};
constexpr double smoothnessFactor = 6;

// Local fits only show which way each node wants to go. A strong pull keeps that a smooth function of the data.
constexpr double localPull = 1e-2;

constexpr Index rowsForCommon = 2000;

// How many times more an iteration on these sites costs than the search for a size should spend on one.
// When every row has its own parameters, it is a site.
Index burdenOf(const Sites& sites) {
  return std::max(divideRoundingUp(std::ssize(sites), 800), divideRoundingUp(rowCount(sites), 40'000));
}

std::shared_ptr<Model> checkedModel(const Measurements& measurements, const VaryingOptions& options,
                                    std::shared_ptr<Model> model) {
  measurements.validate(model->architecture.spec());
  options.reduction.validate(std::ssize(model->architecture.layers()), measurements.axes);
  const double smoothness = options.smoothness.value_or(0);
  requireValue(smoothness >= 0 && smoothness <= 1e6, "smoothness", smoothness, "from 0 to 1e6");
  const auto iterations = static_cast<double>(options.iterations.value_or(1));
  requireValue(iterations >= 1 && iterations <= 10'000, "iterations", iterations, "from 1 to 10000");
  return model;
}

bool isSmall(const Architecture& architecture) { return Solver::isSmall(architecture, architecture.parameterCount()); }

}  // namespace

VaryingFit::VaryingFit(const Measurements& measurements, VaryingOptions options, ThreadPool& pool)
    : options_(std::move(options)),
      pool_(&pool),
      current_{checkedModel(measurements, options_, std::make_shared<Model>(options_.local, options_.seed))},
      table_(measurements, *current_.local),
      grid_(findGrid(table_.points)),
      split_(isJoint() ? holdOut(table_, grid_, options_.seed) : Split{table_.sites}) {
  if (isJoint() && isSmall(current_.local->architecture)) {
    split_.training = thinned(split_.training, burdenOf(split_.training));
  }
}

VaryingFit::VaryingFit(const Measurements& measurements, const VaryingModel& model, VaryingOptions options,
                       ThreadPool& pool)
    : options_(std::move(options)),
      pool_(&pool),
      best_{checkedModel(measurements, options_, model.local()), model.layers(), options_.smoothness.value_or(1)},
      table_(measurements, *best_.local),
      grid_(model.grid()),
      next_(&VaryingFit::fitAll) {
  model.admit(table_.points.data(), table_.points.rows(), false);
}

void VaryingFit::resume(Deadline deadline) {
  do {
    if (locals_ && locals_->fraction() < 1) {
      locals_->resume(deadline);
    } else if (solver_ && !solver_->finished()) {
      solver_->step();
      loss_ = solver_->loss();
    } else {
      (this->*next_)();
    }
  } while (!finished() && !deadline.passed());
}

double VaryingFit::fraction() const {
  if (finished()) return 1;
  return done_ + share_ * std::min(1.0, locals_ ? locals_->fraction() : solver_ ? solver_->fraction() : 0);
}

// The number of stages is not known beforehand, so each stands for a share of what is left.
void VaryingFit::proceed(Stage stage, double share, Step next) {
  done_ += share_;
  share_ = share * (1 - done_);
  stage_ = stage;
  next_ = next;
}

SolverSettings VaryingFit::settings(Index iterations, double smoothness) const {
  return {
      .iterations = iterations, .prior = {usualPrior.size, usualPrior.roughness * smoothness}, .seed = options_.seed};
}

void VaryingFit::beginRung() {
  solver_.reset();
  NetworkSpec spec = options_.local;
  if (options_.choosesHidden) spec.layers[0].shape = {ladder[isJoint() ? rung_ : 2].hidden};
  const std::shared_ptr<Model> scaled = std::exchange(current_.local, std::make_shared<Model>(spec, options_.seed));
  current_.local->adoptScaling(*scaled);
  problem_ = std::make_unique<Problem>(
      Problem{&current_.local->architecture, &table_, Unknowns(current_.local->architecture)});
}

void VaryingFit::fitCommon() {
  beginRung();
  const Architecture& architecture = current_.local->architecture;
  if (isJoint()) {
    // Fitted only loosely where it can be: it is an average of systems that differ.
    const bool small = isSmall(architecture);
    SolverSettings common = settings(small ? 10 : 64, 0);
    common.pull = small ? localPull / 10 : 0;
    const Sites sites =
        thinned(split_.training, small ? divideRoundingUp(rowCount(split_.training), rowsForCommon) : 1);
    solver_ = Solver::create(*problem_, sites, randomWeights(architecture, options_.seed), common, *pool_);
  }
  proceed(Stage::Common, isSmall(architecture) ? 0.01 : 0.2, &VaryingFit::fitLocals);
}

// Each node starts from the common network, from the last rung's model, or for the paper's procedure at random.
Tensor VaryingFit::startingWeights() const {
  const Architecture& architecture = current_.local->architecture;
  Tensor starts({checkedSize(sizesOf(grid_), 1, "The grid"), architecture.parameterCount()}, "The local networks");
  const Tensor last = rung_ > 0 ? unstack(best_.layers, *pool_) : Tensor();
  const Index lastUnits = rung_ > 0 ? best_.local->architecture.layers()[0].output.size() : 0;
  std::vector<double> start =
      solver_ ? solver_->theta() : randomWeights(architecture, options_.seed + rung_, lastUnits);
  for (Index node = 0; node < starts.rows(); ++node) {
    if (!isJoint()) start = randomWeights(architecture, Random(options_.seed, node).bits());
    if (rung_ > 0) widen(best_.local->architecture, last.row(node), architecture, start.data());
    std::ranges::copy(start, starts.row(node));
  }
  return starts;
}

void VaryingFit::fitLocals() {
  const Index jointIterations = !isSmall(current_.local->architecture) ? 16 : rung_ == 0 ? 8 : 3;
  SolverSettings local = settings(isJoint() ? jointIterations : options_.iterations.value_or(100), 0);
  local.pull = isJoint() ? localPull : 0;
  local.prior = {};
  locals_ =
      std::make_unique<LocalFits>(*problem_, byNode(split_.training, table_, grid_), startingWeights(), local, *pool_);
  proceed(Stage::Local, isJoint() ? 0.02 : 1, &VaryingFit::fitJointly);
}

void VaryingFit::fitJointly() {
  const Tensor weights = locals_->weights(sizesOf(grid_));
  locals_.reset();
  const Architecture& architecture = current_.local->architecture;
  std::vector<TpForm> forms = stack(weights, architecture, grid_, options_.reduction, *pool_);
  if (!isJoint()) {
    best_ = {current_.local, productsOf(std::move(forms))};
    next_ = nullptr;
    return;
  }
  if (!options_.reduction.given()) {
    const Index terms = std::min(ladder[rung_].terms, (rung_ + 4) * std::ssize(grid_));
    const Index budget = std::max(ladder[rung_].numbers, terms * architecture.parameterCount());
    forms = stack(weights, architecture, grid_, {ranksWithin(budget, forms, best_.layers)}, *pool_);
  }
  refine({current_.local, productsOf(std::move(forms)), options_.smoothness.value_or(1)}, split_.training, 20);
  proceed(Stage::Joint, 0.05 * static_cast<double>(rung_ * rung_ + 1), &VaryingFit::chooseSize);
}

void VaryingFit::refine(Candidate candidate, const Sites& sites, Index iterations) {
  solver_.reset();
  current_ = std::move(candidate);
  const Architecture& architecture = current_.local->architecture;
  problem_ = std::make_unique<Problem>(Problem{&architecture, &table_, Unknowns(current_.layers)});
  SolverSettings joint = settings(iterations, current_.smoothness);
  if (Solver::isSmall(architecture, problem_->unknowns.size())) {
    if (!midpoints_) midpoints_.emplace(table_, grid_, byNode(table_.sites, table_, grid_), architecture);
    joint.midpoints = &*midpoints_;
  }
  solver_ = Solver::create(*problem_, sites, problem_->unknowns.pack(current_.layers), joint, *pool_);
}

// Takes the model that was just refined as the best, if its held-out loss is below `margin` times the best's.
// That loss comes from few points, so a model that halves the training loss, which fitting noise cannot do at
// these sizes, need only not be clearly worse.
bool VaryingFit::judge(double margin) {
  current_.trainingLoss = solver_->loss();
  if (current_.trainingLoss < best_.trainingLoss / 2) margin = 2;
  current_.layers = problem_->unknowns.unpack(solver_->theta());
  if (!split_.heldOut.empty()) current_.validationLoss = solver_->lossOn(split_.heldOut);
  const bool better =
      !best_.local || current_.validationLoss.value_or(HUGE_VAL) < margin * best_.validationLoss.value_or(0);
  if (better) best_ = current_;
  return better;
}

// A rung about doubles the size, and the model should stay within a third of the data.
bool VaryingFit::canGrow() const {
  const Architecture& architecture = best_.local->architecture;
  const Index grown = 2 * parameterCount(best_.layers);
  return (options_.choosesHidden || !options_.reduction.given()) && rung_ + 1 < std::ssize(ladder) &&
         best_.validationLoss.value_or(0) > ladder[rung_ + 1].neededFor && Solver::isSmall(architecture, grown) &&
         3 * grown <= rowCount(table_.sites) * architecture.output().size();
}

void VaryingFit::chooseSize() {
  if (judge(0.95) && canGrow()) {
    ++rung_;
    beginRung();
    fitLocals();
    return;
  }
  if (!options_.smoothness && best_.validationLoss &&
      Solver::isSmall(best_.local->architecture, parameterCount(best_.layers))) {
    untried_ = {{best_.local, best_.layers, 1 / smoothnessFactor}, {best_.local, best_.layers, smoothnessFactor}};
  }
  trySmoothness();
}

void VaryingFit::trySmoothness() {
  if (untried_.empty()) {
    fitAll();
    return;
  }
  refine(std::move(untried_.back()), split_.training, 8);
  untried_.pop_back();
  proceed(Stage::Joint, 0.15, &VaryingFit::chooseSmoothness);
}

void VaryingFit::chooseSmoothness() {
  judge(1);
  trySmoothness();
}

void VaryingFit::fitAll() {
  const bool small = Solver::isSmall(best_.local->architecture, parameterCount(best_.layers));
  const Index affordable = small ? std::max<Index>(30 / burdenOf(table_.sites), 10) : 64;
  refine(best_, table_.sites, options_.iterations.value_or(affordable));
  proceed(Stage::Final, 1, &VaryingFit::finish);
}

void VaryingFit::finish() {
  best_.layers = problem_->unknowns.unpack(solver_->theta());
  for (TensorProduct& layer : best_.layers) {
    const Shape& shape = layer.core.shape();
    layer = tpTransform(layer, {.ranks = Shape(shape.begin(), shape.end() - 1)}, *pool_).product;
  }
  next_ = nullptr;
}

}  // namespace modenet
