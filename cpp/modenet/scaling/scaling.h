#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/core/named_array.h"
#include "modenet/kernels/activation.h"
#include "modenet/kernels/standardize.h"
#include "modenet/scaling/estimate.h"
#include "modenet/scaling/log_terms.h"
#include "modenet/scaling/transform.h"

namespace modenet {

// Whether rounding to float32 may move values that lie so many spreads from zero by 0.1% of a spread or more.
inline bool float32Blurs(double spreads) { return std::abs(spreads) > 1 << 15; }

// Maps each raw value of a sample to (value − offset)·factor, and keeps what lies far out from swamping a network.
// Inputs may then have log terms added. A varying model's values may go through a transform before all that.
class Scaling {
 public:
  enum class State : std::uint8_t {
    Blank,        // the identity, until there is data
    Provisional,  // from samples that were all the same; the next data replaces it
    Learned,      // kept for as long as it suits the data
    Fixed,        // the user's, who may have chosen none
  };

  // What becomes of an element's scaled value when it lies far out. Files hold these numbers.
  enum class Tail : std::uint8_t {
    Keep,
    Compress,  // past the bound it grows only as a logarithm
    Ignore,    // past half the bound it is zero, which is the mean
  };

  // Every value that a scaling was learned from lies within this share of its bound.
  static constexpr double learnedShare = 0.8;

  // Targets take the activation of the head that is to give them.
  Scaling(Extent extent, Role role, Activation activation = Activation::Identity);

  [[nodiscard]] Extent extent() const { return extent_; }
  [[nodiscard]] Role role() const { return role_; }
  [[nodiscard]] Activation activation() const { return activation_; }
  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] float bound() const { return bound_; }
  [[nodiscard]] double offset(Index i) const { return static_cast<double>(offsets_[i]) + remainders_[i]; }
  [[nodiscard]] double factor(Index i) const { return factors_[i]; }
  [[nodiscard]] Tail tail(Index i) const { return static_cast<Tail>(tails_[i]); }
  [[nodiscard]] Standardization map() const {
    return {offsets_.data(), hasRemainders_ ? remainders_.data() : nullptr, factors_.data()};
  }
  [[nodiscard]] const LogTerms& logTerms() const { return logTerms_; }
  [[nodiscard]] LogTerms& logTerms() { return logTerms_; }
  [[nodiscard]] bool hasTransforms() const { return hasTransforms_; }
  [[nodiscard]] Transform transform(Index i) const {
    return hasTransforms_ ? Transform{static_cast<Transform::Kind>(transforms_[i]), transformScales_[i]} : Transform();
  }
  // The largest offset, in spreads.
  [[nodiscard]] float level() const { return level_; }
  [[nodiscard]] bool isBlurred() const { return float32Blurs(level_); }

  // Scales one sample. Returns the largest magnitude before the tails were treated, which is NaN if any value is.
  float apply(const MatrixView<float>& to, Values from) const {
    if (hasTransforms_) return applyTransformed(to, from);
    const float largest = standardize(to, from, map());
    if (largest > tailsStart_) treatTails(to);
    if (logTerms_.any()) addLogarithms(to, from, logTerms_.map());
    return largest;
  }
  // The same in double precision.
  void apply(const MatrixView<double>& to, const double* from) const;
  // The derivative of that map for element i.
  [[nodiscard]] double slope(Index i, double raw) const;
  // Takes one sample of targets back to their units. Floats are too coarse for the offsets' remainders.
  void invert(float* to, const float* from) const {
    destandardize(to, from, map(), extent_.size());
    for (Index i = 0; hasTransforms_ && i < extent_.size(); ++i) to[i] = static_cast<float>(transform(i).invert(to[i]));
  }
  template <typename Scaled>
  void invert(double* to, const Scaled* from) const {
    for (Index i = 0; i < extent_.size(); ++i) to[i] = raw(i, from[i]);
  }
  // One value each way, in double precision and with no regard to the tails or log terms.
  [[nodiscard]] double scaled(Index i, double raw) const { return (transform(i).apply(raw) - offset(i)) * factor(i); }
  [[nodiscard]] double raw(Index i, double scaled) const { return transform(i).invert(scaled / factor(i) + offset(i)); }

  void adopt(const Estimate& estimate);
  // Call `declare` after the last.
  void setElement(Index i, double centre, double spread);
  // The offset and factor are then those of the transformed values. A scaling with a transform is fixed.
  void setTransform(Index i, Transform transform);
  void setFactor(Index i, float factor) { factors_[i] = factor; }
  // Makes room within the bound for values of this range, in scaled units.
  void admit(double width);
  void setTail(Index i, Tail tail);
  void setTails(Tail tail);
  // It learns nothing more, and keeps every tail.
  void fix();

  // Appends windows named "<prefix>.offset" and so on. After writing through them, call `declare`.
  void list(std::vector<NamedArray>& arrays, std::string_view prefix, const Shape& shape);
  void declare(State state);

 private:
  template <typename T>
  [[nodiscard]] T withTail(Index i, T scaled) const;
  void treatTails(const MatrixView<float>& values) const;
  [[nodiscard]] double applyTo(Index i, double raw) const;
  [[nodiscard]] float applyTransformed(const MatrixView<float>& to, Values from) const;

  Extent extent_;
  Role role_;
  Activation activation_;
  State state_ = State::Blank;
  Buffer<float> offsets_;
  Buffer<float> remainders_;
  Buffer<float> factors_;
  Buffer<float> tails_;
  Buffer<float> transforms_;
  Buffer<float> transformScales_;
  LogTerms logTerms_;
  float bound_;
  float level_ = 0;
  bool hasRemainders_ = false;
  bool hasTransforms_ = false;
  float tailsStart_ = INFINITY;  // no smaller magnitude is treated
};

}  // namespace modenet
