#include "modenet/tensor/mode_svd.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"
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

// A mode's unfolding, or its transpose if that is the wider. It is read a panel of columns at a time, and never copied
// whole.
class WideMatrix {
 public:
  WideMatrix(const Tensor& tensor, ModeLayout layout, ThreadPool& pool)
      : data_(tensor.data()),
        layout_(layout),
        rows_(std::min(layout.size, layout.columns())),
        cols_(tensor.size() / rows_),
        panels_(divideRoundingUp(cols_, panelWidth)),
        pool_(&pool) {}

  // to = left·(this matrix)
  void multiplyFromLeft(const MatrixView<double>& to, const MatrixView<const double>& left) const {
    std::vector<Tensor> storage(pool_->threads());
    pool_->forEachOfCost(panels_, static_cast<double>(rows_ * cols_) * static_cast<double>(left.rows),
                         [&](Index index, int lane) {
                           if (storage[lane].size() == 0) storage[lane] = panelStorage();
                           const MatrixView<double> panel = gather(storage[lane], index);
                           multiply(to.block(0, index * panelWidth, left.rows, panel.cols), left, panel);
                         });
  }

  // By the Gram matrix where the spectrum shows that to be safe, and by QR, which takes twice as long, otherwise.
  [[nodiscard]] Spectrum spectrum() const {
    if (!sampleLooksDeficient()) {
      Spectrum quick = spectrumOfGram(reduce(
          [](Tensor& gram, const MatrixView<double>& panel) { addGram(gram.matrix(), panel); },
          [](Tensor& gram, Tensor& other) { addScaled(gram.data(), gram.data(), 1.0, other.data(), gram.size()); }));
      if (quick.values.back() >= safeForGram * quick.values.front()) return quick;
    }
    return spectrumOfSquare(
        reduce([](Tensor& lower, const MatrixView<double>& panel) { absorbPanel(lower.matrix(), panel); },
               [](Tensor& lower, Tensor& other) { absorbPanel(lower.matrix(), other.matrix()); }));
  }

 private:
  MatrixView<double> gather(Tensor& storage, Index index) const {
    const Index first = index * panelWidth;
    const MatrixView<double> panel = storage.matrix().block(0, 0, rows_, std::min(panelWidth, cols_ - first));
    if (rows_ == layout_.size) {
      gatherColumns(panel, data_, layout_, first);
      return panel;
    }
    const auto [outer, size, inner] = layout_;
    for (Index slab = 0; slab < outer; ++slab) {
      copyMatrix(panel.block(slab * inner, 0, inner, panel.cols),
                 {data_ + (slab * size + first) * inner, inner, panel.cols, 1, inner});
    }
    return panel;
  }

  [[nodiscard]] Tensor panelStorage() const { return Tensor({rows_, std::min(panelWidth, cols_)}); }

  // Each share of the panels is folded into a square of its own; then the squares are merged in order.
  [[nodiscard]] Tensor reduce(void (*add)(Tensor&, const MatrixView<double>&), void (*merge)(Tensor&, Tensor&)) const {
    const Index n = rows_;
    const double cost = static_cast<double>(n * cols_) * static_cast<double>(n + 8);
    // More shares than threads even out cores of unequal speed, but each has a square to merge.
    const Index threads = pool_->threadsFor(cost);
    const Index wanted = threads == 1 ? 1 : std::clamp(cols_ / (24 * n), threads, 5 * threads);
    const Index shares = std::clamp<Index>(std::min(cols_ / (4 * n), panels_), 1, wanted);
    std::vector<Tensor> squares(shares);
    pool_->forEach(shares, [&](Index share, int) {
      squares[share] = Tensor::zeros({n, n});
      Tensor storage = panelStorage();
      const Index each = divideRoundingUp(panels_, shares);
      for (Index index = share * each; index < std::min(panels_, (share + 1) * each); ++index)
        add(squares[share], gather(storage, index));
    });
    for (Index share = 1; share < shares; ++share) merge(squares[0], squares[share]);
    return std::move(squares[0]);
  }

  // Saves forming a Gram matrix that would be thrown away. A wrong guess either way costs only time.
  [[nodiscard]] bool sampleLooksDeficient() const {
    const Index n = rows_;
    const Index sampled = divideRoundingUp(2 * n, panelWidth);
    if (panels_ < 8 * sampled) return false;
    Tensor lower = Tensor::zeros({n, n});
    Tensor storage = panelStorage();
    for (Index k = 0; k < sampled; ++k)
      absorbPanel(lower.matrix(), gather(storage, (2 * k + 1) * (panels_ / (2 * sampled))));
    double smallest = HUGE_VAL;
    for (Index i = 0; i < n; ++i) smallest = std::min(smallest, std::abs(lower.row(i)[i]));
    return smallest < safeForGram / 4 * std::sqrt(squaredNorm(lower.data(), lower.size()));
  }

  const double* data_;
  ModeLayout layout_;
  Index rows_;
  Index cols_;
  Index panels_;
  ThreadPool* pool_;
};

// For a mode longer than all the others together. The spectrum has the right vectors v, and the left ones are X·v.
Tensor leftVectors(const WideMatrix& transpose, const Spectrum& spectrum, Index rank, Index size) {
  Tensor left = Tensor::zeros({rank, size});
  const Index known = std::min(rank, spectrum.vectors.rows());
  transpose.multiplyFromLeft(left.matrix(), spectrum.vectors.matrix().block(0, 0, known, spectrum.vectors.cols()));
  // Dividing by a small σ magnifies rounding, so those vectors are made orthogonal afresh.
  Index sound = 0;
  for (; sound < known && spectrum.values[sound] > spectrum.values[0] / 8; ++sound) {
    scale(left.row(sound), 1 / std::sqrt(squaredNorm(left.row(sound), size)), size);
  }
  orthonormalizeRows(left.matrix(), sound);
  return left;
}

}  // namespace

Spectrum modeSvd(const Tensor& tensor, Index mode, const std::function<Index(const std::vector<double>&)>& chooseRank,
                 ThreadPool& pool) {
  const ModeLayout layout = ModeLayout::of(tensor.shape(), mode);
  if (std::min(layout.size, layout.columns()) > maxSide) {
    fail(ErrorKind::Shape, {"Mode ", mode, " unfolds to ", layout.size, " × ", layout.columns(),
                            ", but the shorter side may be at most ", maxSide, "."});
  }
  const WideMatrix wide(tensor, layout, pool);
  Spectrum spectrum = wide.spectrum();
  const Index rank = chooseRank(spectrum.values);
  spectrum.vectors = layout.size > layout.columns()
                         ? leftVectors(wide, spectrum, rank, layout.size)
                         : Tensor::copyOf(spectrum.vectors.matrix().block(0, 0, rank, layout.size));
  return spectrum;
}

}  // namespace modenet
