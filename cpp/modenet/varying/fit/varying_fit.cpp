#include "modenet/varying/fit/varying_fit.h"

#include <utility>

#include "modenet/varying/fit/stage_settings.h"
#include "modenet/varying/fit/starting_weights.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// A larger model must lower the held-out loss to this share, or it is not worth its size.
constexpr double marginOfSize = 0.95;

// The smoothness that is tried on either side of 1. A smaller factor seldom shows in the held-out loss.
constexpr double smoothnessFactor = 6;

// For the progress: about how much of the remaining time each stage takes. Adam's common fit is a large part of its
// job.
constexpr double shareOfCommonFit = 0.01;
constexpr double shareOfAdamCommonFit = 0.2;
constexpr double shareOfLocalFits = 0.02;
constexpr double shareOfFirstSize = 0.05;
constexpr double shareOfSmoothness = 0.15;

Candidate checked(Candidate candidate, const Measurements& measurements, const VaryingOptions& options) {
  measurements.validate(candidate.local->architecture.spec());
  options.validate(candidate.local->architecture, measurements.axes);
  return candidate;
}

}  // namespace

VaryingFit::VaryingFit(const Measurements& measurements, VaryingOptions options, ThreadPool& pool)
    : options_(std::move(options)),
      pool_(&pool),
      current_(checked({std::make_shared<Model>(options_.local, std::nullopt)}, measurements, options_)),
      table_(measurements, *current_.local),
      grid_(findGrid(table_.points)),
      split_(options_.isJoint() ? holdOut(table_, grid_, options_.seed) : Split{table_.sites}) {
  if (options_.isJoint()) split_.training = sitesForSearch(split_.training, current_.local->architecture);
}

VaryingFit::VaryingFit(const Measurements& measurements, const VaryingModel& model, VaryingOptions options,
                       ThreadPool& pool)
    : options_(std::move(options)),
      pool_(&pool),
      best_(checked({model.local(), model.layers(), options_.smoothness.value_or(1)}, measurements, options_)),
      table_(measurements, *best_.local),
      grid_(model.grid()),
      next_(&VaryingFit::fitAll) {
  options_.names = model.names();
  model.requireInRange({table_.points.data()}, table_.points.rows());
}

void VaryingFit::resume(Deadline deadline) {
  do {
    if (locals_ && locals_->fraction() < 1) {
      locals_->resume(deadline);
    } else if (fit_ && !fit_->finished()) {
      fit_->step();
      loss_ = fit_->trainingLoss();
    } else {
      (this->*next_)();
    }
  } while (!finished() && !deadline.passed());
}

double VaryingFit::fraction() const {
  return finished() ? 1 : progress_.fraction(locals_ ? locals_->fraction() : fit_ ? fit_->fraction() : 0);
}

void VaryingFit::proceed(Stage stage, double shareOfRest, Step next) {
  progress_.beginStage(shareOfRest);
  stage_ = stage;
  next_ = next;
}

// Of the present size, with the scaling that the table was made with.
void VaryingFit::makeLocalNetwork() {
  fit_.reset();
  const auto scaled = std::exchange(current_.local, std::make_shared<Model>(sizes_.localSpec(), std::nullopt));
  current_.local->adoptScaling(*scaled);
  const Architecture& architecture = current_.local->architecture;
  problem_ = std::make_unique<Problem>(Problem{&architecture, &table_, Unknowns(architecture)});
}

void VaryingFit::fitCommon() {
  makeLocalNetwork();
  const Architecture& architecture = current_.local->architecture;
  if (options_.isJoint()) {
    fit_ =
        SiteFit::create(*problem_, sitesForCommonFit(split_.training, architecture),
                        randomWeights(architecture, options_.seed), commonFitSettings(options_, architecture), *pool_);
  }
  proceed(Stage::Common, suitsLeastSquares(architecture) ? shareOfCommonFit : shareOfAdamCommonFit,
          &VaryingFit::fitLocals);
}

