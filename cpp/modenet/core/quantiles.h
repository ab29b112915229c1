#pragma once

#include <cmath>
#include <vector>

#include "modenet/kernels/sort.h"

namespace modenet {

// Some thousands of values at most, in rising order. None may be NaN.
struct Quantiles {
  explicit Quantiles(std::vector<double> values) : sorted(std::move(values)) {
    sortColumns({sorted.data(), std::ssize(sorted), 1});
  }

  // The value that this share of them lie below. Zero if there are none.
  [[nodiscard]] double at(double share) const {
    return sorted.empty() ? 0 : sorted[std::lround(share * static_cast<double>(sorted.size() - 1))];
  }

  std::vector<double> sorted;
};

}  // namespace modenet
