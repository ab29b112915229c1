#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/scaling/scaling.h"
#include "modenet/varying/data/measurements.h"

namespace modenet {

// A run of a table's rows that share one operating point.
struct Site {
  Index point;
  Index first;
  Index count;
};

using Sites = std::vector<Site>;

Index rowCount(std::span<const Site> sites);

// Rows as a solver needs them: scaled, and by operating point. The measured ones come first, and then those that the
// fit makes up.
struct Table {
  Layout layout;
  std::vector<double> points;  // transformed, [points][axes]
  Sites sites;                 // of the measured rows; a point with very many has several
  Buffer<float> inputs;
  Buffer<float> targets;
  Buffer<float> weights;              // of each target; 0 where it is missing
  std::vector<std::int32_t> sources;  // of each measured row, its place in the user's data

  [[nodiscard]] const double* point(Index index) const { return &points[index * layout.axes]; }
  [[nodiscard]] Index rows() const { return std::ssize(targets) / layout.outputs; }

  // Returns its index.
  Index addPoint(const double* values);
  // Their inputs and targets are left to be written.
  Site addRows(Index point, Index count, double weight);

  // A transform makes light of errors in large values. This gives half of each output's weight to its raw errors.
  Task weighRawErrors(const Scaling& scaling);
};

}  // namespace modenet
