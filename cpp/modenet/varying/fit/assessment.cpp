#include "modenet/varying/fit/assessment.h"

#include <algorithm>
#include <cmath>

#include "modenet/solve/likelihood.h"
#include "modenet/varying/fit/split.h"

namespace modenet {
namespace {

// Without a teacher: the operating points that the intervals know, and how many times wider they grow far from those.
constexpr Index landmarksWithoutTeacher = 256;
constexpr double widthInHoles = 10;

}  // namespace

std::shared_ptr<Uncertainty> assessByTeacher(const Teacher& teacher, const Model& model, const ErrorSums& raw,
                                             const ErrorSums& scaled, double misfit, FitReport& report) {
  const std::vector<Expert>& experts = teacher.experts();
  std::vector<double> errors(experts.size());
  double ofRows = 0;
  double ofPoints = misfit;
  for (Index j = 0; j < std::ssize(experts); ++j) {
    errors[j] = std::max(misfit, scaled.meanSquaredError(j));
    const double own = raw.meanSquaredError(j);
    const double rowError = experts[j].check().ofRows.rawMeanSquare;
    const double share = 1 / (raw.squaredSpread(j) * static_cast<double>(experts.size()));
    ofRows += share * rowError;
    ofPoints += share * std::max(own, experts[j].check().ofLevels.rawMeanSquare + std::max(0.0, own - rowError));
    report.heldOutPoints = report.heldOutPoints || experts[j].check().hasLevels;
  }
  report.rowError = std::sqrt(ofRows);
  report.heldOutError = std::sqrt(ofPoints);
  return teacher.uncertainty(model, errors);
}

std::shared_ptr<Uncertainty> uncertaintyOfHeldOut(const Table& table, const ErrorSums& scaled) {
  const Sites few = thinned(table.sites, landmarksWithoutTeacher, table.rows());
  Tensor landmarks({std::ssize(few), table.layout.axes});
  for (Index i = 0; i < landmarks.rows(); ++i)
    std::copy_n(table.point(few[i].point), landmarks.cols(), landmarks.row(i));
  const Tensor frame = frameOf(landmarks);
  toCoordinates(landmarks, frame);
  Tensor terms({table.layout.outputs, Uncertainty::TermCount});
  for (Index j = 0; j < terms.rows(); ++j) {
    terms.row(j)[Uncertainty::Floor] = scaled.meanSquaredError(j);
    terms.row(j)[Uncertainty::Signal] = std::min(1.0, widthInHoles * widthInHoles * terms.row(j)[Uncertainty::Floor]);
    terms.row(j)[Uncertainty::Scale] = Uncertainty::bellScale;
    terms.row(j)[Uncertainty::Tail] = Uncertainty::bellTail;
  }
  return std::make_shared<Uncertainty>(
      frame, std::vector<Uncertainty::Map>{{landmarks, usualHyperparameters(landmarks.cols())}}, terms);
}

}  // namespace modenet
