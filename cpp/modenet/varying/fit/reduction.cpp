#include "modenet/varying/fit/reduction.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/varying/data/intake.h"
#include "modenet/varying/fit/rank_search.h"
#include "modenet/varying/fit/self_teaching.h"
#include "modenet/varying/fit/stage_settings.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// A truncation that loses less of the weights than this has dropped only rounding.
constexpr double harmlessWeightError = 1e-9;

// Of a lesson near a node that has data, against one elsewhere. It only keeps the model in shape between the nodes.
constexpr float weightBesideData = 0.1F;

// Lessons at nodes without data weigh as much together as those nodes' share of the data would.
void weighAgainstData(Table& table, const Sites& data, const Sites& lessons, const Grid& grid, bool trustsParent) {
  const std::vector<Sites> nodes = byNode(data, table, grid);
  const float factor = static_cast<float>(rowCount(data)) / static_cast<float>(rowCount(lessons));
  for (const Site& site : lessons) {
    const bool hasData = !nodes[nearestNode(grid, table.point(site.point))].empty();
    scale(&table.weights[site.first * table.layout.outputs],
          factor * (!hasData       ? 1
                    : trustsParent ? weightBesideData
                                   : 0),
          site.count * table.layout.outputs);
  }
}

// The smaller model's intervals are wider by what it misses of its parent.
std::shared_ptr<Uncertainty> widened(const Uncertainty& parents, const ErrorSums& misfit) {
  auto own = std::make_shared<Uncertainty>(parents);
  for (Index j = 0; j < own->terms().rows(); ++j) Uncertainty::addError(own->termsOf(j), misfit.meanSquaredError(j));
  return own;
}

}  // namespace

Task reduce(FitJob& job, VaryingModel parent) {
  const VaryingOptions& options = job.options;
  const Model& local = *parent.local();
  const bool hasData = job.measurements.parameters != nullptr;
  const VaryingModel::Truncation truncation = parent.truncated(options.reduction);
  if (!hasData && truncation.weightError < harmlessWeightError) {
    job.model.emplace(parent.local(), truncation.model.layers(), *job.pool, parent.columns(), parent.uncertainty());
    job.report.reductionError = 0;
    co_return;
  }

  job.measurements.axes = parent.axisCount();
  Intake intake(job.measurements, local.architecture);
  Table& table = intake.table;
  const Grid grid = parent.grid();
  Columns columns = parent.columns();
  Sites data;
  if (hasData) {
    co_await intake.takeSurvey(columns, true);
    co_await intake.load(local, columns, nullptr);
    for (const Site& site : table.sites) {
      const double* point = job.measurements.parameters + table.sources[site.first] * parent.axisCount();
      parent.requireInRange({.values = point, .clamp = options.clamp}, 1);
      parent.place(point, options.clamp, &table.points[site.point * parent.axisCount()]);
    }
    if (!columns.inputRanges.empty()) widen(columns.inputRanges, intake.inputRanges(local));
    data = sitesForFinalFit(table.sites, local.architecture);
    if (parent.uncertainty()) co_await intake.setAsideWhatContradicts(parent);
  }

  // A model with intervals was checked between its nodes. Any other is trusted only at them.
  const bool trustsParent = parent.uncertainty() != nullptr;
  SelfTeaching teaching(parent, table, !hasData);
  Lessons lessons(teaching.anchors(), grid, table, options.seed);
  Split split;
  Sites exam;
  if (trustsParent) {
    lessons.addCourse(split.training);
    lessons.addExam(exam);
  } else {
    lessons.addNodes(split.training);
    exam = split.training;
  }
  co_await teaching.teach(split.training);
  if (trustsParent) co_await teaching.teach(exam);
  if (hasData) weighAgainstData(table, data, split.training, grid, trustsParent);
  co_await table.weighRawErrors(teaching.student()->targetScaling);
  split.training.insert(split.training.end(), data.begin(), data.end());

  Student student(options, table, grid, job.status, *job.pool);
  if (!trustsParent && suitsLeastSquares(local.architecture)) student.holdToSplines(split.training);
  Candidate best{teaching.student(), truncation.model.layers(), options.smoothness.value_or(1)};
  co_await refineReduced(student, parent, split, options, job.status, best);

  VaryingModel reduced(parent.local(), best.layers, *job.pool);
  reduced = {parent.local(), productsOf(reduced.canonicalForms()), *job.pool, columns};
  ErrorSums raw(local.architecture.output().size());
  ErrorSums scaled = raw;
  co_await teaching.compare(reduced, exam, raw, scaled);
  job.report.reductionError = raw.errors().relativeError;
  job.model.emplace(parent.local(), reduced.layers(), *job.pool, columns,
                    trustsParent ? widened(*parent.uncertainty(), scaled) : nullptr);
  if (!hasData) co_return;
  raw = ErrorSums(local.architecture.output().size(), local.classifies());
  co_await intake.measure(reduced, table.sites, options.clamp, raw, scaled);
  job.report.trainingError = raw.errors().relativeError;
  job.report.outliers = intake.outliers();
}

}  // namespace modenet