void VaryingFit::fitLocals() {
  const Architecture& architecture = current_.local->architecture;
  const Index nodes = checkedSize(sizesOf(grid_), 1, "The grid");
  const bool isFirstSize = sizes_.level() == 0;
  Tensor starts = !options_.isJoint() ? independentStarts(architecture, nodes, options_.seed)
                  : isFirstSize ? equalStarts(fit_->theta(), nodes)
                                : widenedStarts(best_.local->architecture, unstack(best_.layers, *pool_), architecture,
                                                options_.seed + sizes_.level());
  locals_ = std::make_unique<LocalFits>(*problem_, byNode(split_.training, table_, grid_), std::move(starts),
                                        localFitSettings(options_, architecture, isFirstSize), *pool_);
  proceed(Stage::Local, options_.isJoint() ? shareOfLocalFits : 1, &VaryingFit::fitJointly);
}

void VaryingFit::fitJointly() {
  const Tensor weights = locals_->weights(sizesOf(grid_));
  locals_.reset();
  const Architecture& architecture = current_.local->architecture;
  std::vector<TpForm> forms = stack(weights, architecture, grid_, options_.reduction, *pool_);
  if (!options_.isJoint()) {
    best_ = {current_.local, productsOf(std::move(forms))};
    next_ = nullptr;
    return;
  }
  if (!options_.reduction.given()) {
    const Index budget = sizes_.budget(architecture, std::ssize(grid_));
    forms = stack(weights, architecture, grid_, {ranksWithin(budget, forms, best_.layers)}, *pool_);
  }
  const Candidate joined{current_.local, productsOf(std::move(forms)), options_.smoothness.value_or(1)};
  refine(joined, split_.training, sizeTrialSettings(options_, joined));
  const Index level = sizes_.level();
  proceed(Stage::Joint, shareOfFirstSize * static_cast<double>(level * level + 1), &VaryingFit::chooseSize);
}

void VaryingFit::refine(Candidate candidate, const Sites& sites, SiteFit::Settings settings) {
  fit_.reset();
  current_ = std::move(candidate);
  const Architecture& architecture = current_.local->architecture;
  problem_ = std::make_unique<Problem>(Problem{&architecture, &table_, Unknowns(current_.layers)});
  if (suitsLeastSquares(architecture, problem_->unknowns.size())) {
    if (!midpoints_) midpoints_.emplace(table_, grid_, byNode(table_.sites, table_, grid_), architecture);
    settings.midpoints = &*midpoints_;
  }
  fit_ = SiteFit::create(*problem_, sites, problem_->unknowns.pack(current_.layers), settings, *pool_);
}

// Scores the model that was just refined. Returns whether it is now the best.
bool VaryingFit::keepIfBetter(double margin) {
  current_.layers = problem_->unknowns.unpack(fit_->theta());
  current_.trainingLoss = fit_->trainingLoss();
  if (!split_.heldOut.empty()) current_.validationLoss = fit_->lossOn(split_.heldOut);
  const bool isBetter = current_.beats(best_, margin);
  if (isBetter) best_ = current_;
  return isBetter;
}

void VaryingFit::chooseSize() {
  if (keepIfBetter(marginOfSize) && sizes_.grow(best_, rowCount(table_.sites))) {
    makeLocalNetwork();
    fitLocals();
    return;
  }
  if (!options_.smoothness && best_.validationLoss &&
      suitsLeastSquares(best_.local->architecture, parameterCount(best_.layers))) {
    untried_ = {{best_.local, best_.layers, 1 / smoothnessFactor}, {best_.local, best_.layers, smoothnessFactor}};
  }
  trySmoothness();
}

void VaryingFit::trySmoothness() {
  if (untried_.empty()) {
    fitAll();
    return;
  }
  refine(untried_.back(), split_.training, smoothnessTrialSettings(options_, untried_.back()));
  untried_.pop_back();
  proceed(Stage::Joint, shareOfSmoothness, &VaryingFit::chooseSmoothness);
}

void VaryingFit::chooseSmoothness() {
  keepIfBetter(1);
  trySmoothness();
}

void VaryingFit::fitAll() {
  refine(best_, table_.sites, finalFitSettings(options_, best_, table_.sites));
  proceed(Stage::Final, 1, &VaryingFit::finish);
}

void VaryingFit::finish() {
  best_.layers = problem_->unknowns.unpack(fit_->theta());
  best_.layers = productsOf(model().canonicalForms());
  next_ = nullptr;
}

}  // namespace modenet
