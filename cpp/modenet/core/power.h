#pragma once

#include <cmath>

namespace modenet {

// A power to seven digits. That of doubles would add 5 KB of tables to the download.
inline double roughPower(double base, double exponent) {
  return std::pow(static_cast<float>(base), static_cast<float>(exponent));
}

}  // namespace modenet
