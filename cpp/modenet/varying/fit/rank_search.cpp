#include "modenet/varying/fit/rank_search.h"

#include <algorithm>

#include "modenet/kernels/copy.h"
#include "modenet/tensor/mode_product.h"
#include "modenet/varying/fit/stage_settings.h"
#include "modenet/varying/stacking.h"

namespace modenet {
namespace {

// Once lower ranks have this many times the best loss, they are too low, and so are all below them.
constexpr double lossOfTooLowRanks = 4;

// For the progress: of the remaining time.
constexpr double shareOfRankTrial = 0.55;

// Lowers the highest of the ranks by one. Returns false if all are 1.
bool lowerHighest(std::vector<Shape>& ranks) {
  Index highest = 1;
  for (const Shape& ofLayer : ranks) highest = std::max(highest, std::ranges::max(ofLayer));
  for (Shape& ofLayer : ranks) {
    for (Index& rank : ofLayer) rank = std::min(rank, highest - 1);
  }
  return highest > 1;
}

// The same function at the ranks of `wide`, whose further weighting functions it takes, with no say in the weights yet.
TensorProduct paddedLike(const TensorProduct& narrow, const TensorProduct& wide, ThreadPool& pool) {
  TensorProduct padded{{}, narrow.core};
  for (const Splines& own : narrow.axes) {
    const Index axis = std::ssize(padded.axes);
    Tensor functions = wide.axes[axis].values();
    copyMatrix(functions.matrix().block(0, 0, functions.rows(), own.count()), own.values().matrix());
    const Tensor embedding = Tensor::identity(functions.cols());
    padded.core = modeProduct(padded.core, embedding.matrix().block(0, 0, functions.cols(), own.count()), axis, pool);
    padded.axes.emplace_back(own.knots(), std::move(functions));
  }
  return padded;
}

}  // namespace

Task refineReduced(Student& student, const VaryingModel& parent, const Split& split, const VaryingOptions& options,
                   FitStatus& status, Candidate& best) {
  const Candidate wide = best;
  const SiteFit::Settings settings = finalFitSettings(options, wide, split.training);
  status.begin(FitStatus::Stage::Final, shareOfRankTrial);
  co_await student.refine(best, split, settings);
  // Adam's loss is too noisy to choose by.
  if (!suitsLeastSquares(wide.local->architecture, parameterCount(wide.layers))) co_return;

  Reduction lower = ranksOf(wide.layers);
  bool isNarrow = false;
  while (lowerHighest(lower.ranks)) {
    Candidate trial = wide;
    trial.layers = parent.truncated(lower).model.layers();
    status.begin(FitStatus::Stage::Final, shareOfRankTrial);
    co_await student.refine(trial, split, settings);
    if (!(trial.trainingLoss < lossOfTooLowRanks * best.trainingLoss)) break;
    if (trial.trainingLoss >= best.trainingLoss) continue;
    best = trial;
    isNarrow = true;
  }
  if (!isNarrow) co_return;
  for (std::size_t layer = 0; layer < wide.layers.size(); ++layer)
    best.layers[layer] = paddedLike(best.layers[layer], wide.layers[layer], parent.pool());
  status.begin(FitStatus::Stage::Final, 1);
  co_await student.refine(best, split, settings);
}

}  // namespace modenet
