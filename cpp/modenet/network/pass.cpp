#include "modenet/network/pass.h"

#include <algorithm>
#include <tuple>

#include "modenet/kernels/copy.h"
#include "modenet/kernels/dropout.h"
#include "modenet/kernels/elementwise.h"

namespace modenet {
namespace {

// y = W·x
template <typename T>
void applyProduct(const ModeProduct& product, const T* weights, const T* x, T* y, Index samples, Write write) {
  for (Index k = 0; k < product.channels; ++k) {
    multiply(product.output(y, samples, k), product.weights(weights, k), product.input(x, samples, k), write);
  }
}

// The same, with each channel's y cut along its longer side.
template <typename T>
void shareProduct(const ModeProduct& product, const T* weights, const T* x, T* y, Index samples, ThreadPool& pool) {
  const double cost = static_cast<double>(product.outputSize() * samples) * static_cast<double>(product.from);
  const Index threads = pool.threadsFor(cost);
  if (threads == 1) return applyProduct(product, weights, x, y, samples, Write::Replace);
  const Index parts = divideRoundingUp(threads, product.channels);
  pool.forEach(product.channels * parts, cost, [&](Index task, int) {
    MatrixView<T> out = product.output(y, samples, task / parts);
    MatrixView<const T> left = product.weights(weights, task / parts);
    MatrixView<const T> right = product.input(x, samples, task / parts);
    if (out.cols > out.rows)
      std::tie(out, left, right) = std::tuple(out.transposed(), right.transposed(), left.transposed());
    const Index size = divideRoundingUp(out.rows, 16 * parts) * 16;
    const Index first = task % parts * size;
    const Index rows = std::min(size, out.rows - first);
    if (rows > 0) multiply(out.block(first, 0, rows, out.cols), left.block(first, 0, rows, left.cols), right);
  });
}

// ∂x = Wᵀ·∂y
template <typename T>
void applyAdjoint(const ModeProduct& product, const T* weights, T* dx, const T* dy, Index samples) {
  for (Index k = 0; k < product.channels; ++k) {
    multiply(product.input(dx, samples, k), product.weights(weights, k).transposed(), product.output(dy, samples, k),
             product.sharedInput && k > 0 ? Write::Add : Write::Replace);
  }
}

// ∂W = ∂y·xᵀ for one sample of a block. Its values are runs of columns, one run for each row that W does not span.
template <typename T>
void sampleWeightGradient(const ModeProduct& product, Index cols, T* gradient, const T* x, const T* dy, Index sample,
                          Index samples) {
  const Index run = product.role == WeightRole::Mix ? cols : product.role == WeightRole::A ? product.span : 1;
  for (Index k = 0; k < product.channels; ++k) {
    const MatrixView<const T> in = product.input(x, samples, k);
    const MatrixView<const T> out = product.output(dy, samples, k);
    if (run == 1) {
      const auto strided = [&](MatrixView<const T> all) {
        return MatrixView<const T>{&all(0, sample), all.rows, product.span, all.rowStride, all.colStride * samples};
      };
      multiply(product.weights(gradient, k), strided(out), strided(in).transposed());
      continue;
    }
    for (Index first = sample * run; first < in.cols; first += samples * run) {
      multiply(product.weights(gradient, k), out.block(0, first, out.rows, run),
               in.block(0, first, in.rows, run).transposed(), first == sample * run ? Write::Replace : Write::Add);
    }
  }
}

}  // namespace

Index blockCapacity(const Architecture& architecture) {
  // Every block streams all the weights once, so a network that is mostly weights wants more samples.
  const Index values = std::max<Index>(6400, architecture.parameterCount() / 4);
  // A few wide samples overflow the first-level cache, but fill the tiles of a dense head, which counts for more.
  const Index fewest = std::clamp<Index>(32768 / architecture.widest(), 1, 4);
  return std::clamp<Index>(values / architecture.widest(), fewest, 64);
}

template <typename T>
Pass<T>::Pass(const Architecture& architecture, Index capacity)
    : architecture_(&architecture),
      capacity_(capacity),
      input_(capacity * architecture.input().size()),
      outputs_(capacity * architecture.output().size()),
      outputGradient_(outputs_.size()),
      scratch_(3, Buffer<T>(capacity * architecture.widest())) {
  for (const Layer& layer : architecture.layers()) {
    Tape& tape = tapes_.emplace_back();
    if (layer.flattens) tape.flattened.resize(capacity * layer.input.size());
    for (const ModeProduct& product : layer.products) tape.products.emplace_back(capacity * product.outputSize());
    tape.combined.resize(capacity * layer.output.size());
  }
}

template <typename T>
const T* Pass<T>::Tape::inputOf(const Layer& layer, Index product) const {
  if (product > 0) return products[product - 1].data();
  return layer.flattens ? flattened.data() : input;
}

template <typename T>
MatrixView<T> Pass<T>::input(Index index, Index samples) {
  const Extent extent = architecture_->input();
  return {&input_[index * extent.cols], extent.lines(), extent.cols, samples * extent.cols};
}

template <typename T>
T* Pass<T>::spare(const T* busy, const T* alsoBusy) {
  return std::ranges::find_if(scratch_, [=](const Buffer<T>& b) { return b.data() != busy && b.data() != alsoBusy; })
      ->data();
}

template <typename T>
const T* Pass<T>::forward(const T* weights, Index samples, Dropout dropout, ThreadPool* helpers) {
  samples_ = samples;
  dropout_ = dropout;
  const T* x = input_.data();
  for (Index l = 0; l < std::ssize(tapes_); ++l) {
    const Layer& layer = architecture_->layers()[l];
    Tape& tape = tapes_[l];
    tape.input = x;
    if (layer.flattens) swapOuterAxes(tape.flattened.data(), x, layer.input.lines(), samples, layer.input.cols);
    for (Index p = 0; p < std::ssize(layer.products); ++p) {
      const ModeProduct& product = layer.products[p];
      if (helpers != nullptr) {
        shareProduct(product, weights, tape.inputOf(layer, p), tape.products[p].data(), samples, *helpers);
      } else {
        applyProduct(product, weights, tape.inputOf(layer, p), tape.products[p].data(), samples, Write::Replace);
      }
    }
    T* y = tape.products.back().data();
    const BlockShape shape = blockOf(layer.output);
    activate(layer.spec.activation, y, layer.spec.bias ? weights + layer.biasOffset : nullptr, shape);
    if (dropsOut(l)) {
      dropOut(tape.combined.data(), y, shape.size(), dropout_.rate, dropout_.seed + l);
      y = tape.combined.data();
    }
    if (layer.spec.residual) {
      addScaled<T>(tape.combined.data(), y, 1, x, shape.size());
      y = tape.combined.data();
    }
    x = tape.output = y;
  }
  return gatherOutputs(x, outputs_.data());
}

template <typename T>
template <typename WeightGradient, typename BiasGradient>
void Pass<T>::propagateBack(const T* weights, WeightGroup group, const WeightGradient& weightGradient,
                            const BiasGradient& slopeAndBias) {
  T* delta = scratch_[0].data();
  scatterOutputGradient(delta);
  for (Index l = std::ssize(tapes_) - 1; l >= 0; --l) {
    const Layer& layer = architecture_->layers()[l];
    const Tape& tape = tapes_[l];
    const T* fromOutput = delta;
    const T* skipped = layer.spec.residual ? delta : nullptr;
    if (layer.spec.residual) delta = spare(delta, nullptr);
    if (dropsOut(l)) {
      dropOut(delta, fromOutput, blockOf(layer.output).size(), dropout_.rate, dropout_.seed + l);
      fromOutput = delta;
    }
    slopeAndBias(layer, delta, fromOutput, tape.products.back().data());

    for (Index p = std::ssize(layer.products) - 1; p >= 0; --p) {
      const ModeProduct& product = layer.products[p];
      if (overlap(product.group(), group)) weightGradient(layer, product, tape.inputOf(layer, p), delta);
      const auto wanted = [group](const ModeProduct& earlier) { return overlap(earlier.group(), group); };
      if (l == 0 && std::none_of(layer.products.begin(), layer.products.begin() + p, wanted)) return;
      T* earlier = spare(delta, skipped);
      applyAdjoint(product, weights, earlier, delta, samples_);
      delta = earlier;
    }
    if (layer.flattens) {
      T* unflattened = spare(delta, skipped);
      swapOuterAxes<T>(unflattened, delta, samples_, layer.input.lines(), layer.input.cols);
      delta = unflattened;
    }
    if (skipped != nullptr) addScaled<T>(delta, delta, 1, skipped, blockOf(layer.input).size());
  }
}

template <typename T>
void Pass<T>::backward(const T* weights, T* gradient, Write write, WeightGroup group) {
  propagateBack(
      weights, group,
      [&](const Layer&, const ModeProduct& product, const T* x, const T* dy) {
        for (Index k = 0; k < product.channels; ++k) {
          multiply(product.weights(gradient, k), product.output(dy, samples_, k),
                   product.input(x, samples_, k).transposed(), write);
        }
      },
      [&](const Layer& layer, T* to, const T* from, const T* outputs) {
        T* bias = layer.spec.bias && overlap(WeightGroup::Left, group) ? gradient + layer.biasOffset : nullptr;
        if (bias != nullptr && write == Write::Replace) std::fill_n(bias, layer.output.size(), T{0});
        multiplyBySlope(layer.spec.activation, to, from, outputs, bias, blockOf(layer.output));
      });
}

template <typename T>
void Pass<T>::backwardEach(const T* weights, const MatrixView<T>& gradients) {
  propagateBack(
      weights, WeightGroup::All,
      [&](const Layer& layer, const ModeProduct& product, const T* x, const T* dy) {
        if (product.role == WeightRole::Dense) {
          outerProducts<T>(gradients.block(0, product.offset, samples_, product.to * product.from),
                           {dy, samples_, product.to}, {x, samples_, product.from});
          return;
        }
        for (Index s = 0; s < samples_; ++s) {
          sampleWeightGradient(product, layer.input.cols, &gradients(s, 0), x, dy, s, samples_);
        }
      },
      [&](const Layer& layer, T* to, const T* from, const T* outputs) {
        const BlockShape shape = blockOf(layer.output);
        multiplyBySlope<T>(layer.spec.activation, to, from, outputs, nullptr, shape);
        for (Index row = 0; layer.spec.bias && row < shape.rows; ++row) {
          copyMatrix(gradients.block(0, layer.biasOffset + row * shape.cols, samples_, shape.cols),
                     MatrixView<const T>{to + row * samples_ * shape.cols, samples_, shape.cols});
        }
      });
}

template <typename T>
const T* Pass<T>::tangent(const T* weights, const T* direction, WeightGroup group) {
  T* change = nullptr;  // null while it is still zero
  for (Index l = 0; l < std::ssize(tapes_); ++l) {
    const Layer& layer = architecture_->layers()[l];
    const Tape& tape = tapes_[l];
    const T* skipped = layer.spec.residual ? change : nullptr;
    if (layer.flattens && change != nullptr) {
      T* flattened = spare(change, skipped);
      swapOuterAxes<T>(flattened, change, layer.input.lines(), samples_, layer.input.cols);
      change = flattened;
    }
    for (Index p = 0; p < std::ssize(layer.products); ++p) {
      const ModeProduct& product = layer.products[p];
      const bool moves = overlap(product.group(), group);
      if (change == nullptr && !moves) continue;
      T* next = spare(change, skipped);
      if (change != nullptr) applyProduct<T>(product, weights, change, next, samples_, Write::Replace);
      if (moves)
        applyProduct(product, direction, tape.inputOf(layer, p), next, samples_,
                     change != nullptr ? Write::Add : Write::Replace);
      change = next;
    }
    if (change == nullptr) continue;
    const BlockShape shape = blockOf(layer.output);
    if (layer.spec.bias && overlap(WeightGroup::Left, group))
      activate(Activation::Identity, change, direction + layer.biasOffset, shape);
    multiplyBySlope<T>(layer.spec.activation, change, change, tape.products.back().data(), nullptr, shape);
    if (dropsOut(l)) dropOut(change, change, shape.size(), dropout_.rate, dropout_.seed + l);
    if (skipped != nullptr) addScaled<T>(change, change, 1, skipped, shape.size());
  }
  if (change == nullptr) {
    change = scratch_[0].data();
    std::fill_n(change, blockOf(architecture_->layers().back().output).size(), T{0});
  }
  return gatherOutputs(change, spare(change, nullptr));
}

// Output k is the cell (k, k), wrapping to the next diagonal, so that as few outputs as possible share a row or column.
template <typename T>
Index Pass<T>::cellOffset(Index output, Index sample) const {
  const BlockShape shape = blockOf(architecture_->layers().back().output);
  const Index row = output % shape.rows;
  return (row * shape.samples + sample) * shape.cols + (row + output / shape.rows) % shape.cols;
}

template <typename T>
const T* Pass<T>::gatherOutputs(const T* block, T* to) const {
  const BlockShape shape = blockOf(architecture_->layers().back().output);
  if (architecture_->spec().head == Head::Cells) {
    const Index outputs = architecture_->output().size();
    for (Index i = 0; i < samples_ * outputs; ++i) to[i] = block[cellOffset(i % outputs, i / outputs)];
    return to;
  }
  if (shape.rows == 1 || samples_ == 1) return block;
  swapOuterAxes(to, block, shape.rows, samples_, shape.cols);
  return to;
}

template <typename T>
void Pass<T>::scatterOutputGradient(T* block) const {
  const BlockShape shape = blockOf(architecture_->layers().back().output);
  const Index outputs = architecture_->output().size();
  if (architecture_->spec().head == Head::Cells) {
    std::fill_n(block, shape.size(), T{0});
    for (Index i = 0; i < samples_ * outputs; ++i) block[cellOffset(i % outputs, i / outputs)] = outputGradient_[i];
  } else if (shape.rows == 1 || samples_ == 1) {
    std::copy_n(outputGradient_.data(), shape.size(), block);
  } else {
    swapOuterAxes(block, outputGradient_.data(), samples_, shape.rows, shape.cols);
  }
}

template class Pass<float>;
template class Pass<double>;

}  // namespace modenet
