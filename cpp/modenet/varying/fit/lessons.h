#pragma once

#include <cstdint>

#include "modenet/core/random.h"
#include "modenet/tensor/tensor_product.h"
#include "modenet/varying/data/table.h"

namespace modenet {

// Makes up rows at places where nothing was measured, for a teacher to give their targets. It keeps them near to some
// anchors, such as the measured rows, since that is where a model will be asked.
class Lessons {
 public:
  // `anchors` is [count, axes + inputs]: transformed parameters and scaled inputs. The grid and table must outlive it.
  Lessons(Tensor anchors, const Grid& grid, Table& table, std::uint64_t seed);

  // The same columns of some of a table's rows.
  static Tensor anchorsIn(const Table& table);

  // Each adds sites to the table, and appends them to the list.
  // All that a model needs: between the anchors, and anywhere in the parameters' ranges.
  void addCourse(Sites& sites);
  // Fewer, between the anchors, on which to check it.
  void addExam(Sites& sites);
  // At the grid's nodes, or at a random part of them if they are many.
  void addNodes(Sites& sites);

 private:
  [[nodiscard]] Index sitesInCourse() const;
  const double* anchorNear(const double* values, Index first, Index count, Index draws, bool differs);
  void addBetweenAnchors(Sites& sites);
  void addSite(const double* point, double weight, Sites& sites);

  Tensor anchors_;
  Tensor frame_;  // as in Uncertainty
  const Grid* grid_;
  Table* table_;
  Random random_;
};

}  // namespace modenet
