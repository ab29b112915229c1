#include "modenet/teach/form.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/core/quantiles.h"
#include "modenet/teach/strokes.h"

namespace modenet {
namespace {

// The filters have nine taps. Longer or wider series are averaged down, which bounds the time that one takes.
constexpr Index fewestSteps = 12;
constexpr Index mostSteps = 2048;
constexpr Index mostValuesInForm = 1 << 16;

// Calls add(place in the result, place in the original, weight). The ends stay where they are. Stretching interpolates
// linearly, and shrinking averages under a triangle as wide as the new spacing, so that nothing aliases.
template <typename Add>
void resample(Index from, Index to, const Add& add) {
  const double spacing = static_cast<double>(from - 1) / static_cast<double>(to - 1);
  const double reach = std::max(1.0, spacing);
  for (Index i = 0; i < to; ++i) {
    const double centre = static_cast<double>(i) * spacing;
    const auto weight = [&](Index j) { return reach - std::abs(static_cast<double>(j) - centre); };
    const auto first = static_cast<Index>(std::max(0.0, std::floor(centre - reach) + 1));
    const Index end = std::min(from, static_cast<Index>(std::ceil(centre + reach)));
    double total = 0;
    for (Index j = first; j < end; ++j) total += weight(j);
    for (Index j = first; j < end; ++j) add(i, j, weight(j) / total);
  }
}

// Adds [lines][from] into [to][lines].
void addResampled(double* result, Values values, Index lines, Index from, Index to) {
  resample(from, to, [&](Index i, Index j, double weight) {
    values.visit([&](const auto* data) {
      for (Index line = 0; line < lines; ++line) result[i * lines + line] += weight * data[line * from + j];
    });
  });
}

void shapeImage(double* to, const Sample& sample, Index channels) {
  const auto [planes, rows, cols] = sample.extent;
  constexpr Index side = Form::imageSide;
  // Each pass brings the last axis to its new length, and to the front.
  std::vector<double> half(side * planes * rows);
  std::vector<double> whole(side * side * planes);
  addResampled(half.data(), sample.values, planes * rows, cols, side);
  addResampled(whole.data(), half.data(), side * planes, rows, side);
  for (Index i = 0; i < side * side * channels; ++i) {
    const double* pixel = &whole[i / channels * planes];
    to[i] = planes == channels ? pixel[i % channels] : planes == 1 ? pixel[0] : (pixel[0] + pixel[1] + pixel[2]) / 3;
  }
}

}  // namespace

Form Form::suiting(SampleKind kind, std::span<const Example> examples) {
  if (kind == SampleKind::Stroke) return {kind, strokeValues, 1};
  if (kind == SampleKind::Vector) return {kind, examples[0].sample.extent.size(), 1};
  Index planes = 1;
  for (const Example& example : examples) planes = std::max(planes, example.sample.extent.channels);
  if (kind == SampleKind::Image) return {kind, planes, imageSide * imageSide};
  constexpr Index lengthsToSee = 1000;
  std::vector<double> lengths;
  for (const Index i : Selection{0, std::ssize(examples)}.picks(lengthsToSee))
    lengths.push_back(static_cast<double>(examples[i].sample.extent.cols));
  const Index channels = examples[0].sample.extent.rows;
  const auto usual = static_cast<Index>(Quantiles(std::move(lengths)).at(0.5));
  return {kind, channels, std::max(fewestSteps, std::min({usual, mostSteps, mostValuesInForm / channels}))};
}

void Form::validate() const {
  requireCount(channels, "The number of channels", kind == SampleKind::Stroke ? strokeValues : 1,
               mostValuesInForm / fewestSteps);
  const Index fixed = kind == SampleKind::Image ? imageSide * imageSide : 1;
  const bool isSeries = kind == SampleKind::Series;
  requireCount(places, "The number of places", isSeries ? fewestSteps : fixed,
               std::min(isSeries ? mostSteps : fixed, mostValuesInForm / channels));
}

void Form::shape(double* to, const Sample& sample) const {
  std::fill_n(to, size(), 0.0);
  if (kind == SampleKind::Stroke) return describeStrokes(to, sample);
  if (kind == SampleKind::Image) return shapeImage(to, sample, channels);
  if (kind == SampleKind::Series) return addResampled(to, sample.values, channels, sample.extent.cols, places);
  for (Index i = 0; i < channels; ++i) to[i] = sample.values[i];
}

Tensor resamplingMatrix(Index from, Index to) {
  Tensor matrix = Tensor::zeros({from, to});
  resample(from, to, [&](Index i, Index j, double weight) { matrix.row(j)[i] = weight; });
  return matrix;
}

}  // namespace modenet
