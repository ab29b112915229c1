#include "modenet/tensor/mode_svd.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/gram.h"
#include "modenet/linalg/lq.h"

namespace modenet {
namespace {

// A Gram matrix gives σ to about 1e-15·σ₁²/(2σ). That is within 1e-12·σ₁ when no σ is below this share of σ₁.
constexpr double safeForGram = 7e-4;
constexpr Index panelWidth = 168;
constexpr Index maxSide = 4096;

// An unfolding with at least as many columns as rows, read a panel at a time and never copied whole.
class WideMatrix {
 public:
  WideMatrix(const double* data, ModeLayout layout, ThreadPool& pool)
      : data_(data), layout_(layout), panels_(divideRoundingUp(layout.columns(), panelWidth)), pool_(&pool) {}

  // By the Gram matrix where the spectrum shows that to be safe, and by QR, which takes twice as long, otherwise.
  [[nodiscard]] Spectrum spectrum() const {
    if (!sampleLooksDeficient()) {
      Spectrum quick = spectrumOfGram(reduce(
          [](Tensor& gram, const MatrixView<double>& panel) { addGram(gram.matrix(), panel); },
          [](Tensor& gram, Tensor& other) { addScaled(gram.data(), gram.data(), 1.0, other.data(), gram.size()); }));
      if (quick.values.back() >= safeForGram * quick.values.front()) return quick;
    }
    return spectrumOfSquare(reduce([](Tensor& lower, const MatrixView<double>& panel) { absorbPanel(lower.matrix(), panel); },
                                   [](Tensor& lower, Tensor& other) { absorbPanel(lower.matrix(), other.matrix()); }));
  }

 private:
  MatrixView<double> gather(Tensor& storage, Index index) const {
    const Index first = index * panelWidth;
    const MatrixView<double> panel = storage.matrix().block(0, 0, layout_.size, std::min(panelWidth, layout_.columns() - first));
    gatherColumns(panel, data_, layout_, first);
    return panel;
  }

  [[nodiscard]] Tensor panelStorage() const { return Tensor({layout_.size, std::min(panelWidth, layout_.columns())}); }

  // Each share of the panels is folded into a square of its own; then the squares are merged in order.
  [[nodiscard]] Tensor reduce(void (*add)(Tensor&, const MatrixView<double>&), void (*merge)(Tensor&, Tensor&)) const {
    const Index n = layout_.size;
    const double cost = static_cast<double>(n * layout_.columns()) * static_cast<double>(n + 8);
    // More shares than threads even out cores of unequal speed, but each has a square to merge.
    const Index threads = pool_->threadsFor(cost);
    const Index wanted = threads == 1 ? 1 : std::clamp(layout_.columns() / (24 * n), threads, 5 * threads);
    const Index shares = std::clamp<Index>(std::min(layout_.columns() / (4 * n), panels_), 1, wanted);
    std::vector<Tensor> squares(shares);
    pool_->forEach(shares, [&](Index share, int) {
      squares[share] = Tensor::zeros({n, n});
      Tensor storage = panelStorage();
      const Index each = divideRoundingUp(panels_, shares);
      for (Index index = share * each; index < std::min(panels_, (share + 1) * each); ++index) add(squares[share], gather(storage, index));
    });
    for (Index share = 1; share < shares; ++share) merge(squares[0], squares[share]);
    return std::move(squares[0]);
  }

  // Saves forming a Gram matrix that would be thrown away. A wrong guess either way costs only time.
  [[nodiscard]] bool sampleLooksDeficient() const {
    const Index n = layout_.size;
    const Index sampled = divideRoundingUp(2 * n, panelWidth);
    if (panels_ < 8 * sampled) return false;
    Tensor lower = Tensor::zeros({n, n});
    Tensor storage = panelStorage();
    for (Index k = 0; k < sampled; ++k) absorbPanel(lower.matrix(), gather(storage, (2 * k + 1) * (panels_ / (2 * sampled))));
    double smallest = HUGE_VAL;
    for (Index i = 0; i < n; ++i) smallest = std::min(smallest, std::abs(lower.row(i)[i]));
    return smallest < safeForGram / 4 * std::sqrt(squaredNorm(lower.data(), lower.size()));
  }

  const double* data_;
  ModeLayout layout_;
  Index panels_;
  ThreadPool* pool_;
};

// For a mode longer than all the others together: the right vectors v come from the transpose, and the left are X·v.
Spectrum tallSvd(const Tensor& tensor, Index mode, const std::function<Index(const std::vector<double>&)>& chooseRank, ThreadPool& pool) {
  const ModeLayout layout = ModeLayout::of(tensor.shape(), mode);
  const Index columns = layout.columns();
  // With the mode first or last, the tensor already is the unfolding or its transpose.
  const bool isLast = layout.inner == 1;
  const Tensor copy = isLast || layout.outer == 1 ? Tensor() : unfold(tensor, mode);
  const double* data = copy.size() > 0 ? copy.data() : tensor.data();
  const MatrixView<const double> transpose =
      isLast ? MatrixView<const double>{data, columns, layout.size} : MatrixView<const double>{data, layout.size, columns}.transposed();
  Spectrum spectrum = WideMatrix(data, isLast ? ModeLayout{1, columns, layout.size} : ModeLayout{layout.size, columns, 1}, pool).spectrum();

  Tensor left = Tensor::zeros({chooseRank(spectrum.values), layout.size});
  const Index known = std::min(left.rows(), columns);
  const double cost = static_cast<double>(tensor.size()) * static_cast<double>(known);
  pool.forEachOfCost(divideRoundingUp(layout.size, panelWidth), cost, [&](Index task, int) {
    const Index first = task * panelWidth;
    const Index width = std::min(panelWidth, layout.size - first);
    multiply(left.matrix().block(0, first, known, width), spectrum.vectors.matrix().block(0, 0, known, columns),
             transpose.block(0, first, columns, width));
  });
  // Dividing by a small σ magnifies rounding, so those vectors are made orthogonal afresh.
  Index sound = 0;
  for (; sound < known && spectrum.values[sound] > spectrum.values[0] / 8; ++sound) {
    scale(left.row(sound), 1 / std::sqrt(squaredNorm(left.row(sound), layout.size)), layout.size);
  }
  orthonormalizeRows(left.matrix(), sound);
  spectrum.vectors = std::move(left);
  return spectrum;
}

}  // namespace

Spectrum modeSvd(const Tensor& tensor, Index mode, const std::function<Index(const std::vector<double>&)>& chooseRank,
                 ThreadPool& pool) {
  const ModeLayout layout = ModeLayout::of(tensor.shape(), mode);
  if (std::min(layout.size, layout.columns()) > maxSide) {
    fail(ErrorKind::Shape, {"Mode ", mode, " unfolds to ", layout.size, " × ", layout.columns(), ", but the shorter side may be at most ", maxSide, "."});
  }
  if (layout.size > layout.columns()) return tallSvd(tensor, mode, chooseRank, pool);
  Spectrum spectrum = WideMatrix(tensor.data(), layout, pool).spectrum();
  spectrum.vectors = Tensor::copyOf(spectrum.vectors.matrix().block(0, 0, chooseRank(spectrum.values), layout.size));
  return spectrum;
}

}  // namespace modenet
