#include "allocation_counter.h"
#include "eigen_support.h"
#include "modenet/network/matrix_net.h"
#include "modenet/online/field_forecaster.h"
#include "support.h"

namespace modenet {
namespace {

using Exact = Matrix<double>;

Exact gaussian(Index rows, Index cols, std::uint64_t seed) {
  return Eigen::Map<const Matrix<float>>(normals<float>(rows * cols, seed).data(), rows, cols).cast<double>();
}

Eigen::Map<Matrix<float>> matrixOf(const NamedArray& array) {
  return {std::get<float*>(array.data), array.shape[0], array.shape[1]};
}

// A model from 4×6 to 3×5 at random weights, beside the same in double precision.
struct Pair {
  explicit Pair(BilinearModel::Options options) : model((options.input = {4, 6}, options.output = {3, 5}, options)) {
    matrixOf(model.state()[0]) = a.cast<float>();
    matrixOf(model.state()[1]) = b.cast<float>();
  }

  double update(const Exact& x, const Exact& y) {
    return model.update(Matrix<float>(x.cast<float>()).data(), Matrix<float>(y.cast<float>()).data(), 1);
  }
  Exact learned(int index) { return matrixOf(model.state()[index]).cast<double>(); }
  void expectAgreement() {
    EXPECT_LT((learned(0) - a).norm(), 1e-4);
    EXPECT_LT((learned(1) - b).norm(), 1e-4);
  }

