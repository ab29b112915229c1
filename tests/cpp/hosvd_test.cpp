#include "modenet/tensor/hosvd.h"

#include "modenet/linalg/dense.h"
#include "tensor_support.h"

namespace modenet {
namespace {

class Hosvd : public testing::Test {
 protected:
  // Every mode has exactly these singular values: a diagonal core, turned by random orthonormal factors.
  Tensor withSpectrum(const Shape& shape, const std::vector<double>& values) {
    const Index rank = std::ssize(values);
    Tucker tucker{Tensor::zeros(Shape(shape.size(), rank))};
    for (Index i = 0; i < rank; ++i)
      tucker.core.data()[i * (tucker.core.size() - 1) / std::max<Index>(rank - 1, 1)] = values[i];
    for (const Index size : shape) {
      tucker.modes.push_back(std::ssize(tucker.factors));
      orthonormalizeRows(tucker.factors.emplace_back(noise({rank, size}, size + tucker.modes.back())));
    }
    return reconstruct(tucker, pool);
  }

  void expectCanonical(const Tucker& tucker, const Tensor& x) {
    const double error = relativeDistance(reconstruct(tucker, pool), x);
    EXPECT_NEAR(tucker.relativeError, error, 5e-14 + 1e-8 * error) << describe(x.shape());
    const double unit = tucker.singularValues[0][0] > 0 ? tucker.singularValues[0][0] : 1;
    for (std::size_t k = 0; k < tucker.modes.size(); ++k) {
      EXPECT_LT(departureFromOrthonormal(tucker.factors[k]), 1e-13) << describe(x.shape());
      Tensor slices = unfold(tucker.core, tucker.modes[k]);
      for (double& value : slices.values()) value /= unit;
      const Tensor overlaps = product(slices.matrix(), slices.matrix().transposed());
      for (Index i = 1; i < overlaps.rows(); ++i) {
        EXPECT_LE(overlaps.row(i)[i], overlaps.row(i - 1)[i - 1] + 1e-14);
        for (Index j = 0; j < i; ++j) ASSERT_NEAR(overlaps.row(i)[j], 0, 1e-13);
      }
    }
  }

