#include "modenet/dynamic/fit/imitation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "modenet/core/random.h"
#include "modenet/dynamic/fit/identification.h"

namespace modenet::identification {
namespace {

// So many runs cover two or three parameters, and are long enough for most systems to settle several times.
constexpr Index lessonCount = 24;
constexpr Index examCount = 8;
constexpr Index lessonSteps = 400;
// Without records, each input jumps at random, and holds its values for about this long: from run to run, any of these.
constexpr double shortestHold = 3;
constexpr double longestHold = 40;

// Runs of a model, which own their arrays.
class Lessons {
 public:
  // The inputs are pieces of those of `given`, if there are any.
  Task record(DynamicModel& model, std::span<const Record> given, Index count, Random& random) {
    const auto [axes, inputs, outputs] = model.channels();
    values_.resize(count * (axes + lessonSteps * (inputs + outputs)));
    double* free = values_.data();
    for (Index k = 0; k < count; ++k) {
      co_await nextStep;
      Record lesson{lessonSteps, {free, true, true}, free + axes};
      for (Index axis = 0; axis < axes; ++axis) *free++ = drawParameter(model.network(), axis, random);
      if (given.empty()) {
        drawInputs(model, free, random);
      } else {
        const Record& source = given[k % std::ssize(given)];
        lesson.steps = std::min(source.steps, lessonSteps);
        lesson.inputs = source.inputs + random.below(source.steps - lesson.steps + 1) * inputs;
      }
      free += lessonSteps * inputs;
      model.simulate(lesson, 0, free);
      lesson.outputs = free;
      free += lessonSteps * outputs;
      records.push_back(lesson);
    }
  }

  std::vector<Record> records;

 private:
  // Denser near the ends, where a polynomial is least sure.
  static double drawParameter(const VaryingModel& network, Index axis, Random& random) {
    const std::vector<double>& knots = network.layers()[0].axes[axis].knots();
    const double share = (1 + std::cos(random.uniform(0, std::numbers::pi))) / 2;
    return network.columns().transforms[axis].invert(std::lerp(knots.front(), knots.back(), share));
  }

  // With the mean and the variance of the inputs that the model was fitted to.
  static void drawInputs(const DynamicModel& model, double* to, Random& random) {
    const Scaling& scaling = model.network().local()->inputScaling;
    const Index width = model.lags().inputs();
    const double hold = shortestHold * std::pow(longestHold / shortestHold, random.uniform());
    for (Index i = 0; i < lessonSteps * width; ++i) {
      const Index column = model.lags().firstTap() + i % width;
      const double level =
          scaling.offset(column) + std::numbers::sqrt3 * random.uniform(-1, 1) / scaling.factor(column);
      to[i] = i < width || random.uniform(0, hold) < 1 ? level : to[i - width];
    }
  }

  std::vector<double> values_;
};

Task findError(DynamicModel& model, std::span<const Record> records, std::optional<double>& error) {
  if (records.empty()) co_return;
  ErrorSums sums(model.lags().outputs);
  for (const Record& record : records) {
    co_await nextStep;
    model.addErrors(record, model.givenOf(record.steps), sums);
  }
  error = sums.errors().relativeError;
}

}  // namespace

DynamicOptions optionsToReduce(const DynamicModel& model, const Reduction& reduction, DynamicOptions options) {
  const VaryingModel& network = model.network();
  const Lags& lags = model.lags();
  options.limitRanks(ranksOf(network.truncated(reduction).model.layers()));
  options.grid = network.grid();
  options.columns = network.columns();
  options.members = lags.members;
  if (lags.isWholeState) {
    options.inputLags = lags.inputLags;
    options.outputLags = lags.outputLags;
    options.order.reset();
  }
  const std::vector<LayerSpec>& layers = network.local()->architecture.spec().layers;
  if (layers.empty()) {
    options.hidden = 0;
  } else {
    options.activation = layers[0].activation;
  }
  return options;
}

Task imitate(DynamicJob& job, DynamicModel teacher) {
  const std::vector<Record> given = job.records;
  Random random(job.options.seed);
  Lessons lessons;
  Lessons exams;
  co_await lessons.record(teacher, given, lessonCount, random);
  co_await exams.record(teacher, given, examCount, random);
  job.records.insert(job.records.end(), lessons.records.begin(), lessons.records.end());
  co_await identify(job);
  if (!job.model) co_return;
  job.report.trainingError.reset();
  co_await findError(*job.model, given, job.report.trainingError);
  co_await findError(*job.model, exams.records, job.report.reductionError);
}

}  // namespace modenet::identification
