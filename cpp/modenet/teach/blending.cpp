#include "modenet/teach/blending.h"

#include <algorithm>
#include <array>

namespace modenet {
namespace {

// The first is the usual one.
constexpr std::array ridges{0.03, 0.003, 0.3};

// The error of a few examples is noisy, so another choice must lower it by this share, and be tried on so many.
constexpr double clearGain = 0.04;
constexpr Index fewestToChoose = 6;

// Writes the lower triangle of the rows' products.
Task multiplyRows(Tensor& products, MatrixView<const float> rows, ThreadPool& pool) {
  constexpr Index band = 12;
  constexpr Index bandsInStep = 4;
  Buffer<float> sums(rows.rows * rows.rows);
  const Index step = band * bandsInStep * pool.threads();
  for (Index start = 0; start < rows.rows; start += step) {
    const Index count = std::min(step, rows.rows - start);
    const double cost = static_cast<double>(count * (start + count)) * static_cast<double>(rows.cols);
    pool.forEachOfCost(divideRoundingUp(count, band), cost, [&](Index index, int) {
      const Index first = start + index * band;
      const Index end = std::min(first + band, rows.rows);
      multiply<float>({&sums[first * rows.rows], end - first, end, rows.rows},
                      rows.block(first, 0, end - first, rows.cols), rows.block(0, 0, end, rows.cols).transposed());
    });
    co_await nextStep;
  }
  products = Tensor({rows.rows, rows.rows});
  std::ranges::copy(sums, products.data());
}

double errorOf(const RidgeFit& fit, std::span<const std::int32_t> labels, std::span<const std::int32_t> scored) {
  double squares = 0;
  for (const Index i : scored)
    squares += squaredNorm(fit.leftOut.row(i), fit.leftOut.cols()) - 2 * fit.leftOut.row(i)[labels[i]] + 1;
  return squares;
}

}  // namespace

Task chooseBlend(Blend& best, const FeatureBank& bank, MatrixView<const float> features,
                 std::span<const std::int32_t> labels, std::span<const std::int32_t> scored, Index classes,
                 ThreadPool& pool) {
  std::vector<Tensor> byView(bank.views.size());
  for (std::size_t v = 0; v < byView.size(); ++v) {
    const Span own = bank.views[v].features;
    co_await multiplyRows(byView[v], features.block(0, own.first, features.rows, own.count()), pool);
  }
  const std::size_t blends = bank.blends.size();
  const std::size_t trials = std::ssize(scored) < fewestToChoose || classes == 1 ? 1 : blends + ridges.size() - 1;
  double toBeat = HUGE_VAL;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    Blend blend{trial < blends ? bank.blends[trial] : best.shares, ridges[trial < blends ? 0 : trial - blends + 1],
                Tensor::zeros(byView[0].shape())};
    Tensor& products = blend.products;
    for (std::size_t v = 0; v < byView.size(); ++v)
      addScaled(products.data(), products.data(), blend.shares[v], byView[v].data(), products.size());
    co_await fitExactly(blend.fit, products, blend.ridge, labels, classes, pool);
    const double error = errorOf(blend.fit, labels, scored);
    if (trial > 0 && error >= toBeat) continue;
    toBeat = (1 - clearGain) * error;
    best = std::move(blend);
  }
}

}  // namespace modenet
