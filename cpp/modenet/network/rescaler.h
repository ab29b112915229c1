#pragma once

#include <array>
#include <functional>
#include <vector>

#include "modenet/network/model.h"
#include "modenet/scaling/stream_window.h"

namespace modenet {

// Keeps a model's scalings suited to the data that it learns from.
class Rescaler {
 public:
  // A model with less than this share of the loss of a guess does well.
  static constexpr double goodLoss = 0.1;

  explicit Rescaler(Model& model);

  // Whether there is a scaling that has yet to see any data.
  [[nodiscard]] bool isBlank() const;

  // For data that is there all at once, and has no outliers among its targets.
  // `serves` is called only if a scaling may have to change, and tells whether the model still does well on it.
  void suit(const Samples& samples, Selection selection, Trim inputTrim, const std::function<bool()>& serves);

  struct Outcome {
    bool rescaled = false;
    // The sample is so far out that a regression must not learn from it. If more like it follow, the scaling will.
    bool isOutlier = false;
    // The largest magnitude among a regression's scaled inputs.
    float farthestInput = 0;
  };
  // For the next sample of a stream, before it is learned from.
  Outcome follow(const Samples& samples, Index sample);
  // Takes how that sample scored, as a share of the loss of a guess.
  void noteLoss(double loss);

  // The state of a stream, for saving.
  void list(std::vector<NamedArray>& arrays);
  // Makes room for that state.
  void allocate(Role role) { (role == Role::Targets ? targets_ : inputs_).allocate(); }
  // Call when a scaling was written from outside.
  void restart();

 private:
  void moveTo(Scaling input, Scaling target, bool folds);

  Model* model_;
  StreamWindow inputs_;
  StreamWindow targets_;
  std::array<double, 2> losses_{};  // the recent and the usual mean of a stream
};

}  // namespace modenet
