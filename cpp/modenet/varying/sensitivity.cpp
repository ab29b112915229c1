#include "modenet/varying/sensitivity.h"

#include <algorithm>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

// One backward pass for each output gives its derivatives by the inputs and by the weights. The weights' own
// derivatives by the parameters are tensor products too.
void jacobian(const VaryingModel& model, const OperatingPoints& points, const double* inputs, Index count,
              double* byParameters, double* byInputs) {
  const Architecture& architecture = model.local()->architecture;
  const Index axes = model.axisCount();
  const Index in = architecture.input().size();
  const Index out = architecture.output().size();
  const Index size = architecture.parameterCount();
  model.requireInRange(points, count);
  std::vector<double> clamped;
  const double* used = model.admitInputs(inputs, count, points.clamp, clamped);

  Pass<double> pass(architecture.footprint(), 1);
  Tensor weights({axes + 1, size});  // their derivative along each axis, and last themselves
  std::vector<double> place(axes);
  std::vector<double> scratch;
  std::vector<double> seed(out);
  std::vector<double> byWeights(size);
  for (Index row = 0; row < count; ++row, inputs += in, used += in) {
    const double* point = points.of(row, axes);
    if (row == 0 || !points.shared) {
      model.place(point, points.clamp, place.data());
      for (Index axis = 0; axis <= axes; ++axis) model.weightsAt(place.data(), weights.row(axis), scratch, axis);
    }
    pass.forward(architecture.operations(), model.local()->contextFor<double>(weights.row(axes), 1), used);
    for (Index output = 0; output < out; ++output) {
      seed[output] = 1;
      const double* slopes = pass.backwardToInput(seed.data(), {byWeights.data()});
      for (Index i = 0; i < in; ++i) *byInputs++ = used[i] == inputs[i] ? slopes[i] : 0;
      seed[output] = 0;
      for (Index axis = 0; axis < axes; ++axis) {
        const Range& range = model.ranges()[axis];
        const bool isClamped = points.clamp && (point[axis] < range.low || point[axis] > range.high);
        *byParameters++ = isClamped ? 0
                                    : dot<double>(byWeights.data(), weights.row(axis), size) *
                                          model.columns().transforms[axis].slope(point[axis]);
      }
    }
  }
}

void interval(VaryingModel& model, const OperatingPoints& points, const double* inputs, Index count, double level,
              double* lower, double* upper) {
  requireValue(level > 0 && level < 1, "level", level, "above 0 and below 1");
  if (!model.uncertainty()) {
    fail(ErrorKind::Value,
         {"This model has no intervals. They come from VaryingModel.fit of a regression, and stay through reduce."});
  }
  model.predict(points, inputs, count, lower);
  if (count == 0) return;
  const Model& local = *model.local();
  const Index axes = model.axisCount();
  const Index in = local.architecture.input().size();
  // A clamped answer is no surer for that, so its width is that of the place that was asked for.
  Tensor places({count, model.uncertainty()->dimensions()});
  for (Index row = 0; row < count; ++row) {
    model.place(points.of(row, axes), false, places.row(row));
    for (Index i = 0; axes + i < places.cols(); ++i)
      places.row(row)[axes + i] = local.inputScaling.transform(i).apply(inputs[row * in + i]);
  }
  const Tensor widths = model.uncertainty()->halfWidths(std::move(places), level, model.pool());
  for (Index i = 0; i < widths.size(); ++i) {
    const Index output = i % widths.cols();
    const double centre = local.targetScaling.scaled(output, lower[i]);
    upper[i] = std::max(lower[i], local.targetScaling.raw(output, centre + widths.data()[i]));
    lower[i] = std::min(lower[i], local.targetScaling.raw(output, centre - widths.data()[i]));
  }
}

}  // namespace modenet
