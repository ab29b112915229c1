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
  // For the model and for errors: those of the parameters, and of the other columns.
  std::vector<std::string> names;
  std::vector<std::string> inputNames;
  std::vector<std::string> outputNames;
  // One for each column, as Layout numbers them; or none, to choose all. An asinh of scale 0 has its scale chosen.
  std::vector<std::optional<Transform>> transforms;
  // False says that the rows were derived from something else, such as other networks. They are then fitted as they
  // are, and the model has no teacher, transforms, ranges of its inputs or intervals.
  bool areMeasured = true;
  // The knots, in transformed units, if they are not to be found from the data.
  Grid grid;
  // When a model is reduced: takes a row's parameter that is out of range as the nearest end.
  bool clamp = false;

  [[nodiscard]] bool isJoint() const { return method == Method::Joint; }
  void validate(const Architecture& architecture, Index axes) const;
};

}  // namespace modenet
