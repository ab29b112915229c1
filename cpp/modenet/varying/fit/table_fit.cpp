#include "modenet/varying/fit/table_fit.h"

#include <memory>

#include "modenet/kernels/elementwise.h"
#include "modenet/varying/data/full_grid.h"
#include "modenet/varying/data/intake.h"
#include "modenet/varying/fit/assessment.h"
#include "modenet/varying/fit/lessons.h"
#include "modenet/varying/fit/stage_settings.h"
#include "modenet/varying/fit/student.h"
#include "modenet/varying/fit/transform_options.h"
#include "modenet/varying/grid.h"
#include "modenet/varying/stacking.h"
#include "modenet/varying/teacher/teacher.h"

namespace modenet {
namespace {

// For the progress: about how much of the remaining time each stage takes.
constexpr double shareOfTuning = 0.08;
constexpr double shareOfLearning = 0.12;

class TableFit {
 public:
  explicit TableFit(FitJob& job)
      : job_(job),
        options_(job.options),
        scaled_(options_.local, std::nullopt),
        intake_(job.measurements, scaled_.architecture),
        columns_{options_.names, options_.inputNames, options_.outputNames},
        student_(options_, intake_.table, grid_, job.status, *job.pool),
        heldOut_(scaled_.architecture.output().size(), scaled_.classifies()),
        scaledHeldOut_(heldOut_) {}

  Task prepare();
  Task learnFromTeacher();
  Task learnAlone();
  Task fitApart() { return student_.fitApart(scaled_, intake_.table.sites, best_); }
  Task report();

  [[nodiscard]] bool isTaught() const { return isTaught_; }

 private:
  Task finishOn(const Split& split);
  [[nodiscard]] VaryingModel model() const { return {best_.local, best_.layers, *job_.pool, columns_, uncertainty_}; }

