#include "modenet/teach/teaching.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/kernels/moments.h"
#include "modenet/linalg/cholesky_blocks.h"

namespace modenet {
namespace {

// Their kernel is factorized in some milliseconds. Many classes get more, so that each has a few.
constexpr Index usualLandmarks = 384;
constexpr Index fewestLandmarksOfClass = 3;

// For each thread: a few milliseconds.
constexpr double multiplyAddsInStep = 6e7;

// Where features are evened, this share of their mean variance is added to each one's own.
constexpr double varianceShrinkage = 0.1;

std::vector<std::int32_t> inTurns(const std::vector<Example>& examples, Index classes, std::uint64_t seed) {
  requireCount(classes, "The number of classes", 1, Classifier::mostClasses);
  std::vector<std::vector<std::int32_t>> members(classes);
  for (std::int32_t i = 0; i < std::ssize(examples); ++i) {
    requireCount(examples[i].label, "A label", 0, classes - 1);
    members[examples[i].label].push_back(i);
  }
  Random random(seed, 1);
  for (std::vector<std::int32_t>& own : members) {
    requireValue(!own.empty(), "A class's number of examples", 0, "at least 1");
    random.shuffle(std::span(own));
  }
  std::vector<std::int32_t> order;
  for (std::size_t turn = 0; !members.empty(); ++turn) {
    for (const std::vector<std::int32_t>& own : members) order.push_back(own[turn]);
    std::erase_if(members, [turn](const auto& own) { return own.size() == turn + 1; });
  }
  return order;
}

}  // namespace

Teaching::Teaching(SampleKind kind, std::vector<Example> examples, Index classes, std::uint64_t seed, ThreadPool& pool)
    : examples_(std::move(examples)),
      classes_(classes),
      order_(inTurns(examples_, classes, seed)),
      landmarks_(std::min(std::ssize(examples_), std::max(usualLandmarks, fewestLandmarksOfClass * classes))),
      pool_(&pool),
      classifier_(
          std::make_unique<Classifier>(Classifier::Layout{Form::suiting(kind, examples_), classes, landmarks_, seed})),
      workspaces_(pool.threads(), classifier_->workspace_),
      features_(landmarks_ * classifier_->centres_.size()) {
  for (const Index i : order_) labels_.push_back(examples_[i].label);
}

void Teaching::resume(Deadline deadline) {
  while (!finished()) {
    task_.step();
    if (deadline.passed()) return;
  }
}

MatrixView<float> Teaching::features() { return {features_.data(), landmarks_, std::ssize(classifier_->centres_)}; }

// An example that is the only one of its class cannot be recognised without itself.
std::vector<std::int32_t> Teaching::scoredAmong(Index count) const {
  Shape sizes(classes_);
  for (Index i = 0; i < count; ++i) ++sizes[labels_[i]];
  std::vector<std::int32_t> scored;
  for (std::int32_t i = 0; i < count; ++i) {
    if (sizes[labels_[i]] > 1) scored.push_back(i);
  }
  return scored;
}

Task Teaching::run() {
  const std::span<const std::int32_t> labels = std::span(labels_).first(landmarks_);
  co_await findLandmarkFeatures();
  standardize();
  const std::vector<std::int32_t> scored = scoredAmong(landmarks_);
  Blend blend;
  co_await chooseBlend(blend, classifier_->bank_, features(), labels, scored, classes_, *pool_);
  weighViews(blend.shares);
  Familiarity::LeftOut leftOut;
  co_await classifier_->familiarity_.learn(features(), labels, classes_, leftOut, *pool_);
  if (landmarks_ < std::ssize(examples_)) co_await takeInOthers(blend, leftOut.alone);
  setHead(blend.fit.coefficients);
  co_await nextStep;
  judge(blend.fit.leftOut, leftOut);
}

Task Teaching::findLandmarkFeatures() {
  Classifier& classifier = *classifier_;
  const Form form = classifier.layout_.form;
  FeatureBank& bank = classifier.bank_;
  const double cost = bank.multiplyAdds();
  const Index step = std::max<Index>(1, static_cast<Index>(multiplyAddsInStep / cost)) * pool_->threads();

  Tensor shaped({landmarks_, form.size()}, "The examples");
  for (Index i = 0; i < landmarks_; ++i) {
    form.shape(shaped.row(i), sampleAt(i));
    if (i % step == step - 1) co_await nextStep;
  }
  // A stroke's values are in one unit already.
  if (form.kind != SampleKind::Stroke) {
    const Rows places{shaped.data(), {1, 1, form.channels}, {0, landmarks_ * form.places}};
    constexpr Index valuesToSee = 1 << 16;
    const std::vector<std::int32_t> picked = places.selection.picks(places.affordable(valuesToSee, usualLandmarks));
    const Rows seen{places.values, places.extent, Selection::of(picked)};
    // The ink of a drawing is a long tail, but no outlier.
    const bool isImage = form.kind == SampleKind::Image;
    classifier.scaling_.adopt(Estimate(seen, Role::Inputs, isImage ? Trim::Nothing : Trim::Outliers));
    if (!isImage) classifier.scaling_.logTerms() = LogTerms(seen);
  }
  classifier.scaling_.setTails(Scaling::Tail::Compress);
  classifier.declare();

  Buffer<float> storage(landmarks_ * classifier.inputSize());
  const MatrixView<float> inputs{storage.data(), landmarks_, classifier.inputSize()};
  for (Index i = 0; i < landmarks_; ++i) {
    classifier.scaleInput(&inputs(i, 0), shaped.row(i), sampleAt(i), workspaces_[0]);
    if (i % step == step - 1) co_await nextStep;
  }
  pool_->forEachOfCost(std::ssize(bank.branches), thresholdsInRow * cost, [&](Index index, int thread) {
    bank.setLevels(bank.branches[index], inputs, workspaces_[thread].pass, Random(classifier.layout_.seed, 2 + index));
  });
  for (Index first = 0; first < landmarks_; first += step) {
    const Index count = std::min(step, landmarks_ - first);
    pool_->forEachOfCost(count, cost * static_cast<double>(count), [&](Index i, int thread) {
      bank.compute(&features()(first + i, 0), &inputs(first + i, 0), workspaces_[thread].pass);
    });
    fraction_ = static_cast<double>(first + count) / static_cast<double>(landmarks_ + examples_.size());
    co_await nextStep;
  }
}

// Centres the features, and gives each view a mean square of 1.
void Teaching::standardize() {
  Classifier& classifier = *classifier_;
  const MatrixView<float> rows = features();
  Moments moments(rows.cols);
  for (Index i = 0; i < rows.rows; ++i) moments.add(&rows(i, 0));
  Random signs(classifier.layout_.seed);
  for (const auto& [own, evens, dampening] : classifier.bank_.views) {
    double total = 0;
    for (Index f = own.first; f < own.end; ++f) total += moments.squaredDeviations[f];
    const double shrinkage = varianceShrinkage * total / static_cast<double>(own.count());
    double squares = 0;
    for (Index f = own.first; f < own.end; ++f) {
      const double gain = evens && total > 0 ? 1 / std::sqrt(moments.squaredDeviations[f] + shrinkage) : 1;
      squares += gain * gain *
                 (moments.squaredDeviations[f] / moments.count + dampening * moments.means[f] * moments.means[f]);
      classifier.centres_[f] = static_cast<float>(moments.means[f]);
      classifier.gains_[f] = static_cast<float>(signs.uniform() < 0.5 ? -gain : gain);
    }
    // Less than this is rounding.
    constexpr double leastSquares = 1e-8;
    scale(&classifier.gains_[own.first], static_cast<float>(1 / std::sqrt(squares + leastSquares)), own.count());
  }
  for (Index i = 0; i < rows.rows; ++i) classifier.standardizeFeatures(&rows(i, 0));
}

void Teaching::weighViews(const std::vector<double>& shares) {
  for (std::size_t v = 0; v < shares.size(); ++v) {
    const Span own = classifier_->bank_.views[v].features;
    const auto factor = static_cast<float>(std::sqrt(shares[v]));
    scale(&classifier_->gains_[own.first], factor, own.count());
    for (Index i = 0; i < landmarks_; ++i) scale(&features()(i, own.first), factor, own.count());
  }
}

// Fits the head again on all the examples, and adds the variances of those that are no landmarks.
Task Teaching::takeInOthers(Blend& blend, std::vector<double>& variances) {
  // Above the rounding of float32 products.
  constexpr double jitter = 1e-3;
  const Index count = std::ssize(examples_);
  const Index width = features().cols;
  Tensor& factor = blend.products;
  co_await factorKernel(factor, jitter, *pool_);
  Tensor rows({count, landmarks_}, "The examples");
  variances.resize(count);
  const Index block = std::clamp<Index>(static_cast<Index>(2 * multiplyAddsInStep / classifier_->bank_.multiplyAdds()),
                                        1, choleskyBlock);
  std::vector storage(pool_->threads(), Buffer<float>(block * (width + landmarks_)));
  for (Index start = 0; start < count; start += block * pool_->threads()) {
    pool_->forEach(std::min<Index>(pool_->threads(), divideRoundingUp(count - start, block)),
                   [&](Index index, int thread) {
                     const Index first = start + index * block;
                     const MatrixView<float> own{storage[thread].data(), std::min(block, count - first), width};
                     const MatrixView<float> products{&storage[thread][block * width], own.rows, landmarks_};
                     for (Index i = 0; i < own.rows; ++i) {
                       classifier_->findFeatures(sampleAt(first + i), workspaces_[thread]);
                       std::ranges::copy(workspaces_[thread].features, &own(i, 0));
                       if (first + i >= landmarks_)
                         variances[first + i] = classifier_->familiarity_.varianceOf(workspaces_[thread].features);
                     }
                     multiply<float>(products, own, features().transposed());
                     for (Index i = 0; i < own.rows * landmarks_; ++i)
                       rows.row(first)[i] = products.data[i] + interceptVariance;
                     whitenRows(factor, rows.matrix().block(first, 0, own.rows, landmarks_));
                   });
    fraction_ = static_cast<double>(landmarks_ + start) / static_cast<double>(landmarks_ + count);
    co_await nextStep;
  }
  co_await fitInSpan(blend.fit, factor, rows, blend.ridge, labels_, classes_, *pool_);
}

void Teaching::setHead(const Tensor& coefficients) {
  const Buffer<float> rounded(coefficients.data(), coefficients.data() + coefficients.size());
  multiply<float>({classifier_->head_.data(), classes_, features().cols}, {rounded.data(), classes_, landmarks_},
                  features());
  for (Index k = 0; k < classes_; ++k) {
    double sum = 0;
    for (Index i = 0; i < landmarks_; ++i) sum += coefficients.row(k)[i];
    classifier_->intercepts_[k] = static_cast<float>(interceptVariance * sum);
  }
}

void Teaching::judge(const Tensor& scores, const Familiarity::LeftOut& leftOut) {
  Judge& judge = classifier_->judge_;
  const Index count = std::ssize(examples_);
  // One example has no spread, so its features are in hundredths of their own size. This stands for a third of that
  // size.
  constexpr std::array apartIfAlone{1000.0};
  judge.calibrate({scores.matrix(), leftOut.alone, labels_, scoredAmong(count)},
                  count == 1 ? std::span<const double>(apartIfAlone) : leftOut.apart,
                  classifier_->layout_.form.kind != SampleKind::Stroke);
  probabilities_.resize(count * classes_);
  for (Index i = 0; i < count; ++i) {
    float* own = &probabilities_[order_[i] * classes_];
    std::copy_n(scores.row(i), classes_, own);
    judge.weigh(own, static_cast<float>(leftOut.alone[i]));
  }
}

}  // namespace modenet
