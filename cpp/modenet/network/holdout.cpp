#include "modenet/network/holdout.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/core/random.h"

namespace modenet {

Index holdOut(std::vector<std::int32_t>& order, double share, Values labels, Index classes,
              std::optional<std::uint64_t> seed) {
  if (seed) Random(*seed).shuffle(std::span(order));
  const auto classOf = [&](std::int32_t sample) { return labels.empty() ? 0 : static_cast<Index>(labels[sample]); };
  // How many of each class's samples, from the first on, are for training.
  std::vector<Index> quotas(labels.empty() ? 1 : classes);
  for (const std::int32_t sample : order) ++quotas[classOf(sample)];
  double owed = 0;  // what rounding has left over, so that the total comes out right
  for (Index& quota : quotas) {
    owed += share * static_cast<double>(quota);
    const Index held = quota < 2 ? 0 : std::clamp<Index>(std::lround(owed), 1, quota - 1);
    owed = std::clamp(owed - static_cast<double>(held), -0.5, 0.5);
    quota -= held;
  }
  std::vector<std::int32_t> held;
  std::erase_if(order, [&](std::int32_t sample) {
    if (quotas[classOf(sample)]-- > 0) return false;
    held.push_back(sample);
    return true;
  });
  if (held.empty()) {
    fail(ErrorKind::Value, {"validation is ", share, ", but holding out any of the ", order.size(),
                            " samples would leave none", labels.empty() ? "" : " of its class", " to train on."});
  }
  order.insert(order.end(), held.begin(), held.end());
  return std::ssize(held);
}

}  // namespace modenet