  FitJob& job_;
  const VaryingOptions& options_;
  Model scaled_;
  Intake intake_;
  Columns columns_;
  Grid grid_;
  Student student_;
  std::unique_ptr<Teacher> teacher_;
  bool isTaught_ = false;
  Candidate best_;
  std::shared_ptr<Uncertainty> uncertainty_;
  // Without a teacher, the errors on the held-out sites before the final fit.
  ErrorSums heldOut_;
  ErrorSums scaledHeldOut_;
  bool hasHeldOut_ = false;
};

Task TableFit::prepare() {
  job_.status.begin(FitStatus::Stage::Teacher, shareOfTuning);
  co_await intake_.takeSurvey(columns_, options_.areMeasured);
  const Survey& survey = intake_.survey;
  const Layout layout = survey.layout;
  if (options_.areMeasured && options_.isJoint() && !scaled_.classifies() && Teacher::suits(layout))
    teacher_ = std::make_unique<Teacher>(survey, *job_.pool);
  const auto candidates = transformCandidates(options_, job_.measurements, survey, columns_, teacher_ != nullptr);
  std::vector<Transform> transforms;
  std::vector<double> lengths;
  if (teacher_) {
    co_await teacher_->tune(candidates);
    transforms = teacher_->transforms();
    isTaught_ = !teacher_->isOutclassed() || !isFullGrid(survey, transforms);
    if (isTaught_) lengths = teacher_->lengths();
    job_.status.begin(FitStatus::Stage::Teacher, shareOfLearning);
    co_await teacher_->learn(isTaught_);
  } else {
    for (const std::vector<Transform>& ofColumn : candidates) transforms.push_back(ofColumn[0]);
  }
  columns_.transforms.assign(transforms.begin(), transforms.begin() + layout.axes);
  survey.scale(scaled_, transforms);
  co_await intake_.load(scaled_, columns_, teacher_.get());
  if (options_.areMeasured) columns_.inputRanges = intake_.inputRanges(scaled_);
  const std::vector<double>& points = intake_.table.points;
  grid_ = options_.grid;
  if (grid_.empty()) grid_ = findGrid({points.data(), std::ssize(points) / layout.axes, layout.axes}, lengths);
}

Task TableFit::finishOn(const Split& split) {
  job_.status.begin(FitStatus::Stage::Final, 1);
  co_await student_.refine(best_, split, finalFitSettings(options_, best_, split.training, isTaught_));
  best_.layers = productsOf(model().canonicalForms());
}

Task TableFit::learnFromTeacher() {
  Table& table = intake_.table;
  const Architecture& architecture = scaled_.architecture;
  const Index measuredValues = std::ssize(table.weights);
  Lessons lessons(Lessons::anchorsIn(table), grid_, table, options_.seed);
  Sites course;
  Sites exam;
  lessons.addCourse(course);
  lessons.addExam(exam);
  co_await teacher_->teach(table, course, scaled_);
  co_await teacher_->teach(table, exam, scaled_);
  // All the lessons together weigh as much as the rows that the teacher has seen.
  scale(table.weights.data(), static_cast<float>(rowCount(course)) / static_cast<float>(teacher_->rowsSeen()),
        measuredValues);
  co_await table.weighRawErrors(scaled_.targetScaling);

  Sites all = sitesForFinalFit(table.sites, architecture);
  // Where the teacher has missed rows, a model may know better, and only they can show it.
  Split split = teacher_->smooths() ? Split{all} : holdOutRows(all);
  split = {sitesForSearch(split.training, architecture), sitesToScore(split.heldOut, architecture)};
  for (const Site& site : course) {
    split.training.push_back(site);
    all.push_back(site);
  }
  for (const Site& site : exam) split.heldOut.push_back(site);
  if (teacher_->smooths()) student_.aimAt(teacher_->negligibleLoss(scaled_));
  co_await student_.searchSizes(scaled_, split, best_);
  split = {all, exam};
  co_await finishOn(split);
}

Task TableFit::learnAlone() {
  const Architecture& architecture = scaled_.architecture;
  co_await intake_.table.weighRawErrors(scaled_.targetScaling);
  const Sites all = sitesForFinalFit(intake_.table.sites, architecture);
  Split split = holdOut(all, intake_.table, grid_, options_.seed);
  split = {sitesForSearch(split.training, architecture), sitesToScore(split.heldOut, architecture), split.holdsPoints};
  if (suitsLeastSquares(architecture)) student_.holdToSplines(all);
  if (teacher_) student_.insistOn(teacher_->lossOnRows(scaled_));
  co_await student_.searchSizes(scaled_, split, best_);
  co_await student_.searchSmoothness(split, best_);
  hasHeldOut_ = !teacher_ && options_.areMeasured && !split.heldOut.empty();
  if (hasHeldOut_) {
    VaryingModel unfinished = model();
    co_await intake_.measure(unfinished, split.heldOut, false, heldOut_, scaledHeldOut_);
    job_.report.heldOutPoints = split.holdsPoints;
  }
  split = {all};
  co_await finishOn(split);
}

Task TableFit::report() {
  if (options_.areMeasured) {
    VaryingModel fitted = model();
    ErrorSums raw(scaled_.architecture.output().size(), scaled_.classifies());
    ErrorSums scaled = raw;
    co_await intake_.measure(fitted, intake_.table.sites, false, raw, scaled);
    job_.report.trainingError = raw.errors().relativeError;
    job_.report.outliers = intake_.outliers();
    if (teacher_) {
      const double misfit = teacher_->smooths() ? best_.validationLoss.value_or(0) : 0;
      uncertainty_ = assessByTeacher(*teacher_, scaled_, raw, scaled, misfit, job_.report);
    } else if (hasHeldOut_) {
      job_.report.heldOutError = heldOut_.errors().relativeError;
      if (!scaled_.classifies()) uncertainty_ = uncertaintyOfHeldOut(intake_.table, scaledHeldOut_);
    }
  }
  job_.model = model();
}

}  // namespace

Task fitTable(FitJob& job) {
  TableFit fit(job);
  co_await fit.prepare();
  if (!job.options.isJoint()) {
    co_await fit.fitApart();
  } else if (fit.isTaught()) {
    co_await fit.learnFromTeacher();
  } else {
    co_await fit.learnAlone();
  }
  co_await fit.report();
}

}  // namespace modenet
