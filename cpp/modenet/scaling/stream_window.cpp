#include "modenet/scaling/stream_window.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/power.h"
#include "modenet/core/set_up.h"
#include "modenet/kernels/sort.h"

namespace modenet {
namespace {

// The window holds about so many values, within these numbers of rows.
constexpr Index valuesHeld = 1 << 15;
constexpr Index fewestInWindow = 16;
constexpr Index mostRows = 256;

// Each sample beyond the bound raises the alarm by one, and every sample lowers it by this. So it goes off when more
// than a quarter are far out for a while, but not for a short burst of faults.
constexpr double alarmDecay = 0.25;
constexpr double alarmLevel = 12;

// The same number again and again, so many bounds away, is a sensor's code for "missing". Only when it has gone on for
// this many samples is it taken for a new level.
constexpr float distanceOfCode = 16;
constexpr double longestOutage = 512;

// A stream may dwell at one operating point, so its scaling narrows only after a stretch this long. Each time that it
// has done so, it waits four times longer.
constexpr double stretchBeforeNarrowing = 256;
constexpr double longestStretch = 1 << 16;

// After a fit, a stream must outweigh that fit's data so many times before it narrows the scaling.
constexpr double weightOfFit = 4;

}  // namespace

MODENET_SET_UP StreamWindow::StreamWindow(Extent extent)
    : extent_(extent), capacity_(std::clamp(valuesHeld / extent.size(), fewestInWindow, mostRows)) {}

MODENET_SET_UP void StreamWindow::allocate() {
  values_.resize(capacity_ * extent_.size());
  scaled_.resize(extent_.size());
}

void StreamWindow::restart(Index samples) {
  counters_ = {};
  counters_[Settled] = 1;
  beginStretch(std::max(weightOfFit * static_cast<double>(samples), static_cast<double>(fewestInWindow)));
}

void StreamWindow::beginStretch(double length) {
  counters_[Length] = std::min(length, longestStretch);
  counters_[Seen] = counters_[Filled] = 0;
  std::ranges::fill(values_, 0.0);
}

float StreamWindow::farthest(const Scaling& scaling, Values sample) {
  return standardize({scaled_.data(), 1, extent_.size()}, sample, scaling.map());
}

bool StreamWindow::isRepeatedCode(const Scaling& scaling, Values sample, float largest) {
  double& repeats = counters_[Repeats];
  if (largest <= distanceOfCode * scaling.bound()) {
    repeats = std::max(0.0, repeats - 1);
    return false;
  }
  const double value =
      sample[std::ranges::max_element(scaled_, {}, [](float z) { return std::abs(z); }) - scaled_.begin()];
  repeats = value == std::exchange(counters_[Code], value) ? repeats + 1 : 0;
  return repeats > 0 && repeats < longestOutage;
}

void StreamWindow::observe(const Scaling& scaling, Values sample) {
  allocate();
  const Index size = extent_.size();
  const float largest = farthest(scaling, sample);
  if (!isSettling() && isRepeatedCode(scaling, sample, largest)) return;
  const bool isFar = largest > scaling.bound();
  const auto capacity = static_cast<double>(capacity_);
  if (isSettling()) {
    counters_[Length] = capacity;
  } else {
    counters_[Alarm] = std::max(0.0, counters_[Alarm] + (isFar ? 1 : 0) - alarmDecay);
    if (counters_[Alarm] >= alarmLevel && counters_[Length] > fewestInWindow) beginStretch(fewestInWindow);
  }

  double& filled = counters_[Filled];
  if (filled >= 0 && filled < capacity && filled * counters_[Length] <= counters_[Seen] * capacity) {
    double* row = &values_[static_cast<Index>(filled++) * size];
    sample.visit([&](const auto* values) { std::copy_n(values, size, row); });
  }
  const auto seen = static_cast<std::uint32_t>(std::clamp(++counters_[Seen], 0.0, longestStretch));
  const bool isEarly = isSettling() && (isFar || seen < fewestInWindow || std::has_single_bit(seen) ||
                                        scaling.state() != Scaling::State::Learned);
  isDue_ = filled >= 1 && (isEarly || seen >= counters_[Length]);
}

MODENET_SET_UP Change StreamWindow::review(Scaling& scaling, Trim trim, bool learnsLogTerms) {
  isDue_ = false;
  const auto filled = static_cast<Index>(std::min(counters_[Filled], static_cast<double>(capacity_)));
  const Rows rows{values_.data(), extent_, {0, filled}};
  const double length = counters_[Length];
  if (isSettling()) {
    scaling.adopt(Estimate(rows, scaling.role(), trim));
    if (learnsLogTerms) scaling.logTerms() = LogTerms(rows);
    if (scaling.state() == Scaling::State::Provisional) {
      // A stream at rest tells nothing more, however long it stays there.
      std::fill(values_.begin() + extent_.size(), values_.end(), 0.0);
      counters_[Seen] = counters_[Filled] = 1;
    } else if (counters_[Seen] >= length) {
      counters_[Settled] = 1;
      beginStretch(length);
    }
    return Change::Outgrown;
  }
  const bool mayNarrow =
      length >= std::min(longestStretch, stretchBeforeNarrowing * roughPower(4, counters_[Narrowings]));
  const Change change = revise(scaling, rows, {.trim = trim, .keepsRange = true, .mayNarrow = mayNarrow});
  if (change == Change::Narrowed) ++counters_[Narrowings];
  counters_[Alarm] = 0;
  beginStretch(2 * length);
  return change;
}

MODENET_SET_UP void StreamWindow::list(std::vector<NamedArray>& arrays, std::string_view prefix) {
  arrays.push_back({join({prefix, ".counters"}), {Counters}, counters_.data()});
  if (values_.empty()) return;
  const Index size = extent_.size();
  sortColumns(
      {values_.data(), static_cast<Index>(std::clamp(counters_[Filled], 0.0, static_cast<double>(capacity_))), size});
  arrays.push_back({join({prefix, ".window"}), {capacity_, size}, values_.data()});
}

}  // namespace modenet
