#pragma once

#include <utility>
#include <vector>

#include "modenet/network/spec.h"

namespace modenet {

// Small networks with every kind of layer, activation and head.
inline std::vector<NetworkSpec> everyKindOfNetwork() {
  std::vector<NetworkSpec> specs;
  for (int kind = 0; kind < 5; ++kind) {
    const auto f = static_cast<Activation>(kind);
    const std::vector<std::pair<Shape, std::vector<LayerSpec>>> bodies{
        {{3, 5}, {}},
        {{3, 5}, {{{4, 2}, f}, {{3, 6}, f, false}}},
        {{4, 3}, {{{4, 3}, f, true, true}, {{4, 3}, f, false, true}}},
        {{3, 4}, {{{5}, f}, {{5}, f, true, true}, {{2, 3}, f}}},
        {{3, 4}, {{{2, 3, 5}, f}, {{3, 4, 2}, f}, {{3, 4, 2}, f, true, true}}},
        {{2, 5, 3}, {{{4, 1}, f}}},
    };
    for (const auto& [input, layers] : bodies) {
      for (const Head head : {Head::Dense, Head::Bilinear, Head::Cells}) {
        if (head == Head::Cells && layers.empty()) continue;
        specs.push_back({input, layers, {3}, true, head});
        specs.push_back({input, layers, {2, 2}, false, head, kind % 2 == 0, f});
      }
    }
  }
  return specs;
}

}  // namespace modenet
