#include "modenet/network/runner.h"

#include <algorithm>
#include <cfloat>

#include "modenet/core/set_up.h"
#include "modenet/kernels/standardize.h"
#include "modenet/network/loss.h"

namespace modenet {

namespace {

// Shuffled samples come from main memory. Wasm has no prefetch instruction, but loads that nothing waits for
// overlap just as well. Past the first few kilobytes the processor sees the pattern itself.
void prefetch(const void* data, std::size_t bytes) {
  const auto* start = static_cast<const volatile char*>(data);
  for (std::size_t i = 0; i < std::min<std::size_t>(bytes, 4096); i += cacheLineBytes) static_cast<void>(start[i] + 0);
}

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  samples += other.samples;
  loss += other.loss;
  correct += other.correct;
  squaredError += other.squaredError;
  outliers += other.outliers;
  return *this;
}

Totals Totals::since(const Totals& earlier) const {
  return {samples - earlier.samples, loss - earlier.loss, correct - earlier.correct,
          squaredError - earlier.squaredError, outliers - earlier.outliers};
}

MODENET_SET_UP Runner::Runner(const Model& model, Index capacity)
    : model_(&model),
      pass_(model.architecture.footprint(), capacity),
      input_(capacity * model.architecture.input().size()),
      outputGradient_(capacity * model.architecture.output().size()),
      warped_(model.architecture.input().size()),
      centred_(warped_.size()),
      restored_(warped_.size()),
      labels_(capacity) {}

Index Runner::blockSize(Index samples) const {
  const Index capacity = pass_.capacity();
  if (samples <= capacity) return samples;
  const Index even = divideRoundingUp(samples, divideRoundingUp(samples, capacity));
  // Whole groups of four samples fill the kernels' packets, whatever the number of columns.
  return std::min(capacity, divideRoundingUp(even, 4) * 4);
}

bool Runner::load(const Samples& samples, Selection block, const Objective& objective, std::uint64_t seed) {
  const Extent extent = model_->architecture.input();
  const Index size = extent.size();
  Random random(seed, 1);
  bool finite = true;
  for (Index i = 0; block.order != nullptr && i < block.count; ++i) {
    (samples.inputs + block[i] * size).visit([size](const auto* raw) { prefetch(raw, size * sizeof *raw); });
  }
  for (Index i = 0; i < block.count; ++i) {
    const MatrixView<float> to = sampleIn(input_.data(), extent, i, block.count);
    const Values raw = samples.inputs + block[i] * size;
    if (objective.augmentation) {
      loadWarped(to, raw, objective.augmentation->planes(), objective.augmentation->drawWarp(random));
      objective.augmentation->disturb(to, random);
    } else {
      finite = model_->inputScaling.apply(to, raw) <= FLT_MAX && finite;
    }
  }
  return finite;
}

void Runner::loadWarped(const MatrixView<float>& to, Values raw, Extent extent, const Affine& map) {
  const Scaling& scaling = model_->inputScaling;
  const Index plane = extent.rows * extent.cols;
  // Warping rounds to float32, so a channel's large offset is taken off before it.
  const bool centres = scaling.map().remainders != nullptr;
  for (Index start = 0; start < extent.size(); start += plane) {
    const double level = centres ? scaling.offset(start) : 0;
    raw.visit([&]<typename T>(const T* values) {
      if constexpr (!std::is_same_v<T, double>) {
        if (!centres) return warp(&warped_[start], values + start, extent.rows, extent.cols, map);
      }
      for (Index i = 0; i < plane; ++i) centred_[i] = static_cast<float>(values[start + i] - level);
      warp(&warped_[start], centred_.data(), extent.rows, extent.cols, map);
    });
    for (Index i = start; centres && i < start + plane; ++i) restored_[i] = level + warped_[i];
  }
  scaling.apply(to, centres ? Values(restored_.data()) : Values(warped_.data()));
}

void Runner::answer(const float* scores, Index samples, float* to) const {
  Context<float> context = model_->contextFor(model_->weights.data(), samples);
  applyOperation(model_->architecture.operations().back(), context, scores, to);
}

Totals Runner::score(const float* outputs, const Samples& samples, Selection block, const Objective& objective) {
  const Index size = model_->architecture.output().size();
  const MatrixView<const float> scores{outputs, block.count, size};
  float* gradient = outputGradient();
  Totals totals{.samples = static_cast<double>(block.count)};
  if (model_->architecture.spec().classifies) {
    for (Index i = 0; i < block.count; ++i) {
      labels_[i] = static_cast<std::int32_t>(samples.targets[block[i]]);
      totals.correct += static_cast<double>(bestClass(&scores(i, 0), size) == labels_[i]);
    }
    const auto orNull = [](const std::vector<float>& values) { return values.empty() ? nullptr : values.data(); };
    totals.loss = crossEntropy(
        scores,
        {labels_.data(), orNull(objective.classWeights), objective.labelSmoothing, orNull(objective.classShares)},
        gradient);
    return totals;
  }
  const Scaling& scaling = model_->targetScaling;
  for (Index i = 0; i < block.count; ++i) {
    float* target = gradient + i * size;
    scaling.apply({target, 1, size}, samples.targets + block[i] * size);
    totals.squaredError +=
        unscaledSquaredDistance(&scores(i, 0), target, scaling.map().factors, size) / static_cast<double>(size);
  }
  totals.loss = squaredError(scores, gradient);
  return totals;
}

double Runners::costOf(Index samples) const {
  return model_->architecture.forwardCost() * static_cast<double>(samples);
}

Index Runners::sharesFor(Index samples) const { return std::min<Index>(samples, pool_->threadsFor(costOf(samples))); }

Index Runners::reserveForward(Index samples) {
  const Index shares = sharesFor(samples);
  reserve(shares, divideRoundingUp(samples, shares));
  return shares;
}

MODENET_SET_UP void Runners::reserve(Index count, Index samples) {
  if (count <= std::ssize(runners_) && samples <= capacity_) return;
  // A model that only ever sees one sample at a time stays small.
  const Index capacity = samples == 1 ? 1 : model_->architecture.blockCapacity();
  if (capacity > capacity_) {
    count = std::max(count, std::ssize(runners_));
    runners_.clear();
    capacity_ = capacity;
  }
  while (std::ssize(runners_) < count) runners_.emplace_back(*model_, capacity_);
}

}  // namespace modenet
