#include "modenet/linalg/dense.h"
#include "modenet/solve/preconditioned_adam.h"
#include "support.h"

namespace modenet {
namespace {

constexpr Index side = 12;

// Orthonormal rows, in no special direction.
std::vector<float> rotation(std::uint64_t seed) {
  Tensor rows({side, side});
  std::ranges::copy(normals<double>(side * side, seed), rows.data());
  orthonormalizeRows(rows);
  return {rows.data(), rows.data() + rows.size()};
}

TEST(Eigenbasis, FindsTheAxesOfTheDataAndKeepsLengths) {
  const std::vector<float> axes = rotation(1);
  std::vector<float> data = axes;
  for (Index i = 0; i < side; ++i) scale(&data[i * side], std::pow(0.7F, static_cast<float>(i)), side);
  Eigenbasis basis(side, side, 1);
  std::vector<float> turned(data.size());
  std::vector<float> means = data;
  std::vector<float> squares(data.size(), 1);
  std::vector<float> back(data.size());
  for (int round = 0; round < 40; ++round) {
    basis.enter(turned.data(), data.data());
    basis.observe(turned.data());
    basis.turn(means.data(), squares.data(), back.data());
  }
  basis.enter(turned.data(), data.data());
  basis.leave(back.data(), turned.data());
  for (Index i = 0; i < side * side; ++i) {
    const Index row = i / side;
    EXPECT_NEAR(std::abs(turned[i]), row == i % side ? std::pow(0.7, row) : 0, 1e-3);
    EXPECT_NEAR(back[i], data[i], 1e-5);
    EXPECT_NEAR(means[i], turned[i], 1e-4);
    EXPECT_NEAR(squares[i], 1, 1e-4);
  }
}

TEST(PreconditionedAdam, SolvesARotatedBadlyScaledProblemThatPlainStepsDoNot) {
  // The loss is ‖(W − target)·Mᵀ‖², where M's singular values span a decade.
  std::vector<float> mixing = rotation(2);
  for (Index i = 0; i < side; ++i) scale(&mixing[i * side], std::pow(0.8F, static_cast<float>(i)), side);
  const std::vector<float> target = normals<float>(side * side, 3);
  const auto distanceWith = [&](const Shape& axes) {
    const std::array arrays{PreconditionedAdam::Array{{0, side * side}, axes}};
    PreconditionedAdam adam(arrays);
    GradientSum<float> gradient(side * side);
    gradient.reserve(1);
    ThreadPool pool;
    std::vector<float> weights(side * side);
    std::vector<float> error(weights);
    std::vector<float> mixed(weights);
    const MatrixView<const float> m{mixing.data(), side, side};
    for (int step = 0; step < 300; ++step) {
      addScaled(error.data(), weights.data(), -1.0F, target.data(), side * side);
      gradient.add(pool, 1, 0, [&](Index, float* sum, Write) {
        multiply<float>({mixed.data(), side, side}, {error.data(), side, side}, m.transposed());
        multiply<float>({sum, side, side}, {mixed.data(), side, side}, m);
      });
      EXPECT_TRUE(adam.step(weights.data(), gradient, {.rate = 0.1 * (1 - step / 300.0)}, pool));
    }
    return squaredNorm(error.data(), side * side);
  };
  EXPECT_LT(distanceWith({side, side}), distanceWith({}) / 10);
}

}  // namespace
}  // namespace modenet
