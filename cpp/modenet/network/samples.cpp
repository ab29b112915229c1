#include "modenet/network/samples.h"

#include <cmath>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {

void requireFiniteSamples(const float* values, Index count, const Shape& shape, std::string_view name, Index first) {
  Index size = 1;
  for (const Index axis : shape) size *= axis;
  if (allFinite(values, count * size)) return;
  Shape all = shape;
  all.insert(all.begin(), first + count);
  requireFinite<float>({values, values + count * size}, all, name, first * size);
}

void requireLearnable(const Samples& samples, const NetworkSpec& spec, std::string_view x, std::string_view y) {
  if (samples.count < 1) fail(ErrorKind::Shape, {x, " has no samples, but at least one is needed."});
  if (samples.floats != nullptr) {
    requireFiniteSamples(samples.floats, samples.count, spec.input, x);
  }
  if (!spec.classifies) {
    requireFiniteSamples(samples.targets, samples.count, spec.output, y);
    return;
  }
  const Index classes = spec.output[0];
  for (Index i = 0; i < samples.count; ++i) {
    const float label = samples.targets[i];
    if (label >= 0 && label < static_cast<float>(classes) && label == std::floor(label)) continue;
    fail(ErrorKind::Value,
         {y, "[", i, "] is ", label, ", but a label must be a whole number from 0 to ", classes - 1, "."});
  }
}

}  // namespace modenet