  ThreadPool pool{3};
};

TEST_F(Hosvd, ModeProductIsTheDefiningSum) {
  for (const Shape& shape : {Shape{7}, {3, 4, 5}, {2, 9, 300}, {300, 1, 3}}) {
    const Tensor x = noise(shape, 1);
    for (Index mode = 0; mode < x.order(); ++mode) {
      const auto [outer, size, inner] = ModeLayout::of(shape, mode);
      const Tensor matrix = noise({5, size}, 2);
      const Tensor actual = modeProduct(x, matrix.matrix(), mode, pool);
      Tensor expected = Tensor::zeros(actual.shape());
      for (Index i = 0; i < expected.size(); ++i) {
        for (Index m = 0; m < size; ++m)
          expected.data()[i] += matrix.row(i / inner % 5)[m] * x.data()[(i / inner / 5 * size + m) * inner + i % inner];
      }
      EXPECT_EQ(actual.size(), outer * 5 * inner);
      EXPECT_LT(relativeDistance(actual, expected), 1e-14);
      EXPECT_EQ(relativeDistance(fold(unfold(x, mode), mode, shape), x), 0);
    }
  }
}

TEST_F(Hosvd, ModeProductInPlaceGivesTheSame) {
  for (const Shape& shape : {Shape{7}, {3, 4, 5}, {6, 21, 300}, {300, 5, 24}, {40, 1, 3}}) {
    const Tensor x = noise(shape, 1);
    for (Index mode = 0; mode < x.order(); ++mode) {
      for (const Index rows : {Index{1}, shape[mode] / 2 + 1, shape[mode], shape[mode] + 1, 3 * shape[mode]}) {
        const Tensor matrix = noise({rows, shape[mode]}, 2);
        Tensor both({2 * x.size()});
        const double* storage = both.data();
        both.resize(shape);
        std::ranges::copy(x.values(), both.data());
        writeModeProduct(both, both, matrix.matrix(), mode, pool);
        EXPECT_LT(relativeDistance(both, modeProduct(x, matrix.matrix(), mode, pool)), 1e-15);
        EXPECT_EQ(both.data() == storage, rows <= 2 * shape[mode]);
      }
    }
  }
}

TEST_F(Hosvd, IsCanonicalOnRandomShapesWithAnyOptions) {
  Random random(1);
  for (int round = 0; round < 120; ++round) {
    Shape shape(1 + random.below(4));
    for (Index& size : shape) size = 1 + random.below(random.below(4) == 0 ? 30 : 6);
    const Tensor x = noise(shape, round);
    const Tucker exact = hosvd(x, {}, pool);
    expectCanonical(exact, x);
    EXPECT_EQ(exact.relativeError, 0);

    HosvdOptions options;
    for (const Index size : shape) options.ranks.push_back(1 + random.below(size + 1));
    const Tucker truncated = hosvd(x, options, pool);
    expectCanonical(truncated, x);
    options.iterations = 5;
    const Tucker refined = hosvd(x, options, pool);
    expectCanonical(refined, x);
    EXPECT_LE(refined.relativeError, truncated.relativeError + 1e-13);

    const Tucker partial = hosvd(x, {.modes = {random.below(x.order())}, .tolerance = 0.4}, pool);
    expectCanonical(partial, x);
    EXPECT_LE(partial.relativeError, 0.4);
  }
}

TEST_F(Hosvd, FindsGradedSingularValuesAndHonoursTinyTolerances) {
  for (const double ratio : {0.8, 0.65, 0.4, 0.12}) {
    std::vector<double> values{1};
    while (values.size() < 16) values.push_back(values.back() * ratio);
    for (const Shape& shape : {Shape{16, 16, 16}, {30, 60, 50}, {400, 16, 17}, {17, 400, 16}, {40, 16}}) {
      const Tensor x = withSpectrum(shape, values);
      const Tucker tucker = hosvd(x, {}, pool);
      expectCanonical(tucker, x);
      for (const std::vector<double>& found : tucker.singularValues) {
        for (std::size_t i = 0; i < found.size(); ++i)
          ASSERT_NEAR(found[i], i < 16 ? values[i] : 0, 1e-12) << ratio << describe(shape);
      }
      for (const double tolerance : {1e-3, 1e-9, 1e-12}) {
        const Tucker reduced = hosvd(x, {.tolerance = tolerance}, pool);
        EXPECT_LE(relativeDistance(reconstruct(reduced, pool), x), tolerance);
        expectCanonical(reduced, x);
      }
    }
  }
}

TEST_F(Hosvd, RecoversRanksInAnyUnit) {
  for (const double unit : {1e-300, 1e-40, 1.0, 1e40, 1e300}) {
    const Tensor x = withSpectrum({9, 7, 12}, {3 * unit, 2 * unit, unit});
    const Tucker tucker = hosvd(x, {}, pool);
    EXPECT_EQ(tucker.core.shape(), (Shape{3, 3, 3}));
    EXPECT_NEAR(tucker.singularValues[2][1] / unit, 2, 1e-12);
    expectCanonical(tucker, x);
  }
}

TEST_F(Hosvd, TakesConstantAndZeroTensors) {
  for (const double value : {0.0, -2.5}) {
    for (const Shape& shape : {Shape{4, 1, 5}, {50, 2, 2}, {40, 40, 40}}) {
      Tensor x(shape);
      std::ranges::fill(x.values(), value);
      const Tucker tucker = hosvd(x, {}, pool);
      EXPECT_EQ(tucker.core.size(), 1);
      expectCanonical(tucker, x);
      expectCanonical(hosvd(x, {.ranks = {3}, .iterations = 2}, pool), x);
    }
  }
}

TEST_F(Hosvd, FitsAroundMissingValues) {
  const Tensor whole = withSpectrum({10, 9, 8}, {3, 1});
  Tensor x = whole;
  std::vector<std::uint8_t> observed(x.size(), 1);
  Random random(3);
  for (Index i = 0; i < x.size(); ++i) {
    if (random.uniform() > 0.25 && i != 11) continue;
    observed[i] = 0;
    x.data()[i] = NAN;
  }
  EXPECT_LT(relativeDistance(reconstruct(hosvd(x, {.ranks = {2}, .observed = observed.data()}, pool), pool), whole),
            1e-9);
  EXPECT_LE(hosvd(x, {.tolerance = 0.2, .observed = observed.data()}, pool).relativeError, 0.2);
  x = whole;
  x.data()[11] = NAN;
  expectError(ErrorKind::Value, "x[0, 1, 3] is NaN", [&] { hosvd(x, {}, pool); });
}

}  // namespace
}  // namespace modenet
