#pragma once

#include <functional>

#include "modenet/network/architecture.h"
#include "values.h"

namespace modenet::embind {

// A network's operations as plain data, for the exporters. Their type is in bindings/ts/network/operations.ts.
val describeOperations(const Architecture& architecture);
// The same for any list, given the name of the weights at an offset.
val describeOperations(Operations operations, const std::function<std::string(Index)>& nameAt);

val fromExtent(Extent extent);

}  // namespace modenet::embind
