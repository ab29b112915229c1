#pragma once

#include <span>
#include <variant>

#include "modenet/ops/bias_activation.h"
#include "modenet/ops/cells.h"
#include "modenet/ops/dropout.h"
#include "modenet/ops/flatten.h"
#include "modenet/ops/mode_product.h"
#include "modenet/ops/pool.h"
#include "modenet/ops/residual.h"
#include "modenet/ops/root.h"
#include "modenet/ops/scale_inputs.h"
#include "modenet/ops/share_above.h"
#include "modenet/ops/softmax.h"
#include "modenet/ops/unscale_outputs.h"
#include "modenet/ops/window_product.h"

namespace modenet {

// One step of a network, y = g(x; weights), as plain data. Each kind derives from OperationDefaults, and has
//
//   Extent input() const, Extent output() const                     the shapes of one sample
//   const T* forward(Context<T>&, const T* x, T* y) const           y
//   const T* adjoint(Context<T>&, const Adjoint<T>&) const          dx, and the weights' gradient
//   const T* tangent(Context<T>&, const Tangent<T>&) const          dy
//
// for T of float and double. Each returns where its result is: the storage that it was given, or else its operand, if
// that needed no change. None allocates.
using Operation = std::variant<ScaleInputs, ModeProduct, Unfold, WindowProduct, Pool, ShareAbove, Root, BiasActivation,
                               Dropout, BeginResidual, EndResidual, Flatten, Cells, Softmax, UnscaleOutputs>;

// Each takes the output of the one before.
using Operations = std::span<const Operation>;

inline Extent inputOf(const Operation& operation) {
  return std::visit([](const auto& each) { return each.input(); }, operation);
}

inline Extent outputOf(const Operation& operation) {
  return std::visit([](const auto& each) { return each.output(); }, operation);
}

}  // namespace modenet
