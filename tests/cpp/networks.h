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
  const auto sliding = [](WindowSpec window, bool residual = false) {
    return LayerSpec{{}, window.pooling ? Activation::Identity : Activation::Tanh, !window.pooling, residual, window};
  };
  specs.push_back(
      {{6, 8}, {sliding({{3, 2}, 2, {2}}), sliding({{3}, 2, {}, {2}}, true), {{3, 2}, Activation::Tanh}}, {3}, true});
  specs.push_back({{2, 11}, {sliding({{4}, 3, {3}}), sliding({.pooling = Pooling::Mean})}, {2, 2}});
  specs.push_back({{2, 5, 6},
                   {sliding({{2}, 3, {}, {}, Padding::Valid}), sliding({.size = {2}, .pooling = Pooling::Max})},
                   {3},
                   true});
  return specs;
}

}  // namespace modenet
