#include "varying_columns.h"

#include <cfloat>

#include "modenet/core/error.h"
#include "tensors.h"
#include "varying_options.h"

namespace modenet::embind {
namespace {

val fromNames(const std::vector<std::string>& names) {
  return names.empty() ? val::undefined()
                       : listOf(names, [](const std::string& name) { return toValue(std::string_view(name)); });
}

}  // namespace

std::vector<std::optional<Transform>> toTransforms(const val& pairs) {
  const std::vector<double> numbers = toNumbers(pairs);
  std::vector<std::optional<Transform>> transforms(numbers.size() / 2);
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const double kind = numbers[2 * i];
    const double scale = numbers[2 * i + 1];
    requireValue(kind <= static_cast<double>(Transform::Kind::Asinh), "A transform", kind, "0, 1 or 2");
    requireValue(scale == 0 || (scale >= FLT_MIN && scale <= FLT_MAX), "A transform's scale", scale,
                 "a positive float32");
    if (kind >= 0) transforms[i] = {static_cast<Transform::Kind>(kind), static_cast<float>(scale)};
  }
  return transforms;
}

val fromColumns(const VaryingModel& model) {
  const Columns& columns = model.columns();
  const Model& local = *model.local();
  const Layout layout = Layout::of(model.axisCount(), local.architecture);
  std::vector<double> transforms;
  std::vector<double> ranges;
  for (Index j = 0; j < layout.columns(); ++j) {
    const Transform transform = j < layout.axes            ? columns.transforms[j]
                                : j < layout.firstOutput() ? local.inputScaling.transform(j - layout.axes)
                                                           : local.targetScaling.transform(j - layout.firstOutput());
    transforms.push_back(static_cast<double>(transform.kind));
    transforms.push_back(transform.scale);
    if (j >= layout.axes + std::ssize(columns.inputRanges)) continue;
    const Range& range = j < layout.axes ? model.ranges()[j] : columns.inputRanges[j - layout.axes];
    for (const double end : {range.low, range.high, range.least, range.most}) ranges.push_back(end);
  }
  return object({{"names", fromNames(columns.names)},
                 {"inputNames", fromNames(columns.inputNames)},
                 {"outputNames", fromNames(columns.outputNames)},
                 {"transforms", copyOf(transforms)},
                 {"ranges", copyOf(ranges)}});
}

Columns toColumns(const val& object, const Layout& layout) {
  Options options(object);
  Columns columns{readNames(options["names"], layout.axes), readNames(options["inputNames"], layout.inputs, "inputs"),
                  readNames(options["outputNames"], layout.outputs, "outputs")};
  for (const std::optional<Transform>& transform : toTransforms(object["transforms"])) {
    if (!transform || transform->scale == 0) fail(ErrorKind::Value, {"A transform was left open."});
    columns.transforms.push_back(*transform);
  }
  const std::vector<double> ends = toNumbers(object["ranges"]);
  for (std::size_t i = 0; i + 3 < ends.size(); i += 4)
    columns.inputRanges.push_back({ends[i], ends[i + 1], ends[i + 2], ends[i + 3]});
  return columns;
}

val fromUncertainty(const Uncertainty* uncertainty) {
  if (uncertainty == nullptr) return val::undefined();
  const auto fromMap = [](const Uncertainty::Map& map) {
    return object({{"landmarks", fromTensor(map.landmarks)}, {"hyperparameters", copyOf(map.hyperparameters)}});
  };
  return object({{"frame", fromTensor(uncertainty->frame())},
                 {"terms", fromTensor(uncertainty->terms())},
                 {"maps", listOf(uncertainty->maps(), fromMap)}});
}

std::shared_ptr<Uncertainty> toUncertainty(const val& object) {
  if (object.isUndefined()) return nullptr;
  std::vector<Uncertainty::Map> maps;
  for (const Option& map : Option(object["maps"], "maps").items())
    maps.push_back({toTensor(map.value()["landmarks"], "landmarks"), toNumbers(map.value()["hyperparameters"])});
  return std::make_shared<Uncertainty>(toTensor(object["frame"], "frame"), std::move(maps),
                                       toTensor(object["terms"], "terms"));
}

}  // namespace modenet::embind
