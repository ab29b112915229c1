#include "modenet/solve/gradient_descent.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace modenet {
namespace {

// The threads are awake already when the weights are updated, so small parts pay.
constexpr Index fewestWeightsInPart = 1536;

}  // namespace

template <typename T>
GradientDescent<T>::GradientDescent(std::vector<Group> groups)
    : groups_(std::move(groups)),
      gradient_(groups_.back().offset + groups_.back().size),
      mean_(gradient_.size()),
      variance_(gradient_.size()) {}

template <typename T>
bool GradientDescent<T>::update(T* weights, Index begin, Index end, const Step& step, double correction) {
  const T* gradient = gradient_.total(begin, end);
  bool finite = true;
  for (const Group& group : groups_) {
    const Index first = std::max(begin, group.offset);
    const Index size = std::min(end, group.offset + group.size) - first;
    if (size <= 0) continue;
    const UpdateArrays<T> arrays{weights + first, gradient + first, &mean_[first], &variance_[first], size};
    const UpdateRates<T> rates = ratesOf(group, step, correction);
    finite = (step.adaptive ? adamUpdate(arrays, rates) : momentumUpdate(arrays, rates)) && finite;
  }
  return finite;
}

template <typename T>
bool GradientDescent<T>::step(T* weights, const Step& step, ThreadPool& pool) {
  const double correction = step.adaptive ? adamCorrection(step.momentum, ++steps_) : 1;
  const Index size = gradient_.size();
  const Index shares = gradient_.sharesInUse();
  const Index parts = std::min(shares, divideRoundingUp(size, fewestWeightsInPart));
  const Index partSize = divideRoundingUp(divideRoundingUp(size, parts), valuesPerCacheLine<T>) * valuesPerCacheLine<T>;
  std::atomic<bool> finite = true;
  pool.forEach(parts, exchangeCost * static_cast<double>(size * shares), [&](Index part, int) {
    if (!update(weights, std::min(size, part * partSize), std::min(size, (part + 1) * partSize), step, correction))
      finite = false;
  });
  gradient_.clear();
  return finite;
}

template class GradientDescent<float>;
template class GradientDescent<double>;

}  // namespace modenet
