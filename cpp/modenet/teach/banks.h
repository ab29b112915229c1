#pragma once

#include <cstdint>

#include "modenet/teach/feature_bank.h"
#include "modenet/teach/form.h"

namespace modenet {

// A series is followed in the bank's input by so many values, which tell how long it was before it was resampled.
inline constexpr Index durationValues = 32;
void describeDuration(float* to, Index steps);

// The bank for each kind of sample, with its levels still zero. A saved classifier holds only the seed, so these
// recipes are part of the file format: a changed one needs a new version, and this one kept for the old files.
FeatureBank bankFor(const Form& form, std::uint64_t seed);

}  // namespace modenet
