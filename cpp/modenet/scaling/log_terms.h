#pragma once

#include <cmath>
#include <string_view>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/core/named_array.h"
#include "modenet/kernels/logarithm.h"

namespace modenet {

// A linear scaling squeezes all but the top decade of an input into one point. So an input that spans decades has its
// logarithm added to its scaled value. The sum tells small values apart and is still linear in large ones, and so it
// serves whichever of the two the target depends on.
class LogTerms {
 public:
  // No element has a term.
  explicit LogTerms(Index size);
  // For the elements that span decades in these rows. In a matrix, a whole line or column shares a term.
  explicit LogTerms(const Rows& rows);

  [[nodiscard]] bool any() const { return any_; }
  [[nodiscard]] bool has(Index i) const { return factors_[i] != 0; }
  [[nodiscard]] Logarithms map() const { return {knees_.data(), factors_.data(), offsets_.data()}; }
  // One term in double precision, and its derivative.
  [[nodiscard]] double at(Index i, double raw) const;
  [[nodiscard]] double slope(Index i, double raw) const { return factors_[i] / (knees_[i] + std::abs(raw)); }

  // Call `declare` after the last of these two.
  void remove(Index i) { factors_[i] = 0; }
  void copyElement(Index i, const LogTerms& from);
  // Appends "<prefix>.logKnee", ".logFactor" and ".logOffset". After writing through them, call `declare`.
  void list(std::vector<NamedArray>& arrays, std::string_view prefix, const Shape& shape);
  void declare();

 private:
  Buffer<float> knees_;
  Buffer<float> factors_;
  Buffer<float> offsets_;
  bool any_ = false;
};

}  // namespace modenet
