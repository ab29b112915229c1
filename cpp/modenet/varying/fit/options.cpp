#include "modenet/varying/fit/options.h"

#include "modenet/core/error.h"
#include "modenet/varying/data/measurements.h"
#include "modenet/varying/varying_model.h"

namespace modenet {

void VaryingOptions::validate(const Architecture& architecture, Index axes) const {
  requireVariable(architecture.spec());
  reduction.validate(std::ssize(architecture.layers()), axes);
  const Index columns = Layout::of(axes, architecture).columns();
  if (!transforms.empty() && std::ssize(transforms) != columns)
    fail(ErrorKind::Shape, {"transforms has ", transforms.size(), " entries, but there are ", columns, " columns."});
  const double factor = smoothness.value_or(0);
  requireValue(factor >= 0 && factor <= 1e6, "smoothness", factor, "from 0 to 1e6");
  const auto count = static_cast<double>(iterations.value_or(1));
  requireValue(count >= 1 && count <= 10'000, "iterations", count, "from 1 to 10000");
}

}  // namespace modenet
