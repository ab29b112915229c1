#include <numeric>

#include "modenet/varying/assignment.h"
#include "modenet/varying/data/intake.h"
#include "modenet/varying/fit/normal_equations.h"
#include "modenet/varying/fit/penalty.h"
#include "modenet/varying/fit/varying_fit.h"
#include "modenet/varying/grid.h"
#include "tensor_support.h"

namespace modenet {
namespace {

// Two outputs of one input, on a grid of 5 × 4 operating points.
struct Bench {
  static double respond(double a, double b, double x, int output) {
    return output == 0 ? std::tanh(2 * x - a) * b : x * x + a;
  }

  Bench() {
    for (const double a : {0.0, 0.2, 0.5, 0.7, 1.0}) {
      for (const double b : {1.0, 1.5, 2.0, 3.0}) {
        for (int i = 0; i < 30; ++i) {
          parameters.insert(parameters.end(), {a, b});
          x.push_back(static_cast<float>(i) / 15 - 1);
          for (int output = 0; output < 2; ++output) y.push_back(static_cast<float>(respond(a, b, x.back(), output)));
        }
      }
    }
  }
  [[nodiscard]] Measurements rows() const { return {{std::ssize(x), x.data(), y.data()}, parameters.data(), 2}; }

  NetworkSpec spec{{1}, {{{3}, Activation::Tanh}}, {2}};
  std::vector<double> parameters;
  std::vector<float> x;
  std::vector<float> y;
};

// A model of random cores and weighting functions on that bench.
class VaryingDerivatives : public testing::Test {
 protected:
  [[nodiscard]] std::vector<TensorProduct> randomLayers() const {
    const Grid grid = findGrid({table.points.data(), 20, 2});
    std::vector<TensorProduct> layers;
    for (const Layer& layer : model.architecture.layers()) {
      const Index rank = 2 + std::ssize(layers);
      layers.push_back(
          {{{grid[0], noise({5, rank}, rank)}, {grid[1], noise({4, 2}, 9)}}, noise({rank, 2, layer.size}, 1)});
    }
    return layers;
  }

  // With weights that differ from value to value, of which some are 0.
  Table loaded() {
    Intake intake(bench.rows(), model.architecture);
    const Columns columns{.transforms = std::vector<Transform>(2)};
    intake.takeSurvey(columns, false).finish();
    intake.survey.scale(model, std::vector<Transform>(5));
    intake.load(model, columns, nullptr).finish();
    for (std::size_t i = 0; i < intake.table.weights.size(); ++i)
      intake.table.weights[i] = static_cast<float>(i % 5) / 2;
    return intake.table;
  }

  template <typename Function>
  double derivative(Index i, const Function& function) {
    std::vector<double> moved = theta;
    moved[i] += 1e-6;
    const double above = function(moved.data());
    moved[i] -= 2e-6;
    return (above - function(moved.data())) / 2e-6;
  }

  Bench bench;
  ThreadPool pool{2};
  Model model{bench.spec, 1};
  Table table = loaded();
  Problem problem{&model.architecture, &table, Unknowns(randomLayers())};
  std::vector<double> theta = problem.unknowns.pack(randomLayers());
  std::vector<SiteProbe> probes = probesFor(problem, table.sites, pool);
};

TEST_F(VaryingDerivatives, OfTheLossMatchFiniteDifferences) {
  const Index size = problem.unknowns.size();
  NormalEquations equations(problem);
  equations.clear();
  for (Index done = 0; done < std::ssize(table.sites);)
    done += equations.add(theta.data(), table.sites, done, probes, pool);
  std::vector<double> gradient(size);
  for (const Site& site : table.sites) probes[0].addGradient(theta.data(), site, gradient.data());
  for (Index i = 0; i < size; ++i) {
    ASSERT_NEAR(gradient[i] / 600,
                derivative(i, [&](const double* at) { return meanLoss(probes, at, table.sites, pool); }), 1e-7);
    ASSERT_NEAR(2 * equations.sums().row(size)[i], gradient[i], 1e-9);
  }

  Tensor jacobian({size, 1200});
  for (Index i = 0; i < size; ++i) {
    std::vector<double> moved = theta;
    std::vector<double> below(1200);
    for (double* to : {jacobian.row(i), below.data()}) {
      moved[i] = theta[i] + (to == below.data() ? -1e-6 : 1e-6);
      for (const Site& site : table.sites) probes[0].predict(moved.data(), site, to + 2 * site.first);
    }
    for (Index k = 0; k < 1200; ++k)
      jacobian.row(i)[k] = std::sqrt(static_cast<double>(table.weights[k])) * (jacobian.row(i)[k] - below[k]) / 2e-6;
  }
  const Tensor expected = product(jacobian.matrix(), jacobian.matrix().transposed());
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) ASSERT_NEAR(2 * equations.sums().row(i)[j], expected.row(i)[j], 1e-5);
  }
}

