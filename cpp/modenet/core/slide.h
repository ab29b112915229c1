#pragma once

#include <algorithm>

#include "modenet/core/extent.h"

namespace modenet {

// The indices from `first` to before `end`.
struct Span {
  Index first;
  Index end;

  [[nodiscard]] Index count() const { return end - first; }
};

// How a window moves along one axis. At position p, its tap k reads the input at p·stride + k·dilation − before.
struct Slide {
  Index from = 1;  // the length of the input
  Index to = 1;    // the number of positions
  Index size = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;

  [[nodiscard]] Index at(Index position, Index tap) const { return position * stride + tap * dilation - before; }
  // Those that read the input, and not the padding around it.
  [[nodiscard]] Span tapsAt(Index position) const { return within(at(position, 0), dilation, size); }
  [[nodiscard]] Span positionsOf(Index tap) const { return within(at(0, tap), stride, to); }

 private:
  [[nodiscard]] Span within(Index start, Index step, Index count) const {
    const Index end = std::min(count, divideRoundingUp(std::max<Index>(from - start, 0), step));
    return {std::min(end, divideRoundingUp(std::max<Index>(-start, 0), step)), end};
  }
};

// A window that slides over each of some planes. A series is one row high, and users see its channels as rows.
struct Window {
  Index channels = 1;
  Slide rows;
  Slide cols;
  bool ofSeries = false;

  [[nodiscard]] Extent input() const { return extentOf(channels, rows.from, cols.from); }
  [[nodiscard]] Extent output(Index planes) const { return extentOf(planes, rows.to, cols.to); }

 private:
  [[nodiscard]] Extent extentOf(Index planes, Index height, Index width) const {
    return ofSeries ? Extent{1, planes, width} : Extent{planes, height, width};
  }
};

}  // namespace modenet