  BilinearModel model;
  Exact a = gaussian(3, 4, 1);
  Exact b = gaussian(6, 5, 2);
};

TEST(BilinearModel, WithoutSmoothingTakesTheTraceFormulasOfEquation3) {
  Pair pair({.smoothing = 0});
  auto& [model, a, b] = pair;
  for (int k = 0; k < 3; ++k) {
    const Exact x = gaussian(4, 6, 10 + k);
    const Exact y = gaussian(3, 5, 20 + k);
    const Exact e = y - a * x * b;
    EXPECT_NEAR(pair.update(x, y), e.norm() / std::sqrt(15), 1e-4);
    const Exact bx = b.transpose() * x.transpose();
    const Exact xb = x * b;
    const Exact ebx = e * bx;
    const Exact xbe = xb * e.transpose();
    a += Exact(ebx * xbe).trace() / Exact(Exact(ebx * xb) * Exact(bx * xbe)).trace() * ebx;
    const Exact ea = y - a * x * b;
    const Exact ax = a * x;
    const Exact axxa = ax * ax.transpose();
    b += Exact(ea.transpose() * Exact(axxa * ea)).trace() /
         Exact(Exact(axxa * ea) * Exact(ea.transpose() * axxa)).trace() * ax.transpose() * ea;
    pair.expectAgreement();
  }
}

TEST(BilinearModel, NoOtherStepSizeGivesASmallerError) {
  Pair pair({.smoothing = 0});
  const Exact x = gaussian(4, 6, 3);
  const Exact y = gaussian(3, 5, 4);
  pair.update(x, y);
  const auto errorAt = [&](double alongA, double alongB) {
    return (y - Exact(pair.a + alongA * (pair.learned(0) - pair.a)) * x *
                    Exact(pair.b + alongB * (pair.learned(1) - pair.b)))
        .norm();
  };
  for (const double other : {-1.0, 0.0, 0.5, 0.99, 1.01, 2.0}) {
    EXPECT_LT(errorAt(1, 0), errorAt(other, 0));
    EXPECT_LT(errorAt(1, 1), errorAt(1, other));
  }
}

TEST(BilinearModel, SmoothsTheDenominator) {
  Pair pair({.smoothing = 0.7});
  auto& [model, a, b] = pair;
  double rA = 0;
  double rB = 0;
  for (int k = 0; k < 4; ++k) {
    const Exact x = gaussian(4, 6, 10 + k);
    const Exact y = gaussian(3, 5, 20 + k);
    pair.update(x, y);
    const Exact xb = x * b;
    const Exact gA = (y - a * xb) * xb.transpose();
    rA = 0.7 * rA + (gA * xb).squaredNorm();
    a += gA.squaredNorm() / rA * gA;
    const Exact ax = a * x;
    const Exact gB = ax.transpose() * (y - ax * b);
    rB = 0.7 * rB + (ax * gB).squaredNorm();
    b += gB.squaredNorm() / rB * gB;
    pair.expectAgreement();
  }
}

TEST(BilinearModel, GradientRuleIsTheDeltaRule) {
  Pair pair({.activation = Activation::Tanh, .rule = BilinearModel::Rule::Gradient, .learningRate = 0.05});
  auto& [model, a, b] = pair;
  const Exact x = 0.2 * gaussian(4, 6, 3);
  const Exact y = gaussian(3, 5, 4);
  pair.update(x, y);
  const auto delta = [&] {
    const Exact output = Exact(pair.a * x * pair.b).array().tanh();
    return Exact((y - output).array() * (1 - output.array().square()));
  };
  a += Exact(0.05 * delta() * Exact(x * b).transpose());
  b += Exact(0.05 * Exact(a * x).transpose() * delta());
  pair.expectAgreement();
}

TEST(BilinearModel, AZeroSampleOrErrorChangesNothingAndNoUpdateAllocates) {
  Pair pair({});
  const std::vector<float> zeros(24);
  const auto x = normals<float>(24, 3);
  std::vector<float> y(15);
  pair.model.predict(x.data(), y.data());
  const std::size_t before = allocationCount();
  EXPECT_GT(pair.model.update(zeros.data(), y.data(), 1), 0);
  EXPECT_EQ(pair.model.update(x.data(), y.data(), 1), 0);
  EXPECT_EQ(allocationCount(), before);
  EXPECT_EQ(pair.learned(0), pair.a);
  EXPECT_EQ(pair.learned(1), pair.b);
}

TEST(BilinearModel, RebalancingLeavesTheLearningAsItWas) {
  Pair balanced({});
  Pair skewed({});
  matrixOf(skewed.model.state()[0]) *= 1024;
  matrixOf(skewed.model.state()[1]) /= 1024;
  for (int k = 0; k < 20; ++k) {
    EXPECT_FLOAT_EQ(balanced.update(gaussian(4, 6, k), gaussian(3, 5, 50 + k)),
                    skewed.update(gaussian(4, 6, k), gaussian(3, 5, 50 + k)));
  }
  EXPECT_LT(skewed.learned(0).norm() / skewed.learned(1).norm(), 8);
}

TEST(OnlineRule, ASingleLinearLayerOfANetworkTakesTheModelsStep) {
  Pair pair({.smoothing = 0});
  ThreadPool pool;
  MatrixNet net(BilinearModel::specOf(pair.model.options()), {.optimizer = Optimizer::Kaczmarz, .scaling = false},
                pool);
  matrixOf(net.weights()[0]) = pair.a.cast<float>();
  matrixOf(net.weights()[1]) = pair.b.cast<float>();
  const auto x = normals<float>(24, 3);
  const auto y = normals<float>(15, 4);
  pair.model.update(x.data(), y.data(), 1);
  net.partialFit({.count = 1, .inputs = x.data(), .targets = y.data()}, {.smoothing = 0});
  const Exact before = pair.a;
  pair.a = matrixOf(net.weights()[0]).cast<double>();
  pair.b = matrixOf(net.weights()[1]).cast<double>();
  pair.expectAgreement();
  EXPECT_GT((pair.a - before).norm(), 0.1);

  const std::size_t allocations = allocationCount();
  net.partialFit({.count = 1, .inputs = x.data(), .targets = y.data()}, {});
  EXPECT_EQ(allocationCount(), allocations);
}

}  // namespace
}  // namespace modenet
