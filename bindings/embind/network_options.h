#pragma once

#include <array>

#include "modenet/network/matrix_net.h"
#include "option.h"

// The options of matrix networks, from JavaScript and back.
namespace modenet::embind {

inline constexpr std::array activationNames{"identity", "relu", "leakyRelu", "tanh", "sigmoid"};
inline constexpr std::array layerKindNames{"dense", "bilinear", "window", "pool"};
inline constexpr std::array poolingNames{"max", "mean"};
inline constexpr std::array optimizerNames{"adam", "sgd", "kaczmarz"};

template <typename Enum>
const char* nameOf(Enum value, Names names) {
  return names[static_cast<std::size_t>(value)];
}

// `type` counts as Values::Type does.
inline Values valuesAt(Address address, int type) { return {at<void>(address), static_cast<Values::Type>(type)}; }

// `fetch(from, to)`, unless it is undefined, copies those samples to their place. It must outlive the query.
inline Query queryOf(int count, Values x, int first, const val& fetch) {
  Query query{{count, x}, first};
  if (!fetch.isUndefined()) query.fetch = [&fetch](Index from, Index to) { fetch(from, to); };
  return query;
}

// `defaults` gives what a layer leaves out.
std::vector<LayerSpec> readLayers(const Option& layers, const LayerSpec& defaults);
NetworkSpec readSpec(Options& options);
MatrixNet::Options readNetOptions(Options& options);
void readStepOptions(Options& options, StepOptions& step, bool* balanceClasses);
FitOptions readFitOptions(const val& object);

// Options that make the same network again, with every default spelled out.
val toOptions(const NetworkSpec& spec, const MatrixNet::Options& options);

}  // namespace modenet::embind
