#pragma once

#include <span>
#include <vector>

#include "modenet/dynamic/lags.h"
#include "modenet/dynamic/record.h"
#include "modenet/varying/evaluation.h"

namespace modenet {

// A dynamic system: a parameter-varying network that gives each step of the outputs from their past and the inputs'.
class DynamicModel {
 public:
  // `rest` holds the outputs at which a run starts, unless it is told others.
  DynamicModel(VaryingModel network, const Lags& lags, std::vector<double> rest);

  [[nodiscard]] VaryingModel& network() { return network_; }
  [[nodiscard]] const VaryingModel& network() const { return network_; }
  [[nodiscard]] const Lags& lags() const { return lags_; }
  [[nodiscard]] const std::vector<double>& rest() const { return rest_; }

  // Runs free on a record's inputs. The first `known` steps of `outputs` are given; with none, the run starts at rest.
  void simulate(const Record& record, Index known, double* outputs);

  // The errors of free runs, each of which starts from its record's first outputs.
  Errors evaluate(std::span<const Record> records);

 private:
  VaryingModel network_;
  Lags lags_;
  std::vector<double> rest_;
};

}  // namespace modenet
