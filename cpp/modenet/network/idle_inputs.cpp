#include "modenet/network/idle_inputs.h"

#include <algorithm>
#include <cmath>

#include "modenet/network/inference.h"

namespace modenet {
namespace {

// An element is quiet if it is magnified so many times more than the loudest, or varies by less than 1% of its level.
constexpr double quietRatio = 4;
constexpr double quietLevel = 100;

// Each trial runs the network on the probe once, so together they cost a few dozen training steps.
constexpr Index mostTrials = 24;
constexpr Index probeSize = 128;
constexpr Index valuesToScan = 1'500'000;

// The rise in the mean loss that counts as none: of the cross-entropy, and of the squared error of scaled targets.
// A network that has fitted noise does worse without it, if only a little.
constexpr double classTolerance = 0.1;
constexpr double squaredTolerance = 0.02;
// Two samples say less than the whole probe.
constexpr double toleranceOfExtremes = 4;

// The F statistic that noise passes about once in a thousand times, with two classes and 16 samples.
constexpr double clearRatio = 17;

// The elements of each line, and of each column, that is quiet throughout.
std::vector<std::vector<Index>> quietParts(const Scaling& scaling) {
  const Extent extent = scaling.extent();
  double loudest = HUGE_VAL;
  for (Index i = 0; i < extent.size(); ++i) loudest = std::min(loudest, scaling.factor(i));
  const auto isQuiet = [&](Index i) {
    if (scaling.logTerms().has(i)) return false;
    return scaling.factor(i) > quietRatio * loudest || std::abs(scaling.offset(i)) * scaling.factor(i) > quietLevel;
  };
  std::vector<std::vector<Index>> parts;
  const auto consider = [&](Index first, Index stride, Index count) {
    if (count == extent.size()) return;
    std::vector<Index> elements;
    for (Index k = 0; k < count && isQuiet(first + k * stride); ++k) elements.push_back(first + k * stride);
    if (std::ssize(elements) == count) parts.push_back(std::move(elements));
  };
  extent.forEachLineAndColumn(consider);
  return parts;
}

// An analysis of variance of the elements' sum. A network that has learned a few samples by heart does as well without
// a weak signal, but that signal is not idle.
bool differsByClass(const Model& model, const Samples& samples, const std::vector<std::int32_t>& probe,
                    const std::vector<Index>& elements) {
  std::vector<std::array<double, 2>> classes(model.architecture.output().size());  // count and sum
  double squares = 0;
  double total = 0;
  for (const std::int32_t sample : probe) {
    const Values input = model.inputsOf(samples, {}).sample(sample);
    double level = 0;
    for (const Index i : elements) level += model.inputScaling.scaled(i, input[i]);
    auto& [count, sum] = classes[static_cast<Index>(samples.targets[sample])];
    count += 1;
    sum += level;
    total += level;
    squares += level * level;
  }
  std::erase_if(classes, [](const auto& each) { return each[0] == 0; });
  double explained = 0;
  for (const auto& [count, sum] : classes) explained += sum * sum / count;
  const auto rows = static_cast<double>(probe.size());
  const auto groups = static_cast<double>(classes.size());
  return (explained - total * total / rows) * (rows - groups) > clearRatio * (squares - explained) * (groups - 1);
}

}  // namespace

IdleInputs::IdleInputs(const Model& model, const Samples& samples, Selection training, Index mostProbed)
    : samples_(samples) {
  const Scaling& scaling = model.inputScaling;
  if (scaling.state() != Scaling::State::Learned) return;
  const std::vector<std::vector<Index>> parts = quietParts(scaling);
  const Rows rows = model.inputsOf(samples, training);
  const Index scanned = rows.affordable(valuesToScan, probeSize);
  const Index trials = std::min(std::ssize(parts), mostTrials);
  for (Index trial = 0; trial < trials; ++trial) {
    Group group;
    const Selection own = Selection{0, std::ssize(parts)}.share(trial, trials);
    for (Index k = 0; k < own.count; ++k)
      group.elements.insert(group.elements.end(), parts[own[k]].begin(), parts[own[k]].end());
    std::array<double, 2> farthest{-HUGE_VAL, -HUGE_VAL};
    for (Index k = 0; k < scanned; ++k) {
      const Index sample = training.pick(k, scanned);
      for (const Index i : group.elements) {
        const double value = scaling.scaled(i, rows.sample(sample)[i]);
        const int side = value > 0 ? 1 : 0;
        if (std::abs(value) <= farthest[side]) continue;
        if (farthest[1 - side] < 0) group.extremes[1 - side] = static_cast<std::int32_t>(sample);
        farthest[side] = std::abs(value);
        group.extremes[side] = static_cast<std::int32_t>(sample);
      }
    }
    if (std::ranges::max(farthest) > scaling.bound() / 2) continue;
    if (!model.classifies() || !differsByClass(model, samples, training.picks(probeSize), group.elements))
      groups_.push_back(std::move(group));
  }
  if (groups_.empty()) return;
  probe_ = training.picks(std::min(probeSize, mostProbed));
  factors_.assign(scaling.map().factors, scaling.map().factors + rows.extent.size());
}

// Groups stay muted once they have passed, so that of two that carry the same signal one is kept.
void IdleInputs::mark(Model& model, Runners& runners) {
  if (groups_.empty()) return;
  Scaling& scaling = model.inputScaling;
  const auto lossOf = [&](std::span<const std::int32_t> rows) {
    return evaluate(model, runners, samples_, Selection::of(rows)).meanLoss();
  };
  const double tolerance = model.classifies() ? classTolerance : squaredTolerance;
  const double allowed = lossOf(probe_) + tolerance;
  for (const Group& group : groups_) {
    const double allowedAtExtremes = lossOf(group.extremes) + toleranceOfExtremes * tolerance;
    for (const Index i : group.elements) scaling.setFactor(i, 0);
    const bool isIdle = lossOf(probe_) <= allowed && lossOf(group.extremes) <= allowedAtExtremes;
    for (const Index i : group.elements) {
      if (isIdle) scaling.setTail(i, Scaling::Tail::Ignore);
      if (scaling.tail(i) != Scaling::Tail::Ignore) scaling.setFactor(i, factors_[i]);
    }
  }
  for (Index i = 0; i < std::ssize(factors_); ++i) scaling.setFactor(i, factors_[i]);
}

}  // namespace modenet
