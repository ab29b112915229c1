#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "modenet/scaling/revision.h"

namespace modenet {

// Lets a scaling follow a stream. It keeps a few values of each element, spread over a stretch of the stream, and
// revises the scaling from them when the stretch ends. Each stretch is twice as long as the last, so a steady stream
// costs next to nothing; they start short again when many samples lie beyond the bound.
class StreamWindow {
 public:
  explicit StreamWindow(Extent extent);

  // Forgets the stream. The scaling has been learned from so many samples.
  void restart(Index samples);

  // Takes the next sample, before it is learned from.
  void observe(const Scaling& scaling, Values sample);
  // The largest magnitude among the scaled values of a sample that has been observed.
  float farthest(const Scaling& scaling, Values sample);
  // Of the samples in this stretch.
  [[nodiscard]] Index count() const { return static_cast<Index>(counters_[Seen]); }

  // Whether the scaling is still being found from the stream's first samples, which no weights have got used to.
  [[nodiscard]] bool isSettling() const { return counters_[Settled] == 0; }
  [[nodiscard]] bool isDue() const { return isDue_; }
  // For when it is due. A scaling that is settling is replaced, which counts as outgrown.
  Change review(Scaling& scaling, Trim trim, bool learnsLogTerms = false);

  // Appends "<prefix>.window" and "<prefix>.counters". Each element's values are sorted first: that is all a review
  // needs, and so a saved file holds no samples.
  void list(std::vector<NamedArray>& arrays, std::string_view prefix);
  // Makes room for the values; observing does so too.
  void allocate();

 private:
  enum Counter : std::uint8_t { Settled, Length, Seen, Filled, Alarm, Narrowings, Code, Repeats, Counters };
  void beginStretch(double length);
  bool isRepeatedCode(const Scaling& scaling, Values sample, float largest);

  Extent extent_;
  Index capacity_;
  std::vector<double> values_;  // [capacity][element]
  Buffer<float> scaled_;
  // Doubles, as a saved file holds them.
  std::array<double, Counters> counters_{};
  bool isDue_ = false;
};

}  // namespace modenet
