#pragma once

#include <span>
#include <vector>

#include "modenet/linalg/tensor.h"
#include "modenet/network/model.h"
#include "modenet/varying/columns.h"
#include "modenet/varying/data/fence.h"
#include "modenet/varying/data/measurements.h"

namespace modenet {

// With more inputs or outputs than this, they are the elements of an image or a field, and are not judged one by one.
inline constexpr Index mostSeparateColumns = 64;

// A few thousand rows that stand for the whole table, evenly from its operating points. All that a fit decides about
// the data, it decides on these.
struct Survey {
  enum class Verdict : std::uint8_t {
    Sound,
    StrayOutput,  // which has been made NaN
    Stray,        // in a parameter or an input, so that the row is of no use
  };

  Layout layout;
  bool hasLabels = false;  // as its outputs
  Index tableRows = 0;     // all that have any weight
  bool isWhole = false;    // whether it was taken from all of them
  Tensor values;           // [rows, columns], raw, by operating point. Stray rows are not among them
  std::vector<double> weights;
  double meanWeight = 1;  // which those have been divided by
  std::vector<Fence> fences;

  // Refuses a table in which some output has no value. `findsStrays` sets up the fences.
  Task take(const Measurements& measurements, const RowOrder& order, const Columns& columns, bool findsStrays);

  // Of one raw row.
  Verdict screen(double* row) const;

  // The distinct operating points, [points, axes], of some rows that are sorted as these are.
  [[nodiscard]] Tensor pointsOf(const Tensor& rows) const;

  // One column's transformed values, without those that are missing.
  [[nodiscard]] std::vector<double> column(Index index, Transform transform = {}) const;
  // The first columns of all the rows, one for each of the transforms.
  [[nodiscard]] Tensor transformed(std::span<const Transform> transforms) const;

  // Gives a model the scalings of these rows, with a transform for each column.
  void scale(Model& model, std::span<const Transform> transforms) const;
};

}  // namespace modenet
