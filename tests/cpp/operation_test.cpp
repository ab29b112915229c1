#include <set>

#include "modenet/kernels/elementwise.h"
#include "modenet/network/architecture.h"
#include "networks.h"
#include "support.h"

namespace modenet {
namespace {

using List = std::vector<Operation>;
using Numbers = std::vector<double>;

// At least one example of each kind of operation. One that cannot stand alone comes in a short list.
std::vector<List> exampleLists() {
  const Extent image{2, 3, 4};
  const ModeProduct square(WeightRole::A, image, image);
  const Window window{2, {3, 3, 3, 1, 1, 1}, {8, 4, 3, 2, 1, 0}};
  std::vector<List> lists{
      {ScaleInputs{{}, image}},
      {ModeProduct(WeightRole::Mix, image, {5, 3, 4})},
      {ModeProduct(WeightRole::A, image, {2, 5, 4})},
      {ModeProduct(WeightRole::A, {1, 3, 1}, {2, 5, 1})},
      {ModeProduct(WeightRole::B, image, {2, 3, 5})},
      {ModeProduct(WeightRole::B, {1, 3, 4}, {3, 3, 2})},
      {ModeProduct(WeightRole::Dense, {1, 1, 6}, {1, 1, 4})},
      {BiasActivation{{}, image, Activation::Tanh, std::nullopt}},
      {BiasActivation{{}, image, Activation::Tanh, 0, 12}},
      {Unfold{{}, window}, WindowProduct{{}, window, 2}},
      {Pool{{}, window, Pooling::Max}},
      {Pool{{}, window, Pooling::Mean}},
      {ShareAbove{{}, image}},
      {Root{{}, image}},
      {Dropout{{}, image, 1}},
      {BeginResidual{{}, image}, square, EndResidual{{}, image}},
      {Flatten{{}, image}},
      {Cells{{}, image, 9}},
      {Softmax{{}, 5}},
      {UnscaleOutputs{{}, 6}},
  };
  for (int kind = 0; kind < 5; ++kind) lists.push_back({BiasActivation{{}, image, static_cast<Activation>(kind), 0}});
  return lists;
}

// With every feature: offsets, factors, each kind of tail, and log terms.
Scaling awkwardScaling(Extent extent, Role role) {
  Scaling scaling(extent, role);
  for (Index i = 0; i < extent.size(); ++i) {
    scaling.setElement(i, 0.1 * static_cast<double>(i % 5), i % 2 == 0 ? 0.2 : 2);
    scaling.setTail(i, static_cast<Scaling::Tail>(i % 3));
  }
  std::vector<NamedArray> logTerms;
  scaling.logTerms().list(logTerms, "input", {extent.size()});
  for (const NamedArray& array : logTerms) std::fill_n(std::get<float*>(array.data), extent.size() / 2, 0.5F);
  scaling.declare(Scaling::State::Learned);
  return scaling;
}

// Checks all the derivatives of a list against central differences of its forward pass.
class DerivativeCheck {
 public:
  DerivativeCheck(Operations list, Index weightCount, Index samples)
      : list_(list),
        samples_(samples),
        inputScaling_(awkwardScaling(outputOf(list.front()), Role::Inputs)),
        targetScaling_(awkwardScaling(outputOf(list.back()), Role::Targets)),
        pass_(footprintOf(list), samples),
        x_(normals<double>(samples * inputOf(list.front()).size(), 1)),
        weights_(normals<double>(weightCount, 2)),
        dy_(normals<double>(samples * outputOf(list.back()).size(), 3)) {
    scale(weights_.data(), 0.4, weightCount);
  }

  void run() {
    expectTangents();
    expectAdjoints();
    expectSampleGradients();
  }

 private:
  static constexpr double nudge = 1e-6;
  static constexpr double tolerance = 1e-6;

  static Footprint footprintOf(Operations list) {
    Footprint footprint;
    footprint.cover(list);
    return footprint;
  }

  Numbers forward(const Numbers& x, const Numbers& weights) {
    const double* y = pass_.forward(
        list_, {samples_, weights.data(), {0.25F, 5}, nullptr, &inputScaling_, &targetScaling_}, x.data());
    return {y, y + dy_.size()};
  }

  // The change of the output along a change of the input and the weights.
  Numbers difference(const Numbers& dx, const Numbers& direction) {
    const auto at = [&](double step) {
      Numbers x = x_;
      Numbers weights = weights_;
      addScaled(x.data(), x.data(), step, dx.data(), std::ssize(x));
      addScaled(weights.data(), weights.data(), step, direction.data(), std::ssize(weights));
      return forward(x, weights);
    };
    Numbers change = at(nudge);
    addScaled(change.data(), change.data(), -1.0, at(-nudge).data(), std::ssize(change));
    scale(change.data(), 1 / (2 * nudge), std::ssize(change));
    return change;
  }

