#pragma once

#include <cstdint>
#include <optional>

#include "modenet/core/progress.h"

namespace modenet {

// How far a fit has come.
struct FitStatus {
  enum class Stage : std::uint8_t { Teacher, Common, Local, Joint, Final };

  Stage stage = Stage::Teacher;
  Progress progress;
  double ofStage = 0;
  double loss = 0;
  // Of the best model so far: the loss on the sites that choose between models, and its smoothness.
  std::optional<double> validationLoss;
  double smoothness = 1;

  // `shareOfRest` is about how much of the remaining time it takes.
  void begin(Stage next, double shareOfRest) {
    stage = next;
    progress.beginStage(shareOfRest);
    ofStage = 0;
  }
};

}  // namespace modenet
