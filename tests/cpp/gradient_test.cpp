#include <cmath>

#include "eigen_support.h"
#include "modenet/kernels/copy.h"
#include "modenet/network/loss.h"
#include "modenet/network/pass.h"
#include "support.h"

namespace modenet {
namespace {

constexpr Index samples = 3;
constexpr double nudge = 1e-6;

// A network in double precision with random weights, inputs and targets.
class Rig {
 public:
  explicit Rig(const NetworkSpec& spec, Dropout dropout = {})
      : architecture(spec),
        pass(architecture, samples),
        weights(normals<double>(architecture.parameterCount(), 1)),
        dropout_(dropout) {
    for (double& weight : weights) weight *= 0.4;
    const Extent in = architecture.input();
    for (Index s = 0; s < samples; ++s)
      copyMatrix<double>(pass.input(s, samples), {inputOf(s).data(), in.lines(), in.cols});
  }

  [[nodiscard]] std::vector<double> inputOf(Index sample) const {
    return normals<double>(architecture.input().size(), 10 + sample);
  }
  [[nodiscard]] Index outputCount() const { return samples * architecture.output().size(); }

  std::vector<double> outputs(const std::vector<double>& at) {
    const double* values = pass.forward(at.data(), samples, dropout_);
    return {values, values + outputCount()};
  }

  double loss(const std::vector<double>& at) {
    const MatrixView<const double> scores{pass.forward(at.data(), samples, dropout_), samples,
                                          architecture.output().size()};
    if (architecture.spec().classifies) {
      const std::vector<std::int32_t> labels{2, 0, 1};
      const std::vector<float> classWeights{0.5F, 2, 1};
      return crossEntropy(scores, {labels.data(), classWeights.data(), 0.125F}, pass.outputGradient());
    }
    std::ranges::copy(normals<double>(outputCount(), 2), pass.outputGradient());
    return squaredError(scores, pass.outputGradient());
  }

  std::vector<double> gradient() {
    std::vector<double> result(weights.size(), NAN);
    loss(weights);
    pass.backward(weights.data(), result.data(), Write::Replace);
    return result;
  }

  Architecture architecture;
  Pass<double> pass;
  std::vector<double> weights;

 private:
  Dropout dropout_;
};

std::vector<NetworkSpec> everyKindOfNetwork() {
  std::vector<NetworkSpec> specs;
  for (int kind = 0; kind < 5; ++kind) {
    const auto f = static_cast<Activation>(kind);
    const std::vector<std::pair<Shape, std::vector<LayerSpec>>> bodies{
        {{3, 5}, {}},
        {{3, 5}, {{{4, 2}, f}, {{3, 6}, f, false}}},
        {{4, 3}, {{{4, 3}, f, true, true}, {{4, 3}, f, false, true}}},
        {{3, 4}, {{{5}, f}, {{5}, f, true, true}, {{2, 3}, f}}},
        {{3, 4}, {{{2, 3, 5}, f}, {{3, 4, 2}, f}, {{3, 4, 2}, f, true, true}}},
        {{2, 5, 3}, {{{4, 1}, f}}},
    };
    for (const auto& [input, layers] : bodies) {
      for (const Head head : {Head::Dense, Head::Bilinear, Head::Cells}) {
        if (head == Head::Cells && layers.empty()) continue;
        specs.push_back({input, layers, {3}, true, head});
        specs.push_back({input, layers, {2, 2}, false, head, kind % 2 == 0, f});
      }
    }
  }
  return specs;
}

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
      const double* tangent = rig.pass.tangent(rig.weights.data(), direction.data(), group);
      for (Index i = 0; i < rig.outputCount(); ++i) ASSERT_NEAR(tangent[i], (above[i] - below[i]) / (2 * nudge), 2e-6);
    }
  }
}

TEST(Gradient, OfEachSampleIsTheBatchsWithTheOthersSilenced) {
  for (const NetworkSpec& spec : everyKindOfNetwork()) {
    Rig rig(spec);
    const Index size = rig.architecture.output().size();
    Matrix<double> each(samples, rig.architecture.parameterCount());
    rig.loss(rig.weights);
    rig.pass.backwardEach(rig.weights.data(), view(each));
    asArray(rig.pass.outputGradient(), size) = 0;
    asArray(rig.pass.outputGradient() + 2 * size, size) = 0;
    Vector<double> middle(each.cols());
    rig.pass.backward(rig.weights.data(), middle.data(), Write::Replace);
    ASSERT_LT((each.row(1).transpose() - middle).norm(), 1e-12);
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
