#pragma once

#include <span>
#include <vector>

#include "modenet/linalg/tensor.h"
#include "modenet/network/model.h"

namespace modenet {

// Rows in the caller's memory: parameters of [rows][axes], with each row's input and output.
struct Measurements {
  Samples samples;
  const double* parameters = nullptr;
  Index axes = 0;

  void validate(const NetworkSpec& spec) const;
};

// A run of a table's rows that share one operating point.
struct Site {
  Index point;
  Index first;
  Index count;
  double weight = 1;  // of each row in the loss
};

using Sites = std::vector<Site>;

Index rowCount(std::span<const Site> sites);

// Measurements, scaled and sorted by operating point.
struct Table {
  // Learns the model's scaling, unless it is fixed.
  Table(const Measurements& measurements, Model& model);

  Tensor points;  // the distinct ones, [points, axes]
  Sites sites;    // a point with very many rows has several
  Buffer<float> inputs;
  Buffer<float> targets;
};

}  // namespace modenet
