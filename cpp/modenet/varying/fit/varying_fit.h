#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modenet/core/progress.h"
#include "modenet/varying/fit/local_fits.h"
#include "modenet/varying/fit/size_search.h"
#include "modenet/varying/fit/split.h"

namespace modenet {

// Fits a parameter-varying network, as a job that can be resumed. It copies the measurements.
//
// Networks that are trained apart, as the paper has it, cannot be interpolated: their hidden units come in any order
// and sign. So one common network is fitted first, and the local ones are held near it. Their HOSVD is then only a
// start, from which cores and weighting functions are refined together. That is repeated at growing sizes, each from
// the last, and then with other smoothness, on all but some operating points; the best on those is refined on all the
// data.
//
// This class holds only the order of those stages. SizeSearch has the sizes, stage_settings.h the effort of each stage,
// Candidate the rule for choosing, and SiteFit the optimisation.
class VaryingFit {
 public:
  enum class Stage : std::uint8_t { Common, Local, Joint, Final };

  VaryingFit(const Measurements& measurements, VaryingOptions options, ThreadPool& pool);
  // Only refines a model.
  VaryingFit(const Measurements& measurements, const VaryingModel& model, VaryingOptions options, ThreadPool& pool);
  // Its parts point at each other.
  VaryingFit(const VaryingFit&) = delete;
  VaryingFit& operator=(const VaryingFit&) = delete;

  void resume(Deadline deadline);

  [[nodiscard]] bool finished() const { return next_ == nullptr; }
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] double fraction() const;
  [[nodiscard]] double loss() const { return loss_; }

  // Once it has finished.
  [[nodiscard]] VaryingModel model() const { return {best_.local, best_.layers, *pool_, options_.names}; }
  [[nodiscard]] double smoothness() const { return best_.smoothness; }
  // The loss on the held-out points, of the model that was chosen by it.
  [[nodiscard]] std::optional<double> validationLoss() const { return best_.validationLoss; }

 private:
  using Step = void (VaryingFit::*)();

  // `next` is called when the work that has just been set up is done.
  void proceed(Stage stage, double shareOfRest, Step next);
  void makeLocalNetwork();
  void refine(Candidate candidate, const Sites& sites, SiteFit::Settings settings);
  bool keepIfBetter(double margin);

  void fitCommon();
  void fitLocals();
  void fitJointly();
  void chooseSize();
  void trySmoothness();
  void chooseSmoothness();
  void fitAll();
  void finish();

  VaryingOptions options_;
  ThreadPool* pool_;
  Candidate current_;
  Candidate best_;
  Table table_;
  Grid grid_;
  Split split_;
  std::optional<Midpoints> midpoints_;
  SizeSearch sizes_{options_};
  std::vector<Candidate> untried_;

  std::unique_ptr<Problem> problem_;
  std::unique_ptr<SiteFit> fit_;
  std::unique_ptr<LocalFits> locals_;
  Step next_ = &VaryingFit::fitCommon;
  Stage stage_ = Stage::Common;
  Progress progress_;
  double loss_ = 0;
};

}  // namespace modenet
