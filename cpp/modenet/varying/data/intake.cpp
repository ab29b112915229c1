#include "modenet/varying/data/intake.h"

#include <algorithm>
#include <cmath>

#include "modenet/varying/teacher/teacher.h"

namespace modenet {
namespace {

// Keeps the work of one site short, so that sites share out evenly and a fit can pause between them.
constexpr Index maxRowsOfSite = 512;

// One step's rows hold about so many values, which a teacher reviews in some milliseconds.
constexpr Index valuesPerLoadStep = 4096;

// New values of an input may pass the extremes by a step like that from the last few values to the extreme. That is
// nothing on a sweep, whose ends repeat, and much for a bell curve, whose next sample may well lie further out.
constexpr double outerShare = 0.02;
constexpr double fewestOuterRows = 3;
constexpr double stepsPastExtreme = 1.5;

// The elements of an image share one range, with this much of it to spare, since many are constant in any sample of
// them.
constexpr double reachOfSharedRange = 0.5;

// A value contradicts a model that misses it by so many times what four fifths of the errors stay below, and by this
// share of the output's standard deviation.
constexpr double contradictionRatio = 10;
constexpr double usualShare = 0.8;
constexpr double leastContradiction = 0.5;
constexpr Index rowsForUsualError = 1024;

}  // namespace

Intake::Intake(const Measurements& measurements, const Architecture& architecture)
    : survey{Layout::of(measurements.axes, architecture), architecture.spec().classifies},
      table{survey.layout},
      lowest(table.layout.firstOutput(), HUGE_VAL),
      highest(table.layout.firstOutput(), -HUGE_VAL),
      measurements_(measurements) {
  requireFits(
      static_cast<double>(measurements.samples.count) * static_cast<double>(table.layout.inputs) * sizeof(float),
      "inputs");
}

Task Intake::takeSurvey(const Columns& columns, bool findsStrays) {
  co_await order_.sort(measurements_, table.layout);
  co_await survey.take(measurements_, order_, columns, findsStrays);
}

Task Intake::load(const Model& model, const Columns& columns, const Teacher* teacher) {
  const Layout layout = table.layout;
  std::vector<Transform> transforms = columns.transforms;
  for (Index i = 0; i < layout.inputs; ++i) transforms.push_back(model.inputScaling.transform(i));
  for (Index j = 0; j < layout.outputs; ++j) transforms.push_back(model.targetScaling.transform(j));
  table.inputs.reserve(survey.tableRows * layout.inputs);
  table.points.reserve(order_.starts.size() * layout.axes);
  isOutlier_.resize(measurements_.samples.count);
  Tensor block({divideRoundingUp(valuesPerLoadStep, layout.columns()), layout.columns()});
  Shape sources;
  for (Index next = 0; next < survey.tableRows; co_await nextStep) {
    for (sources.clear(); next < survey.tableRows && std::ssize(sources) < block.rows(); ++next) {
      const Index source = order_.rows[next];
      double* values = block.row(std::ssize(sources));
      measurements_.read(source, layout, values);
      Survey::Verdict verdict = survey.screen(values);
      for (Index j = 0; j < layout.columns(); ++j) {
        // A logarithm was chosen on the survey, which may have missed a rare zero.
        if (!std::isnan(values[j]) && !transforms[j].accepts(values[j])) verdict = Survey::Verdict::Stray;
        values[j] = transforms[j].apply(values[j]);
      }
      isOutlier_[source] = verdict != Survey::Verdict::Sound ? 1 : 0;
      if (verdict != Survey::Verdict::Stray) sources.push_back(source);
    }
    if (teacher != nullptr && !sources.empty()) {
      for (const Index row : teacher->review(block.matrix().block(0, 0, std::ssize(sources), layout.columns())))
        isOutlier_[sources[row]] = 1;
    }
    for (Index row = 0; row < std::ssize(sources); ++row) append(block.row(row), sources[row], model);
  }
}

Shape Intake::outliers() const {
  Shape rows;
  for (Index row = 0; row < std::ssize(isOutlier_); ++row) {
    if (isOutlier_[row] != 0) rows.push_back(row);
  }
  return rows;
}

Task Intake::setAsideWhatContradicts(VaryingModel& model) {
  const Layout layout = table.layout;
  std::vector<double> values(layout.columns());
  Buffer<float> errors(table.targets.size());
  for (Index row = 0; row < table.rows(); ++row) {
    measurements_.read(table.sources[row], layout, values.data());
    const double* predicted = model.answerAt(values.data(), &values[layout.axes], true);
    for (Index j = 0, at = row * layout.outputs; j < layout.outputs; ++j, ++at)
      errors[at] =
          table.weights[at] > 0
              ? static_cast<float>(std::abs(model.local()->targetScaling.scaled(j, predicted[j]) - table.targets[at]))
              : 0;
    if (row % divideRoundingUp(valuesPerLoadStep, layout.columns()) == 0) co_await nextStep;
  }
  for (Index j = 0; j < layout.outputs; ++j) {
    std::vector<double> some;
    for (const Index row : Selection{0, table.rows()}.picks(rowsForUsualError)) {
      if (table.weights[row * layout.outputs + j] > 0) some.push_back(errors[row * layout.outputs + j]);
    }
    const double limit = std::max(leastContradiction, contradictionRatio * Quantiles(std::move(some)).at(usualShare));
    for (Index row = 0; row < table.rows(); ++row) {
      if (errors[row * layout.outputs + j] <= limit) continue;
      table.weights[row * layout.outputs + j] = 0;
      isOutlier_[table.sources[row]] = 1;
    }
  }
}

void Intake::append(const double* values, Index source, const Model& model) {
  const auto [axes, inputs, outputs] = table.layout;
  const double* targets = values + axes + inputs;
  if (std::all_of(targets, targets + outputs, [](double value) { return std::isnan(value); })) return;
  for (Index j = 0; j < axes + inputs; ++j) {
    lowest[j] = std::min(lowest[j], values[j]);
    highest[j] = std::max(highest[j], values[j]);
  }
  const bool isNew = table.sites.empty() || !std::equal(values, values + axes, table.point(table.sites.back().point));
  const Site added = table.addRows(isNew ? table.addPoint(values) : table.sites.back().point, 1,
                                   measurements_.weightOf(source) / survey.meanWeight);
  if (isNew || table.sites.back().count == maxRowsOfSite) {
    table.sites.push_back(added);
  } else {
    ++table.sites.back().count;
  }
  table.sources.push_back(static_cast<std::int32_t>(source));
  const auto scaled = [](const Scaling& scaling, Index i, double value) {
    return static_cast<float>((value - scaling.offset(i)) * scaling.factor(i));
  };
  for (Index i = 0; i < inputs; ++i)
    table.inputs[added.first * inputs + i] = scaled(model.inputScaling, i, values[axes + i]);
  // A classifier's target scaling is the identity, so its labels pass through.
  for (Index j = 0, at = added.first * outputs; j < outputs; ++j, ++at) {
    if (std::isnan(targets[j])) {
      table.weights[at] = 0;
    } else {
      table.targets[at] = scaled(model.targetScaling, j, targets[j]);
    }
  }
}

Task Intake::measure(VaryingModel& model, const Sites& sites, bool clamp, ErrorSums& raw, ErrorSums& scaled) const {
  const Layout layout = table.layout;
  const Model& local = *model.local();
  std::vector<double> values(layout.columns());
  std::vector<double> answers(layout.outputs);
  double* measured = &values[layout.firstOutput()];
  Index done = 0;
  for (const Site& site : sites) {
    for (Index row = site.first; row < site.first + site.count; ++row) {
      measurements_.read(table.sources[row], layout, values.data());
      for (Index j = 0; j < layout.outputs; ++j) {
        if (table.weights[row * layout.outputs + j] == 0) measured[j] = NAN;
      }
      const double weight = measurements_.weightOf(table.sources[row]);
      const double* predicted = model.answerAt(values.data(), &values[layout.axes], clamp);
      raw.add(predicted, measured, weight);
      for (Index j = 0; j < layout.outputs; ++j) {
        answers[j] = local.targetScaling.scaled(j, predicted[j]);
        measured[j] = local.targetScaling.scaled(j, measured[j]);
      }
      if (!local.classifies()) scaled.add(answers.data(), measured, weight);
      if (++done % divideRoundingUp(valuesPerLoadStep, layout.columns()) == 0) co_await nextStep;
    }
  }
}

std::vector<Range> Intake::inputRanges(const Model& model) const {
  const auto [axes, inputs, outputs] = table.layout;
  const bool areSeparate = model.architecture.input().isVector() && inputs <= mostSeparateColumns;
  const double lowestOfAll = *std::min_element(lowest.begin() + axes, lowest.end());
  const double highestOfAll = *std::max_element(highest.begin() + axes, highest.end());
  std::vector<Range> ranges;
  for (Index j = axes; j < axes + inputs; ++j) {
    const Transform transform = model.inputScaling.transform(j - axes);
    if (areSeparate) {
      const Quantiles column(survey.column(j, transform));
      const double share = std::clamp(fewestOuterRows / static_cast<double>(column.sorted.size()), outerShare, 0.25);
      ranges.push_back(Range::of(transform, lowest[j], highest[j], stepsPastExtreme * (column.at(share) - column.at(0)),
                                 stepsPastExtreme * (column.at(1) - column.at(1 - share))));
    } else {
      const double reach = reachOfSharedRange * (highestOfAll - lowestOfAll);
      ranges.push_back(Range::of(transform, lowestOfAll, highestOfAll, reach, reach));
    }
  }
  return ranges;
}

}  // namespace modenet
