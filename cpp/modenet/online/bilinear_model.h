#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "modenet/core/named_array.h"
#include "modenet/network/online_rule.h"
#include "modenet/network/samples.h"

namespace modenet {

// The adaptive model Y = f(A·X·B) of Pliss et al., eqs. 1 to 5: a network of one layer, on unscaled data.
// A and B start as identities, so a model from a field to the next starts by repeating it.
class BilinearModel {
 public:
  enum class Rule : std::uint8_t { Kaczmarz, Gradient };

  struct Options {
    Shape input;
    Shape output;
    Activation activation = Activation::Identity;
    Rule rule = Rule::Kaczmarz;
    std::optional<double> smoothing;     // β, for Kaczmarz
    std::optional<double> learningRate;  // η, for the gradient rule
  };

  explicit BilinearModel(Options options);
  BilinearModel(const BilinearModel&) = delete;
  BilinearModel& operator=(const BilinearModel&) = delete;

  // With the defaults filled in.
  [[nodiscard]] const Options& options() const { return options_; }
  static NetworkSpec specOf(const Options& options);

  // Learns from each pair in turn. Returns the RMS of their errors, each taken before learning from it.
  double update(const float* x, const float* y, Index count);

  void predict(const float* x, float* y);
  void predict(const Query& query, float* y, ThreadPool& pool);

  // Feeds each prediction back in. The shapes must agree; `frames` is [steps][rows][cols].
  void forecast(const float* x, Index steps, float* frames);

  // "a", "b", and the rule's "memory" and "gate".
  std::vector<NamedArray> state();

 private:
  void predictOn(Pass<float>& pass, const float* x, float* y) const;
  void rebalance();

  Options options_;
  Architecture architecture_;
  OnlineRule rule_;
  std::vector<Pass<float>> passes_;  // one for each thread that has been needed so far
  Buffer<float> error_;
  Buffer<float> weights_;
};

}  // namespace modenet
