#pragma once

#include <vector>

#include "modenet/varying/fit/site_probe.h"

namespace modenet {

// The lower triangle of [J e]ᵀ·[J e] over all of θ, summed over sites. A site's J is its small Jacobian by direction,
// times its coefficients, so the cost is that of the sites and not of the rows.
class NormalEquations {
 public:
  explicit NormalEquations(const Problem& problem);

  void clear();

  // Adds some of the sites from `first` on, and returns how many: few enough to take some milliseconds.
  Index add(const double* theta, const Sites& sites, Index first, std::vector<SiteProbe>& probes, ThreadPool& pool);

  [[nodiscard]] const Tensor& sums() const { return sums_; }

 private:
  // A direction's run of θ. The errors are one more, with a single coefficient of 1.
  struct Run {
    Index offset;
    Index firstCoefficient;
    Index length;
  };

  void addDirection(Index direction, Index sites, Tensor& scratch);

  const Problem* problem_;
  std::vector<Run> runs_;
  Tensor sums_;
  Tensor grams_;         // [pair of directions][site]
  Tensor coefficients_;  // [coefficient][site]
  std::vector<Tensor> scratch_;
};

}  // namespace modenet
