#include <numeric>

#include "modenet/kernels/sort.h"
#include "modenet/network/folding.h"
#include "modenet/network/holdout.h"
#include "modenet/network/matrix_net.h"
#include "modenet/scaling/linearity.h"
#include "modenet/scaling/log_terms.h"
#include "modenet/scaling/outliers.h"
#include "modenet/scaling/separable.h"
#include "support.h"

namespace modenet {
namespace {

Rows rowsOf(const std::vector<double>& values, Extent extent) {
  return {values.data(), extent, {0, std::ssize(values) / extent.size()}};
}

TEST(LogTerms, AreFoundForALineAndAddedAsInDoublePrecision) {
  // A line longer than the kernel's run, and no multiple of a packet.
  constexpr Index cols = 71;
  auto values = normals<double>(2 * cols * 100, 1);
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = i / cols % 2 == 1 ? -std::exp(4 * values[i]) : values[i];
  const LogTerms terms(rowsOf(values, {1, 2, cols}));
  values[cols] = 0;
  values[cols + 1] = 9999;
  std::vector<float> sums(4 * cols, 1);
  const MatrixView<float> to = MatrixView<float>{sums.data(), 2, 2 * cols}.block(0, 0, 2, cols);
  addLogarithms(to, values.data(), terms.map());
  for (Index i = 0; i < 2 * cols; ++i) {
    EXPECT_EQ(terms.has(i), i >= cols);
    EXPECT_NEAR(to(i / cols, i % cols), 1 + terms.at(i, values[i]), 1e-5);
  }
}

TEST(Linearity, HoldsForALineAndNotForALogarithm) {
  auto inputs = normals<double>(Index{3} * 200, 1);
  for (double& value : inputs) value = std::exp(2 * value);
  std::vector<double> targets(200);
  for (Index k = 0; k < 200; ++k) targets[k] = inputs[3 * k] / 10 + std::log(inputs[3 * k + 1]);
  const Linearity linearity(rowsOf(inputs, {1, 1, 3}), rowsOf(targets, {1, 1, 1}));
  EXPECT_TRUE(linearity.holdsFor(0));
  EXPECT_FALSE(linearity.holdsFor(1));
  EXPECT_FALSE(linearity.holdsFor(2));
}

TEST(Estimate, EvensOutLinesOrColumnsInDifferentUnits) {
  const std::vector<double> units{1e-4, 1, 1e5};
  for (const bool byLine : {true, false}) {
    const auto unitOf = [&](Index i) { return units[byLine ? i / 3 % 3 : i % 3]; };
    auto values = normals<double>(9 * 2000, 1);
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = (values[i] + 300) * unitOf(i);
    const Estimate estimate(rowsOf(values, {1, 3, 3}), Role::Inputs, Trim::Tails);
    for (Index i = 0; i < 9; ++i) {
      EXPECT_NEAR(estimate.centres[i] / unitOf(i), 300, 0.1);
      EXPECT_NEAR(estimate.spreads[i] / unitOf(i), 1, 0.3);
    }
  }
}

TEST(Estimate, IsHardlyMovedByAFifthOfWildValues) {
  for (const Index count : {50, 5000}) {
    auto values = normals<double>(count, 2);
    for (Index i = 0; i < count; i += 5) values[i] = -9999;
    const Estimate estimate(rowsOf(values, {}), Role::Inputs, Trim::Tails);
    EXPECT_NEAR(estimate.centres[0], 0, 1.5);
    EXPECT_NEAR(estimate.spreads[0], 1.75, 1);
  }
}

TEST(SortColumns, AgreesWithTheStandardSort) {
  for (Index rows = 0; rows <= 70; ++rows) {
    auto values = normals<double>(3 * rows, rows);
    std::vector<double> expected(values.size());
    for (Index i = 0; i < 3 * rows; ++i) expected[i % 3 * rows + i / 3] = values[i] = std::round(4 * values[i]);
    for (Index col = 0; col < 3; ++col) std::ranges::sort(std::span(expected).subspan(col * rows, rows));
    sortColumns({values.data(), rows, 3});
    for (Index i = 0; i < 3 * rows; ++i) ASSERT_EQ(values[i], expected[i % 3 * rows + i / 3]) << rows;
  }
}

TEST(SeparableCover, IsExactForAProductAndLeavesAnEmptyLineAtZero) {
  const std::vector<double> product{1, 2, 4, 0, 0, 0, 8, 16, 32};
  EXPECT_EQ(separableCover(product, {1, 3, 3}), product);
  EXPECT_EQ(separableCover({1, 2, 4, 1, 1, 4}, {1, 2, 3}), (std::vector<double>{1, 2, 4, 1, 2, 4}));
}

TEST(Outliers, AreFarTargetsThatTheInputsDoNotExplain) {
  const auto x = normals<double>(2000, 1);
  const auto noise = normals<double>(2000, 2);
  auto glitches = noise;
  auto events = noise;
  std::vector<std::int32_t> expected;
  for (std::int32_t i = 0; i < 2000; ++i) {
    if (i % 100 == 7) glitches[expected.emplace_back(i)] = 1e4 + noise[i];
    if (x[i] > 2.3) events[i] += 1e4;
  }
  EXPECT_EQ(Outliers(rowsOf(x, {}), rowsOf(glitches, {}), false).rows, expected);
  EXPECT_TRUE(Outliers(rowsOf(x, {}), rowsOf(events, {}), false).rows.empty());
  events[7] = 1e9;
  EXPECT_EQ(Outliers(rowsOf(x, {}), rowsOf(events, {}), false).rows, std::vector<std::int32_t>{7});
}

TEST(Outliers, AreNotEventsThatPassFromInputsToTargetsAtAnyPlace) {
  auto x = normals<double>(64 * 500, 1);
  Random random(2);
  for (Index sample = 0; sample < 500; sample += 10) x[64 * sample + random.below(64)] = random.uniform(500, 1500);
  EXPECT_TRUE(Outliers(rowsOf(x, {1, 8, 8}), rowsOf(x, {1, 8, 8}), false).rows.empty());
}

TEST(Outliers, AreNotFoundAtOneLevelOfAGrid) {
  std::vector<double> levels(2000);
  auto y = normals<double>(2000, 1);
  for (Index i = 0; i < 2000; ++i) {
    levels[i] = static_cast<double>(i % 5);
    if (i % 200 == 0) y[i] += 1e3;
  }
  EXPECT_TRUE(Outliers(rowsOf(levels, {}), rowsOf(y, {}), false).rows.empty());
}

TEST(Outliers, AreNotFoundInSmallCleanSamples) {
  Index found = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const Index count = 8 + static_cast<Index>(seed % 40);
    const auto x = normals<double>(3 * count, 2 * seed);
    const auto y = normals<double>(count, 2 * seed + 1);
    found += std::ssize(Outliers(rowsOf(x, {1, 1, 3}), rowsOf(y, {}), false).rows);
  }
  EXPECT_LE(found, 2);
}

TEST(Folding, ChangesNoPredictionAndNeedsABiasForAnOffset) {
  ThreadPool pool;
  for (const bool bias : {true, false}) {
    MatrixNet net({{3, 4}, {{{5, 6}, Activation::Tanh, bias}}, {2}}, {}, pool);
    Model& model = net.model();
    const auto x = normals<float>(12, 1);
    std::array<float, 2> before{};
    net.predict({{.count = 1, .inputs = x.data()}}, before.data());
    Scaling input = model.inputScaling;
    Scaling target = model.targetScaling;
    for (Index i = 0; i < 12; ++i)
      input.setElement(i, static_cast<double>(i), (i < 4 ? 3 : 1) * (i % 4 == 0 ? 0.5 : 2));
    target.setElement(1, -4, 7);
    input.declare(Scaling::State::Learned);
    target.declare(Scaling::State::Learned);
    const auto folded = foldScaling(model, input, target);
    ASSERT_EQ(folded.has_value(), bias);
    if (!folded) continue;
    std::ranges::copy(*folded, model.weights.begin());
    model.inputScaling = input;
    model.targetScaling = target;
    std::array<float, 2> after{};
    net.predict({{.count = 1, .inputs = x.data()}}, after.data());
    for (const int k : {0, 1}) EXPECT_NEAR(after[k], before[k], 1e-4);
  }
}

TEST(HoldOut, PutsEveryClassOfTwoOrMoreOnBothSides) {
  std::vector<float> labels(63, 0);
  std::fill_n(labels.begin() + 30, 30, 1);
  labels[60] = labels[61] = 2;
  labels[62] = 3;
  for (const auto seed : {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(1)}) {
    std::vector<std::int32_t> order(labels.size());
    std::iota(order.begin(), order.end(), 0);
    const std::vector<std::int32_t> all = order;
    const Index held = holdOut(order, 0.2, labels.data(), 4, seed);
    std::array<int, 4> counts{};
    for (const std::int32_t sample : std::span(order).last(held)) ++counts[static_cast<Index>(labels[sample])];
    EXPECT_EQ(counts, (std::array{6, 6, 1, 0}));
    EXPECT_TRUE(std::ranges::is_permutation(order, all));
  }
}

}  // namespace
}  // namespace modenet
