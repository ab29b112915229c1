#include "modenet/varying/fit/mending.h"

#include <algorithm>
#include <cmath>

#include "modenet/kernels/elementwise.h"
#include "modenet/varying/fit/self_teaching.h"
#include "modenet/varying/fit/site_fit.h"
#include "modenet/varying/fit/varying_fit.h"
#include "modenet/varying/grid.h"

namespace modenet {
namespace {

// Each network answers the same inputs: so many for each of its weights, within these limits.
constexpr Index rowsPerWeight = 3;
constexpr Index fewestRowsOfNetwork = 64;
constexpr Index rowsOfAllNetworks = 40'000;
constexpr Index mostMidpointsToCheck = 128;

// Scalings come from the same inputs if their means are within so many spreads, and their spreads within this factor.
constexpr double shiftOfSameInputs = 1;
constexpr double ratioOfSameInputs = 2;

// A smaller relative error between the nodes is the spline's own. A fit gives up being exact at the nodes, so it must
// lower the error to this share.
constexpr double errorWorthMending = 0.01;
constexpr double shareOfMendedError = 0.5;

bool shareInputs(const Model& network, const Model& common) {
  const Scaling& own = network.inputScaling;
  for (Index i = 0; i < own.extent().size(); ++i) {
    const double ratio = own.factor(i) / common.inputScaling.factor(i);
    if (std::abs(common.inputScaling.scaled(i, own.offset(i))) > shiftOfSameInputs ||
        std::max(ratio, 1 / ratio) > ratioOfSameInputs)
      return false;
  }
  return own.state() == Scaling::State::Learned && !own.logTerms().any();
}

// The relative error halfway between neighbouring nodes, against the splines through `answers`, [nodes, rows ×
// outputs].
double errorBetweenNodes(VaryingModel& model, const Grid& grid, const MatrixView<const double>& inputs,
                         const Tensor& answers) {
  const Index outputs = answers.cols() / inputs.rows;
  ErrorSums sums(outputs);
  Random random(1);
  std::vector<double> predicted(answers.cols());
  for (Index check = 0; check < mostMidpointsToCheck; ++check) {
    const Index node = random.below(answers.rows());
    const Index axis = check % std::ssize(grid);
    const std::vector<double>& knots = grid[axis];
    Index stride = 1;
    for (Index later = axis + 1; later < std::ssize(grid); ++later) stride *= std::ssize(grid[later]);
    const Index own = node / stride % std::ssize(knots);
    std::vector<double> point = pointOfNode(grid, node);
    point[axis] = (knots[own] + knots[std::min(own + 1, std::ssize(knots) - 1)]) / 2;
    const Tensor expected =
        product(Splines::cardinal(knots).sample({&point[axis], 1}).matrix(),
                {answers.row(node - own * stride), std::ssize(knots), answers.cols(), stride * answers.cols()});
    model.predict({point.data(), true, true}, inputs.data, inputs.rows, predicted.data());
    for (Index i = 0; i < answers.cols(); i += outputs) sums.add(&predicted[i], expected.data() + i);
  }
  return sums.errors().relativeError;
}

}  // namespace

VaryingModel mended(VaryingModel joined, const std::vector<const Model*>& networks, const Reduction& reduction) {
  const Model& common = *joined.local();
  const Architecture& architecture = common.architecture;
  if (!suitsLeastSquares(architecture) ||
      !std::ranges::all_of(networks, [&](const Model* network) { return shareInputs(*network, common); }))
    return joined;

  const Grid grid = joined.grid();
  const Index nodes = std::ssize(networks);
  const Index rows =
      std::max(fewestRowsOfNetwork, std::min(rowsPerWeight * architecture.parameterCount(), rowsOfAllNetworks / nodes));
  const Index in = architecture.input().size();
  Tensor inputs({nodes * rows, in});
  Random random(1);
  drawTypicalInputs(random, inputs.data(), rows * in);
  for (Index i = 0; i < inputs.size(); ++i)
    inputs.data()[i] = i < rows * in ? common.inputScaling.raw(i % in, inputs.data()[i]) : inputs.data()[i - rows * in];

  Tensor points({nodes * rows, std::ssize(grid)});
  Tensor answers({nodes, rows * architecture.output().size()});
  Pass<double> pass(architecture.footprint(), 1);
  for (Index node = 0; node < nodes; ++node) {
    const std::vector<double> weights(networks[node]->weights.begin(), networks[node]->weights.end());
    double* to = answers.row(node);
    for (Index row = 0; row < rows; ++row) {
      std::ranges::copy(pointOfNode(grid, node), points.row(node * rows + row));
      to = std::copy_n(
          pass.forward(architecture.operations(), networks[node]->contextFor(weights.data(), 1), inputs.row(row)),
          architecture.output().size(), to);
    }
  }
  const MatrixView<const double> asked = inputs.matrix().block(0, 0, rows, in);
  const double error = errorBetweenNodes(joined, grid, asked, answers);
  if (error < errorWorthMending) return joined;

  VaryingFit fit({{nodes * rows, inputs.data(), answers.data()}, points.data(), points.cols()},
                 {.local = architecture.spec(),
                  .reduction = reduction,
                  .names = joined.columns().names,
                  .areMeasured = false,
                  .grid = grid},
                 joined.pool());
  fit.resume(Deadline(HUGE_VAL));
  VaryingModel fitted = fit.model();
  return errorBetweenNodes(fitted, grid, asked, answers) < shareOfMendedError * error ? fitted : joined;
}

}  // namespace modenet