TEST_F(VaryingDerivatives, OfThePenaltyMatchFiniteDifferences) {
  const Penalty penalty(problem.unknowns);
  const Penalty::Strength strength{0.3, 0.01};
  std::vector<double> slope(theta.size());
  penalty.addForms(theta.data(), strength, slope.data(), nullptr);
  for (Index i = 0; i < std::ssize(theta); ++i) {
    ASSERT_NEAR(2 * slope[i], derivative(i, [&](const double* at) { return penalty.value(at, strength); }), 1e-5);
  }
}

TEST(VaryingFit, IsRightBetweenTheNodesAndRepeatsHoweverItIsSliced) {
  const Bench bench;
  ThreadPool pool(3);
  const auto predictWith = [&](double slice) {
    VaryingFit fit(bench.rows(), {.local = bench.spec, .choosesHidden = true}, pool);
    while (!fit.finished()) fit.resume(Deadline(slice));
    const std::vector<double> point{0.35, 2.5};
    const double x = 0.3;
    std::vector<double> y(2);
    fit.model().predict({point.data()}, &x, 1, y.data());
    return y;
  };
  const std::vector<double> y = predictWith(0);
  for (int output = 0; output < 2; ++output) EXPECT_NEAR(y[output], Bench::respond(0.35, 2.5, 0.3, output), 0.01);
  EXPECT_EQ(y, predictWith(100));
}

TEST(Grid, KeepsUnevenValuesThatRepeatAndFindsSetPointsUnderJitter) {
  const std::vector<std::vector<double>> uneven{
      {0.001, 0.01, 0.1, 1, 10}, {0, 1, 2, 100, 101, 102}, {0, 1, 10, 11, 20, 21}};
  for (const std::vector<double>& knots : uneven) {
    Tensor points({std::ssize(knots) * 4, 2});
    Random random(1);
    for (Index i = 0; i < points.rows(); ++i) {
      points.row(i)[0] = knots[i / 4];
      points.row(i)[1] = 10 * static_cast<double>(i % 4) + random.uniform(-0.3, 0.3);
    }
    const Grid grid = findGrid(points.matrix());
    EXPECT_EQ(grid[0], knots);
    ASSERT_EQ(grid[1].size(), 4);
    EXPECT_NEAR(grid[1][2], 20, 0.3);
  }
}

TEST(Grid, MergesTwinsAndSplitsGapsThatAreWideBesideTheLength) {
  const std::vector<double> levels{0, 25, 50, 50.1, 75, 100};
  EXPECT_EQ(findGrid({levels.data(), 6, 1})[0], (std::vector<double>{0, 25, 50, 75, 100}));
  const std::vector<double> holed{0, 10, 20, 80, 90};
  EXPECT_EQ(findGrid({holed.data(), 5, 1}, std::array{40.0})[0], (std::vector<double>{0, 10, 20, 40, 60, 80, 90}));
}

TEST(Fence, ExcludesCodesButNoStepOfASweep) {
  const auto fenceOf = [](std::vector<double> levels, const std::vector<double>& others) {
    std::vector<double> values = others;
    for (int copy = 0; copy < 20; ++copy) values.insert(values.end(), levels.begin(), levels.end());
    return Fence::around(Quantiles(values));
  };
  EXPECT_TRUE(fenceOf({0, 5, 10, 15, 20}, {-9999}).excludes(-9999));
  EXPECT_TRUE(fenceOf({0, 5, 10, 15, 20}, std::vector<double>(15, 9999)).excludes(9999));
  EXPECT_TRUE(fenceOf({1.7e9, 1.7e9 + 5, 1.7e9 + 10}, {0}).excludes(0));
  EXPECT_TRUE(fenceOf({0, 2000, 4000, 6000}, {-9999, -9999, -9999}).excludes(-9999));
  EXPECT_FALSE(fenceOf({0, 333, 666, 999}, {}).excludes(999));
  EXPECT_FALSE(fenceOf({0, 2000, 4000, 6000}, {-9000}).excludes(-9000));
  EXPECT_FALSE(fenceOf({0, 5, 10, 15, 20}, {-9999}).excludes(25));
  EXPECT_FALSE(fenceOf({0, 1, 2, 3, 4, 5, 6, 100}, {}).excludes(100));
  EXPECT_FALSE(fenceOf({1e-6, 1e-3, 1, 1e3}, {1e6}).excludes(1e6));
  EXPECT_FALSE(fenceOf({0}, {1}).excludes(1));
}

TEST(Assignment, IsTheBestOfAllPermutations) {
  for (Index n = 1; n <= 6; ++n) {
    const Tensor scores = noise({n, n}, n);
    const auto total = [&](const Shape& columns) {
      double sum = 0;
      for (Index row = 0; row < n; ++row) sum += scores.row(row)[columns[row]];
      return sum;
    };
    Shape columns(n);
    std::iota(columns.begin(), columns.end(), 0);
    double best = total(columns);
    while (std::ranges::next_permutation(columns).found) best = std::max(best, total(columns));
    EXPECT_EQ(total(bestAssignment(scores)), best);
  }
}

}  // namespace
}  // namespace modenet
