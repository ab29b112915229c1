#include "allocation_counter.h"
#include "eigen_support.h"
#include "modenet/network/initial_weights.h"
#include "modenet/network/matrix_net.h"
#include "support.h"

namespace modenet {
namespace {

// Three classes of 12×14 noise, each with its own bright row.
struct Stripes {
  explicit Stripes(Index count, std::uint64_t seed = 1) : x(normals<float>(count * 168, seed)), y(count) {
    for (Index i = 0; i < count; ++i) {
      y[i] = static_cast<float>(i % 3);
      asArray(&x[i * 168 + i % 3 * 14], 14) += 2;
    }
  }
  [[nodiscard]] Samples samples() const { return {.count = std::ssize(y), .inputs = x.data(), .targets = y.data()}; }

  std::vector<float> x;
  std::vector<float> y;
};

NetworkSpec classifier() { return {{12, 14}, {{{16, 16}}, {{16, 16}}}, {3}, true}; }

void finish(Training& training) {
  while (!training.finished()) training.resume(Deadline(0));
}

FitOptions lasting(Index epochs, Optimizer optimizer = Optimizer::Adam) {
  FitOptions options;
  options.epochs = epochs;
  options.optimizer = optimizer;
  return options;
}

TEST(Training, EveryOptimizerLearnsAndAllocatesNothing) {
  const Stripes train(300);
  const Stripes test(90, 2);
  ThreadPool pool(3);
  for (const Optimizer optimizer : {Optimizer::Adam, Optimizer::Sgd, Optimizer::Kaczmarz}) {
    MatrixNet net(classifier(), {}, pool);
    FitOptions options = lasting(4, optimizer);
    options.patience = 4;
    options.augment = AugmentOptions{0.01, 1, 0.01};
    options.dropout = 0.05;
    const auto training = net.startFit(train.samples(), test.samples(), options);
    const std::size_t before = allocationCount();
    finish(*training);
    EXPECT_EQ(allocationCount(), before);
    EXPECT_GE(net.evaluate(test.samples()).correct, 85);
  }
}

TEST(Training, WindowsLearnPreconditionedAndAllocateNothing) {
  const Stripes train(300);
  const Stripes test(90, 2);
  ThreadPool pool(3);
  NetworkSpec spec = classifier();
  spec.layers = {{.window = WindowSpec{.size = {3}, .channels = 8}},
                 {.window = WindowSpec{.size = {2}, .pooling = Pooling::Max}}};
  MatrixNet net(spec, {}, pool);
  FitOptions options = lasting(6);
  options.precondition = true;
  options.augment = AugmentOptions{};
  const auto training = net.startFit(train.samples(), {}, options);
  const std::size_t before = allocationCount();
  finish(*training);
  EXPECT_EQ(allocationCount(), before);
  EXPECT_GE(net.evaluate(test.samples()).correct, 85);
}

TEST(Training, RepeatsExactlyAndThreadsChangeOnlyRounding) {
  const Stripes train(128);
  const auto weightsWith = [&](int threads, double slice) {
    ThreadPool pool(threads);
    MatrixNet net(classifier(), {}, pool);
    FitOptions options = lasting(2, Optimizer::Sgd);
    options.batchSize = 64;
    const auto training = net.startFit(train.samples(), {}, options);
    while (!training->finished()) training->resume(Deadline(slice));
    return net.model().weights;
  };
  const auto threaded = weightsWith(4, 0);
  const auto single = weightsWith(1, 0);
  EXPECT_EQ(threaded, weightsWith(4, 10));
  EXPECT_NE(threaded, single);
  for (std::size_t i = 0; i < single.size(); ++i) ASSERT_NEAR(threaded[i], single[i], 1e-4);
}

TEST(Prediction, OfOneLargeSampleIsTheSameOnSeveralThreads) {
  for (const NetworkSpec& spec :
       {NetworkSpec{{150, 131}, {{{70, 90}}, {{300}}}, {5}}, {{2, 97, 120}, {{{3, 80, 41}}}, {5}}}) {
    const auto outputsWith = [&](int threads) {
      ThreadPool pool(threads);
      MatrixNet net(spec, {}, pool);
      const auto x = normals<float>(net.architecture().input().size(), 1);
      Eigen::ArrayXf outputs(5);
      net.predict({{.count = 1, .inputs = x.data()}}, outputs.data());
      return outputs;
    };
    const Eigen::ArrayXf single = outputsWith(1);
    EXPECT_GT(single.matrix().norm(), 0);
    for (const int threads : {2, 7}) EXPECT_TRUE(outputsWith(threads).isApprox(single, 1e-4F)) << threads;
  }
}

TEST(Training, ABatchTakenInRoundsIsOneStep) {
  const Stripes train(2000);
  ThreadPool pool(1);
  MatrixNet inRounds(classifier(), {}, pool);
  MatrixNet atOnce(classifier(), {}, pool);
  FitOptions options = lasting(1, Optimizer::Sgd);
  options.batchSize = 2000;
  options.learningRate = 0.1;
  options.labelSmoothing = options.dropout = 0;
  options.shuffle = false;
  const auto training = inRounds.startFit(train.samples(), {}, options);
  training->resume(Deadline(0));
  EXPECT_LT(training->totals().samples, 2000);
  finish(*training);
  atOnce.partialFit(train.samples(), options);
  for (std::size_t i = 0; i < atOnce.model().weights.size(); ++i)
    ASSERT_NEAR(inRounds.model().weights[i], atOnce.model().weights[i], 1e-5);
}

TEST(Training, DivergenceKeepsWeightsThatWork) {
  const Stripes train(96);
  ThreadPool pool(2);
  for (const double rate : {1e3, 1e12, 1e38}) {
    MatrixNet net(classifier(), {}, pool);
    FitOptions options = lasting(20, Optimizer::Sgd);
    options.learningRate = rate;
    const auto training = net.startFit(train.samples(), {}, options);
    expectError(ErrorKind::Divergence, "Learning diverged", [&] { finish(*training); });
    EXPECT_LT(net.evaluate(train.samples()).meanLoss(), 2);
  }
}

TEST(InitialWeights, AreOrthogonalAndFollowTheSeed) {
  const Architecture architecture({{9, 5}, {{{6, 5}}}, {2}, true});
  const auto weights = initialWeights(architecture, 4);
  const Eigen::Map<const Matrix<float>> a(weights.data(), 6, 9);
  EXPECT_LT((a.lazyProduct(a.transpose()) - Matrix<float>::Identity(6, 6)).norm(), 1e-5);
  EXPECT_EQ(weights, initialWeights(architecture, 4));
  EXPECT_NE(weights, initialWeights(architecture, 5));
}

}  // namespace
}  // namespace modenet
