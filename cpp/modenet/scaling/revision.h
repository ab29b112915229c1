#pragma once

#include "modenet/scaling/scaling.h"

namespace modenet {

// How a learned scaling may change for new data.
struct Revision {
  Trim trim = Trim::Tails;
  // Whether the range that it has must stay covered, as for a stream, which may come back to it.
  bool keepsRange = false;
  // Whether there is enough data to believe that it has become far narrower.
  bool mayNarrow = false;
};

enum class Change : std::uint8_t { None, Narrowed, Outgrown };

// Moves the elements that the rows have outgrown, or of whose range they use very little. The others keep their
// offsets, and the change of the factors is a line's times a column's.
Change revise(Scaling& scaling, const Rows& rows, const Revision& revision);

}  // namespace modenet
