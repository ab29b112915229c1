#include "modenet/varying/teacher/teacher.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/power.h"
#include "modenet/varying/teacher/transform_candidates.h"

namespace modenet {
namespace {

// The rows of each stage, for one output. More outputs have fewer, so that they take the same time.
constexpr Index rowsToChooseTransforms = 250;
constexpr Index rowsToTune = 600;
constexpr Index rowsToCheck = 800;
constexpr Index rowsToTeach = 2000;
// An interval costs their square. They are a few kilobytes in a file.
constexpr Index landmarksOfOneOutput = 500;

// Another transform must raise the log likelihood by this much: a factor of 150.
constexpr double evidenceForTransform = 5;
// A logarithm serves the small values at the expense of the large ones. It may raise the mean square of the raw
// held-out errors by no more than this factor.
constexpr double mostRawLoss = 1.5;

// An output needs none if its held-out errors are below this share of its small values.
constexpr double errorOfSmallValues = 0.2;

// As shares of an output's standard deviation: the error that holding a level out may add, for gaps to count as easy;
// the noise of clean rows, of which few are enough; and that of rows that were computed, which no instrument reaches.
constexpr double errorOfEasyGaps = 0.04;
constexpr double noiseOfCleanRows = 0.005;
constexpr double noiseOfExactRows = 3e-4;

// Of the processes' mean squared errors on held-out rows, and on held-out levels. Either adds 3% to an RMS error at
// most.
constexpr double negligibleShareOfRows = 0.06;
constexpr double negligibleShareOfLevels = 0.01;

// A mean variance is taken at so many rows.
constexpr Index placesForMean = 96;

// Which parameters matter was decided on the held-out points too. So each beyond the first widens the intervals between
// the points, by so many over their number.
constexpr double pointsOfOptimism = 3;

double squared(double value) { return value * value; }

double varianceOf(const GaussianProcess& process) {
  ErrorSums sums(1);
  for (const double& value : process.observations().values) sums.add(&value, &value);
  return sums.squaredSpread(0);
}

// Whether even an output's small values are predicted well as they are.
bool needsNoTransform(const Expert& expert, const std::vector<double>& values) {
  return expert.check().ofLevels.rawMeanSquare < squared(errorOfSmallValues * smallScaleOf(values));
}

}  // namespace

Index Teacher::affordable(Index rows) const {
  return static_cast<Index>(static_cast<double>(rows) /
                            roughPower(static_cast<double>(survey_->layout.outputs), 1.0 / 3));
}

// Each coordinate spans −1 to 1.
void Teacher::placeRows() {
  places_ = survey_->transformed(std::span(transforms_).first(survey_->layout.firstOutput()));
  frame_ = frameOf(places_);
  toCoordinates(places_, frame_);
}

Task Teacher::tune(const std::vector<std::vector<Transform>>& candidates) {
  const Layout layout = survey_->layout;
  for (const std::vector<Transform>& ofColumn : candidates) transforms_.push_back(ofColumn[0]);
  placeRows();
  for (Index output = 0; output < layout.outputs; ++output) {
    const Index column = layout.firstOutput() + output;
    Expert first(*survey_, output, transforms_[column], *pool_);
    co_await first.tune(places_, std::max(affordable(rowsToChooseTransforms), rowsToChooseTransforms / 2));
    Expert& best = experts_.emplace_back(first);
    for (const Transform transform : std::span(candidates[column]).subspan(1)) {
      if (needsNoTransform(first, survey_->column(column))) break;
      Expert trial = first;
      co_await trial.retune(places_, transform);
      if (trial.cost() < first.cost() - evidenceForTransform && trial.costInRawUnits() < best.costInRawUnits() &&
          trial.check().ofLevels.rawMeanSquare < mostRawLoss * first.check().ofLevels.rawMeanSquare)
        best = trial;
    }
    transforms_[column] = best.transform();
  }

  for (Index column = 0; column < layout.firstOutput(); ++column) {
    if (candidates[column].size() == 1) continue;
    transforms_[column] = candidates[column][1];
    placeRows();
    std::vector<Expert> trials = experts_;
    double gain = 0;
    for (Expert& trial : trials) {
      gain += trial.cost();
      co_await trial.retune(places_, trial.transform());
      gain -= trial.cost();
    }
    if (gain > evidenceForTransform) {
      experts_.swap(trials);
    } else {
      transforms_[column] = candidates[column][0];
      placeRows();
    }
  }
  for (Expert& expert : experts_) co_await expert.tune(places_, affordable(rowsToTune));
}

std::vector<double> Teacher::lengths() const {
  std::vector<double> lengths(survey_->layout.axes, HUGE_VAL);
  for (const Expert& expert : experts_) {
    for (Index axis = 0; axis < std::ssize(lengths); ++axis)
      lengths[axis] = std::min(lengths[axis], frame_.row(1)[axis] * std::exp(expert.process().hyperparameters()[axis]));
  }
  return lengths;
}

bool Teacher::isOutclassed() const {
  const Index rows = survey_->tableRows;
  return std::ranges::all_of(experts_, [&](const Expert& expert) {
    const GaussianProcess& process = expert.process();
    const double variance = varianceOf(process);
    const double noise = std::sqrt(process.signalVariance() * process.noiseShare() / variance);
    const double ofGaps = expert.check().ofLevels.meanSquare - expert.check().ofRows.meanSquare;
    const bool areEnough = rows > (noise < noiseOfCleanRows ? affordable(rowsToCheck) : 2 * affordable(rowsToTeach));
    return noise < noiseOfExactRows || (areEnough && ofGaps < squared(errorOfEasyGaps) * variance);
  });
}

Task Teacher::learn(bool teaches) {
  smooths_ = teaches;
  for (Expert& expert : experts_) {
    co_await expert.learn(places_, affordable(teaches ? rowsToTeach : rowsToCheck), affordable(landmarksOfOneOutput));
    smooths_ = smooths_ && expert.hasSeenEveryRow();
  }
}

Index Teacher::rowsSeen() const {
  Index most = 0;
  for (const Expert& expert : experts_) most = std::max(most, expert.process().size());
  return most;
}

Shape Teacher::review(const MatrixView<double>& rows) const {
  Index column = survey_->layout.firstOutput();
  Tensor places = Tensor::copyOf(rows.block(0, 0, rows.rows, column));
  toCoordinates(places, frame_);
  Shape outliers;
  for (const Expert& expert : experts_)
    expert.review(places, rows.block(0, column++, rows.rows, 1), smooths_, outliers);
  return outliers;
}

Task Teacher::teach(Table& table, const Sites& sites, const Model& model) const {
  const Layout layout = table.layout;
  const Scaling& in = model.inputScaling;
  const Scaling& out = model.targetScaling;
  for (const Site& site : sites) {
    Tensor places({site.count, layout.firstOutput()});
    for (Index row = 0; row < site.count; ++row) {
      double* inputs = std::copy_n(table.point(site.point), layout.axes, places.row(row));
      for (Index i = 0; i < layout.inputs; ++i)
        inputs[i] = table.inputs[(site.first + row) * layout.inputs + i] / in.factor(i) + in.offset(i);
    }
    toCoordinates(places, frame_);
    for (Index j = 0; j < layout.outputs; ++j) {
      Index row = site.first;
      for (const double mean : experts_[j].process().means(places.matrix()))
        table.targets[row++ * layout.outputs + j] = static_cast<float>((mean - out.offset(j)) * out.factor(j));
    }
    co_await nextStep;
  }
}

double Teacher::lossOf(const Model& model, double shareOfRows, double shareOfLevels) const {
  double sum = 0;
  for (Index j = 0; j < std::ssize(experts_); ++j) {
    const CrossCheck& check = experts_[j].check();
    sum += squared(model.targetScaling.factor(j)) *
           std::max(shareOfRows * check.ofRows.meanSquare, shareOfLevels * check.ofLevels.meanSquare);
  }
  return sum / static_cast<double>(experts_.size());
}

double Teacher::negligibleLoss(const Model& model) const {
  return lossOf(model, negligibleShareOfRows, negligibleShareOfLevels);
}

// With the noise, as a share of the signal's.
double Teacher::varianceAtRows(Index output, Uncertainty& uncertainty) const {
  const Index count = std::min(placesForMean, places_.rows());
  const MatrixView<const double> some{places_.data(), count, places_.cols(), places_.rows() / count * places_.cols()};
  double variance = experts_[output].process().noiseShare();
  for (const double each : uncertainty.process(output, *pool_).variances(some))
    variance += each / static_cast<double>(count);
  return variance;
}

std::shared_ptr<Uncertainty> Teacher::uncertainty(const Model& model, const std::vector<double>& errors) const {
  std::vector<Uncertainty::Map> maps;
  maps.reserve(experts_.size());
  for (const Expert& expert : experts_) maps.push_back(expert.map());
  auto result = std::make_shared<Uncertainty>(frame_, std::move(maps),
                                              Tensor::zeros({std::ssize(experts_), Uncertainty::TermCount}));
  const double optimism = 1 + pointsOfOptimism * static_cast<double>(survey_->layout.axes - 1) /
                                  static_cast<double>(survey_->pointsOf(places_).rows());
  for (Index j = 0; j < std::ssize(experts_); ++j) {
    const Expert& expert = experts_[j];
    const CrossCheck& check = expert.check();
    const double signal = expert.process().signalVariance() * squared(model.targetScaling.factor(j));
    const double noise = expert.process().noiseShare();
    // The landmarks are only some of the rows, so their variance is too high where the others were measured.
    const double excess = std::clamp(varianceAtRows(j, *result) - check.ofRows.variance, 0.0, noise / 2);
    // An interval must hold both on a measured sweep and between two.
    const HeldOutErrors& wider = check.ofRows.reach() > check.ofLevels.reach() ? check.ofRows : check.ofLevels;
    double* own = result->termsOf(j);
    own[Uncertainty::Signal] = signal * squared(optimism);
    own[Uncertainty::Floor] = signal * (noise - excess);
    own[Uncertainty::Scale] = wider.scale;
    own[Uncertainty::Tail] = wider.tail;
    Uncertainty::addError(own, std::max(0.0, errors[j] - signal * noise));
  }
  return result;
}

}  // namespace modenet
