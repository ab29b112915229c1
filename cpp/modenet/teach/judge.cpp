#include "modenet/teach/judge.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/quantiles.h"
#include "modenet/core/rows.h"
#include "modenet/network/loss.h"
#include "modenet/ops/softmax.h"

namespace modenet {
namespace {

// The share of the taught classes' samples that pass, where the classes lie close together.
constexpr double acceptedShare = 0.93;
// Fewer trials say too little of how far a class spreads.
constexpr Index fewestTrials = 5;
constexpr Index mostTrialsWeighed = 1000;

// The share of the way to the other classes within which a sample is familiar. The trials of a small class say little,
// and those of near copies are too good, so this keeps the threshold from being too strict.
double familiarShare(Index ofClass, Index inAll, bool isNoisy) {
  if (ofClass > 1) return 0.25 + 0.65 / static_cast<double>(ofClass);
  // One example cannot show how its class varies. Two drawings of a figure are far closer than two figures, but noise
  // may part two recordings as widely as two classes, and the fewer the examples, the more they understate it.
  const auto others = static_cast<double>(std::max<Index>(inAll - 1, 1));
  return isNoisy ? 1.4 + 10 / (others * others * others) : 0.45;
}

double deviationOf(const std::vector<double>& values) {
  // Keeps what never varied from deciding everything.
  constexpr double leastDeviation = 0.02;
  double sum = 0;
  for (const double value : values) sum += value;
  const auto count = static_cast<double>(values.size());
  return std::sqrt(std::max(dot(values.data(), values.data(), std::ssize(values)) - sum * sum / count, 0.0) / count) +
         leastDeviation;
}

}  // namespace

void Judge::fitSharpness(const Trials& trials) {
  // With nothing to go by, a sample that equals an example gets about 0.99.
  constexpr float usualSharpness = 5;
  const float unit = std::sqrt(2 * usualVariance_);
  sharpness_ = usualSharpness * unit;
  if (std::ssize(trials.scored) < fewestTrials) return;
  const Index classes = trials.scores.cols;
  std::vector<std::int32_t> labels;
  std::vector<float> logits;
  for (const Index i : trials.scored) {
    labels.push_back(trials.labels[i]);
    for (Index k = 0; k < classes; ++k)
      logits.push_back(static_cast<float>(trials.scores(i, k) / std::sqrt(trials.variances[i] + usualVariance_)));
  }
  // A few trials without an error do not prove that there will be none (Platt, 1999).
  const ClassTargets targets{.labels = labels.data(), .smoothing = 1 / static_cast<float>(labels.size() + 2)};
  constexpr float step = 1.15F;
  constexpr int steps = 45;
  std::vector<float> gradient(logits.size());
  double lowest = HUGE_VAL;
  float sharpness = unit / 4;
  scale(logits.data(), sharpness, std::ssize(logits));
  for (int i = 0; i < steps; ++i) {
    const double loss = crossEntropy<float>({logits.data(), std::ssize(labels), classes}, targets, gradient.data());
    if (loss >= lowest) break;
    lowest = loss;
    sharpness_ = sharpness;
    sharpness *= step;
    scale(logits.data(), step, std::ssize(logits));
  }
}

void Judge::fitThreshold(const Trials& trials) {
  std::vector<double> logarithms;
  std::vector<double> tops;
  for (const Index i : trials.scored) {
    logarithms.push_back(std::log(static_cast<float>(trials.variances[i])));
    tops.push_back(largestScore(&trials.scores(i, 0), trials.scores.cols));
  }
  const double onVariance = 1 / deviationOf(logarithms);
  const double onTop = -1 / deviationOf(tops);
  for (std::size_t i = 0; i < tops.size(); ++i) tops[i] = onVariance * logarithms[i] + onTop * tops[i];
  const Quantiles sums(std::move(tops));
  // A new sample is as likely to fall into any of the gaps that the trials leave, the one above them all included.
  const auto count = static_cast<double>(sums.sorted.size());
  const double rank = acceptedShare * (count + 1) - 1;
  const auto below = static_cast<Index>(std::min(rank, count - 1));
  const double gap = rank < count - 1 ? sums.sorted[below + 1] - sums.sorted[below] : 1;
  const double threshold = sums.sorted[below] + gap * (rank - static_cast<double>(below));
  strangeness_ = {static_cast<float>(onVariance), static_cast<float>(onTop), static_cast<float>(-threshold)};
}

void Judge::calibrate(const Trials& all, std::span<const double> apart, bool isNoisy) {
  Trials trials{all.scores, all.variances, all.labels, Selection::of(all.scored).picks(mostTrialsWeighed)};
  std::vector<double> variances;
  for (const Index i : Selection{0, std::ssize(all.variances)}.picks(mostTrialsWeighed))
    variances.push_back(all.variances[i]);
  usualVariance_ = static_cast<float>(Quantiles(std::move(variances)).at(0.5));
  fitSharpness(trials);
  const bool hasTrials = std::ssize(trials.scored) >= fewestTrials;
  if (hasTrials) fitThreshold(trials);
  for (std::int32_t k = 0; k < std::ssize(familiar_); ++k) {
    double familiar = familiarShare(std::ranges::count(all.labels, k), std::ssize(all.labels), isNoisy) * apart[k];
    for (const Index i : trials.scored) {
      // Without a threshold, a sample may at least be somewhat stranger than its class's own examples.
      if (!hasTrials && all.labels[i] == k) familiar = std::max(familiar, 3 * all.variances[i]);
    }
    familiar_[k] = static_cast<float>(familiar);
  }
}

float Judge::weigh(float* scores, float variance) const {
  const Index classes = std::ssize(familiar_);
  const Index best = bestClass(scores, classes);
  const float strangeness = strangeness_[0] * std::log(variance) + strangeness_[1] * scores[best] + strangeness_[2];
  scale(scores, sharpness_ / std::sqrt(variance + usualVariance_), classes);
  Context<float> context;
  Softmax{{}, classes}.forward(context, scores, scores);
  return std::min(strangeness, variance - familiar_[best]);
}

void Judge::list(std::vector<NamedArray>& arrays) {
  arrays.push_back({"judge.sharpness", {1}, &sharpness_});
  arrays.push_back({"judge.usualVariance", {1}, &usualVariance_});
  arrays.push_back({"judge.strangeness", {std::ssize(strangeness_)}, strangeness_.data()});
  arrays.push_back({"judge.familiar", {std::ssize(familiar_)}, familiar_.data()});
}

}  // namespace modenet
