#pragma once

#include <cstdint>

namespace modenet {

// A change of a column's units that spreads out its small values.
struct Transform {
  // Files hold these numbers.
  enum class Kind : std::uint8_t {
    None,
    Log,    // ln(value)
    Asinh,  // asinh(value / scale): linear within the scale, and a logarithm of either sign beyond it
  };

  Kind kind = Kind::None;
  float scale = 1;  // of an asinh; positive, so that every transform rises

  [[nodiscard]] bool accepts(double value) const { return kind != Kind::Log || value > 0; }
  // What it does not accept counts as the smallest float32.
  [[nodiscard]] double apply(double value) const { return kind == Kind::None ? value : bend(value); }
  [[nodiscard]] double invert(double transformed) const {
    return kind == Kind::None ? transformed : unbend(transformed);
  }
  // The derivative of `apply`.
  [[nodiscard]] double slope(double value) const;

 private:
  [[nodiscard]] double bend(double value) const;
  [[nodiscard]] double unbend(double transformed) const;
};

}  // namespace modenet
