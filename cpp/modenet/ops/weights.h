#pragma once

#include <cstdint>

namespace modenet {

// What an array of weights does in its layer: Y = f(A·(Mix·X)·B + Bias), Y = f(Dense·X + Bias), or
// Y = f(Window ∗ X + Bias).
enum class WeightRole : std::uint8_t { Mix, A, B, Dense, Bias, Window };

// A set of weights to differentiate by. The online rule updates the B matrices (Right) after all the others (Left).
enum class WeightGroup : std::uint8_t { None = 0, Left = 1, Right = 2, All = 3 };

constexpr WeightGroup groupOf(WeightRole role) {
  return role == WeightRole::B ? WeightGroup::Right : WeightGroup::Left;
}

constexpr bool overlap(WeightGroup a, WeightGroup b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

}  // namespace modenet
