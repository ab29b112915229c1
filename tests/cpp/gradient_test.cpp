#include <cmath>

#include "eigen_support.h"
#include "modenet/kernels/copy.h"
#include "modenet/network/architecture.h"
#include "modenet/network/loss.h"
#include "networks.h"
#include "support.h"

namespace modenet {
namespace {

constexpr Index samples = 3;
constexpr double nudge = 1e-6;

// A network in double precision with random weights, inputs and targets.
class Rig {
 public:
  explicit Rig(const NetworkSpec& spec, DropoutDraw dropout = {})
      : architecture(spec),
        pass(architecture.footprint(), samples),
        weights(normals<double>(architecture.parameterCount(), 1)),
        dropout_(dropout),
        input_(samples * architecture.input().size()),
        outputGradient_(outputCount()) {
    for (double& weight : weights) weight *= 0.4;
    const Extent in = architecture.input();
    for (Index s = 0; s < samples; ++s)
      copyMatrix<double>(sampleIn(input_.data(), in, s, samples), {inputOf(s).data(), in.lines(), in.cols});
  }

  [[nodiscard]] std::vector<double> inputOf(Index sample) const {
    return normals<double>(architecture.input().size(), 10 + sample);
  }
  [[nodiscard]] Index outputCount() const { return samples * architecture.output().size(); }

  std::vector<double> outputs(const std::vector<double>& at) {
    const double* values = forward(at);
    return {values, values + outputCount()};
  }

  double loss(const std::vector<double>& at) {
    const MatrixView<const double> scores{forward(at), samples, architecture.output().size()};
    if (architecture.spec().classifies) {
      const std::vector<std::int32_t> labels{2, 0, 1};
      const std::vector<float> classWeights{0.5F, 2, 1};
      return crossEntropy(scores, {labels.data(), classWeights.data(), 0.125F}, outputGradient_.data());
    }
    std::ranges::copy(normals<double>(outputCount(), 2), outputGradient_.data());
    return squaredError(scores, outputGradient_.data());
  }

  std::vector<double> gradient() {
    std::vector<double> result(weights.size(), NAN);
    loss(weights);
    pass.backward(outputGradient_.data(), {result.data()});
    return result;
  }

  Architecture architecture;
  Pass<double> pass;
  std::vector<double> weights;

 private:
  const double* forward(const std::vector<double>& at) {
    return pass.forward(architecture.body(), {samples, at.data(), dropout_}, input_.data());
  }

  DropoutDraw dropout_;
  std::vector<double> input_;
  std::vector<double> outputGradient_;
};

TEST(Gradient, MatchesFiniteDifferencesForEveryLayerActivationAndLoss) {
  int index = 0;
  for (const NetworkSpec& spec : everyKindOfNetwork()) {
    Rig rig(spec, {index % 3 == 0 ? 0.25F : 0.0F, 5});
    const std::vector<double> gradient = rig.gradient();
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      std::vector<double> moved = rig.weights;
      moved[i] += nudge;
      const double above = rig.loss(moved);
      moved[i] -= 2 * nudge;
      ASSERT_NEAR(gradient[i], (above - rig.loss(moved)) / (2 * nudge), 2e-6)
          << "network " << index << ", weight " << i;
    }
    ++index;
  }
}

TEST(Gradient, TangentMatchesFiniteDifferencesForEachGroup) {
  for (const NetworkSpec& spec : everyKindOfNetwork()) {
    for (const WeightGroup group : {WeightGroup::Left, WeightGroup::Right}) {
      Rig rig(spec);
      const auto direction = normals<double>(rig.architecture.parameterCount(), 3);
      const auto moved = [&](double step) {
        std::vector<double> weights = rig.weights;
        for (const WeightBlock& block : rig.architecture.blocks()) {
          if (block.group() == group)
            asArray(&weights[block.offset], block.size) += step * asArray(&direction[block.offset], block.size);
        }
        return rig.outputs(weights);
      };
      const auto above = moved(nudge);
      const auto below = moved(-nudge);
      rig.outputs(rig.weights);
      const double* tangent = rig.pass.tangent(nullptr, direction.data(), group);
      for (Index i = 0; i < rig.outputCount(); ++i)
        ASSERT_NEAR(tangent != nullptr ? tangent[i] : 0, (above[i] - below[i]) / (2 * nudge), 2e-6);
    }
  }
}

TEST(Forward, IsTheBilinearFormulaWithChannels) {
  Rig rig({{2, 3, 4}, {}, {3, 2, 5}, false, Head::Bilinear, true, Activation::Tanh});
  const auto outputs = rig.outputs(rig.weights);
  const auto matrix = [](const double* data, Index rows, Index cols) {
    return Eigen::Map<const Matrix<double>>(data, rows, cols);
  };
  const auto block = [&](int index) { return &rig.weights[rig.architecture.blocks()[index].offset]; };
  for (Index s = 0; s < samples; ++s) {
    const auto x = rig.inputOf(s);
    for (Index k = 0; k < 3; ++k) {
      const Matrix<double> mixed =
          block(0)[2 * k] * matrix(x.data(), 3, 4) + block(0)[2 * k + 1] * matrix(&x[12], 3, 4);
      const Matrix<double> u =
          matrix(block(1) + 6 * k, 2, 3).lazyProduct(mixed).lazyProduct(matrix(block(2) + 20 * k, 4, 5)) +
          matrix(block(3) + 10 * k, 2, 5);
      EXPECT_LT((matrix(&outputs[30 * s + 10 * k], 2, 5) - u.array().tanh().matrix()).norm(), 1e-12);
    }
  }
}

}  // namespace
}  // namespace modenet
