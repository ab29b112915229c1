#include "modenet/teach/teaching.h"

#include "modenet/linalg/dense.h"
#include "support.h"

namespace modenet {
namespace {

TEST(Ridge, LeavesOutAsAFitWithoutTheExampleDoes) {
  constexpr Index count = 30;
  constexpr Index classes = 3;
  constexpr double ridge = 0.2;
  const std::vector<double> values = normals<double>(count * 40, 1);
  const MatrixView<const double> features{values.data(), count, 40};
  const Tensor products = product(features, features.transposed());
  std::vector<std::int32_t> labels(count);
  for (std::int32_t i = 0; i < count; ++i) labels[i] = i * i % 7 % classes;
  ThreadPool pool(2);
  RidgeFit exact;
  fitExactly(exact, products, ridge, labels, classes, pool).finish();

  // The last example's scores, from a QR solution for the others.
  Tensor kernel = products;
  for (double& value : kernel.values()) value += interceptVariance;
  Tensor others = Tensor::copyOf(kernel.matrix().block(0, 0, count - 1, count - 1));
  Tensor targets = Tensor::zeros({classes, count - 1});
  for (Index i = 0; i < count - 1; ++i) {
    others.row(i)[i] += ridge;
    targets.row(labels[i])[i] = 1;
  }
  const Tensor coefficients = fitRows(others, targets).value_or(targets);
  for (Index k = 0; k < classes; ++k)
    EXPECT_NEAR(exact.leftOut.row(count - 1)[k],
                dot(coefficients.row(k), kernel.matrix().data + (count - 1) * count, count - 1), 1e-9);

  // The span of all the examples loses nothing.
  Tensor factor = products;
  factorKernel(factor, 0, pool).finish();
  whitenRows(factor, kernel.matrix());
  RidgeFit inSpan;
  fitInSpan(inSpan, factor, kernel, ridge, labels, classes, pool).finish();
  for (Index i = 0; i < count * classes; ++i) {
    EXPECT_NEAR(inSpan.leftOut.data()[i], exact.leftOut.data()[i], 1e-8);
    EXPECT_NEAR(inSpan.coefficients.data()[i], exact.coefficients.data()[i], 1e-8);
  }
}

TEST(Teaching, TellsEveryKindApartOnThreads) {
  struct Case {
    SampleKind kind;
    Extent extent;
    Index count;
  };
  ThreadPool pool(3);
  for (const auto [kind, extent, count] : {Case{SampleKind::Series, {1, 9, 37}, 12},
                                           {SampleKind::Series, {1, 1, 2}, 12},
                                           {SampleKind::Image, {3, 9, 40}, 8},
                                           {SampleKind::Stroke, {1, 20, 3}, 8},
                                           {SampleKind::Vector, {1, 1, 5}, 420}}) {
    std::vector<double> values = normals<double>((count + 2) * extent.size(), 1);
    for (Index i = 0; i < std::ssize(values); ++i) {
      const bool isOdd = i / extent.size() % 2 == 1;
      values[i] = 0.02 * values[i] + std::sin(static_cast<double>(i % extent.size() + 1) * (isOdd ? 0.3 : 1.7));
    }
    const auto sampleAt = [&](Index i) { return Sample{&values[i * extent.size()], extent}; };
    std::vector<Example> examples(count);
    for (std::int32_t i = 0; i < count; ++i) examples[i] = {sampleAt(i), i % 2};
    Teaching teaching(kind, examples, 2, 1, pool);
    while (!teaching.finished()) teaching.resume(Deadline(0));
    const auto classifier = teaching.takeClassifier();
    for (const Index label : {0, 1}) {
      std::array<float, 2> probabilities{};
      EXPECT_LE(classifier->classify(sampleAt(count + label), probabilities.data()), 0);
      EXPECT_GT(probabilities[label], 0.8);
    }
  }
}

}  // namespace
}  // namespace modenet
