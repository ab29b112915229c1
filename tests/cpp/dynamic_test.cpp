#include "modenet/dynamic/dynamic_fit.h"
#include "support.h"

namespace modenet {
namespace {

// A simulated first-order lag, whose pole is the parameter.
struct Response {
  Response(double at, std::uint64_t seed) : pole(at), inputs(normals<double>(150, seed)), outputs(inputs.size()) {
    for (std::size_t t = 1; t < inputs.size(); ++t) outputs[t] = pole * outputs[t - 1] + (1 - pole) * inputs[t];
  }
  [[nodiscard]] Record record() const { return {std::ssize(inputs), {&pole, true}, inputs.data(), outputs.data()}; }

  double pole;
  std::vector<double> inputs;
  std::vector<double> outputs;
};

TEST(DynamicModel, RunsFreeAtANewOperatingPoint) {
  const std::vector<Response> measured{{0.3, 1}, {0.5, 2}, {0.7, 3}, {0.9, 4}};
  std::vector<Record> records(measured.size());
  std::ranges::transform(measured, records.begin(), &Response::record);
  ThreadPool pool(2);
  const Lags lags{.inputLags = 0, .outputLags = 1};
  DynamicFit fit(records, 1, lags, {.local = {{2}, {{{4}, Activation::Tanh}}, {1}}}, pool);
  while (!fit.job().finished()) fit.job().resume(Deadline(1));
  DynamicModel model = fit.model();

  const Response unseen(0.6, 5);
  std::vector<double> run(unseen.outputs.size(), NAN);
  model.simulate(unseen.record(), 0, run.data());
  for (std::size_t t = 0; t < run.size(); ++t) ASSERT_NEAR(run[t], unseen.outputs[t], 0.02) << t;
  EXPECT_LT(model.evaluate(std::array{unseen.record()}).relativeError, 0.02);
  expectError(ErrorKind::Value, "Parameter 0 (p[0]) is 2",
              [&] { model.simulate(Response(2, 1).record(), 0, run.data()); });
  expectError(ErrorKind::Shape, "do not match", [&] { DynamicModel(model.network(), {}, {0}); });
}

}  // namespace
}  // namespace modenet
