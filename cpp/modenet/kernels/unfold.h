#pragma once

#include "modenet/core/slide.h"

namespace modenet {

// From a block of [channel][row][sample][col], writes what each column of a window reads, with zeros for the padding:
// [row][channel][tap][sample][position].
template <typename T>
void unfoldColumns(T* unfolded, const T* block, const Window& window, Index samples);

// Its adjoint: each value of the block becomes the sum of its copies.
template <typename T>
void foldColumns(T* block, const T* unfolded, const Window& window, Index samples);

}  // namespace modenet
