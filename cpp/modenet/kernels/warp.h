#pragma once

#include "modenet/core/shape.h"

namespace modenet {

// Where each pixel is read from: centre + linear·(pixel − centre) + shift, in rows and columns.
struct Affine {
  float rowFromRow = 1;
  float rowFromCol = 0;
  float colFromRow = 0;
  float colFromCol = 1;
  float rowShift = 0;
  float colShift = 0;
};

// Resamples a contiguous image of bytes or floats, at least 2 wide, bilinearly. Its edge extends outwards.
template <typename Source>
void warp(float* to, const Source* from, Index rows, Index cols, const Affine& map);

}  // namespace modenet
