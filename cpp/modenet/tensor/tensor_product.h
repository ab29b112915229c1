#pragma once

#include <vector>

#include "modenet/tensor/hosvd.h"
#include "modenet/tensor/splines.h"

namespace modenet {

using Grid = std::vector<std::vector<double>>;

// The parameters of some rows, in the caller's memory.
struct OperatingPoints {
  const double* values = nullptr;  // [rows][axes], or just [axes] if all the rows share one point
  bool shared = false;
  bool clamp = false;  // a value outside its range then stands for the nearest end, and is no error

  [[nodiscard]] const double* of(Index row, Index axes) const { return values + (shared ? 0 : row * axes); }
};

// How far past a range a value may lie for having been through float32.
double roundingSlack(double low, double high);
[[noreturn]] void refuseOutOfRange(std::string_view name, double value, double low, double high);
// For errors: by its name if it has one, or else as "p[0]" and so on.
std::string nameOfParameter(Index axis, std::span<const std::string> names = {});

// core ⊠ₙ wₙ(pₙ), eq. 3 of Rövid et al.: an array that varies smoothly with several parameters.
struct TensorProduct {
  std::vector<Splines> axes;  // the weighting functions
  Tensor core;                // [rank of each axis..., values]

  // From each axis's weighting functions at its knots, [knots, rank]. Refuses parts that do not fit together.
  static TensorProduct assemble(Grid grid, std::vector<Tensor> functions, Tensor core);

  // The product of the ranks.
  [[nodiscard]] Index termCount() const { return core.size() / valueCount(); }
  [[nodiscard]] Index valueCount() const { return core.shape().back(); }
  [[nodiscard]] MatrixView<const double> terms() const { return {core.data(), termCount(), valueCount()}; }

  // Writes the weight of each term at `point`: the Kronecker product of the weighting functions.
  // `weights` needs room for twice the number of terms. If `along` is an axis, they are differentiated along it.
  void termWeights(const double* point, double* weights, Index along = -1) const;

  // `scratch` is as `weights` above.
  void evaluate(const double* point, double* values, double* scratch, Index along = -1) const;

  // The same for `count` points, which must be within the knots. `values` is [count][valueCount].
  void evaluate(const OperatingPoints& points, Index count, double* values) const;

  // One axis's weighting functions at values within its range, [values, rank].
  [[nodiscard]] Tensor weightingFunctions(Index axis, std::span<const double> values) const;
};

// A tolerance that drops what rounding has put into a sampled function, and nothing else.
inline constexpr double samplingTolerance = 1e-10;

struct TpForm {
  TensorProduct product;
  std::vector<std::vector<double>> singularValues;
  double relativeError = 0;  // in L2, against the spline through all the samples
};

// The canonical form of the spline through `samples`, [grid sizes..., values]: the HOSVD in the L2 inner product,
// so that the weighting functions are orthonormal on their intervals. `options` gives ranks or a tolerance.
TpForm tpTransform(const Grid& grid, Tensor samples, HosvdOptions options, ThreadPool& pool);

// The same for a function that is already in tensor-product form.
TpForm tpTransform(const TensorProduct& function, HosvdOptions options, ThreadPool& pool);

}  // namespace modenet
