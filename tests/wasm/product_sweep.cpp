#include "../cpp/product_sweep.h"

#include <emscripten/emscripten.h>

#include <algorithm>

namespace modenet {

// The number of cases that are right in both precisions.
extern "C" EMSCRIPTEN_KEEPALIVE int countPassed() {
  return static_cast<int>(std::ranges::count_if(productCases(), [](const ProductCase& each) {
    return matchesNaiveProduct<float>(each) && matchesNaiveProduct<double>(each);
  }));
}

extern "C" EMSCRIPTEN_KEEPALIVE int countCases() { return static_cast<int>(productCases().size()); }

}  // namespace modenet
