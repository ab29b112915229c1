#include "modenet/network/online_rule.h"

#include <algorithm>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

constexpr double largestMove = 1e18;

[[noreturn]] void diverge() {
  fail(ErrorKind::Divergence, {"Learning diverged: a step overflowed. The model keeps its last finite weights. "
                               "Lower the learning rate or raise the smoothing."});
}

}  // namespace

OnlineRule::OnlineRule(const Architecture& architecture)
    : architecture_(&architecture),
      hasRight_(std::ranges::count(architecture.blocks(), WeightRole::B, &WeightBlock::role) > 0),
      gradient_(architecture.parameterCount()) {}

double OnlineRule::descend(Pass<float>& pass, float* weights, WeightGroup group, const Step& step) {
  // J·G grows with the cube of the data's unit. Starting from an error of unit length keeps it within float32.
  const Index outputs = architecture_->output().size();
  const double error = std::sqrt(squaredNorm(pass.outputGradient(), outputs));
  if (!std::isfinite(error)) diverge();
  if (error < 1e-37) return error;
  scale(pass.outputGradient(), static_cast<float>(1 / error), outputs);
  pass.backward(weights, gradient_.data(), Write::Replace, group);

  double slope = 0;
  for (const WeightBlock& block : architecture_->blocks()) {
    if (block.group() == group) slope += squaredNorm(&gradient_[block.offset], block.size);
  }
  if (slope == 0) return error;

  double& memory = memory_[group == WeightGroup::Right ? 1 : 0];
  double remembered = memory;
  double length = step.gain * error;
  if (!step.fixed) {
    const double response = squaredNorm(pass.tangent(weights, gradient_.data(), group), outputs);
    if (response == 0) return error;
    remembered = step.smoothing * memory + response * error * error;
    length *= slope * error * error / remembered;
  }
  if (!(length * std::sqrt(slope) < largestMove && std::isfinite(remembered))) diverge();
  memory = remembered;
  for (const WeightBlock& block : architecture_->blocks()) {
    if (block.group() != group) continue;
    float* moved = weights + block.offset;
    addScaled(moved, moved, static_cast<float>(-length), &gradient_[block.offset], block.size);
  }
  return error;
}

}  // namespace modenet
