#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modenet/core/task.h"
#include "modenet/dynamic/fit/schedule.h"

namespace modenet::identification {

// Successive rows.
struct Stretch {
  Index first;
  Index count;
  Index source = 0;  // the record or the stretch that it was cut from

  [[nodiscard]] Index end() const { return first + count; }
};

// Successive counts fall evenly in [0, 1), and in step with no grid or period.
double goldenPhase(Index count);

// Cuts each stretch into the fewest equal pieces of at most `longest` rows.
std::vector<Stretch> cut(std::span<const Stretch> stretches, Index longest);
// The stretches themselves if they have at most so many rows; or else pieces from all over them, which have about that.
std::vector<Stretch> sampleOf(std::span<const Stretch> stretches, Index rows, Index longest);

// One input or output, in raw units.
struct Gauge {
  double centre = 0;
  double spread = 1;
  double low = 0;
  double high = 0;
  // Whether an output is held at that end, as by an overflow or by the range of its sensor.
  bool saturatesLow = false;
  bool saturatesHigh = false;

  [[nodiscard]] bool isIdle() const { return low == high; }
  [[nodiscard]] double scaled(double raw) const { return (raw - centre) / spread; }
  [[nodiscard]] double raw(double scaled) const { return centre + scaled * spread; }
};

// What a fit works on: stretches of the records, end to end.
struct Signals {
  // Raw, until `standardize` is called.
  static Signals copyOf(std::span<const Record> records, std::span<const Stretch> stretches, const Channels& channels);
  // Scales the inputs and outputs, and finds the schedule's terms at each row.
  Task standardize(const Schedule& schedule);
  // Some of the rows of standardized signals.
  [[nodiscard]] Signals part(std::span<const Stretch> pieces) const;

  [[nodiscard]] Index rows() const { return std::ssize(heldOut); }
  [[nodiscard]] const double* termsAt(Index row) const { return &terms[pointOf[row] * termCount]; }
  [[nodiscard]] bool movesIn(const Stretch& piece) const { return pointOf[piece.first] != pointOf[piece.end() - 1]; }
  [[nodiscard]] bool moves() const;
  // Good only before `standardize`.
  [[nodiscard]] Record recordOf(const Stretch& piece) const;

  Channels channels;
  std::vector<Stretch> stretches;
  std::vector<double> parameters;
  std::vector<double> inputs;
  std::vector<double> outputs;
  // The outputs as they were measured, of which `outputs` lacks the outliers; and which of them are wild.
  std::vector<double> measured;
  std::vector<std::uint8_t> isWild;
  std::vector<std::uint8_t> heldOut;
  std::vector<Gauge> inputGauges;
  std::vector<Gauge> outputGauges;
  // Successive rows at one operating point share its terms.
  Index termCount = 1;
  std::vector<double> terms;
  Shape pointOf;
};

}  // namespace modenet::identification
