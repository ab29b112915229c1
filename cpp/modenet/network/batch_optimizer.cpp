#include "modenet/network/batch_optimizer.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/set_up.h"

namespace modenet {
namespace {

// A bias moves its unit for every sample alike, so it takes smaller steps than the weights.
constexpr double biasRate = 0.3;

// A step of one size in every weight moves a unit the further, the more inputs it has. Up to this many, it is taken
// whole.
constexpr double fanInAtFullRate = 32;

double rateOf(const WeightBlock& block, bool isHead) {
  if (block.role == WeightRole::Bias) return biasRate;
  const double share = std::sqrt(std::min(1.0, fanInAtFullRate / static_cast<double>(block.fanIn)));
  return isHead ? std::sqrt(share) : share;
}

MODENET_SET_UP std::vector<GradientDescent<float>::Group> groupsOf(const Architecture& architecture) {
  std::vector<GradientDescent<float>::Group> groups;
  groups.reserve(architecture.blocks().size());
  for (const WeightBlock& block : architecture.blocks()) {
    groups.push_back(
        {block.offset, block.size, rateOf(block, architecture.isHead(block.layer)), block.role != WeightRole::Bias});
  }
  return groups;
}

}  // namespace

MODENET_SET_UP BatchOptimizer::BatchOptimizer(Model& model)
    : model_(&model), sampleCost_(3 * model.architecture.forwardCost()), descent_(groupsOf(model.architecture)) {}

// Each further thread has a whole gradient to hand over, so its share of the batch must outweigh that.
Index BatchOptimizer::sharesFor(const ThreadPool& pool, Index samples) const {
  const double work = sampleCost_ * static_cast<double>(samples);
  const double worthwhile =
      work / (2 * GradientDescent<float>::exchangeCost * static_cast<double>(model_->weights.size()));
  return std::min<Index>(
      {samples, pool.threadsFor(work), static_cast<Index>(std::clamp<double>(worthwhile, 1, ThreadPool::maxThreads))});
}

void BatchOptimizer::reserve(Runners& runners, Index batchSize) {
  const Index count = sharesFor(runners.pool(), batchSize);
  runners.reserve(count, batchSize);
  descent_.gradient().reserve(count);
  if (std::ssize(shareTotals_) < count) shareTotals_.resize(count);
}

Totals BatchOptimizer::accumulate(Runners& runners, const Samples& samples, Selection selection,
                                  const Objective& objective, std::uint64_t seed) {
  const Index count = sharesFor(runners.pool(), selection.count);
  const double cost = sampleCost_ * static_cast<double>(selection.count);
  descent_.gradient().add(runners.pool(), count, cost, [&](Index share, float* gradient, Write write) {
    Runner& runner = runners[share];
    Totals totals;
    runner.forEachBlock(selection.share(share, count), [&](Selection block) {
      const std::uint64_t blockSeed = Random(seed, block.first - selection.first).bits();
      runner.load(samples, block, objective, blockSeed);
      totals += runner.score(runner.forward(block.count, {objective.dropout, blockSeed}), samples, block, objective);
      runner.pass().backward(runner.outputGradient(), {gradient, write});
      write = Write::Add;
    });
    shareTotals_[share] = totals;
  });
  Totals totals;
  for (Index share = 0; share < count; ++share) totals += shareTotals_[share];
  batch_ += totals;
  return totals;
}

bool BatchOptimizer::apply(ThreadPool& pool, const StepSettings& settings, double rateFactor) {
  const bool finite = descent_.step(model_->weights.data(),
                                    {.adaptive = settings.optimizer == Optimizer::Adam,
                                     .rate = settings.learningRate * rateFactor,
                                     .momentum = settings.momentum,
                                     .weightDecay = settings.weightDecay,
                                     .gradientScale = weight_ / batch_.samples},
                                    pool);
  interrupt();
  return finite;
}

void BatchOptimizer::interrupt() {
  descent_.gradient().clear();
  batch_ = {};
  weight_ = 1;
}

}  // namespace modenet
