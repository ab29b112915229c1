#include "modenet/varying/fit/transform_options.h"

#include "modenet/core/error.h"
#include "modenet/varying/teacher/transform_candidates.h"

namespace modenet {
namespace {

void requirePositive(const Measurements& measurements, const Survey& survey, const Columns& columns, Index column) {
  const auto [axes, inputs, outputs] = survey.layout;
  const bool isParameter = column < axes;
  const bool isInput = column < axes + inputs;
  const Index index = column - (isParameter ? 0 : isInput ? axes : axes + inputs);
  const Values values = isParameter ? measurements.parameters
                        : isInput   ? measurements.samples.inputs
                                    : measurements.samples.targets;
  for (Index row = 0; row < measurements.samples.count; ++row) {
    const double value = values[row * (isParameter ? axes : isInput ? inputs : outputs) + index];
    if (!(value <= 0) || measurements.weightOf(row) == 0 || survey.fences[column].excludes(value)) continue;
    const std::string name = isParameter ? nameOfParameter(index, columns.names)
                             : isInput   ? columns.nameOfInput(index)
                                         : columns.nameOfOutput(index);
    fail(ErrorKind::Value, {name, " is ", value, " in row ", row, ", which has no logarithm. Use \"asinh\"."});
  }
}

}  // namespace

std::vector<std::vector<Transform>> transformCandidates(const VaryingOptions& options, const Measurements& measurements,
                                                        const Survey& survey, const Columns& columns, bool chooses) {
  std::vector<std::vector<Transform>> candidates(survey.layout.columns(), std::vector<Transform>(1));
  for (Index column = 0; column < survey.layout.columns(); ++column) {
    const bool isOutput = column >= survey.layout.firstOutput();
    if (const std::optional<Transform> set = options.transforms.empty() ? std::nullopt : options.transforms[column]) {
      Transform& transform = candidates[column][0] = *set;
      if (transform.kind == Transform::Kind::Log) requirePositive(measurements, survey, columns, column);
      if (transform.scale == 0) transform.scale = smallScaleOf(survey.column(column));
    } else if (chooses) {
      const Quantiles values(survey.column(column));
      candidates[column] = isOutput ? candidatesForOutput(values) : candidatesForPlace(values);
    }
  }
  return candidates;
}

}  // namespace modenet
