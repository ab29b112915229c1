#include "modenet/scaling/transform.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace modenet {

double Transform::bend(double value) const {
  return kind == Kind::Log ? std::log(std::max<double>(value, FLT_MIN)) : std::asinh(value / scale);
}

double Transform::unbend(double transformed) const {
  return kind == Kind::Log ? std::exp(transformed) : scale * std::sinh(transformed);
}

double Transform::slope(double value) const {
  if (kind == Kind::None) return 1;
  return 1 / (kind == Kind::Log ? value : std::sqrt(static_cast<double>(scale) * scale + value * value));
}

}  // namespace modenet
