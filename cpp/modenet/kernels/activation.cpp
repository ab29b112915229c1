#include "modenet/kernels/activation.h"

#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/in_place.h"
#include "modenet/kernels/packet.h"

namespace modenet {
namespace {

// With one sample, a block is laid out as its bias is, and one long row vectorises best.
BlockShape merged(BlockShape shape) { return shape.samples == 1 ? BlockShape{1, 1, shape.size()} : shape; }

template <typename T, typename Function>
void addBiasThen(T* values, const T* bias, BlockShape shape, const Function& function) {
  if (bias == nullptr) {
    simd::forEachPacket<T>(
        shape.size(), [=]<typename P>(P, Index i) { simd::store(values + i, function(simd::load<P>(values + i))); });
    return;
  }
  const Index rowSize = shape.samples * shape.cols;
  for (Index row = 0; row < shape.rows; ++row, values += rowSize, bias += shape.cols) {
    if (shape.cols == 1) {
      simd::forEachPacket<T>(rowSize, [=, offset = *bias]<typename P>(P, Index i) {
        simd::store(values + i, function(simd::load<P>(values + i) + offset));
      });
      continue;
    }
    simd::forEachOverlappingPacket<T>(shape.cols, [=]<typename P>(P, Index col, auto unlessDone) {
      const P offset = simd::load<P>(bias + col);
      T* value = values + col;
      MODENET_KEEP_ROLLED
      for (Index i = 0; i != rowSize; i += shape.cols) {
        const P old = simd::load<P>(value + i);
        simd::store(value + i, unlessDone(old, function(old + offset)));
      }
    });
  }
}

template <typename T, typename Chain>
void applyChainRule(T* to, const T* from, const T* outputs, T* sampleSums, BlockShape shape, const Chain& chain) {
  const auto at = [=]<typename P>(P, Index i) { return chain(simd::load<P>(from + i), simd::load<P>(outputs + i)); };
  if (sampleSums == nullptr) {
    simd::forEachPacket<T>(shape.size(), [=](auto packet, Index i) { simd::store(to + i, at(packet, i)); });
    return;
  }
  const Index rowSize = shape.samples * shape.cols;
  for (Index row = 0; row < shape.rows; ++row, sampleSums += shape.cols) {
    if (shape.cols == 1) {
      simd::Packet<T> sums{};
      simd::forEachPacket<T>(rowSize, [=, &sums]<typename P>(P packet, Index i) {
        const P value = at(packet, row * rowSize + i);
        simd::store(to + row * rowSize + i, value);
        if constexpr (std::is_same_v<P, T>) {
          *sampleSums += value;
        } else {
          sums += value;
        }
      });
      *sampleSums += simd::sum(sums);
      continue;
    }
    simd::forEachOverlappingPacket<T>(shape.cols, [=]<typename P>(P sum, Index col, auto unlessDone) {
      const Index first = row * rowSize + col;
      MODENET_KEEP_ROLLED
      for (Index i = first; i != first + rowSize; i += shape.cols) {
        const P value = at(P{}, i);
        simd::store(to + i, unlessDone(simd::load<P>(to + i), value));
        sum += value;
      }
      const P before = simd::load<P>(sampleSums + col);
      simd::store(sampleSums + col, unlessDone(before, sum + before));
    });
  }
}

}  // namespace

template <typename T>
void activate(Activation activation, T* values, const T* bias, BlockShape shape) {
  shape = merged(shape);
  if (activation == Activation::Relu) {
    addBiasThen(values, bias, shape, []<typename P>(P u) { return simd::atLeast(u, P{}); });
  } else if (activation == Activation::LeakyRelu) {
    addBiasThen(values, bias, shape, []<typename P>(P u) { return simd::atLeast(u, u * T(leakyReluSlope)); });
  } else if (bias != nullptr) {
    addBiasThen(values, bias, shape, [](auto u) { return u; });
  }
  if (activation != Activation::Tanh && activation != Activation::Sigmoid) return;
  // The sigmoid is (tanh(u/2) + 1)/2. Eigen's tanh is a rational function, and faster in wasm than its exponential.
  if (activation == Activation::Sigmoid) scale(values, T{0.5}, shape.size());
  transformInPlace(values, shape.size(), [](auto u) { return u.tanh(); });
  if (activation == Activation::Sigmoid)
    addBiasThen<T>(values, nullptr, shape, [](auto y) { return y * T{0.5} + T{0.5}; });
}

template <typename T>
void multiplyBySlope(Activation activation, T* to, const T* from, const T* outputs, T* sampleSums, BlockShape shape) {
  const auto apply = [&](const auto& chain) { applyChainRule(to, from, outputs, sampleSums, merged(shape), chain); };
  switch (activation) {
    case Activation::Identity:
      if (to != from || sampleSums != nullptr) apply([](auto delta, auto) { return delta; });
      break;
    case Activation::Relu:
      apply([]<typename P>(P delta, P y) { return simd::keepWhere(y > P{}, delta); });
      break;
    case Activation::LeakyRelu:
      apply([]<typename P>(P delta, P y) { return y > P{} ? delta : delta * T(leakyReluSlope); });
      break;
    case Activation::Tanh:
      apply([](auto delta, auto y) { return delta * (T{1} - y * y); });
      break;
    case Activation::Sigmoid:
      apply([](auto delta, auto y) { return delta * y * (T{1} - y); });
      break;
  }
}

template void activate(Activation, float*, const float*, BlockShape);
template void activate(Activation, double*, const double*, BlockShape);
template void multiplyBySlope(Activation, float*, const float*, const float*, float*, BlockShape);
template void multiplyBySlope(Activation, double*, const double*, const double*, double*, BlockShape);

}  // namespace modenet
