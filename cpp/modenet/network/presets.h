#pragma once

#include <cstdint>

#include "modenet/network/spec.h"

namespace modenet {

enum class Preset : std::uint8_t { Fast, Accurate };

// Whether a shape is to be taken as [channels, steps], and not as an image: it is wide, or has few rows.
bool isSeries(const Shape& input);

// Hidden layers for any input and output shape, with the activation and bias of `like`.
std::vector<LayerSpec> presetLayers(Preset preset, const NetworkSpec& spec, const LayerSpec& like = {});

// Dense, unless the output is a large matrix: a dense head for that would hold nearly all the weights.
Head defaultHead(const NetworkSpec& spec);

// Pliss et al., section III: `depth` bilinear layers of the input's size, without biases.
NetworkSpec paperNetwork(const Shape& input, Index classes, Index depth);

}  // namespace modenet
