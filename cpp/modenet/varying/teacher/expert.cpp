#include "modenet/varying/teacher/expert.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/random.h"
#include "modenet/kernels/matern.h"
#include "modenet/solve/likelihood.h"

namespace modenet {
namespace {

// Outliers pass for noise, which hides the lesser ones. Each round finds those that the last one hid.
constexpr int roundsOfCleaning = 3;

// In a table of more rows, only those that the small process suspects are shown to the large one.
constexpr Index mostRowsToReviewInFull = 10'000;

// Keeps a row of next to no weight from making its noise overflow.
constexpr double leastRowWeight = 1e-12;

// Picks so many of the columns, each the farthest from those before it. Any first part of them is spread as widely.
Shape farthestFirst(const Tensor& columns, Index count) {
  const Tensor points = columns.transposed();
  std::vector<double> nearest(points.rows(), HUGE_VAL);
  std::vector<double> distances(points.rows());
  Shape picked{0};
  while (std::ssize(picked) < count) {
    squaredDistances(distances.data(), points.row(picked.back()), columns.matrix());
    nearest[picked.back()] = -1;
    Index farthest = 0;
    double most = -1;
    for (Index i = 0; i < std::ssize(nearest); ++i) {
      nearest[i] = std::min(nearest[i], distances[i]);
      if (nearest[i] > most) most = nearest[farthest = i];
    }
    picked.push_back(farthest);
  }
  return picked;
}

}  // namespace

Expert::Expert(const Survey& survey, Index output, Transform transform, ThreadPool& pool)
    : survey_(&survey),
      column_(survey.layout.firstOutput() + output),
      transform_(transform),
      pool_(&pool),
      hyperparameters_(usualHyperparameters(survey.layout.firstOutput())) {
  for (Index row = 0; row < survey.values.rows(); ++row) {
    if (!std::isnan(survey.values.row(row)[column_])) measured_.push_back(row);
  }
  Random(1).shuffle(std::span(measured_));
}

GaussianProcess::Observations Expert::observationsOf(const Tensor& places, const Shape& rows) const {
  GaussianProcess::Observations observations{Tensor({std::ssize(rows), places.cols()})};
  for (const Index row : rows) {
    std::copy_n(places.row(row), places.cols(), observations.points.row(std::ssize(observations.values)));
    observations.values.push_back(transform_.apply(survey_->values.row(row)[column_]));
    observations.weights.push_back(std::max(leastRowWeight, survey_->weights[row]));
  }
  return observations;
}

Task Expert::tune(const Tensor& places, Index rows) {
  tuningRows_ = measured_;
  tuningRows_.resize(std::min(rows, std::ssize(measured_)));
  for (int round = 1;; ++round) {
    tuned_ = std::make_shared<GaussianProcess>(observationsOf(places, tuningRows_), hyperparameters_, *pool_);
    co_await maximizeLikelihood(*tuned_, *pool_);
    hyperparameters_ = tuned_->hyperparameters();
    if (round == roundsOfCleaning) break;
    OutlierRule rule(observationsOf(places, measured_), *tuned_);
    co_await rule.clean(*tuned_);
    Index index = 0;
    if (std::erase_if(tuningRows_, [&](Index) { return tuned_->isRemoved(index++); }) == 0) break;
  }
  co_await score();
}

Task Expert::retune(const Tensor& places, Transform transform) {
  transform_ = transform;
  tuned_ = std::make_shared<GaussianProcess>(observationsOf(places, tuningRows_), hyperparameters_, *pool_);
  co_await maximizeLikelihood(*tuned_, *pool_);
  hyperparameters_ = tuned_->hyperparameters();
  co_await score();
}

Task Expert::score() {
  cost_ = posteriorCost(*tuned_);
  for (const Index row : tuningRows_) cost_ -= std::log(transform_.slope(survey_->values.row(row)[column_]));
  co_await check_.run(*tuned_, survey_->layout.axes, transform_);
  tuned_->release();
}

double Expert::costInRawUnits() const {
  return cost_ + static_cast<double>(tuningRows_.size()) / 2 * std::log(check_.ofLevels.rawMeanSquare);
}

Task Expert::learn(const Tensor& places, Index rows, Index landmarks) {
  const GaussianProcess::Observations all = observationsOf(places, measured_);
  const Index count = std::ssize(measured_);
  hasSeenEveryRow_ = count <= rows && survey_->isWhole;
  Shape picked =
      farthestFirst(tuned_->stretched(all.points.matrix()), std::min(count, count > rows ? rows : landmarks));
  for (Index& row : picked) row = measured_[row];
  co_await nextStep;
  learned_ =
      std::make_shared<GaussianProcess>(count > rows ? observationsOf(places, picked) : all, hyperparameters_, *pool_);
  picked.resize(std::min(landmarks, std::ssize(picked)));
  map_ = {observationsOf(places, picked).points, hyperparameters_};

  co_await learned_->factor();
  co_await learned_->invert();
  rule_ = std::make_shared<OutlierRule>(all, *learned_);
  co_await rule_->clean(*learned_);
  co_await check_.run(*learned_, survey_->layout.axes, transform_);
  learned_->release();
}

void Expert::review(const Tensor& places, const MatrixView<double>& values, bool smooths, Shape& outliers) const {
  const bool isRough = survey_->tableRows > mostRowsToReviewInFull;
  const std::vector<double> means = (isRough ? tuned_ : learned_)->means(places.matrix());
  for (Index row = 0; row < values.rows; ++row) {
    double& value = values(row, 0);
    double mean = means[row];
    if (isRough && rule_->isSuspect(value - mean)) mean = learned_->means({places.row(row), 1, places.cols()})[0];
    if (rule_->rejects(*learned_, places.row(row), value, value - mean)) {
      outliers.push_back(row);
      value = NAN;
    }
    if (smooths && !std::isnan(value)) value = mean;
  }
}

}  // namespace modenet
