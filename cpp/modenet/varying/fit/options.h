#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "modenet/varying/varying_model.h"

namespace modenet {

// How to fit a parameter-varying network. What is left empty is chosen from the data.
struct VaryingOptions {
  // Independent is the paper's procedure: each node's network is trained apart, and nothing is refined.
  enum class Method : std::uint8_t { Joint, Independent };

  NetworkSpec local;
  bool choosesHidden = false;  // the size of the local network's first layer is then the fit's to set
  Reduction reduction;
  std::optional<double> smoothness;
  std::optional<Index> iterations;
  Method method = Method::Joint;
  std::uint64_t seed = 1;
  std::vector<std::string> names;  // of the parameters, for the model

  [[nodiscard]] bool isJoint() const { return method == Method::Joint; }
  void validate(const Architecture& architecture, Index axes) const;
};

}  // namespace modenet
