#include "modenet/ops/pass.h"

#include <algorithm>
#include <cassert>

namespace modenet {
namespace {

WeightGroup weightGroupOf(const Operation& operation) {
  return std::visit([](const auto& each) { return each.weightGroup(); }, operation);
}

// Runs the list from values[0], and notes each result in the values after that. Returns the end of the tape's used
// part.
template <typename T>
T* record(Operations list, Context<T>& context, const T** values, T* tape) {
  T* released = nullptr;  // the last result, if it may be overwritten
  for (const Operation& next : list) {
    values[1] = std::visit(
        [&](const auto& operation) {
          const bool overwrites = operation.worksInPlace && released != nullptr;
          const T* y = operation.forward(context, values[0], overwrites ? released : tape);
          released = operation.releasesResult ? tape : nullptr;
          // The next result starts on a cache line.
          if (y == tape)
            tape += (operation.output().size() * context.samples + valuesPerCacheLine<T> - 1) & -valuesPerCacheLine<T>;
          return y;
        },
        next);
    ++values;
  }
  return tape;
}

}  // namespace

void Footprint::cover(Operations list) {
  Index total = 0;
  bool isReleased = false;
  for (const Operation& each : list) {
    std::visit(
        [&](const auto& operation) {
          total += operation.worksInPlace && isReleased ? 0 : operation.output().size();
          isReleased = operation.releasesResult;
        },
        each);
    widest = std::max({widest, inputOf(each).size(), outputOf(each).size()});
  }
  operations = std::max(operations, std::ssize(list));
  kept = std::max(kept, total);
}

const float* applyOperation(const Operation& operation, Context<float>& context, const float* x, float* y) {
  std::array<const float*, 2> values{x};
  record({&operation, 1}, context, values.data(), y);
  return values[1];
}

template <typename T>
Pass<T>::Pass(const Footprint& footprint, Index capacity)
    : capacity_(capacity),
      values_(footprint.operations + 1),
      tape_(capacity * footprint.kept + footprint.operations * valuesPerCacheLine<T>) {
  for (Buffer<T>& scratch : scratch_) scratch.resize(capacity * footprint.widest);
}

template <typename T>
void Pass<T>::run(Operations list, Index count, const Context<T>& context, const T* x) {
  assert(context.samples <= capacity_ && list.size() < values_.size());
  list_ = list;
  context_ = context;
  values_[0] = x;
  [[maybe_unused]] const T* end = record(list.first(count), context_, values_.data(), tape_.data());
  assert(end <= tape_.data() + tape_.size());
}

template <typename T>
const T* Pass<T>::forward(Operations list, const Context<T>& context, const T* x) {
  run(list, std::ssize(list), context, x);
  return values_[list.size()];
}

template <typename T>
void Pass<T>::forwardToLast(Operations list, const Context<T>& context, const T* x) {
  run(list, std::ssize(list) - 1, context, x);
}

// The operand's own storage where that may be overwritten, and otherwise some that is not in use.
template <typename T>
T* Pass<T>::scratchFor(const T* operand, bool worksInPlace) {
  T* unused = nullptr;
  for (Buffer<T>& scratch : scratch_) {
    if (scratch.data() == context_.skipped) continue;
    if (scratch.data() == operand && worksInPlace) return scratch.data();
    if (scratch.data() != operand && unused == nullptr) unused = scratch.data();
  }
  return unused;
}

template <typename T>
const T* Pass<T>::propagate(const T* dy, const WeightGradient<T>& gradient, WeightGroup group, bool toInput) {
  Index first = 0;
  while (!toInput && first < std::ssize(list_) && !overlap(weightGroupOf(list_[first]), group)) ++first;
  context_.skipped = nullptr;
  for (Index i = std::ssize(list_) - 1; i >= first; --i) {
    dy = std::visit(
        [&](const auto& operation) {
          const bool isWanted = overlap(operation.weightGroup(), group);
          return operation.adjoint(context_, {values_[i], values_[i + 1], dy, scratchFor(dy, operation.worksInPlace),
                                              toInput || i > first, isWanted ? gradient : WeightGradient<T>{}});
        },
        list_[i]);
  }
  return dy;
}

template <typename T>
void Pass<T>::backward(const T* dy, const WeightGradient<T>& gradient, WeightGroup group) {
  propagate(dy, gradient, group, false);
}

template <typename T>
const T* Pass<T>::backwardToInput(const T* dy, const WeightGradient<T>& gradient) {
  return propagate(dy, gradient, WeightGroup::All, true);
}

template <typename T>
const T* Pass<T>::tangent(const T* dx, const T* direction, WeightGroup group) {
  context_.skipped = nullptr;
  for (Index i = 0; i < std::ssize(list_); ++i) {
    dx = std::visit(
        [&](const auto& operation) -> const T* {
          const T* own = overlap(operation.weightGroup(), group) ? direction : nullptr;
          if (dx == nullptr && own == nullptr) return nullptr;
          return operation.tangent(context_,
                                   {values_[i], values_[i + 1], dx, scratchFor(dx, operation.worksInPlace), own});
        },
        list_[i]);
  }
  return dx;
}

template class Pass<float>;
template class Pass<double>;

}  // namespace modenet
