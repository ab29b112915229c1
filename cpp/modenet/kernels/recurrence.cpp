#include "modenet/kernels/recurrence.h"

#include <algorithm>

#include "modenet/kernels/packet.h"
#include "modenet/kernels/product.h"

namespace modenet {
namespace {

// to += factor·from
[[gnu::always_inline]] inline void accumulate(double* to, double factor, const double* from, Index size) {
  simd::forEachPacket<double>(size, [=]<typename P>(P, Index i) {
    simd::store(to + i, simd::multiplyAdd(simd::broadcast<P>(factor), simd::load<P>(from + i), simd::load<P>(to + i)));
  });
}

[[gnu::always_inline]] inline double shortDot(const double* a, const double* b, Index size) {
  using P = simd::Packet<double>;
  P sum{};
  Index i = 0;
  MODENET_KEEP_ROLLED
  for (; i + 2 <= size; i += 2) sum = simd::multiplyAdd(simd::load<P>(a + i), simd::load<P>(b + i), sum);
  return i < size ? simd::sum(sum) + a[i] * b[i] : simd::sum(sum);
}

// to = factorsᵀ·rows, for `count` rows of this size.
[[gnu::always_inline]] inline void combine(double* to, const double* factors, const double* rows, Index count,
                                           Index stride, Index size) {
  simd::forEachPacket<double>(size, [=]<typename P>(P sum, Index i) {
    MODENET_KEEP_ROLLED
    for (Index k = 0; k < count; ++k)
      sum = simd::multiplyAdd(simd::broadcast<P>(factors[k]), simd::load<P>(rows + k * stride + i), sum);
    simd::store(to + i, sum);
  });
}

// Adds the derivatives of one step by its own weights, times a factor.
void addOuterSlopes(const Recurrence& net, double* to, double factor, const double* termValues,
                    const double* features) {
  MODENET_KEEP_ROLLED
  for (Index term = 0; term < net.terms; ++term) {
    const Index size = term < net.unitTerms ? net.width() : net.regressors;
    accumulate(to, factor * termValues[term], features, size);
    to += size;
  }
}

// The same by W, from the derivatives by the units' sums.
void addInnerSlopes(const Recurrence& net, double* to, double factor, const double* frame, const double* bySums) {
  MODENET_KEEP_ROLLED
  for (Index j = 0; j < net.parameters + net.regressors && net.units > 0; ++j)
    accumulate(to + j * net.units, factor * frame[j], bySums, net.units);
}

}  // namespace

void Recurrence::fold(const double* weights, const double* termValues, double* outer) const {
  weights += innerCount();
  for (Index step = 0; step < steps; ++step, outer += width()) {
    combine(outer, termValues, weights, unitTerms, width(), width());
    weights += unitTerms * width();
    MODENET_KEEP_ROLLED
    for (Index term = unitTerms; term < terms; ++term, weights += regressors)
      accumulate(outer, termValues[term], weights, regressors);
  }
}

void Recurrence::forward(const double* weights, const double* outer, const double* state, double* frame, double* next,
                         double* scratch) const {
  double* features = frame + parameters;
  MODENET_KEEP_ROLLED
  for (Index i = firstFed; i < std::ssize(states); ++i) features[i - firstFed] = state[i];
  if (units > 0) {
    combine(features + regressors, frame, weights, parameters + regressors, units, units);
    activate<double>(activation, features + regressors, nullptr, {1, 1, units});
  }
  MODENET_KEEP_ROLLED
  for (Index step = 0; step < steps; ++step) scratch[step] = shortDot(outer + step * width(), features, width());
  double* gate = features + width();
  for (const auto& [carried, step, gain, low, high] : states) {
    const double free = (carried < 0 ? 0 : state[carried]) + (step < 0 ? 0 : gain * scratch[step]);
    *next = simd::atMost(simd::atLeast(free, low), high);
    *gate++ = *next++ == free ? 1 : 0;
  }
}

void Recurrence::tangent(const double* weights, const double* outer, const double* termValues, const double* frame,
                         const double* before, double* after, Index columns, double* scratch) const {
  const Index size = std::ssize(states);
  const Index fed = size - firstFed;
  const double* features = frame + parameters;
  const double* gates = features + width();
  double* bySums = scratch;                      // [steps, units]
  double* transition = scratch + steps * units;  // [states, fed]
  for (Index step = 0; step < steps && units > 0; ++step) {
    multiplyBySlope<double>(activation, bySums + step * units, outer + step * width() + regressors,
                            features + regressors, nullptr, {1, 1, units});
  }
  for (Index i = 0; i < size; ++i) {
    const auto [carried, step, gain, low, high] = states[i];
    MODENET_KEEP_ROLLED
    for (Index j = 0; j < fed; ++j) {
      const double ofStep = step < 0 ? 0
                                     : outer[step * width() + j] +
                                           shortDot(bySums + step * units, weights + (parameters + j) * units, units);
      transition[i * fed + j] = gates[i] * (gain * ofStep + (carried == firstFed + j ? 1 : 0));
    }
  }
  multiply<double>({after, size, columns}, {transition, size, fed}, {before + firstFed * columns, fed, columns});
  for (Index i = 0; i < size; ++i, after += columns) {
    const Index step = states[i].step;
    if (step < 0) continue;
    const double factor = gates[i] * states[i].gain;
    addInnerSlopes(*this, after, factor, frame, bySums + step * units);
    addOuterSlopes(*this, after + innerCount() + step * weightsOfStep(), factor, termValues, features);
  }
}

void Recurrence::adjoint(const double* weights, const double* outer, const double* termValues, const double* frame,
                         const double* byNext, double* byState, double* byWeights, double* scratch) const {
  const Index size = std::ssize(states);
  const double* features = frame + parameters;
  const double* gates = features + width();
  double* bySteps = scratch;
  double* bySums = scratch + steps;
  MODENET_KEEP_ROLLED
  for (Index i = 0; i < size; ++i) byState[i] = bySteps[i] = 0;
  for (Index i = 0; i < size; ++i) {
    const auto [carried, step, gain, low, high] = states[i];
    if (carried >= 0) byState[carried] += gates[i] * byNext[i];
    if (step >= 0) bySteps[step] += gain * gates[i] * byNext[i];
  }
  if (units > 0) {
    combine(bySums, bySteps, outer + regressors, steps, width(), units);
    multiplyBySlope<double>(activation, bySums, bySums, features + regressors, nullptr, {1, 1, units});
    addInnerSlopes(*this, byWeights, 1, frame, bySums);
  }
  for (Index step = 0; step < steps; ++step) {
    addOuterSlopes(*this, byWeights + innerCount() + step * weightsOfStep(), bySteps[step], termValues, features);
    accumulate(byState + firstFed, bySteps[step], outer + step * width(), size - firstFed);
  }
  MODENET_KEEP_ROLLED
  for (Index j = 0; j < size - firstFed; ++j)
    byState[firstFed + j] += shortDot(bySums, weights + (parameters + j) * units, units);
}

}  // namespace modenet
