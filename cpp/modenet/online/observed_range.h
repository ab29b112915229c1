#pragma once

#include <vector>

#include "modenet/core/named_array.h"

namespace modenet {

// The lowest and highest value that each cell of a field has had, and how quickly it has been setting new records.
class ObservedRange {
 public:
  explicit ObservedRange(Index size);

  void start(const double* frame);
  void extend(const double* frame);

  // Of the widest cell.
  [[nodiscard]] double width() const;
  // How far a value lies outside its cell's range.
  [[nodiscard]] double excess(Index cell, double value) const;
  // Brings a forecast of so many steps ahead into range. A field that has been setting records may go on doing so.
  void clamp(double* frame, Index steps) const;

  // Appends "lowest", "highest", "overshoot" and "recordRate".
  void list(std::vector<NamedArray>& arrays, const Shape& shape);

 private:
  std::vector<double> lowest_;
  std::vector<double> highest_;
  // Running means: of how far a frame has passed the range, and of whether it has.
  std::vector<double> overshoot_;
  std::vector<double> recordRate_;
};

}  // namespace modenet
