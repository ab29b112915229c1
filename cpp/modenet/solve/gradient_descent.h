#pragma once

#include <span>
#include <vector>

#include "modenet/kernels/update.h"
#include "modenet/solve/gradient_sum.h"

namespace modenet {

// Takes the steps of AdamW, or of SGD with momentum, on any vector of weights. Each thread adds up the gradient's
// shares for its part of the weights, and updates those, so no part of a step that grows with the weights is serial.
template <typename T>
class GradientDescent {
 public:
  // In multiply-adds for each weight and share: fetching another core's gradient and new value.
  static constexpr double exchangeCost = 12;

  // A run of weights that are treated alike.
  struct Group {
    Index offset;
    Index size;
    double rateFactor = 1;
    bool decays = true;
  };

  struct Step {
    bool adaptive = true;  // Adam; false is SGD
    double rate;
    double momentum = 0.9;
    double weightDecay = 0;
    double gradientScale = 1;  // turns the sum into a mean
  };

  // `correction` is a factor on the rate, but not on the decay.
  static UpdateRates<T> ratesOf(const Group& group, const Step& step, double correction) {
    return {static_cast<T>(step.gradientScale), static_cast<T>(step.rate * correction * group.rateFactor),
            static_cast<T>(1 - step.rate * (group.decays ? step.weightDecay : 0)), static_cast<T>(step.momentum)};
  }

  // The groups must follow each other from offset 0.
  explicit GradientDescent(std::vector<Group> groups);

  // Sum the next step's gradient here.
  [[nodiscard]] GradientSum<T>& gradient() { return gradient_; }

  // Moves the weights, and clears the gradient. Returns whether they are all still finite. Allocates nothing.
  [[nodiscard]] bool step(T* weights, const Step& step, ThreadPool& pool);

  // The state, for saving: the running means of the gradient and of its square, and Adam's steps since they were zero.
  [[nodiscard]] std::span<T> mean() { return mean_; }
  [[nodiscard]] std::span<T> variance() { return variance_; }
  double& steps() { return steps_; }

 private:
  bool update(T* weights, Index begin, Index end, const Step& step, double correction);

  std::vector<Group> groups_;
  GradientSum<T> gradient_;
  Buffer<T> mean_;
  Buffer<T> variance_;
  double steps_ = 0;
};

}  // namespace modenet
