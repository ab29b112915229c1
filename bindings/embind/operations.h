#pragma once

#include "modenet/network/architecture.h"
#include "values.h"

namespace modenet::embind {

// A network's operations as plain data, for the exporters. Their type is in bindings/ts/network/operations.ts.
val describeOperations(const Architecture& architecture);

}  // namespace modenet::embind
