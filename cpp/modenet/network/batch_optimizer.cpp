#include "modenet/network/batch_optimizer.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/update.h"

namespace modenet {
namespace {

// In multiply-adds for each weight: fetching another core's gradient and new value.
constexpr double exchangeCost = 12;

// The threads are awake already when the weights are updated, so small parts pay.
constexpr Index fewestWeightsInPart = 1536;

constexpr Index weightsPerCacheLine = cacheLineBytes / sizeof(float);

// A step of one size in every weight moves a unit the further, the more inputs it has.
double rateOf(const WeightBlock& block, bool isHead) {
  if (block.role == WeightRole::Bias) return 0.3;
  const double share = std::sqrt(std::min(1.0, 32 / static_cast<double>(block.fanIn)));
  return isHead ? std::sqrt(share) : share;
}

}  // namespace

BatchOptimizer::BatchOptimizer(Model& model)
    : model_(&model),
      sampleCost_(3 * forwardCost(model.architecture)),
      mean_(model.weights.size()),
      variance_(model.weights.size()) {}

// Each further thread has a whole gradient to hand over, so its share of the batch must outweigh that.
Index BatchOptimizer::sharesFor(const ThreadPool& pool, Index samples) const {
  const double work = sampleCost_ * static_cast<double>(samples);
  const double worthwhile = work / (2 * exchangeCost * static_cast<double>(mean_.size()));
  return std::min<Index>(
      {samples, pool.threadsFor(work), static_cast<Index>(std::clamp<double>(worthwhile, 1, ThreadPool::maxThreads))});
}

void BatchOptimizer::reserve(Runners& runners, Index batchSize) {
  const Index count = sharesFor(runners.pool(), batchSize);
  runners.reserve(count, batchSize);
  while (std::ssize(shares_) < count) shares_.push_back({Buffer<float>(mean_.size()), {}});
}

Totals BatchOptimizer::accumulate(Runners& runners, const Samples& samples, Selection selection,
                                  const Objective& objective, std::uint64_t seed) {
  const Index count = sharesFor(runners.pool(), selection.count);
  const float* weights = model_->weights.data();
  runners.pool().forEach(count, sampleCost_ * static_cast<double>(selection.count), [&](Index index, int) {
    Share& share = shares_[index];
    Runner& runner = runners[index];
    Write write = index < sharesInBatch_ ? Write::Add : Write::Replace;
    share.totals = {};
    runner.forEachBlock(selection.share(index, count), [&](Selection block) {
      const std::uint64_t blockSeed = Random(seed, block.first - selection.first).bits();
      runner.load(samples, block, objective, blockSeed);
      const float* outputs = runner.pass().forward(weights, block.count, {objective.dropout, blockSeed});
      share.totals += runner.score(outputs, samples, block, objective);
      runner.pass().backward(weights, share.gradient.data(), write);
      write = Write::Add;
    });
  });
  sharesInBatch_ = std::max(sharesInBatch_, count);
  Totals totals;
  for (Index index = 0; index < count; ++index) totals += shares_[index].totals;
  batch_ += totals;
  return totals;
}

bool BatchOptimizer::updateWeights(Index begin, Index end, const StepSettings& settings, double rate,
                                   double correction) {
  float* gradient = shares_[0].gradient.data();
  for (Index index = 1; index < sharesInBatch_; ++index) {
    addScaled(gradient + begin, gradient + begin, 1.0F, shares_[index].gradient.data() + begin, end - begin);
  }
  const bool adam = settings.optimizer == Optimizer::Adam;
  bool finite = true;
  for (const WeightBlock& block : model_->architecture.blocks()) {
    const Index first = std::max(begin, block.offset);
    const Index size = std::min(end, block.offset + block.size) - first;
    if (size <= 0) continue;
    const double decay = block.role == WeightRole::Bias ? 0 : settings.weightDecay;
    const UpdateArrays arrays{&model_->weights[first], gradient + first, &mean_[first], &variance_[first], size};
    const UpdateRates rates{
        static_cast<float>(weight_ / batch_.samples),
        static_cast<float>(rate * correction * rateOf(block, model_->architecture.isHead(block.layer))),
        static_cast<float>(1 - rate * decay), static_cast<float>(settings.momentum)};
    finite = (adam ? adamUpdate(arrays, rates) : momentumUpdate(arrays, rates)) && finite;
  }
  return finite;
}

bool BatchOptimizer::apply(ThreadPool& pool, const StepSettings& settings, double rateFactor) {
  const double correction = settings.optimizer == Optimizer::Adam ? adamCorrection(settings.momentum, ++steps_) : 1;
  const Index size = std::ssize(mean_);
  const Index parts = std::min(sharesInBatch_, divideRoundingUp(size, fewestWeightsInPart));
  const Index partSize = divideRoundingUp(divideRoundingUp(size, parts), weightsPerCacheLine) * weightsPerCacheLine;
  pool.forEach(parts, exchangeCost * static_cast<double>(size * sharesInBatch_), [&](Index part, int) {
    shares_[part].finite = updateWeights(std::min(size, part * partSize), std::min(size, (part + 1) * partSize),
                                         settings, settings.learningRate * rateFactor, correction);
  });
  interrupt();
  return std::all_of(shares_.begin(), shares_.begin() + parts, [](const Share& share) { return share.finite; });
}

void BatchOptimizer::interrupt() {
  sharesInBatch_ = 0;
  batch_ = {};
  weight_ = 1;
}

}  // namespace modenet
