#include "varying_options.h"

#include "modenet/core/error.h"
#include "network_options.h"
#include "tensors.h"

namespace modenet::embind {
namespace {

constexpr std::array methodNames{"joint", "independent"};

}  // namespace

Reduction readReduction(Options& options) {
  const Option ranks = options["ranks"];
  Reduction reduction{.tolerance = options["tolerance"].number()};
  if (!ranks.given()) return reduction;
  const std::vector<Option> items = ranks.isNumber() ? std::vector{ranks} : ranks.items();
  if (items.empty()) ranks.refuse("a number, or one for each parameter");
  if (items[0].isNumber()) reduction.ranks.emplace_back();
  for (const Option& item : items) {
    if (items[0].isNumber()) {
      reduction.ranks[0].push_back(item.integer().value_or(0));
    } else {
      reduction.ranks.push_back(item.integers());
    }
  }
  return reduction;
}

void readRefinement(Options& options, VaryingOptions& varying) {
  varying.smoothness = options["smoothness"].number();
  varying.iterations = options["iterations"].integer();
  varying.seed = options["seed"].seed().value_or(varying.seed);
  options.allow({"signal", "onProgress"});
}

VaryingOptions readVaryingOptions(Options& options, const Shape& input, const Shape& output) {
  VaryingOptions varying{.reduction = readReduction(options)};
  readRefinement(options, varying);
  varying.method = options["method"].choice<VaryingOptions::Method>(methodNames).value_or(varying.method);
  const Option hidden = options["hidden"];
  const Option activation = options["activation"];
  if (const Option local = options["local"]; local.given()) {
    if (hidden.given() || activation.given())
      fail(ErrorKind::Value, {"local describes the whole network, so hidden and activation must be left out."});
    Options network(local);
    readNetOptions(network);
    varying.local = readSpec(network);
    return varying;
  }
  // One unit stands in for a size that the fit is to choose.
  const LayerSpec layer{{hidden.isNumber() ? hidden.integer().value_or(0) : 1},
                        activation.choice<Activation>(activationNames).value_or(Activation::Tanh)};
  varying.local = {input, hidden.given() && !hidden.isNumber() ? readLayers(hidden, layer) : std::vector{layer},
                   output};
  varying.choosesHidden = !hidden.given();
  return varying;
}

std::vector<std::string> readNames(const Option& names, Index count, const char* role) {
  std::vector<std::string> result;
  for (const Option& name : names.items()) {
    if (!name.isString()) name.refuse("a string");
    result.push_back(name.value().as<std::string>());
  }
  if (names.given() && std::ssize(result) != count) names.refuse(join({"a name for each of the ", count, " ", role}));
  return result;
}

}  // namespace modenet::embind
