#pragma once

#include <memory>
#include <vector>

#include "modenet/varying/fit/midpoints.h"
#include "modenet/varying/fit/penalty.h"
#include "modenet/varying/fit/site_probe.h"

namespace modenet {

// Whether Levenberg-Marquardt suits a problem of so many unknowns, with this local network.
bool suitsLeastSquares(const Architecture& architecture, Index unknowns);
// The same for that network's own weights.
inline bool suitsLeastSquares(const Architecture& architecture) {
  return suitsLeastSquares(architecture, architecture.parameterCount());
}

// Lowers a problem's loss on some sites, in steps of some milliseconds.
class SiteFit {
 public:
  struct Settings {
    // Of Levenberg-Marquardt. Adam makes one pass over the rows for every 16.
    Index iterations = 30;
    // How much each part of the penalty weighs against the loss, times the number of unknowns for each value of the
    // data.
    Penalty::Strength prior;
    // Levenberg-Marquardt stops below this loss.
    double lossTolerance = 0;
    // The strength of a pull back towards the starting point.
    double pull = 0;
    std::uint64_t seed = 1;
    // Levenberg-Marquardt fits these too.
    Midpoints* midpoints = nullptr;
  };

  // By Levenberg-Marquardt where that suits, and otherwise by Adam on random batches. The problem must outlive the fit.
  static std::unique_ptr<SiteFit> create(const Problem& problem, Sites sites, std::vector<double> theta,
                                         const Settings& settings, ThreadPool& pool);

  SiteFit(const SiteFit&) = delete;
  SiteFit& operator=(const SiteFit&) = delete;
  virtual ~SiteFit() = default;

  virtual void step() = 0;
  [[nodiscard]] virtual bool finished() const = 0;
  // How much of its longest run is done.
  [[nodiscard]] virtual double fraction() const = 0;
  [[nodiscard]] virtual const std::vector<double>& theta() const = 0;
  [[nodiscard]] virtual double trainingLoss() const = 0;

 protected:
  SiteFit(const Problem& problem, Sites sites, std::vector<double> start, const Settings& settings, ThreadPool& pool);

  // The penalty's factors at θ. As in MacKay's evidence framework, they follow the loss, so that data which can be
  // fitted closely is trusted closely; and they do not depend on the weights' scale.
  [[nodiscard]] Penalty::Strength strengthAt(const double* theta, double loss) const;

  const Problem* problem_;
  Sites sites_;
  std::vector<double> start_;
  Settings settings_;
  ThreadPool* pool_;
  std::vector<SiteProbe> probes_;
  Penalty penalty_;
};

}  // namespace modenet
