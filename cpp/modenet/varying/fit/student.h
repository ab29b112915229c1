#pragma once

#include <optional>

#include "modenet/varying/fit/candidate.h"
#include "modenet/varying/fit/options.h"
#include "modenet/varying/fit/site_fit.h"
#include "modenet/varying/fit/split.h"
#include "modenet/varying/fit/status.h"

namespace modenet {

// Fits cores and weighting functions to the sites of a table.
//
// Networks that are trained apart, as the paper has it, cannot be interpolated: their hidden units come in any order
// and sign. So one common network is fitted first, and the local ones are held near it. Their HOSVD is then only a
// start, from which cores and weighting functions are refined together. That is repeated at growing sizes, each from
// the last.
//
// SizeSearch has the sizes, stage_settings.h the effort of each stage, Candidate the rule for choosing, and SiteFit the
// optimisation.
class Student {
 public:
  // All of these must outlive it.
  Student(const VaryingOptions& options, Table& table, const Grid& grid, FitStatus& status, ThreadPool& pool)
      : options_(&options), table_(&table), grid_(&grid), status_(&status), pool_(&pool) {}

  // From now on, models are held to the splines through their own outputs at the nodes of these sites.
  void holdToSplines(const Sites& sites) { midpoints_.emplace(*table_, *grid_, sites); }

  // Says that all the targets are a teacher's, so that there is no noise to fit, and that this loss is as good as none.
  void aimAt(double negligibleLoss) { negligibleLoss_ = negligibleLoss; }

  // Says that this training loss is known to be in reach, so that a model above it is too small, whatever else shows.
  void insistOn(double reachableLoss) { reachableLoss_ = reachableLoss; }

  // Tries growing sizes, with the scaling of `scaled`: until the held-out loss is negligible if it has an aim, and
  // otherwise while that loss falls.
  Task searchSizes(const Model& scaled, const Split& split, Candidate& best);
  Task searchSmoothness(const Split& split, Candidate& best);

  // The paper's procedure.
  Task fitApart(const Model& scaled, const Sites& sites, Candidate& result);

  // Lowers a candidate's loss on the training sites, and scores it.
  Task refine(Candidate& candidate, const Split& split, SiteFit::Settings settings);

 private:
  Task run(SiteFit& fit);
  Task fitLocals(const Architecture& architecture, const Sites& sites, Tensor& weights, bool isFirstSize);
  [[nodiscard]] double lossOf(const Candidate& candidate, const Sites& sites) const;
  void keep(const Candidate& candidate, Candidate& best);

  const VaryingOptions* options_;
  Table* table_;
  const Grid* grid_;
  FitStatus* status_;
  ThreadPool* pool_;
  std::optional<Midpoints> midpoints_;
  std::optional<double> negligibleLoss_;
  double reachableLoss_ = HUGE_VAL;
};

}  // namespace modenet
