#include "modenet/teach/banks.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "modenet/network/window_layout.h"
#include "modenet/teach/strokes.h"

namespace modenet {
namespace {

class BankBuilder {
 public:
  explicit BankBuilder(std::uint64_t seed) : random(seed) {}

  void beginBranch(Index first, const Shape& input) {
    shape_ = input;
    bank.branches.push_back({first, extent(), {}});
  }

  // Returns its weights, which are zero, with a row for each filter. They last until the next operation is added.
  MatrixView<float> addWindow(const WindowSpec& spec) {
    const Window window = slide(spec);
    const Index fanIn = WindowProduct{{}, window, spec.channels}.fanIn();
    const Index offset = allocate(spec.channels * fanIn, false);
    add(Unfold{{}, window});
    add(WindowProduct{{}, window, spec.channels, offset});
    return {&bank.weights[offset], spec.channels, fanIn};
  }

  void addMean(Shape size, Shape stride = {}, Padding padding = Padding::Valid) {
    add(Pool{{}, slide({std::move(size), 0, std::move(stride), {}, padding, Pooling::Mean}), Pooling::Mean});
  }

  void addRectifier() { add(BiasActivation{{}, extent(), Activation::Relu, std::nullopt}); }
  void addRoot() { add(Root{{}, extent()}); }
  void addShares() { add(ShareAbove{{}, extent(), allocate(extent().lines() * thresholdsInRow, true)}); }

  // Random rectified units, whose products come near a smooth kernel of the distance between two samples.
  void addUnits(Index units) {
    add(Flatten{{}, extent()});
    ModeProduct product(WeightRole::Dense, extent().flat(), {1, 1, units});
    product.offset = allocate(units * product.from, false);
    for (float& weight : std::span(bank.weights).subspan(product.offset)) weight = draw();
    add(product);
    add(BiasActivation{{}, product.output(), Activation::Relu, allocate(units, true)});
  }

  FeatureBank::View& endView() {
    Index end = 0;
    for (const FeatureBank::Branch& branch : bank.branches) {
      end += branch.output().size();
      bank.footprint.cover(branch.operations);
    }
    return bank.views.emplace_back(Span{bank.views.empty() ? 0 : bank.size(), end});
  }

  float draw() { return static_cast<float>(random.uniform(-1, 1)); }

  // A filter whose taps add up to zero sees shapes, and no offset.
  void drawPattern(std::span<float> taps) {
    for (float& tap : taps) tap = draw() + draw() + draw();
    const float mean = std::accumulate(taps.begin(), taps.end(), 0.0F) / static_cast<float>(taps.size());
    for (float& tap : taps) tap -= mean;
  }

  // From one to `most` of so many channels, and more often few than many.
  Shape drawChannels(Index count, Index most) {
    Shape channels(count);
    std::iota(channels.begin(), channels.end(), 0);
    random.shuffle(std::span(channels));
    const double u = random.uniform();
    channels.resize(1 + static_cast<Index>(u * u * static_cast<double>(most)));
    return channels;
  }

  FeatureBank bank;
  Random random;

 private:
  [[nodiscard]] Extent extent() const { return Extent::of(shape_, "A feature"); }
  void add(const Operation& operation) { bank.branches.back().operations.push_back(operation); }

  Window slide(const WindowSpec& spec) {
    WindowLayout layout = layOut(spec, shape_, "A filter");
    shape_ = std::move(layout.output);
    return layout.window;
  }

  Index allocate(Index size, bool isLevel) {
    bank.blocks.push_back({std::ssize(bank.weights), size, isLevel});
    bank.weights.resize(bank.weights.size() + size);
    return bank.blocks.back().offset;
  }

