#include "modenet/varying/assignment.h"

#include <cmath>
#include <vector>

namespace modenet {

// The Hungarian method: each row in turn is placed along a shortest augmenting path. Column n is where the path starts.
Shape bestAssignment(const Tensor& scores) {
  const Index n = scores.rows();
  constexpr Index none = -1;
  Shape rowIn(n + 1, none);
  std::vector<double> rowPrice(n);
  std::vector<double> columnPrice(n + 1);
  for (Index row = 0; row < n; ++row) {
    std::vector<double> distance(n + 1, HUGE_VAL);
    Shape cameFrom(n + 1, n);
    Shape reached(n + 1, 0);
    Index column = n;
    for (rowIn[n] = row; rowIn[column] != none;) {
      reached[column] = 1;
      const Index from = rowIn[column];
      Index nearest = none;
      for (Index j = 0; j < n; ++j) {
        if (reached[j] != 0) continue;
        if (const double cost = -scores.row(from)[j] - rowPrice[from] - columnPrice[j]; cost < distance[j]) {
          distance[j] = cost;
          cameFrom[j] = column;
        }
        if (nearest == none || distance[j] < distance[nearest]) nearest = j;
      }
      const double step = distance[nearest];
      for (Index j = 0; j <= n; ++j) {
        if (reached[j] != 0) rowPrice[rowIn[j]] += step;
        (reached[j] != 0 ? columnPrice : distance)[j] -= step;
      }
      column = nearest;
    }
    for (; column != n; column = cameFrom[column]) rowIn[column] = rowIn[cameFrom[column]];
  }
  Shape columnOf(n);
  for (Index j = 0; j < n; ++j) columnOf[rowIn[j]] = j;
  return columnOf;
}

}  // namespace modenet
