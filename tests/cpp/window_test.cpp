#include "modenet/network/window_layout.h"
#include "modenet/ops/pass.h"
#include "support.h"

namespace modenet {
namespace {

// One value of the output, straight from the definition.
template <typename T>
double naiveWindow(const WindowSpec& spec, const Window& window, MatrixView<const T> x, const T* weights, Index channel,
                   Index row, Index col) {
  const auto [channels, rows, cols, ofSeries] = window;
  double sum = 0;
  double count = 0;
  double most = -HUGE_VAL;
  for (Index i = 0; i < rows.size; ++i) {
    for (Index j = 0; j < cols.size; ++j) {
      const Index r = row * rows.stride + i * rows.dilation - rows.before;
      const Index c = col * cols.stride + j * cols.dilation - cols.before;
      if (r < 0 || r >= rows.from || c < 0 || c >= cols.from) continue;
      ++count;
      for (Index m = 0; m < channels; ++m) {
        if (spec.pooling && m != channel) continue;
        const double value = x(m * rows.from + r, c);
        sum += spec.pooling ? value : value * weights[((channel * rows.size + i) * channels + m) * cols.size + j];
        most = std::max(most, value);
      }
    }
  }
  return !spec.pooling ? sum : spec.pooling == Pooling::Max ? most : sum / count;
}

template <typename T>
void expectWindowsMatchNaive() {
  Random random(1);
  const auto upTo = [&](Index most) { return 1 + static_cast<Index>(random.uniform(0, static_cast<double>(most))); };
  for (int trial = 0; trial < 600; ++trial) {
    SCOPED_TRACE(trial);
    WindowSpec spec{{upTo(4), upTo(5)}, upTo(5), {upTo(3), upTo(3)}, {upTo(3), upTo(3)}};
    if (trial % 3 == 0)
      spec = {spec.size, 0, spec.stride, {}, Padding::Same, trial % 2 == 0 ? Pooling::Max : Pooling::Mean};
    const bool isValid = trial % 4 == 0;
    spec.padding = isValid ? Padding::Valid : Padding::Same;
    const Window window =
        layOut(spec, {upTo(3), upTo(6) + (isValid ? 10 : 0), upTo(24) + (isValid ? 13 : 0)}, "").window;
    const WindowProduct product{{}, window, spec.channels};
    const std::vector<Operation> list = spec.pooling ? std::vector<Operation>{Pool{{}, window, *spec.pooling}}
                                                     : std::vector<Operation>{Unfold{{}, window}, product};
    Footprint footprint;
    footprint.cover(list);
    const Index samples = upTo(7);
    const Extent out = outputOf(list.back());
    const std::vector<T> x = normals<T>(window.input().size() * samples, trial);
    const std::vector<T> weights = normals<T>(spec.channels * product.fanIn(), 1);
    const std::vector<T> dy = normals<T>(out.size() * samples, 2);
    Pass<T> pass(footprint, samples);
    const T* y = pass.forward(list, {samples, weights.data()}, x.data());
    for (Index s = 0; s < samples; ++s) {
      for (Index i = 0; i < out.size(); ++i) {
        const Index line = i / out.cols;
        ASSERT_NEAR(sampleIn(y, out, s, samples)(line, i % out.cols),
                    naiveWindow(spec, window, sampleIn(x.data(), window.input(), s, samples), weights.data(),
                                line / out.rows, line % out.rows, i % out.cols),
                    1e-4);
      }
    }
    // Each of these maps is linear in x near x, so its adjoint gives ⟨dx, x⟩ = ⟨dy, y⟩.
    const double expected = dot(dy.data(), y, std::ssize(dy));
    ASSERT_NEAR(dot(pass.backwardToInput(dy.data()), x.data(), std::ssize(x)), expected, 1e-2);
  }
}

TEST(Window, MatchesNaiveForAnySizeStrideDilationAndPadding) {
  expectWindowsMatchNaive<float>();
  expectWindowsMatchNaive<double>();
}

TEST(Window, IsLaidOutAsTensorFlowDoes) {
  const WindowLayout same = layOut({{5, 4}, 7, {2}}, {28, 27}, "");
  EXPECT_EQ(same.output, (Shape{7, 14, 14}));
  EXPECT_EQ(same.window.rows.before, 1);
  EXPECT_EQ(same.window.cols.before, 1);
  EXPECT_EQ(layOut({{3}, 7, {2}, {4}, Padding::Valid}, {6, 100}, "").output, (Shape{7, 46}));
  expectError(ErrorKind::Shape, "spans 9", [] { layOut({{3}, 7, {}, {4}, Padding::Valid}, {6, 8}, ""); });
}

}  // namespace
}  // namespace modenet
