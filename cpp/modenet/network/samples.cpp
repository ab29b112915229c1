#include "modenet/network/samples.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

void requireFiniteSamples(Values values, Index count, const Shape& shape, std::string_view name, Index first) {
  Index size = 1;
  for (const Index axis : shape) size *= axis;
  values.visit([&]<typename T>(const T* data) {
    if constexpr (std::is_floating_point_v<T>) {
      // The sum of squares is the quickest pass over the data, and settles nearly every case.
      if (dot(data, data, count * size) < static_cast<double>(FLT_MAX) * FLT_MAX) return;
      const T* fault = std::find_if(data, data + count * size, [](T value) { return !(std::abs(value) <= FLT_MAX); });
      if (fault == data + count * size) return;
      Shape all = shape;
      all.insert(all.begin(), first + count);
      fail(ErrorKind::Value, {name, describePosition(all, first * size + (fault - data)), " is ", *fault,
                              ", but every value must be finite", std::isnan(*fault) ? "." : " and within ±3.4e38."});
    }
  });
}

void requireLearnable(const Samples& samples, const NetworkSpec& spec, std::string_view x, std::string_view y) {
  if (samples.count < 1) fail(ErrorKind::Shape, {x, " has no samples, but at least one is needed."});
  requireFiniteSamples(samples.inputs, samples.count, spec.input, x);
  if (!spec.classifies) {
    requireFiniteSamples(samples.targets, samples.count, spec.output, y);
    return;
  }
  requireLabels(samples.targets, samples.count, spec.output[0], y);
}

void requireLabels(Values labels, Index count, Index classes, std::string_view name) {
  for (Index i = 0; i < count; ++i) {
    const double label = labels[i];
    if (label >= 0 && label < static_cast<double>(classes) && label == std::floor(label)) continue;
    fail(ErrorKind::Value,
         {name, "[", i, "] is ", label, ", but a label must be a whole number from 0 to ", classes - 1, "."});
  }
}

}  // namespace modenet
