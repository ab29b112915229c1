#include "modenet/network/batch_optimizer.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "modenet/core/set_up.h"

namespace modenet {
namespace {

// A bias moves its unit for every sample alike, so it takes smaller steps than the weights.
constexpr double biasRate = 0.3;

// A step of one size in every weight moves a unit the further, the more inputs it has. Up to this many, it is taken
// whole.
constexpr double fanInAtFullRate = 32;

// Preconditioning saves about a third of the steps, and so pays while it adds no more than this share to each.
constexpr double affordableShare = 0.5;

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

// The axes along which a block's weights are correlated: one for the outputs, and those of what they read.
Shape axesOf(const WeightBlock& block, Extent input) {
  if (block.role == WeightRole::Bias) return {};
  if (block.role == WeightRole::Dense) return {block.shape[0], input.channels, input.rows, input.cols};
  if (block.role != WeightRole::Window) return {block.shape.end() - 2, block.shape.end()};
  // Axes that are taken together show more, so a window's last ones are, as far as they fit.
  Shape axes = block.shape;
  while (axes.size() > 2 && axes.back() * axes.end()[-2] <= PreconditionedAdam::longestAxis) {
    axes.end()[-2] *= axes.back();
    axes.pop_back();
  }
  return axes;
}

MODENET_SET_UP std::vector<PreconditionedAdam::Array> arraysOf(const Architecture& architecture) {
  std::vector<PreconditionedAdam::Array> arrays;
  auto groups = groupsOf(architecture);
  for (auto group = groups.begin(); const WeightBlock& block : architecture.blocks()) {
    const Shape axes = axesOf(block, architecture.layers()[block.layer].input);
    // A bilinear layer has a matrix for each channel.
    const Index end = group->offset + group->size;
    if (!axes.empty()) group->size = std::ranges::fold_left(axes, 1, std::multiplies());
    for (; group->offset < end; group->offset += group->size) arrays.push_back({*group, axes});
    ++group;
  }
  return arrays;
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

MODENET_SET_UP void BatchOptimizer::precondition(const StepSettings& settings) {
  preconditioned_.reset();
  if (settings.optimizer != Optimizer::Adam || settings.precondition == false) return;
  const std::vector<PreconditionedAdam::Array> arrays = arraysOf(model_->architecture);
  const double work = sampleCost_ * static_cast<double>(settings.batchSize);
  if (settings.precondition.value_or(PreconditionedAdam::costOf(arrays) <= affordableShare * work))
    preconditioned_.emplace(arrays);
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
  const GradientDescent<float>::Step step{.adaptive = settings.optimizer == Optimizer::Adam,
                                          .rate = settings.learningRate * rateFactor,
                                          .momentum = settings.momentum,
                                          .weightDecay = settings.weightDecay,
                                          .gradientScale = weight_ / batch_.samples};
  float* weights = model_->weights.data();
  const bool finite = preconditioned_ ? preconditioned_->step(weights, descent_.gradient(), step, pool)
                                      : descent_.step(weights, step, pool);
  interrupt();
  return finite;
}

void BatchOptimizer::interrupt() {
  descent_.gradient().clear();
  batch_ = {};
  weight_ = 1;
}

}  // namespace modenet