  void expectTangents() {
    for (const auto [movesInput, movesWeights] : {std::array{true, false}, {false, true}, {true, true}}) {
      const Numbers dx = movesInput ? normals<double>(std::ssize(x_), 4) : Numbers(x_.size());
      const Numbers direction = movesWeights ? normals<double>(std::ssize(weights_), 5) : Numbers(weights_.size());
      const Numbers expected = difference(dx, direction);
      forward(x_, weights_);
      const double* dy = pass_.tangent(movesInput ? dx.data() : nullptr, movesWeights ? direction.data() : nullptr);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        ASSERT_NEAR(dy != nullptr ? dy[i] : 0, expected[i], tolerance * (1 + std::abs(expected[i]))) << "tangent " << i;
      }
    }
  }

  void expectAdjoints() {
    forward(x_, weights_);
    // The second pass adds to the first's.
    Numbers twice(weights_.size());
    pass_.backward(dy_.data(), {twice.data(), Write::Replace});
    const double* result = pass_.backwardToInput(dy_.data(), {twice.data(), Write::Add});
    const Numbers dx(result, result + x_.size());
    for (std::size_t i = 0; i < x_.size() + weights_.size(); ++i) {
      Numbers ofInput(x_.size());
      Numbers ofWeights(weights_.size());
      const bool isInput = i < x_.size();
      (isInput ? ofInput[i] : ofWeights[i - x_.size()]) = 1;
      const double expected = dot(dy_.data(), difference(ofInput, ofWeights).data(), std::ssize(dy_));
      ASSERT_NEAR(isInput ? dx[i] : twice[i - x_.size()] / 2, expected, tolerance * (1 + std::abs(expected)))
          << (isInput ? "input " : "weight ") << (isInput ? i : i - x_.size());
    }
  }

  // Each sample's gradient is the block's with the other samples silenced.
  void expectSampleGradients() {
    const Index size = std::ssize(weights_);
    const Extent out = outputOf(list_.back());
    forward(x_, weights_);
    Numbers each(samples_ * size);
    pass_.backward(dy_.data(), {.values = each.data(), .sampleStride = size});
    for (Index s = 0; s < samples_; ++s) {
      Numbers own(dy_.size());
      copyMatrix<double>(sampleIn(own.data(), out, s, samples_), sampleIn(dy_.data(), out, s, samples_));
      Numbers expected(size);
      pass_.backward(own.data(), {expected.data()});
      for (Index i = 0; i < size; ++i) ASSERT_NEAR(each[s * size + i], expected[i], 1e-11) << "sample " << s;
    }
  }

  Operations list_;
  Index samples_;
  Scaling inputScaling_;
  Scaling targetScaling_;
  Pass<double> pass_;
  Numbers x_;
  Numbers weights_;
  Numbers dy_;
};

TEST(Operation, EveryKindHasAnExample) {
  std::set<std::size_t> kinds;
  for (const List& list : exampleLists()) {
    for (const Operation& operation : list) kinds.insert(operation.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Operation>);
}

TEST(Operation, DerivativesMatchFiniteDifferences) {
  constexpr Index enoughWeights = 64;
  int index = 0;
  for (const List& list : exampleLists()) {
    SCOPED_TRACE(index++);
    for (const Index samples : {1, 3}) DerivativeCheck(list, enoughWeights, samples).run();
  }
}

TEST(Operation, DerivativesOfWholeNetworksMatchFiniteDifferences) {
  int index = 0;
  for (const NetworkSpec& spec : everyKindOfNetwork()) {
    SCOPED_TRACE(index++);
    const Architecture architecture(spec);
    DerivativeCheck(architecture.operations(), architecture.parameterCount(), index % 5 == 0 ? 1 : 3).run();
  }
}

TEST(Operation, EachTakesTheShapeThatTheOneBeforeGives) {
  for (const NetworkSpec& spec : everyKindOfNetwork()) {
    const Architecture architecture(spec);
    Extent extent = architecture.input().flat();
    for (const Operation& operation : architecture.operations()) {
      ASSERT_EQ(inputOf(operation), extent);
      extent = outputOf(operation);
    }
    EXPECT_EQ(extent, architecture.output().flat());
  }
}

TEST(Operation, ScalingIsTheSameInFloatsAndDoubles) {
  const Extent extent{2, 3, 4};
  const Scaling scaling = awkwardScaling(extent, Role::Inputs);
  const std::vector<float> raw = normals<float>(extent.size(), 1);
  std::vector<float> floats(raw.size());
  Numbers doubles(raw.size());
  scaling.apply(sampleIn(floats.data(), extent, 0, 1), raw.data());
  scaling.apply(sampleIn(doubles.data(), extent, 0, 1), Numbers(raw.begin(), raw.end()).data());
  for (std::size_t i = 0; i < raw.size(); ++i) EXPECT_NEAR(floats[i], doubles[i], 1e-5);
}

}  // namespace
}  // namespace modenet
