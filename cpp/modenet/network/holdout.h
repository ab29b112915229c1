#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/core/rows.h"

namespace modenet {

// Moves about `share` of the samples in `order` to its end, and returns their number. They are drawn from `seed` or,
// without one, are the last. With `labels`, each class gives its share, and one of two samples or more is on both
// sides.
Index holdOut(std::vector<std::int32_t>& order, double share, Values labels, Index classes,
              std::optional<std::uint64_t> seed);

}  // namespace modenet