  Shape shape_;
};

// Makes at most `mixtures` channels of many, so that a filter's cost does not grow with them, and takes their changes
// from step to step if asked to.
void addMixing(BankBuilder& builder, Index channels, Index mixtures, bool ofChanges) {
  constexpr Index mostSummed = 8;
  const Index taps = ofChanges ? 2 : 1;
  const MatrixView<float> weights = builder.addWindow({{taps}, mixtures, {}, {}, Padding::Valid});
  const Index first = builder.random.below(channels);
  for (Index k = 0; k < mixtures; ++k) {
    for (const Index channel :
         channels > mostSummed ? builder.drawChannels(channels, mostSummed) : Shape{(first + k) % channels}) {
      weights(k, channel * taps) = -1;
      weights(k, channel * taps + taps - 1) = 1;
    }
  }
}

// After MiniRocket (Dempster et al., 2021): short filters at many dilations, pooled over time, which find a pattern
// wherever it lies. The numbers were chosen by cross-validation on training data.
void addDilatedFilters(BankBuilder& builder, Index channels, Index steps) {
  constexpr Index groups = 24;
  constexpr Index filters = 24;
  constexpr Index taps = 9;
  constexpr Index mostMixtures = 4;
  const Index mixtures = std::min(channels, mostMixtures);
  for (Index group = 0; group < groups; ++group) {
    // From 1 to what spans the series, evenly in the logarithm. A whole number must not round down.
    constexpr float roundingRoom = 1e-3F;
    const float widest = static_cast<float>(steps - 1) / (taps - 1);
    const auto dilation = static_cast<Index>(std::pow(widest, static_cast<float>(group) / (groups - 1)) + roundingRoom);
    const bool ofChanges = group % 3 == 1;
    // Half of the filters also see where the series begins and ends.
    const bool pads = group % 2 == 0 || 4 * (taps - 1) * dilation > 3 * steps;
    builder.beginBranch(0, {channels, steps});
    if (ofChanges || mixtures < channels) addMixing(builder, channels, mixtures, ofChanges);
    const MatrixView<float> weights =
        builder.addWindow({{taps}, filters, {}, {dilation}, pads ? Padding::Same : Padding::Valid});
    for (Index k = 0; k < filters; ++k) {
      std::array<float, taps> pattern{};
      builder.drawPattern(pattern);
      for (const Index channel : builder.drawChannels(mixtures, mixtures)) {
        const float sign = builder.draw() < 0 ? -1 : 1;
        for (Index tap = 0; tap < taps; ++tap) weights(k, channel * taps + tap) = sign * pattern[tap];
      }
    }
    builder.addShares();
  }
}

constexpr Index usualUnits = 512;

// Patterns anywhere; the series as a whole, where its samples are aligned; and its duration.
void addSeriesViews(BankBuilder& builder, Index channels, Index steps) {
  addDilatedFilters(builder, channels, steps);
  builder.endView().evens = true;
  constexpr Index valuesInOutline = 256;
  builder.beginBranch(0, {channels, steps});
  builder.addMean({divideRoundingUp(steps, std::clamp<Index>(valuesInOutline / channels, 4, 32))}, {}, Padding::Same);
  builder.addUnits(usualUnits);
  builder.endView();
  builder.beginBranch(channels * steps, {durationValues});
  builder.endView().dampening = 0.1;
  builder.bank.blends = {{0.9, 0.1, 0}, {0.5, 0.5, 0}, {0.1, 0.9, 0}, {0.75, 0.1, 0.15}};
}

void addStrokeViews(BankBuilder& builder) {
  builder.beginBranch(0, {pathValues});
  builder.addUnits(usualUnits);
  builder.endView();
  builder.beginBranch(pathValues, {inkValues});
  builder.addUnits(usualUnits);
  builder.endView();
  builder.bank.blends = {{0.5, 0.5}, {0.9, 0.1}, {0.1, 0.9}};
}

// Calls weigh(filter, rows from the middle, columns from it) for each weight of square filters.
template <typename Weigh>
void fillSquares(const MatrixView<float>& weights, Index side, const Weigh& weigh) {
  const Index channels = weights.cols / (side * side);
  for (Index k = 0; k < weights.rows; ++k) {
    for (Index i = 0; i < weights.cols; ++i) {
      const Index down = i / (channels * side) - side / 2;
      const Index across = i % side - side / 2;
      weights(k, i) = weigh(k, static_cast<float>(down), static_cast<float>(across));
    }
  }
}

// Shapes made of edges, textures and colours, each pooled over overlapping parts; and a thumbnail.
void addImageViews(BankBuilder& builder, Index channels) {
  constexpr Index side = Form::imageSide;
  constexpr Index directions = 8;
  const auto pool = [&](Index size) {
    builder.addRectifier();
    builder.addMean({size, size}, {2});
    builder.addRoot();
    builder.endView();
  };
  builder.beginBranch(0, {channels, side, side});
  fillSquares(builder.addWindow({{5, 5}, directions, {2}}), 5, [](Index k, float down, float across) {
    constexpr float width = 1;
    const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(k) / directions;
    return (std::cos(angle) * across + std::sin(angle) * down) *
           std::exp(-(down * down + across * across) / (2 * width * width));
  });
  builder.addRectifier();
  builder.addRoot();
  const MatrixView<float> shapes = builder.addWindow({{3, 3}, 96, {}, {}, Padding::Valid});
  for (Index k = 0; k < shapes.rows; ++k) builder.drawPattern({&shapes(k, 0), static_cast<std::size_t>(shapes.cols)});
  pool(4);

  builder.beginBranch(0, {channels, side, side});
  fillSquares(builder.addWindow({{5, 5}, 40, {2}, {}, Padding::Valid}), 5, [&](Index, float down, float across) {
    constexpr float width = 1.7F;
    return builder.draw() * std::exp(-(down * down + across * across) / (2 * width * width));
  });
  pool(4);

  builder.beginBranch(0, {channels, side, side});
  builder.addMean({4, 4});
  builder.addUnits(usualUnits);
  builder.endView();
  builder.bank.blends = {{0.85, 0.1, 0.05}, {0.3, 0.6, 0.1}, {0.1, 0.2, 0.7}};
}

// The values themselves, which suit many of them, and bends among them, which suit few.
void addVectorViews(BankBuilder& builder, Index size) {
  builder.beginBranch(0, {size});
  builder.endView();
  builder.beginBranch(0, {size});
  builder.addUnits(2 * usualUnits);
  builder.endView();
  builder.bank.blends = {{0.3, 0.7}, {0.95, 0.05}, {0, 1}};
}

}  // namespace

void describeDuration(float* to, Index steps) {
  // Bumps half an octave apart. A duration far from all that were taught then speaks for no class.
  const float place = 2 * std::log(static_cast<float>(steps)) / std::numbers::ln2_v<float>;
  for (Index k = 0; k < durationValues; ++k) {
    const float distance = place - static_cast<float>(k);
    to[k] = std::abs(distance) < 5 ? std::exp(-distance * distance) : 0;
  }
}

FeatureBank bankFor(const Form& form, std::uint64_t seed) {
  BankBuilder builder(seed);
  if (form.kind == SampleKind::Series) addSeriesViews(builder, form.channels, form.places);
  if (form.kind == SampleKind::Stroke) addStrokeViews(builder);
  if (form.kind == SampleKind::Image) addImageViews(builder, form.channels);
  if (form.kind == SampleKind::Vector) addVectorViews(builder, form.channels);
  return std::move(builder.bank);
}

}  // namespace modenet
