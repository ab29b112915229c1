#pragma once

#include <memory>
#include <vector>

#include "modenet/varying/midpoints.h"
#include "modenet/varying/penalty.h"
#include "modenet/varying/site_probe.h"

namespace modenet {

struct SolverSettings {
  // Iterations of Levenberg-Marquardt. Stochastic descent makes one pass over the rows for every 16.
  Index iterations = 30;
  // How much each part of the penalty weighs against the loss, times the number of unknowns for each value of the data.
  Penalty::Strength prior;
  // The strength of a pull back towards the starting point.
  double pull = 0;
  std::uint64_t seed = 1;
  // Levenberg-Marquardt fits these too.
  Midpoints* midpoints = nullptr;
};

// Lowers a problem's loss on some sites, in steps of some milliseconds.
class Solver {
 public:
  // Levenberg-Marquardt for small regression problems, and Adam on random batches for the rest.
  // The problem must outlive the solver.
  static std::unique_ptr<Solver> create(const Problem& problem, Sites sites, std::vector<double> theta,
                                        const SolverSettings& settings, ThreadPool& pool);
  static bool isSmall(const Architecture& architecture, Index unknowns);

  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  virtual void step() = 0;
  // From 0, to 1 when it has finished.
  [[nodiscard]] double fraction() const { return fraction_; }
  [[nodiscard]] bool finished() const { return fraction_ >= 1; }
  [[nodiscard]] const std::vector<double>& theta() const { return theta_; }
  [[nodiscard]] double loss() const { return loss_; }
  double lossOn(const Sites& sites) { return meanLoss(probes_, theta_.data(), sites, *pool_); }

 protected:
  Solver(const Problem& problem, Sites sites, std::vector<double> theta, const SolverSettings& settings,
         ThreadPool& pool);

  // The penalty's factors at the present θ. As in MacKay's evidence framework, they follow the loss, so that data which
  // can be fitted closely is trusted closely; and they do not depend on the weights' scale.
  [[nodiscard]] Penalty::Strength strength() const;

  const Problem* problem_;
  Sites sites_;
  std::vector<double> theta_;
  std::vector<double> start_;
  SolverSettings settings_;
  ThreadPool* pool_;
  std::vector<SiteProbe> probes_;
  Penalty penalty_;
  double loss_ = 0;
  double fraction_ = 0;
};

}  // namespace modenet
