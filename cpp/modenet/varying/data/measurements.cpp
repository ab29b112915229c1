#include "modenet/varying/data/measurements.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/core/random.h"
#include "modenet/varying/evaluation.h"

namespace modenet {
namespace {

// A grid's nodes and a core's terms both grow exponentially with the parameters.
constexpr Index maxAxes = 8;

// Hashing so many values takes a few milliseconds.
constexpr Index valuesPerHashStep = 1 << 17;

// A key's upper half is the hash of its operating point, and its lower half that of its whole row.
constexpr unsigned bitsOfHalfKey = 32;
// The counts of so many bits' values stay in the first cache.
constexpr unsigned bitsPerSortPass = 11;

struct KeyedRow {
  std::uint64_t key;
  std::int32_t row;
};

std::uint64_t hashOf(std::uint64_t hash, const double* values, Index count) {
  // Adding zero makes −0 the same as 0.
  for (Index i = 0; i < count; ++i) hash = Random(hash ^ std::bit_cast<std::uint64_t>(values[i] + 0.0)).bits();
  return hash;
}

}  // namespace

void Measurements::validate(const NetworkSpec& spec) const {
  requireValue(axes >= 1 && axes <= maxAxes, "The number of parameters", static_cast<double>(axes), "from 1 to 8");
  if (samples.count < 1) fail(ErrorKind::Shape, {"inputs has no samples, but at least one is needed."});
  requireFiniteSamples(samples.inputs, samples.count, spec.input, "inputs");
  requireOutputs(samples.targets, weights, samples.count, spec);
  requireFiniteSamples(parameters, samples.count, {axes}, "parameters");
}

void Measurements::read(Index row, const Layout& layout, double* to) const {
  const auto append = [&](Values values, Index count) {
    values.visit([&](const auto* from) { to = std::copy_n(from + row * count, count, to); });
  };
  append(parameters, axes);
  append(samples.inputs, layout.inputs);
  append(samples.targets, layout.outputs);
}

// A radix sort, from the lowest digit up.
Task RowOrder::sort(const Measurements& measurements, Layout layout) {
  std::vector<KeyedRow> keyed;
  keyed.reserve(measurements.samples.count);
  std::vector<double> values(layout.columns() + 1);
  const Index rowsPerStep = divideRoundingUp(valuesPerHashStep, layout.columns());
  for (Index row = 0; row < measurements.samples.count; ++row) {
    if (row % rowsPerStep == 0) co_await nextStep;
    measurements.read(row, layout, values.data());
    values.back() = measurements.weightOf(row);
    if (values.back() == 0) continue;
    const std::uint64_t ofPoint = hashOf(0, values.data(), layout.axes);
    const std::uint64_t ofRow = hashOf(ofPoint, &values[layout.axes], std::ssize(values) - layout.axes);
    keyed.push_back({(ofPoint << bitsOfHalfKey) | (ofRow >> bitsOfHalfKey), static_cast<std::int32_t>(row)});
  }

  std::vector<KeyedRow> sorted(keyed.size());
  for (unsigned shift = 0; shift < 2 * bitsOfHalfKey; shift += bitsPerSortPass) {
    co_await nextStep;
    Shape places(1U << bitsPerSortPass);
    const auto placeOf = [&](const KeyedRow& each) -> Index& {
      return places[(each.key >> shift) % (1U << bitsPerSortPass)];
    };
    for (const KeyedRow& each : keyed) ++placeOf(each);
    Index before = 0;
    for (Index& place : places) before += std::exchange(place, before);
    for (const KeyedRow& each : keyed) sorted[placeOf(each)++] = each;
    keyed.swap(sorted);
  }

  rows.resize(keyed.size());
  for (std::int32_t i = 0; i < std::ssize(keyed); ++i) {
    rows[i] = keyed[i].row;
    if (i == 0 || (keyed[i].key ^ keyed[i - 1].key) >> bitsOfHalfKey != 0) starts.push_back(i);
  }
  starts.push_back(static_cast<std::int32_t>(keyed.size()));
}

}  // namespace modenet
