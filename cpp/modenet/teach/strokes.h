#pragma once

#include "modenet/teach/form.h"

namespace modenet {

// The path is the position and heading at even distances along the pen's way, and so tells the order of drawing. The
// ink is how much runs in each of some orientations through each cell of a grid, in whatever order it was drawn.
inline constexpr Index pathPoints = 24;
inline constexpr Index pathValues = 4 * pathPoints;
inline constexpr Index inkOrientations = 4;
inline constexpr Index inkSide = 6;
inline constexpr Index inkValues = inkOrientations * inkSide * inkSide;
inline constexpr Index strokeValues = pathValues + inkValues;

// Writes the path and then the ink into zeros. Neither depends on where, how large or how fast a figure was drawn.
void describeStrokes(double* to, const Sample& sample);

}  // namespace modenet
