#include "modenet/dynamic/fit/dynamic_fit.h"
#include "modenet/dynamic/fit/free_run.h"
#include "modenet/dynamic/linearization.h"
#include "support.h"

namespace modenet {
namespace {

// A simulated first-order lag, whose pole is the parameter. It moves by `drift` in each step.
struct Response {
  Response(double pole, std::uint64_t seed, double drift = 0)
      : inputs(normals<double>(150, seed)), poles(drift == 0 ? 1 : inputs.size(), pole), outputs(inputs.size()) {
    for (std::size_t t = 1; t < inputs.size(); ++t) {
      pole += drift;
      if (drift != 0) poles[t] = pole;
      outputs[t] = pole * outputs[t - 1] + (1 - pole) * inputs[t];
    }
  }
  [[nodiscard]] Record record() const {
    return {std::ssize(inputs), {poles.data(), poles.size() == 1}, inputs.data(), outputs.data()};
  }

  std::vector<double> inputs;
  std::vector<double> poles;
  std::vector<double> outputs;
};

std::vector<Record> recordsOf(const std::vector<Response>& responses) {
  std::vector<Record> records(responses.size());
  std::ranges::transform(responses, records.begin(), &Response::record);
  return records;
}

constexpr Channels oneOfEach{1, 1, 1};

TEST(DynamicModel, RunsFreeAndLinearizesAtANewOperatingPoint) {
  const std::vector<Response> measured{{0.3, 1}, {0.5, 2}, {0.7, 3}, {0.9, 4}};
  ThreadPool pool(2);
  DynamicFit fit(recordsOf(measured), oneOfEach, {.hidden = 0}, pool);
  while (!fit.finished()) fit.resume(Deadline(1));
  DynamicModel model = fit.model();
  EXPECT_EQ(fit.report().order, 1);

  const Response unseen(0.6, 5);
  std::vector<double> run(unseen.outputs.size(), NAN);
  run[0] = unseen.outputs[0];
  model.simulate(unseen.record(), 1, run.data());
  for (std::size_t t = 0; t < run.size(); ++t) ASSERT_NEAR(run[t], unseen.outputs[t], 1e-3) << t;
  EXPECT_LT(model.evaluate(std::array{unseen.record()}).relativeError, 1e-3);

  const double input = 0.5;
  const Linearization near = linearize(model, unseen.record().points, &input);
  EXPECT_NEAR(near.matrices.data()[0], 0.6, 1e-3);
  EXPECT_NEAR(near.output[0], input, 1e-3);

  expectError(ErrorKind::Value, "Parameter 0 (p[0]) is 2",
              [&] { model.simulate(Response(2, 1).record(), 0, run.data()); });
  expectError(ErrorKind::Shape, "do not match", [&] { DynamicModel(model.network(), {.outputLags = 9}, {0}); });
}

TEST(DynamicFit, GivesTheSameModelOnAnyNumberOfThreads) {
  std::vector<Response> measured{{0.5, 1}};
  for (double& value : measured[0].outputs) value = std::tanh(2 * value);
  const auto runOn = [&](int threads) {
    ThreadPool pool(threads);
    DynamicFit fit(recordsOf(measured), {0, 1, 1}, {.order = 1, .hidden = 3, .members = 2}, pool);
    while (!fit.finished()) fit.resume(Deadline(1));
    EXPECT_LT(fit.report().heldOutError.value_or(NAN), fit.report().linearError.value_or(NAN) / 2);
    std::vector<double> run(measured[0].outputs.size());
    fit.model().simulate(measured[0].record(), 0, run.data());
    return run;
  };
  EXPECT_EQ(runOn(1), runOn(3));
}

// With the pieces' starts at their best, the normal equations hold the slope of the loss that is left.
void expectSlopesOfLoss(const identification::Structure& structure, double drift) {
  using namespace identification;
  std::vector<Response> measured{{0.3, 1, drift}, {0.5, 2, drift}, {0.7, 3, drift}};
  measured[1].outputs[40] = NAN;
  const std::vector<Record> records = recordsOf(measured);
  const std::vector<Stretch> stretches{{0, 60, 0}, {0, 60, 1}, {0, 45, 2}};
  Signals signals = Signals::copyOf(records, stretches, oneOfEach);
  const Schedule schedule(records, 1, {}, {}, {});
  for (Task task = signals.standardize(schedule); !task.finished();) task.step();

  Member member(structure);
  member.weights = normals<double>(structure.weightCount(), 7);
  for (double& weight : member.weights) weight *= 0.02;
  for (Index state = structure.firstFed(); state < structure.steps() && structure.outputLags == 1; ++state)
    member.weightOf({Link::Kind::State, state, 0, Link::Kind::Step, state, 0}) =
        -0.3 - 0.2 * static_cast<double>(state);
  // This keeps the starts near zero, and so away from the kinks at their limits.
  member.redundancy = 100;
  ThreadPool pool(1);
  FreeRunProblem problem(member, signals, {30, 0, std::vector<double>(member.weights.size())}, pool);
  std::vector<double> theta = member.weights;
  const Tensor* sums = nullptr;
  for (int round = 0; round < 30; ++round) {
    for (sums = nullptr; sums == nullptr;) sums = problem.linearize(theta.data());
  }

  const Index count = std::ssize(theta);
  std::vector<double> pulled(count);
  problem.loss(theta.data());
  problem.pullBack(theta.data(), pulled.data());
  constexpr double step = 1e-6;
  for (Index i = 0; i < count; ++i) {
    theta[i] += step;
    const double above = problem.loss(theta.data());
    theta[i] -= 2 * step;
    const double slope = (above - problem.loss(theta.data())) / (2 * step) * problem.rows() / 2;
    theta[i] += step;
    const double tolerance = 1e-3 * (std::abs(slope) + 1);
    EXPECT_NEAR(sums->data()[count * (count + 1) + i], slope, tolerance) << i;
    EXPECT_NEAR(pulled[i], slope, tolerance) << i;
  }
}

TEST(FreeRunProblem, AgreesWithFiniteDifferences) {
  for (const double drift : {0.0, 1e-3}) {
    SCOPED_TRACE(drift);
    expectSlopesOfLoss({.taps = {{0, 0}, {0, 1}}, .terms = 2}, drift);
    expectSlopesOfLoss({.taps = {{0, 0}}, .terms = 2, .unitTerms = 2, .units = 3, .unitParameters = 1}, drift);
    expectSlopesOfLoss({.hiddenStates = 1, .readsOut = true, .taps = {{0, 0}}, .units = 2}, drift);
  }
}

}  // namespace
}  // namespace modenet
