#include "modenet/network/online_rule.h"

#include <algorithm>

#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

constexpr double largestMove = 1e18;

// A sample whose error was cut may raise r by this factor. A stray input would otherwise stall learning for long after.
constexpr double growthByOutlier = 4;

bool isBilinearProduct(const Architecture& architecture) {
  const NetworkSpec& spec = architecture.spec();
  const LayerSpec& layer = architecture.layers()[0].spec;
  return architecture.blocks().size() == 2 && architecture.blocks()[1].role == WeightRole::B &&
         spec.head == Head::Bilinear && architecture.layers()[0].output.channels == 1 &&
         layer.activation == Activation::Identity;
}

template <typename T>
MatrixView<T> matrixOf(const Architecture& architecture, WeightGroup group, T* all) {
  const WeightBlock& block = architecture.blocks()[group == WeightGroup::Left ? 0 : 1];
  return {all + block.offset, block.shape[0], block.shape[1]};
}

}  // namespace

OnlineRule::OnlineRule(const Architecture& architecture)
    : architecture_(&architecture),
      hasRight_(std::ranges::count(architecture.blocks(), WeightRole::B, &WeightBlock::role) > 0),
      gradient_(architecture.parameterCount()),
      isLinear_(isBilinearProduct(architecture)) {
  if (!isLinear_) return;
  const Layer& layer = architecture.layers()[0];
  other_.resize(std::max(layer.input.rows * layer.output.cols, layer.output.rows * layer.input.cols));
  outputs_.resize(layer.output.size());
  response_.resize(layer.output.size());
}

const float* OnlineRule::forward(Pass<float>& pass, const float* weights, const Dropout& dropout) {
  if (!isLinear_) return pass.forward(weights, 1, dropout);
  const MatrixView<const float> a = matrixOf(*architecture_, WeightGroup::Left, weights);
  const MatrixView<const float> b = matrixOf(*architecture_, WeightGroup::Right, weights);
  const MatrixView<float> z{other_.data(), a.cols, b.cols};
  multiply(z, pass.input(0, 1), b);
  multiply<float>({outputs_.data(), a.rows, b.cols}, a, z);
  return outputs_.data();
}

// Writes G.
void OnlineRule::differentiate(Pass<float>& pass, const float* weights, WeightGroup group) {
  if (!isLinear_) {
    pass.backward(weights, gradient_.data(), Write::Replace, group);
    return;
  }
  const Extent out = architecture_->layers()[0].output;
  const MatrixView<const float> error{pass.outputGradient(), out.rows, out.cols};
  const MatrixView<float> g = matrixOf(*architecture_, group, gradient_.data());
  if (group == WeightGroup::Left) {
    multiply(g, error, MatrixView<float>{other_.data(), g.cols, out.cols}.transposed());
    return;
  }
  const MatrixView<float> z{other_.data(), out.rows, g.rows};
  multiply(z, matrixOf(*architecture_, WeightGroup::Left, weights), pass.input(0, 1));
  multiply(g, z.transposed(), error);
}

// Returns J·G.
const float* OnlineRule::respond(Pass<float>& pass, const float* weights, WeightGroup group) {
  if (!isLinear_) return pass.tangent(weights, gradient_.data(), group);
  const Extent out = architecture_->layers()[0].output;
  const MatrixView<float> response{response_.data(), out.rows, out.cols};
  const MatrixView<float> g = matrixOf(*architecture_, group, gradient_.data());
  if (group == WeightGroup::Left) {
    multiply(response, g, {other_.data(), g.cols, out.cols});
  } else {
    multiply(response, {other_.data(), out.rows, g.rows}, g);
  }
  return response.data;
}

double OnlineRule::errorIn(Pass<float>& pass) const {
  return std::sqrt(squaredNorm(pass.outputGradient(), architecture_->output().size()));
}

// Returns whether the step was finite.
bool OnlineRule::descend(Pass<float>& pass, float* weights, WeightGroup group, const Step& step, double error,
                         double limit) {
  if (!std::isfinite(error)) return false;
  if (error < 1e-37) return true;
  // J·G grows with the cube of the data's unit. Starting from an error of unit length keeps it within float32.
  const Index outputs = architecture_->output().size();
  scale(pass.outputGradient(), static_cast<float>(1 / error), outputs);
  differentiate(pass, weights, group);

  double slope = 0;
  for (const WeightBlock& block : architecture_->blocks()) {
    if (block.group() == group) slope += squaredNorm(&gradient_[block.offset], block.size);
  }
  if (slope == 0) return true;
  const bool isCut = error > limit;
  error = std::min(error, limit);

  double& memory = memory_[group == WeightGroup::Right ? 1 : 0];
  double remembered = memory;
  double length = step.gain * error;
  if (!step.fixed) {
    const double response = squaredNorm(respond(pass, weights, group), outputs);
    if (response == 0) return true;
    remembered = step.smoothing * memory + response * error * error;
    length *= slope * error * error / remembered;
    length = std::min(length, step.longestMove / std::sqrt(slope));
  }
  if (!(length * std::sqrt(slope) < largestMove && std::isfinite(remembered))) return false;
  memory = isCut && memory > 0 ? std::min(remembered, growthByOutlier * memory) : remembered;
  if (isLinear_ && group == WeightGroup::Left) {
    const float* change = step.fixed ? respond(pass, weights, group) : response_.data();
    addScaled(outputs_.data(), outputs_.data(), static_cast<float>(-length), change, outputs);
  }
  for (const WeightBlock& block : architecture_->blocks()) {
    if (block.group() != group) continue;
    float* moved = weights + block.offset;
    addScaled(moved, moved, static_cast<float>(-length), &gradient_[block.offset], block.size);
  }
  return true;
}

}  // namespace modenet
