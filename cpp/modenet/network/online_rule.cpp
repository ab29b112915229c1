#include "modenet/network/online_rule.h"

#include <algorithm>

#include "modenet/core/set_up.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// The square of a longer move would overflow float32.
constexpr double largestMove = 1e18;

// The inverse of a shorter error would overflow float32, and there is nothing left to learn from it.
constexpr double shortestError = 1e-37;

// A sample whose error was cut may raise r by this factor. A stray input would otherwise stall learning for long after.
constexpr double growthByOutlier = 4;

}  // namespace

MODENET_SET_UP OnlineRule::OnlineRule(const Architecture& architecture)
    : architecture_(&architecture),
      hasRight_(std::ranges::count(architecture.blocks(), WeightRole::B, &WeightBlock::role) > 0),
      gradient_(architecture.parameterCount()),
      outputs_(architecture.isBilinearMap() ? architecture.output().size() : 0) {}

OnlineRule::Residual OnlineRule::residualOf(float* values) const {
  return {values, std::sqrt(squaredNorm(values, architecture_->output().size()))};
}

// Also leaves the pass ready for the derivatives by B.
const float* OnlineRule::outputsAfter(Move left, Pass<float>& pass, const Context<float>& context, const float* x,
                                      const float* before) {
  if (!architecture_->isBilinearMap()) return pass.forward(architecture_->body(), context, x);
  // The outputs are linear in A, so the tangent says exactly where they have gone.
  addScaled(outputs_.data(), before, static_cast<float>(-left.length), left.length != 0 ? left.response : before,
            std::ssize(outputs_));
  pass.forwardToLast(architecture_->bodyEndingIn(WeightGroup::Right), context, x);
  return outputs_.data();
}

OnlineRule::Move OnlineRule::descend(Pass<float>& pass, float* weights, WeightGroup group, const Step& step,
                                     Residual residual, double limit) {
  if (!std::isfinite(residual.length)) return {NAN};
  if (residual.length < shortestError) return {};
  // J·G grows with the cube of the data's unit. Starting from an error of unit length keeps it within float32.
  const Index outputs = architecture_->output().size();
  scale(residual.values, static_cast<float>(1 / residual.length), outputs);
  pass.backward(residual.values, {gradient_.data()}, group);

  double slope = 0;
  for (const WeightBlock& block : architecture_->blocks()) {
    if (block.group() == group) slope += squaredNorm(&gradient_[block.offset], block.size);
  }
  if (slope == 0) return {};
  const double error = std::min(residual.length, limit);

  Move move{step.gain * error};
  if (!step.fixed || (architecture_->isBilinearMap() && group == WeightGroup::Left))
    move.response = pass.tangent(nullptr, gradient_.data(), group);
  double& memory = memory_[group == WeightGroup::Right ? 1 : 0];
  double remembered = memory;
  if (!step.fixed) {
    const double response = squaredNorm(move.response, outputs);
    if (response == 0) return {};
    remembered = step.smoothing * memory + response * error * error;
    move.length = std::min(move.length * (slope * error * error / remembered), step.longestMove / std::sqrt(slope));
  }
  if (!(move.length * std::sqrt(slope) < largestMove && std::isfinite(remembered))) return {NAN};
  memory = residual.length > limit && memory > 0 ? std::min(remembered, growthByOutlier * memory) : remembered;
  for (const WeightBlock& block : architecture_->blocks()) {
    if (block.group() != group) continue;
    float* moved = weights + block.offset;
    addScaled(moved, moved, static_cast<float>(-move.length), &gradient_[block.offset], block.size);
  }
  return move;
}

}  // namespace modenet
