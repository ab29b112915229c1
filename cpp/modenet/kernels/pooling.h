#pragma once

#include <cstdint>

#include "modenet/core/slide.h"

// These work on blocks of [channel][row][sample][col]. Padding counts neither in a maximum nor in a mean.
namespace modenet {

enum class Pooling : std::uint8_t { Max, Mean };

// Pools `values`. A maximum takes the value at the place where `ranked` is largest, or at the first of such places.
template <typename T>
void poolWindows(Pooling pooling, T* pooled, const T* values, const T* ranked, const Window& window, Index samples);

// Its adjoint in `values`. `largest` is what pooling `ranked` gave.
template <typename T>
void spreadOverWindows(Pooling pooling, T* values, const T* pooled, const T* ranked, const T* largest,
                       const Window& window, Index samples);

}  // namespace modenet
