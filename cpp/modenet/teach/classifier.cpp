#include "modenet/teach/classifier.h"

#include <algorithm>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"
#include "modenet/teach/banks.h"

namespace modenet {
namespace {

Classifier::Layout validated(const Classifier::Layout& layout) {
  layout.form.validate();
  requireCount(layout.classes, "The number of classes", 1, Classifier::mostClasses);
  requireCount(layout.landmarks, "The number of landmarks", layout.classes, 4 * Classifier::mostClasses);
  return layout;
}

}  // namespace

Classifier::Workspace::Workspace(const Classifier& classifier)
    : shaped(classifier.layout_.form.size()),
      scaled(shaped.size()),
      input(classifier.inputSize()),
      features(classifier.centres_.size()),
      pass(classifier.bank_.footprint, 1) {}

Classifier::Classifier(const Layout& layout)
    : layout_(validated(layout)),
      scaling_({1, 1, layout.form.channels}, Role::Inputs),
      bank_(bankFor(layout.form, layout.seed)),
      centres_(divideRoundingUp(bank_.size(), Familiarity::sketchSize) * Familiarity::sketchSize),
      gains_(centres_.size()),
      head_(layout.classes * centres_.size()),
      intercepts_(layout.classes),
      familiarity_(layout.landmarks),
      judge_(layout.classes),
      workspace_(*this) {}

Index Classifier::inputSize() const {
  return layout_.form.size() + (layout_.form.kind == SampleKind::Series ? durationValues : 0);
}

void Classifier::scaleInput(float* input, const double* shaped, const Sample& sample, Workspace& workspace) const {
  const auto [kind, channels, places] = layout_.form;
  for (Index first = 0; first < channels * places; first += channels)
    scaling_.apply({&workspace.scaled[first], 1, channels}, Values(shaped + first));
  if (!allFinite(workspace.scaled.data(), channels * places))
    fail(ErrorKind::Value,
         {"A sample overflows float32 once it is scaled: it is far outside the range of the examples."});
  swapOuterAxes(input, workspace.scaled.data(), places, channels, 1);
  if (kind == SampleKind::Series) describeDuration(input + channels * places, sample.extent.cols);
}

void Classifier::standardizeFeatures(float* features) const {
  standardize({features, 1, std::ssize(centres_)}, features, {centres_.data(), nullptr, gains_.data()});
}

void Classifier::findFeatures(const Sample& sample, Workspace& workspace) const {
  layout_.form.shape(workspace.shaped.data(), sample);
  scaleInput(workspace.input.data(), workspace.shaped.data(), sample, workspace);
  bank_.compute(workspace.features.data(), workspace.input.data(), workspace.pass);
  standardizeFeatures(workspace.features.data());
}

float Classifier::classify(const Sample& sample, float* probabilities) {
  findFeatures(sample, workspace_);
  const Buffer<float>& features = workspace_.features;
  for (Index k = 0; k < layout_.classes; ++k)
    probabilities[k] = intercepts_[k] + dot(&head_[k * features.size()], features.data(), std::ssize(features));
  return judge_.weigh(probabilities, familiarity_.varianceOf(features));
}

void Classifier::listBank(std::vector<NamedArray>& arrays, bool levels) {
  for (const auto& [offset, size, isLevel] : bank_.blocks) {
    if (isLevel == levels) arrays.push_back({join({"bank.", offset}), {size}, &bank_.weights[offset]});
  }
}

std::vector<NamedArray> Classifier::arrays() {
  const Index features = std::ssize(centres_);
  std::vector<NamedArray> arrays{{"features.centres", {features}, centres_.data()},
                                 {"features.gains", {features}, gains_.data()},
                                 {"head.weight", {layout_.classes, features}, head_.data()},
                                 {"head.bias", {layout_.classes}, intercepts_.data()}};
  scaling_.list(arrays, "input", {layout_.form.channels});
  listBank(arrays, true);
  familiarity_.list(arrays);
  judge_.list(arrays);
  return arrays;
}

std::vector<NamedArray> Classifier::drawnArrays() {
  std::vector<NamedArray> arrays;
  listBank(arrays, false);
  return arrays;
}

}  // namespace modenet
