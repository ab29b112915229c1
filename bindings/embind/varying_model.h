#pragma once

#include <variant>

#include "modenet/dynamic/dynamic_model.h"

namespace modenet::embind {

// What JavaScript's VaryingModel holds: a static model or a dynamic one.
struct BoundModel {
  std::variant<VaryingModel, DynamicModel> model;

  [[nodiscard]] DynamicModel* dynamic() { return std::get_if<DynamicModel>(&model); }
  [[nodiscard]] VaryingModel& network() {
    return dynamic() != nullptr ? dynamic()->network() : *std::get_if<0>(&model);
  }
};

}  // namespace modenet::embind
