#include <emscripten/bind.h>

#include <memory>

#include "guard.h"
#include "modenet/core/error.h"
#include "modenet/teach/banks.h"
#include "modenet/teach/teaching.h"
#include "network_options.h"
#include "operations.h"
#include "runtime.h"
#include "tensors.h"

// The TypeScript side keeps the examples and their names, and has checked every sample that comes here.
namespace modenet::embind {
namespace {

constexpr std::array sampleKindNames{"series", "stroke", "image", "vector"};

// A row of the table by which samples are passed.
struct PlacedSample {
  std::int32_t address, type, channels, rows, cols, label;

  [[nodiscard]] Sample sample() const { return {valuesAt(address, type), {channels, rows, cols}}; }
};

SampleKind readSampleKind(const Option& kind) {
  return kind.required("a kind of sample").choice<SampleKind>(sampleKindNames).value_or(SampleKind::Series);
}

Classifier::Layout readLayout(const val& object) {
  Options options(object);
  const auto count = [&](const char* name) { return options[name].integer().value_or(0); };
  return {{readSampleKind(options["kind"]), count("channels"), count("places")},
          count("classes"),
          count("landmarks"),
          options["seed"].seed().value_or(1)};
}

std::unique_ptr<Classifier> createClassifier(val layout) { return std::make_unique<Classifier>(readLayout(layout)); }

val layoutOf(Classifier& classifier) {
  const auto& [form, classes, landmarks, seed] = classifier.layout();
  return object({{"channels", form.channels}, {"places", form.places}, {"classes", classes}, {"landmarks", landmarks}});
}

float classifySample(Classifier& classifier, Address sample, Address probabilities) {
  return classifier.classify(at<PlacedSample>(sample)->sample(), at<float>(probabilities));
}

val classifierArrays(Classifier& classifier, bool drawn) {
  return windowsOn(drawn ? classifier.drawnArrays() : classifier.arrays());
}
void declareArrays(Classifier& classifier) { classifier.declare(); }

val branchesOf(Classifier& classifier) {
  return listOf(classifier.bank().branches, [](const FeatureBank::Branch& branch) {
    return object(
        {{"first", branch.first},
         {"input", fromExtent(branch.input)},
         {"output", fromExtent(branch.output())},
         {"operations", describeOperations(branch.operations, [](Index offset) { return join({"bank.", offset}); })}});
  });
}

// Gives [channels, places].
val shapeSample(val layout, Address sample) {
  const Form form = readLayout(layout).form;
  Tensor shaped({form.places, form.channels});
  form.shape(shaped.data(), at<PlacedSample>(sample)->sample());
  return fromTensor(shaped.transposed());
}

// What stands for the steps before the bank, in a model that is exported for one length.
val stepsForLength(int from, int to) {
  std::array<float, durationValues> duration{};
  describeDuration(duration.data(), from);
  return object({{"resampling", fromTensor(resamplingMatrix(from, to))},
                 {"duration", copyOf(std::vector<double>(duration.begin(), duration.end()))}});
}

std::unique_ptr<Teaching> startTeaching(val object, int count, Address table) {
  const Classifier::Layout layout = readLayout(object);
  std::vector<Example> examples;
  for (const PlacedSample& placed : std::span(at<PlacedSample>(table), count))
    examples.push_back({placed.sample(), placed.label});
  return std::make_unique<Teaching>(layout.form.kind, std::move(examples), layout.classes, layout.seed, pool());
}

double resumeTeaching(Teaching& teaching, double seconds) {
  teaching.resume(Deadline(seconds));
  return teaching.fraction();
}

std::unique_ptr<Classifier> takeClassifier(Teaching& teaching) { return teaching.takeClassifier(); }

val leftOutProbabilities(Teaching& teaching) {
  const std::span<const float> probabilities = teaching.leftOutProbabilities();
  return val(emscripten::typed_memory_view(probabilities.size(), probabilities.data()));
}

}  // namespace

EMSCRIPTEN_BINDINGS(classifier) {
  emscripten::class_<Classifier>("Classifier")
      .function("layout", guarded<layoutOf>)
      .function("classify", guarded<classifySample>)
      .function("arrays", guarded<classifierArrays>)
      .function("declare", guarded<declareArrays>)
      .function("branches", guarded<branchesOf>);
  emscripten::class_<Teaching>("Teaching")
      .function("resume", guarded<resumeTeaching>)
      .function("takeClassifier", guarded<takeClassifier>)
      .function("leftOutProbabilities", guarded<leftOutProbabilities>);
  emscripten::function("createClassifier", guarded<createClassifier>);
  emscripten::function("startTeaching", guarded<startTeaching>);
  emscripten::function("shapeSample", guarded<shapeSample>);
  emscripten::function("stepsForLength", guarded<stepsForLength>);
}

}  // namespace modenet::embind
