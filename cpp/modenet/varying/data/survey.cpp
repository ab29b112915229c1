#include "modenet/varying/data/survey.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"

namespace modenet {
namespace {

// Twice what a Gaussian process can take. Of large samples there are fewer, to bound the memory.
constexpr Index rowsInSurvey = 4096;
constexpr Index valuesInSurvey = 1 << 20;
constexpr Index fewestRowsInSurvey = 128;

// An output that was seldom measured is sought through the whole table, until it has so many values.
constexpr Index valuesOfRareOutput = 200;
constexpr Index rowsPerSeekingStep = 1 << 14;

// Marks about `budget` places in the order: as many of each operating point, unless those are too many.
std::vector<char> evenlyByPoint(const RowOrder& order, Index budget) {
  const Index points = std::ssize(order.starts) - 1;
  std::vector<char> taken(order.rows.size());
  if (points > budget / 2) {
    for (const Index place : Selection{0, std::ssize(taken)}.picks(budget)) taken[place] = 1;
    return taken;
  }
  for (Index round = 0, left = std::min(budget, std::ssize(taken)); left > 0; ++round) {
    for (Index point = 0; point < points; ++point) {
      const Index place = order.starts[point] + round;
      if (place >= order.starts[point + 1]) continue;
      taken[place] = 1;
      --left;
    }
  }
  return taken;
}

}  // namespace

Task Survey::take(const Measurements& measurements, const RowOrder& order, const Columns& columns, bool findsStrays) {
  tableRows = std::ssize(order.rows);
  if (tableRows == 0) fail(ErrorKind::Value, {"Every weight is 0, but at least one row must count."});
  const Index width = layout.columns();
  const std::vector<char> taken =
      evenlyByPoint(order, std::clamp(valuesInSurvey / width, fewestRowsInSurvey, rowsInSurvey));
  std::vector<double> rows;
  Shape found(layout.outputs);
  Index wanting = layout.outputs;
  for (Index place = 0; place < tableRows; ++place) {
    if (place % rowsPerSeekingStep == 0) co_await nextStep;
    const Index row = order.rows[place];
    bool isWanted = taken[place] != 0;
    for (Index j = 0; wanting > 0 && j < layout.outputs; ++j) {
      if (found[j] == valuesOfRareOutput || std::isnan(measurements.samples.targets[row * layout.outputs + j]))
        continue;
      // The first places would add to one operating point, and a usual output has no need of them.
      isWanted = isWanted || found[j] < place / 2;
      wanting -= ++found[j] == valuesOfRareOutput ? 1 : 0;
    }
    if (!isWanted) continue;
    rows.resize(rows.size() + width);
    measurements.read(row, layout, &rows[rows.size() - width]);
    weights.push_back(measurements.weightOf(row));
  }
  values = Tensor::copyOf({rows.data(), std::ssize(weights), width});
  isWhole = values.rows() == tableRows;

  fences.resize(width);
  for (Index j = 0; findsStrays && j < (hasLabels ? layout.firstOutput() : width); ++j) {
    const Index ofRole = j < layout.axes ? 1 : j < layout.firstOutput() ? layout.inputs : layout.outputs;
    if (ofRole > mostSeparateColumns) continue;
    fences[j] = Fence::around(Quantiles(column(j)));
    co_await nextStep;
  }
  Index kept = 0;
  meanWeight = 0;
  for (Index row = 0; row < values.rows(); ++row) {
    if (screen(values.row(row)) == Verdict::Stray) continue;
    if (kept < row) std::copy_n(values.row(row), width, values.row(kept));
    weights[kept++] = weights[row];
    meanWeight += (weights[row] - meanWeight) / static_cast<double>(kept);
  }
  weights.resize(kept);
  values.resize({kept, width});
  for (double& weight : weights) weight /= meanWeight;
  for (Index j = 0; j < layout.outputs; ++j) {
    if (column(layout.firstOutput() + j).empty())
      fail(ErrorKind::Value,
           {columns.nameOfOutput(j), " is NaN in every row that counts, so nothing can be learned of it."});
  }
}

Survey::Verdict Survey::screen(double* row) const {
  Verdict verdict = Verdict::Sound;
  for (Index j = 0; j < layout.columns(); ++j) {
    if (!fences[j].excludes(row[j])) continue;
    if (j < layout.firstOutput()) return Verdict::Stray;
    row[j] = NAN;
    verdict = Verdict::StrayOutput;
  }
  return verdict;
}

Tensor Survey::pointsOf(const Tensor& rows) const {
  Tensor points({rows.rows(), layout.axes});
  Index count = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (row == 0 || !std::equal(rows.row(row), rows.row(row) + layout.axes, rows.row(row - 1)))
      std::copy_n(rows.row(row), layout.axes, points.row(count++));
  }
  points.resize({count, layout.axes});
  return points;
}

std::vector<double> Survey::column(Index index, Transform transform) const {
  std::vector<double> result;
  for (Index row = 0; row < values.rows(); ++row) {
    if (const double value = values.row(row)[index]; !std::isnan(value)) result.push_back(transform.apply(value));
  }
  return result;
}

Tensor Survey::transformed(std::span<const Transform> transforms) const {
  Tensor result({values.rows(), std::ssize(transforms)});
  for (Index row = 0; row < result.rows(); ++row) {
    for (Index j = 0; j < result.cols(); ++j) result.row(row)[j] = transforms[j].apply(values.row(row)[j]);
  }
  return result;
}

void Survey::scale(Model& model, std::span<const Transform> transforms) const {
  const auto learn = [&](Scaling& scaling, Index first) {
    if (scaling.state() == Scaling::State::Fixed) return;
    Tensor block({values.rows(), scaling.extent().size()});
    for (Index j = 0; j < block.cols(); ++j) {
      // Where an output is missing, its other values are repeated, which keeps their mean and spread.
      const std::vector<double> known = column(first + j, transforms[first + j]);
      for (Index row = 0; row < block.rows(); ++row) block.row(row)[j] = known[row % known.size()];
      scaling.setTransform(j, transforms[first + j]);
    }
    scaling.adopt(Estimate({block.data(), scaling.extent(), {0, block.rows()}}, scaling.role(), Trim::Nothing));
  };
  learn(model.inputScaling, layout.axes);
  learn(model.targetScaling, layout.firstOutput());
}

}  // namespace modenet
