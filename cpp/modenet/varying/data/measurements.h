#pragma once

#include <cstdint>
#include <vector>

#include "modenet/core/task.h"
#include "modenet/network/samples.h"

namespace modenet {

// How many columns of each role a table has. They are numbered in this order. A classifier has one output, its label.
struct Layout {
  Index axes = 0;
  Index inputs = 0;
  Index outputs = 0;

  static Layout of(Index axes, const Architecture& architecture) {
    return {axes, architecture.input().size(), architecture.spec().classifies ? 1 : architecture.output().size()};
  }
  [[nodiscard]] Index firstOutput() const { return axes + inputs; }
  [[nodiscard]] Index columns() const { return axes + inputs + outputs; }
};

// Rows in the caller's memory: parameters of [rows][axes], with each row's input and output. An output that is NaN is
// missing.
struct Measurements {
  Samples samples;
  const double* parameters = nullptr;
  Index axes = 0;
  const double* weights = nullptr;  // of each row; null for equal ones

  void validate(const NetworkSpec& spec) const;

  [[nodiscard]] double weightOf(Index row) const { return weights != nullptr ? weights[row] : 1; }
  // Writes all the columns of one row.
  void read(Index row, const Layout& layout, double* to) const;
};

// The rows that have any weight, by operating point. The points, and the rows of each, come in a random order that
// depends only on their values. So the order in which they came makes no difference, and any first part is a fair
// sample.
struct RowOrder {
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> starts;  // of each point's rows, and last their end

  // In time that is linear in the rows.
  Task sort(const Measurements& measurements, Layout layout);
};

}  // namespace modenet
