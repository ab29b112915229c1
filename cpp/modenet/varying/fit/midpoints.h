#pragma once

#include <vector>

#include "modenet/varying/fit/site_probe.h"

namespace modenet {

// Extra sites halfway between the grid's nodes, which keep a model honest where no teacher does.
// Weights that fit every node can still jump between nodes, and give nonsense in between. Outputs cannot: so the
// targets here are splines through the model's own outputs at the nodes of the grid line.
class Midpoints {
 public:
  // Adds the sites' points and rows to the table. Their inputs are borrowed from those of `sites` on either side.
  Midpoints(Table& table, const Grid& grid, const Sites& sites);

  [[nodiscard]] const Sites& sites() const { return sites_; }

  // Sets the targets for this θ.
  void refresh(const double* theta, std::vector<SiteProbe>& probes, ThreadPool& pool);

 private:
  // One node of a midpoint's grid line, and its share in the spline and in the straight line.
  struct Support {
    Index point;
    double cubic;
    double linear;
  };

  Table* table_;
  Sites sites_;
  std::vector<std::vector<Support>> supports_;
};

}  // namespace modenet
