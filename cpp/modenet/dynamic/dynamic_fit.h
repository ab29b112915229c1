#pragma once

#include <span>
#include <vector>

#include "modenet/dynamic/dynamic_model.h"
#include "modenet/varying/fit/varying_fit.h"

namespace modenet {

// Identifies a dynamic system from time records, by fitting each step from the measured ones before it.
// It copies the records.
class DynamicFit {
 public:
  // The options' local network must take `lags.regressors()` values. Each operating point has `axes` parameters.
  DynamicFit(std::span<const Record> records, Index axes, const Lags& lags, VaryingOptions options, ThreadPool& pool);
  // Reduces a model, as VaryingFit does. There may be no records.
  DynamicFit(std::span<const Record> records, const DynamicModel& model, VaryingOptions options, ThreadPool& pool);

  // Resume this until it has finished.
  [[nodiscard]] VaryingFit& job() { return job_; }
  [[nodiscard]] DynamicModel model() const { return {job_.model(), lags_, rest_}; }

 private:
  // A row for a static fit from each step that has all its regressors.
  struct LaggedRows {
    LaggedRows(std::span<const Record> records, Index axisCount, const Lags& lags);
    [[nodiscard]] Measurements measurements() const;

    Index axes;
    std::vector<double> parameters;
    std::vector<float> inputs;
    std::vector<float> steps;
  };

  Lags lags_;
  LaggedRows rows_;
  VaryingFit job_;
  std::vector<double> rest_;
};

}  // namespace modenet
