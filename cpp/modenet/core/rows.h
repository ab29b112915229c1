#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "modenet/core/extent.h"

namespace modenet {

// Numbers in the caller's memory, in the type that they came in. Bytes save memory, and doubles keep a small variation
// on top of a large offset.
class Values {
 public:
  enum class Type : std::uint8_t { Byte, Float, Double };

  Values() = default;
  Values(const void* data, Type type) : data_(data), type_(type) {}
  Values(const std::uint8_t* data) : Values(data, Type::Byte) {}
  Values(const float* data) : Values(data, Type::Float) {}
  Values(const double* data) : Values(data, Type::Double) {}

  [[nodiscard]] bool empty() const { return data_ == nullptr; }
  [[nodiscard]] Type type() const { return type_; }

  // For callers that know the type.
  template <typename T>
  [[nodiscard]] const T* as() const {
    return static_cast<const T*>(data_);
  }

  // Returns use(a pointer of the numbers' own type).
  template <typename Use>
  [[gnu::always_inline]] auto visit(const Use& use) const {
    if (type_ == Type::Byte) return use(static_cast<const std::uint8_t*>(data_));
    if (type_ == Type::Float) return use(static_cast<const float*>(data_));
    return use(static_cast<const double*>(data_));
  }

  [[gnu::always_inline]] Values operator+(Index offset) const {
    return visit([offset](const auto* data) { return Values(data + offset); });
  }
  [[gnu::always_inline]] double operator[](Index index) const {
    return visit([index](const auto* data) { return static_cast<double>(data[index]); });
  }

 private:
  const void* data_ = nullptr;
  Type type_ = Type::Float;
};

// A run of samples: in their own order, or in that of a list of indices.
struct Selection {
  Index first = 0;
  Index count = 0;
  const std::int32_t* order = nullptr;

  static Selection of(std::span<const std::int32_t> indices) { return {0, std::ssize(indices), indices.data()}; }

  Index operator[](Index i) const { return order != nullptr ? order[first + i] : first + i; }
  [[nodiscard]] Selection part(Index from, Index size) const { return {first + from, size, order}; }
  // One of `parts` runs of nearly equal length.
  [[nodiscard]] Selection share(Index index, Index parts) const {
    const auto start = [&](Index i) { return i * (count / parts) + (i < count % parts ? i : count % parts); };
    return part(start(index), start(index + 1) - start(index));
  }
  // Sample `index` of `picks` that stand for all. Each comes from a varying place in its share, so that periodic data
  // is not sampled at one phase.
  [[nodiscard]] Index pick(Index index, Index picks) const {
    const Selection own = share(index, picks);
    return own[index * 7 / 3 % own.count];
  }
  // So many of those, or all if there are no more.
  [[nodiscard]] std::vector<std::int32_t> picks(Index most) const {
    std::vector<std::int32_t> picked(std::min(most, count));
    for (Index k = 0; k < std::ssize(picked); ++k) picked[k] = static_cast<std::int32_t>(pick(k, std::ssize(picked)));
    return picked;
  }
};

// The inputs, or the targets, of some samples.
struct Rows {
  Values values;
  Extent extent;
  Selection selection;

  [[nodiscard]] Index count() const { return selection.count; }
  [[nodiscard]] Values sample(Index index) const { return values + index * extent.size(); }
  [[nodiscard]] Values pick(Index index, Index picks) const { return sample(selection.pick(index, picks)); }
  // One element of each of these samples.
  [[nodiscard]] std::vector<double> column(Index element, std::span<const std::int32_t> samples) const {
    std::vector<double> gathered(samples.size());
    std::ranges::transform(samples, gathered.begin(), [&](Index index) { return sample(index)[element]; });
    return gathered;
  }
  // How many rows to look at for about `budget` values, but at least `fewest` if there are so many.
  [[nodiscard]] Index affordable(Index budget, Index fewest) const {
    return std::min(count(), std::max(budget / extent.size(), fewest));
  }
};

}  // namespace modenet
