#include "modenet/varying/fit/self_teaching.h"

#include <algorithm>
#include <numbers>

#include "modenet/network/loss.h"
#include "modenet/varying/fit/site_probe.h"

namespace modenet {
namespace {

constexpr Index typicalAnchors = 512;

}  // namespace

void drawTypicalInputs(Random& random, double* inputs, Index count) {
  for (Index i = 0; i < count; ++i) inputs[i] = random.uniform(-std::numbers::sqrt3, std::numbers::sqrt3);
}

SelfTeaching::SelfTeaching(VaryingModel& model, Table& table, bool isAlone)
    : model_(&model), table_(&table), student_(model.local()) {
  if (!isAlone || !student_->classifies()) return;
  NetworkSpec spec = student_->architecture.spec();
  spec.classifies = false;
  student_ = std::make_shared<Model>(spec, std::nullopt);
  table.layout.outputs = student_->architecture.output().size();
}

Tensor SelfTeaching::anchors() const {
  const auto [axes, inputs, outputs] = table_->layout;
  const Uncertainty* uncertainty = model_->uncertainty().get();
  if (uncertainty != nullptr && uncertainty->dimensions() > axes) {
    const Scaling& scaling = model_->local()->inputScaling;
    const Tensor& frame = uncertainty->frame();
    Tensor places = uncertainty->maps()[0].landmarks;
    for (Index i = 0; i < places.size(); ++i) {
      const Index j = i % places.cols();
      double& value = places.data()[i] = places.data()[i] * frame.row(1)[j] + frame.row(0)[j];
      if (j >= axes) value = (value - scaling.offset(j - axes)) * scaling.factor(j - axes);
    }
    return places;
  }
  if (!table_->sources.empty()) return Lessons::anchorsIn(*table_);
  Random random(1);
  Tensor places({typicalAnchors, axes + inputs});
  for (Index row = 0; row < places.rows(); ++row) {
    double* to = places.row(row);
    for (const Splines& axis : model_->layers()[0].axes) *to++ = axis.knots()[random.below(std::ssize(axis.knots()))];
    drawTypicalInputs(random, to, inputs);
  }
  return places;
}

Task SelfTeaching::teach(const Sites& sites) {
  const Problem problem{&student_->architecture, table_, Unknowns(model_->layers())};
  const std::vector<double> theta = problem.unknowns.pack(model_->layers());
  const Index width = student_->architecture.output().size();
  SiteProbe probe(problem);
  for (const Site& site : sites) {
    std::vector<double> answers(site.count * width);
    probe.predict(theta.data(), site, answers.data());
    float* targets = &table_->targets[site.first * table_->layout.outputs];
    for (Index i = 0; i < site.count * table_->layout.outputs; ++i)
      targets[i] = static_cast<float>(student_->classifies() ? bestClass(&answers[i * width], width) : answers[i]);
    co_await nextStep;
  }
}

Task SelfTeaching::compare(VaryingModel& other, const Sites& sites, ErrorSums& raw, ErrorSums& scaled) {
  const auto [axes, inputs, outputs] = table_->layout;
  const Model& local = *model_->local();
  const Index width = local.architecture.output().size();
  std::vector<double> row(axes + inputs);
  Tensor answers({2, width});
  for (const Site& site : sites) {
    for (Index axis = 0; axis < axes; ++axis)
      row[axis] = model_->columns().transforms[axis].invert(table_->point(site.point)[axis]);
    for (Index k = site.first; k < site.first + site.count; ++k) {
      for (Index i = 0; i < inputs; ++i) row[axes + i] = local.inputScaling.raw(i, table_->inputs[k * inputs + i]);
      std::copy_n(other.answerAt(row.data(), &row[axes]), width, answers.row(0));
      std::copy_n(model_->answerAt(row.data(), &row[axes]), width, answers.row(1));
      raw.add(answers.row(0), answers.row(1));
      for (Index i = 0; i < answers.size(); ++i)
        answers.data()[i] = local.targetScaling.scaled(i % width, answers.data()[i]);
      scaled.add(answers.row(0), answers.row(1));
    }
    co_await nextStep;
  }
}

}  // namespace modenet
