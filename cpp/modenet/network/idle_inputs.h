#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "modenet/network/runner.h"

namespace modenet {

// Scaling magnifies a quiet line or column, since it may be what matters. If it is only a sensor's noise, the slightest
// drift then swamps the network. So after a fit, those that the network does as well without have their far values
// ignored. That changes no answer within the range of the training data.
class IdleInputs {
 public:
  IdleInputs() = default;
  // Finds the quiet parts of the scaled inputs. All memory is allocated here.
  IdleInputs(const Model& model, const Samples& samples, Selection training, Index mostProbed);

  void mark(Model& model, Runners& runners);

 private:
  struct Group {
    std::vector<Index> elements;
    // The samples with its lowest and highest value. An input that matters only in rare events does so in these.
    std::array<std::int32_t, 2> extremes{};
  };

  Samples samples_;
  std::vector<Group> groups_;
  std::vector<std::int32_t> probe_;
  std::vector<float> factors_;
};

}  // namespace modenet
