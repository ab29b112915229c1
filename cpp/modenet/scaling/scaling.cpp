#include "modenet/scaling/scaling.h"

#include <algorithm>
#include <cfloat>

#include "modenet/core/error.h"
#include "modenet/core/set_up.h"
#include "modenet/scaling/output_range.h"

namespace modenet {
namespace {

// In standard deviations. A few rows have a narrow range, but later values must not count as far out for that.
constexpr float leastBound = 6;

}  // namespace

MODENET_SET_UP Scaling::Scaling(Extent extent, Role role, Activation activation)
    : extent_(extent),
      role_(role),
      activation_(activation),
      offsets_(extent.size()),
      remainders_(offsets_),
      factors_(extent.size(), 1),
      tails_(offsets_),
      transforms_(offsets_),
      transformScales_(factors_),
      logTerms_(extent.size()),
      bound_(leastBound) {}

template <typename T>
T Scaling::withTail(Index i, T scaled) const {
  const T magnitude = std::min<T>(std::abs(scaled), FLT_MAX);
  if (magnitude <= tailsStart_) return scaled;
  if (tail(i) == Tail::Ignore) return 0;
  if (tail(i) == Tail::Compress && magnitude > bound_)
    return std::copysign(bound_ + std::log(1 + (magnitude - bound_)), scaled);
  return scaled;
}

void Scaling::treatTails(const MatrixView<float>& values) const {
  for (Index row = 0, i = 0; row < values.rows; ++row) {
    for (Index col = 0; col < values.cols; ++col, ++i) values(row, col) = withTail(i, values(row, col));
  }
}

double Scaling::applyTo(Index i, double raw) const {
  return withTail(i, scaled(i, raw)) + (logTerms_.any() ? logTerms_.at(i, raw) : 0);
}

void Scaling::apply(const MatrixView<double>& to, const double* from) const {
  for (Index row = 0, i = 0; row < to.rows; ++row) {
    for (Index col = 0; col < to.cols; ++col, ++i) to(row, col) = applyTo(i, from[i]);
  }
}

float Scaling::applyTransformed(const MatrixView<float>& to, Values from) const {
  float largest = 0;
  for (Index i = 0; i < extent_.size(); ++i) {
    const float value = to(i / to.cols, i % to.cols) = static_cast<float>(applyTo(i, from[i]));
    largest = std::isfinite(from[i]) ? std::max(largest, std::abs(value)) : NAN;
  }
  return largest;
}

double Scaling::slope(Index i, double raw) const {
  const double magnitude = std::abs(scaled(i, raw));
  double ofTail = 1;
  if (tail(i) == Tail::Ignore && magnitude > tailsStart_) ofTail = 0;
  if (tail(i) == Tail::Compress && magnitude > bound_) ofTail = 1 / (1 + magnitude - bound_);
  return ofTail * factor(i) * transform(i).slope(raw) + logTerms_.slope(i, raw);
}

MODENET_SET_UP void Scaling::adopt(const Estimate& estimate) {
  for (Index i = 0; i < extent_.size(); ++i) setElement(i, estimate.centres[i], estimate.spreads[i]);
  if (activation_ != Activation::Identity) bringWithinReach(*this, estimate, false);
  bound_ = leastBound;
  admit(estimate.width);
  declare(estimate.width > 0 ? State::Learned : State::Provisional);
}

void Scaling::setElement(Index i, double centre, double spread) {
  // The limits keep a factor and its inverse within float32.
  factors_[i] = static_cast<float>(1 / std::clamp(spread, 1e-37, 1e37));
  offsets_[i] = static_cast<float>(centre);
  // Any offset near the centre serves as well, so most scalings do without remainders.
  const bool blurred = float32Blurs(offsets_[i] * factors_[i]);
  remainders_[i] = blurred ? static_cast<float>(centre - offsets_[i]) : 0;
}

void Scaling::setTransform(Index i, Transform transform) {
  transforms_[i] = static_cast<float>(transform.kind);
  transformScales_[i] = transform.scale;
}

void Scaling::admit(double width) { bound_ = std::max(bound_, static_cast<float>(width / learnedShare)); }

void Scaling::setTail(Index i, Tail tail) {
  tails_[i] = static_cast<float>(tail);
  if (tail != Tail::Keep) tailsStart_ = std::min(tailsStart_, tail == Tail::Ignore ? bound_ / 2 : bound_);
}

void Scaling::setTails(Tail tail) {
  std::ranges::fill(tails_, static_cast<float>(tail));
  declare(state_);
}

void Scaling::fix() {
  state_ = State::Fixed;
  setTails(Tail::Keep);
}

MODENET_SET_UP void Scaling::list(std::vector<NamedArray>& arrays, std::string_view prefix, const Shape& shape) {
  arrays.push_back({join({prefix, ".offset"}), shape, offsets_.data()});
  arrays.push_back({join({prefix, ".remainder"}), shape, remainders_.data()});
  arrays.push_back({join({prefix, ".factor"}), shape, factors_.data()});
  arrays.push_back({join({prefix, ".bound"}), {1}, &bound_});
  arrays.push_back({join({prefix, ".transform"}), shape, transforms_.data()});
  arrays.push_back({join({prefix, ".transformScale"}), shape, transformScales_.data()});
  if (role_ == Role::Targets) return;
  arrays.push_back({join({prefix, ".tail"}), shape, tails_.data()});
  logTerms_.list(arrays, prefix, shape);
}

void Scaling::declare(State state) {
  hasTransforms_ = std::ranges::any_of(transforms_, [](float kind) { return kind != 0; });
  state_ = hasTransforms_ ? State::Fixed : state;
  logTerms_.declare();
  hasRemainders_ = std::ranges::any_of(remainders_, [](float remainder) { return remainder != 0; });
  tailsStart_ = INFINITY;
  level_ = 0;
  for (Index i = 0; i < extent_.size(); ++i) {
    setTail(i, tail(i));
    level_ = std::max(level_, std::abs(offsets_[i] * factors_[i]));
  }
}

}  // namespace modenet
