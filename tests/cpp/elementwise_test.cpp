#include "modenet/kernels/elementwise.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/activation.h"
#include "modenet/kernels/dropout.h"
#include "modenet/kernels/standardize.h"
#include "modenet/kernels/update.h"
#include "modenet/kernels/warp.h"
#include "support.h"

namespace modenet {
namespace {

double naiveActivation(Activation activation, double u) {
  switch (activation) {
    case Activation::Relu:
      return std::max(u, 0.0);
    case Activation::LeakyRelu:
      return u > 0 ? u : 0.01 * u;
    case Activation::Tanh:
      return std::tanh(u);
    case Activation::Sigmoid:
      return 1 / (1 + std::exp(-u));
    default:
      return u;
  }
}

TEST(Activation, MatchesTheDefinitionWithABiasSharedBySamples) {
  for (int kind = 0; kind < 5; ++kind) {
    for (const BlockShape shape : {BlockShape{1, 1, 1}, {3, 1, 5}, {2, 3, 4}, {3, 2, 7}}) {
      const auto inputs = normals<float>(shape.size(), 1);
      const auto bias = normals<float>(shape.rows * shape.cols, 2);
      auto values = inputs;
      activate(static_cast<Activation>(kind), values.data(), bias.data(), shape);
      for (Index i = 0; i < shape.size(); ++i) {
        const double u = inputs[i] + bias[i / (shape.samples * shape.cols) * shape.cols + i % shape.cols];
        EXPECT_NEAR(values[i], naiveActivation(static_cast<Activation>(kind), u), 1e-6) << "activation " << kind;
      }
    }
  }
}

TEST(Activation, SlopesAndBiasGradientsAreRightForEveryWidthAlsoInPlace) {
  for (Index cols = 1; cols <= 11; ++cols) {
    for (const bool inPlace : {false, true}) {
      const BlockShape shape{2, 3, cols};
      const auto outputs = normals<float>(shape.size(), 1);
      const auto deltas = normals<float>(shape.size(), 2);
      auto slopes = inPlace ? deltas : std::vector<float>(shape.size(), NAN);
      auto sums = normals<float>(2 * cols, 3);
      auto expectedSums = sums;
      multiplyBySlope(Activation::Tanh, slopes.data(), inPlace ? slopes.data() : deltas.data(), outputs.data(),
                      sums.data(), shape);
      for (Index i = 0; i < shape.size(); ++i) {
        const float expected = deltas[i] * (1 - outputs[i] * outputs[i]);
        EXPECT_NEAR(slopes[i], expected, 1e-5) << cols;
        expectedSums[i / (3 * cols) * cols + i % cols] += expected;
      }
      for (Index i = 0; i < 2 * cols; ++i) EXPECT_NEAR(sums[i], expectedSums[i], 1e-4) << cols;
    }
  }
}

TEST(Standardize, FindsAValueThatIsNotFiniteAnywhere) {
  for (Index cols = 1; cols <= 9; ++cols) {
    const auto offsets = normals<float>(2 * cols, 1);
    const std::vector<float> ones(2 * cols, 1);
    std::vector<float> to(2 * (cols + 1));
    const auto isFinite = [&](const std::vector<float>& raw) {
      return std::isfinite(
          standardize({to.data(), 2, cols, cols + 1}, raw.data(), {offsets.data(), nullptr, ones.data()}));
    };
    for (Index i = 0; i < 2 * cols; ++i) {
      for (const float value : {NAN, INFINITY, -INFINITY, -3e38F}) {
        auto raw = normals<float>(2 * cols, 2);
        raw[i] = value;
        EXPECT_EQ(isFinite(raw), std::isfinite(value)) << cols << " " << i;
      }
    }
  }
}

TEST(Standardize, TakesTheOffsetFromDoublesBeforeRoundingThem) {
  for (Index cols = 1; cols <= 9; ++cols) {
    const std::vector<float> offsets(cols, 1.7e9F);
    const std::vector<float> remainders(cols, 3);
    const std::vector<float> factors(cols, 2);
    std::vector<double> raw(cols);
    for (Index i = 0; i < cols; ++i) raw[i] = 1.7e9 + 3 - 0.25 * static_cast<double>(i);
    std::vector<float> to(cols);
    const float largest =
        standardize({to.data(), 1, cols}, raw.data(), {offsets.data(), remainders.data(), factors.data()});
    for (Index i = 0; i < cols; ++i) EXPECT_EQ(to[i], -0.5F * static_cast<float>(i));
    EXPECT_EQ(largest, -to.back());
  }
}

TEST(SquaredNorm, IsRightWhereFloatSquaresAreNot) {
  for (const float unit : {1e-30F, 1.0F, 1e30F}) {
    const std::vector<float> values{3 * unit, 0, 0, 0, 4 * unit};
    EXPECT_NEAR(std::sqrt(squaredNorm(values.data(), 5)) / unit, 5, 1e-5);
  }
}

TEST(Dropout, DropsTheGivenShareAndKeepsTheMean) {
  std::vector<float> values(20'003, 1);
  dropOut(values.data(), values.data(), std::ssize(values), 0.25F, 7);
  const auto dropped = std::ranges::count(values, 0.0F);
  EXPECT_NEAR(static_cast<double>(dropped) / 20'003, 0.25, 0.01);
  EXPECT_EQ(std::ranges::count(values, 1 / 0.75F), 20'003 - dropped);
}

TEST(Warp, ResamplesARampExactlyAndExtendsItsEdge) {
  constexpr Index rows = 5;
  constexpr Index cols = 7;
  std::vector<std::uint8_t> bytes(rows * cols);
  for (Index i = 0; i < rows * cols; ++i) bytes[i] = static_cast<std::uint8_t>(40 * (i / cols) + 3 * (i % cols));
  const std::vector<float> floats(bytes.begin(), bytes.end());
  const Affine map{0.9F, -0.3F, 0.2F, 1.1F, 0.4F, -0.7F};
  std::vector<float> fromBytes(bytes.size());
  std::vector<float> fromFloats(bytes.size());
  warp(fromBytes.data(), bytes.data(), rows, cols, map);
  warp(fromFloats.data(), floats.data(), rows, cols, map);
  EXPECT_EQ(fromBytes, fromFloats);
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) {
      const double y = std::clamp(2.4 + 0.9 * (row - 2) - 0.3 * (col - 3), 0.0, 4.0);
      const double x = std::clamp(2.3 + 0.2 * (row - 2) + 1.1 * (col - 3), 0.0, 6.0);
      EXPECT_NEAR(fromBytes[row * cols + col], 40 * y + 3 * x, 1e-3);
    }
  }
}

TEST(Update, FollowsAdamWAndMomentum) {
  constexpr Index size = 7;
  const auto weights = normals<float>(size, 1);
  const auto gradient = normals<float>(size, 2);
  const UpdateRates<float> rates{0.5F, 0.1F, 0.99F, 0.9F};
  for (const bool adam : {true, false}) {
    std::vector<float> next(size);
    std::vector<float> mean(size, 0.3F);
    std::vector<float> variance(size, 0.2F);
    next = weights;
    const UpdateArrays<float> arrays{next.data(), gradient.data(), mean.data(), variance.data(), size};
    EXPECT_TRUE(adam ? adamUpdate(arrays, rates) : momentumUpdate(arrays, rates));
    for (Index i = 0; i < size; ++i) {
      const double g = 0.5 * gradient[i];
      const double direction = adam ? (0.27 + 0.1 * g) / std::sqrt(0.198 + 0.01 * g * g) : 0.27 + g;
      EXPECT_NEAR(next[i], 0.99 * weights[i] - 0.1 * direction, 1e-6);
    }
    mean[size - 1] = INFINITY;
    EXPECT_FALSE(adam ? adamUpdate(arrays, rates) : momentumUpdate(arrays, rates));
  }
}

}  // namespace
}  // namespace modenet
