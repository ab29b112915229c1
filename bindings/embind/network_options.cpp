#include "network_options.h"

#include "modenet/core/error.h"
#include "modenet/network/presets.h"

namespace modenet::embind {
namespace {

constexpr std::array headNames{"dense", "bilinear", "cells"};
constexpr std::array paddingNames{"same", "valid"};
constexpr std::array presetNames{"fast", "accurate"};
constexpr std::array scheduleNames{"linear", "cosine", "constant"};
constexpr std::array balancedName{"balanced"};
constexpr const char* aShape = "a shape, such as [28, 28]";

Shape readShape(const Option& shape) {
  return shape.required(aShape).isNumber() ? Shape{shape.integer().value_or(0)} : shape.integers();
}

Shape readShapeIfGiven(const Option& shape) { return shape.given() ? readShape(shape) : Shape(); }

WindowSpec readWindow(Options& options, const Option& size, std::optional<Pooling> pooling) {
  WindowSpec window{.size = readShapeIfGiven(size), .stride = readShapeIfGiven(options["stride"]), .pooling = pooling};
  if (size.given() && window.size.empty()) size.refuse("a size, such as 9 or [3, 3]");
  window.padding = options["padding"].choice<Padding>(paddingNames).value_or(pooling ? Padding::Valid : Padding::Same);
  if (pooling) return window;
  window.channels = options["channels"].required("the number of filters").integer().value_or(0);
  window.dilation = readShapeIfGiven(options["dilation"]);
  return window;
}

LayerSpec readLayer(const Option& item, LayerSpec layer) {
  if (item.isList() || item.isNumber()) {
    layer.shape = readShape(item);
    return layer;
  }
  Options options(item);
  const Option shape = options["shape"];
  const Option size = options["window"];
  const auto pooling = options["pool"].choice<Pooling>(poolingNames);
  if (size.given() || pooling) layer.window = readWindow(options, size, pooling);
  if (pooling) layer = {.activation = Activation::Identity, .bias = false, .window = layer.window};
  layer.activation = options["activation"].choice<Activation>(activationNames).value_or(layer.activation);
  layer.bias = options["bias"].flag().value_or(layer.bias);
  layer.residual = options["residual"].flag().value_or(false);
  options.finish();
  layer.shape = layer.window ? readShapeIfGiven(shape) : readShape(shape);
  return layer;
}

val optionsOfLayer(const LayerSpec& layer) {
  val options = object({{"shape", layer.shape},
                        {"activation", nameOf(layer.activation, activationNames)},
                        {"bias", layer.bias},
                        {"residual", layer.residual}});
  if (!layer.window) return options;
  const WindowSpec& window = *layer.window;
  for (const auto& [name, sizes] :
       {std::pair{"window", &window.size}, {"stride", &window.stride}, {"dilation", &window.dilation}}) {
    if (!sizes->empty()) options.set(name, toValue(*sizes));
  }
  options.set("padding", toValue(nameOf(window.padding, paddingNames)));
  options.set(window.pooling ? "pool" : "channels",
              window.pooling ? toValue(nameOf(*window.pooling, poolingNames)) : toValue(window.channels));
  return options;
}

void readOutput(const Option& output, NetworkSpec& spec) {
  constexpr const char* expected = "{ classes } or { shape }";
  Options options(output.required(expected));
  const auto classes = options["classes"].integer();
  const Option shape = options["shape"];
  spec.headActivation = options["activation"].choice<Activation>(activationNames).value_or(Activation::Identity);
  options.finish();
  if (classes.has_value() == shape.given()) output.refuse(expected);
  spec.classifies = classes.has_value();
  spec.output = classes ? Shape{*classes} : readShape(shape);
  if (classes) requireValue(*classes >= 2, "output.classes", static_cast<double>(*classes), "at least 2");
}

std::optional<AugmentOptions> readAugmentation(const Option& augment) {
  if (!augment.given() || augment.isFlag())
    return augment.flag().value_or(false) ? std::optional(AugmentOptions()) : std::nullopt;
  Options options(augment);
  const AugmentOptions result{options["shift"].number(), options["rotation"].number(), options["scale"].number(),
                              options["gain"].number(), options["noise"].number()};
  options.finish();
  return result;
}

}  // namespace

std::vector<LayerSpec> readLayers(const Option& layers, const LayerSpec& defaults) {
  std::vector<LayerSpec> result;
  for (const Option& item : layers.items()) result.push_back(readLayer(item, defaults));
  return result;
}

NetworkSpec readSpec(Options& options) {
  const Option input = options["input"];
  const Option output = options["output"];
  const Option layers = options["layers"];
  const auto preset = options["preset"].choice<Preset>(presetNames);
  const auto head = options["head"].choice<Head>(headNames);
  LayerSpec defaults;
  defaults.activation = options["activation"].choice<Activation>(activationNames).value_or(defaults.activation);
  defaults.bias = options["bias"].flag().value_or(defaults.bias);
  // A misspelt name explains a missing one better than the other way round.
  options.finish();

  NetworkSpec spec{.input = readShape(input), .headBias = defaults.bias};
  readOutput(output, spec);
  spec.head = head.value_or(defaultHead(spec));
  spec.layers =
      layers.given() ? readLayers(layers, defaults) : presetLayers(preset.value_or(Preset::Fast), spec, defaults);
  return spec;
}

MatrixNet::Options readNetOptions(Options& options) {
  MatrixNet::Options net;
  net.seed = options["seed"].seed().value_or(net.seed);
  net.optimizer = options["optimizer"].choice<Optimizer>(optimizerNames).value_or(net.optimizer);
  net.scaling = options["scaling"].flag().value_or(net.scaling);
  return net;
}

void readStepOptions(Options& options, StepOptions& step, bool* balanceClasses) {
  step.optimizer = options["optimizer"].choice<Optimizer>(optimizerNames);
  step.batchSize = options["batchSize"].integer();
  step.learningRate = options["learningRate"].number();
  step.momentum = options["momentum"].number();
  step.weightDecay = options["weightDecay"].number();
  step.smoothing = options["smoothing"].number();
  step.augment = readAugmentation(options["augment"]);
  step.dropout = options["dropout"].number();
  step.labelSmoothing = options["labelSmoothing"].number();
  const Option classWeights = options["classWeights"];
  if (balanceClasses != nullptr && classWeights.isString()) {
    *balanceClasses = classWeights.choice<int>(balancedName).has_value();
  } else {
    for (const double weight : classWeights.numbers()) step.classWeights.push_back(static_cast<float>(weight));
  }
}

FitOptions readFitOptions(const val& object) {
  Options options(object);
  FitOptions fit;
  readStepOptions(options, fit, &fit.balanceClasses);
  fit.precondition = options["precondition"].flag();
  fit.epochs = options["epochs"].integer();
  fit.schedule = options["schedule"].choice<Schedule>(scheduleNames).value_or(fit.schedule);
  fit.warmup = options["warmup"].number();
  fit.shuffle = options["shuffle"].flag().value_or(fit.shuffle);
  fit.patience = options["patience"].integer();
  if (const Option validation = options["validation"]; validation.isNumber())
    fit.validationFraction = validation.number().value_or(0);
  options.allow({"signal", "onProgress"});
  options.finish();
  return fit;
}

val toOptions(const NetworkSpec& spec, const MatrixNet::Options& options) {
  const val layers = listOf(spec.layers, optionsOfLayer);
  const Property size = spec.classifies ? Property("classes", spec.output[0]) : Property("shape", spec.output);
  return object({{"input", spec.input},
                 {"layers", layers},
                 {"output", object({size, {"activation", nameOf(spec.headActivation, activationNames)}})},
                 {"head", nameOf(spec.head, headNames)},
                 {"bias", spec.headBias},
                 {"optimizer", nameOf(options.optimizer, optimizerNames)},
                 {"scaling", options.scaling},
                 {"seed", static_cast<double>(static_cast<std::int64_t>(options.seed))}});
}

}  // namespace modenet::embind
