#pragma once

#include <span>

#include "modenet/solve/gradient_sum.h"
#include "modenet/varying/data/table.h"
#include "modenet/varying/fit/unknowns.h"

namespace modenet {

// What a solver fits: unknowns, to the rows of a table.
struct Problem {
  const Architecture* architecture;
  const Table* table;
  Unknowns unknowns;
};

// One thread's means to measure θ on a site. Losses are weighted sums over the rows, of the mean squared error of the
// scaled outputs, or of the cross-entropy.
class SiteProbe {
 public:
  explicit SiteProbe(const Problem& problem);

  // Writes the scaled outputs of the site's rows.
  void predict(const double* theta, const Site& site, double* to);

  // Unless it is null, `slopes` receives ∂loss/∂outputs in the site's rows of a [table's rows, outputs] matrix.
  double loss(const double* theta, const Site& site, double* slopes = nullptr);

  // Adds ∂loss/∂θ to `gradient`, and returns the loss. Given `slopes`, it takes those back through the network instead.
  double addGradient(const double* theta, const Site& site, double* gradient, const double* slopes = nullptr);

  // For squared error: the lower triangle of [J e]ᵀ·[J e], where e holds the errors and J their derivatives by each
  // direction. It lasts until the next call, as do the coefficients.
  const Tensor& gram(const double* theta, const Site& site);
  [[nodiscard]] const std::vector<double>& coefficients() const { return frame_.coefficients; }

 private:
  template <typename Use>
  void forEachBlock(const double* theta, const Site& site, bool withSensitivity, const Use& use);
  double score(const double* outputs, Index first, Index count);

  const Problem* problem_;
  Pass<double> pass_;
  Buffer<double> input_;
  Buffer<double> outputGradient_;
  Unknowns::Frame frame_;
  std::vector<double> slopes_;  // by each direction
  Tensor jacobian_;
  Tensor weightGram_;
  Tensor gram_;
};

// The mean loss of θ over the rows of some sites, on as many threads as there are probes.
double meanLoss(std::vector<SiteProbe>& probes, const double* theta, const Sites& sites, ThreadPool& pool,
                double* slopes = nullptr);

// Adds what addGradient gives for each site to the sum, and returns the total loss.
double sumGradients(std::vector<SiteProbe>& probes, const double* theta, std::span<const Site> sites, ThreadPool& pool,
                    GradientSum<double>& sum, const double* slopes = nullptr);

// A probe for each thread that these sites can keep busy.
std::vector<SiteProbe> probesFor(const Problem& problem, const Sites& sites, const ThreadPool& pool);

}  // namespace modenet
