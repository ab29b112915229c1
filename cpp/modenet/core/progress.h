#pragma once

#include <algorithm>

namespace modenet {

// The progress of a job whose number of stages is not known beforehand. Each stands for a share of what is left.
class Progress {
 public:
  void beginStage(double shareOfRest) {
    done_ += share_;
    share_ = shareOfRest * (1 - done_);
  }

  // From 0 to 1, given that of the present stage.
  [[nodiscard]] double fraction(double ofStage) const { return done_ + share_ * std::min(1.0, ofStage); }

 private:
  double done_ = 0;
  double share_ = 0;
};

}  // namespace modenet
