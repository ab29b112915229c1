#pragma once

namespace modenet {

// For angles within a turn either way, to 1e-9. The standard one brings tables for huge angles into the download.
constexpr double cosine(double angle) {
  double sum = 1;
  for (int k = 30; k > 0; k -= 2) sum = 1 - sum * angle * angle / (k * (k - 1));
  return sum;
}

}  // namespace modenet
