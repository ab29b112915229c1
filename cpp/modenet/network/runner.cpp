#include "modenet/network/runner.h"

#include <algorithm>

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
  return *this;
}

double forwardCost(const Architecture& architecture) {
  double values = static_cast<double>(architecture.input().size());
  for (const Layer& layer : architecture.layers()) values += static_cast<double>(layer.output.size());
  return architecture.multiplyAdds() + 6 * values + 500;
}

Runner::Runner(const Model& model, Index capacity)
    : model_(&model),
      pass_(model.architecture, capacity),
      warped_(model.architecture.input().size()),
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
  const Scaling& scaling = model_->inputScaling;
  Random random(seed, 1);
  bool finite = true;
  for (Index i = 0; block.order != nullptr && i < block.count; ++i) {
    samples.withInput(block[i], extent.size(), [&](const auto* raw) { prefetch(raw, extent.size() * sizeof *raw); });
  }
  for (Index i = 0; i < block.count; ++i) {
    const MatrixView<float> to = pass_.input(i, block.count);
    samples.withInput(block[i], extent.size(), [&](const auto* raw) {
      if (!objective.augmentation) {
        finite = standardize(to, raw, scaling.offsetData(), scaling.factorData()) && finite;
        return;
      }
      const Affine map = objective.augmentation->draw(extent, random);
      for (Index start = 0; start < extent.size(); start += extent.rows * extent.cols) {
        warp(&warped_[start], raw + start, extent.rows, extent.cols, map);
      }
      standardize(to, warped_.data(), scaling.offsetData(), scaling.factorData());
    });
  }
  return finite;
}

Totals Runner::score(const float* outputs, const Samples& samples, Selection block, const Objective& objective) {
  const Index size = model_->architecture.output().size();
  const MatrixView<const float> scores{outputs, block.count, size};
  float* gradient = pass_.outputGradient();
  Totals totals{.samples = static_cast<double>(block.count)};
  if (model_->architecture.spec().classifies) {
    for (Index i = 0; i < block.count; ++i) {
      labels_[i] = static_cast<std::int32_t>(samples.targets[block[i]]);
      totals.correct += static_cast<double>(bestClass(&scores(i, 0), size) == labels_[i]);
    }
    totals.loss = crossEntropy(scores, {labels_.data(), objective.classWeights, objective.labelSmoothing}, gradient);
    return totals;
  }
  const Scaling& scaling = model_->targetScaling;
  for (Index i = 0; i < block.count; ++i) {
    float* target = gradient + i * size;
    standardize({target, 1, size}, samples.targets + block[i] * size, scaling.offsetData(), scaling.factorData());
    totals.squaredError +=
        unscaledSquaredDistance(&scores(i, 0), target, scaling.factorData(), size) / static_cast<double>(size);
  }
  totals.loss = squaredError(scores, gradient);
  return totals;
}

double Runners::costOf(Index samples) const { return forwardCost(model_->architecture) * static_cast<double>(samples); }

Index Runners::sharesFor(Index samples) const { return std::min<Index>(samples, pool_->threadsFor(costOf(samples))); }

Index Runners::reserveForward(Index samples) {
  const Index shares = sharesFor(samples);
  reserve(shares, divideRoundingUp(samples, shares));
  return shares;
}

void Runners::reserve(Index count, Index samples) {
  if (count <= std::ssize(runners_) && samples <= capacity_) return;
  // A model that only ever sees one sample at a time stays small.
  const Index capacity = samples == 1 ? 1 : blockCapacity(model_->architecture);
  if (capacity > capacity_) {
    count = std::max(count, std::ssize(runners_));
    runners_.clear();
    capacity_ = capacity;
  }
  while (std::ssize(runners_) < count) runners_.emplace_back(*model_, capacity_);
}

}  // namespace modenet
