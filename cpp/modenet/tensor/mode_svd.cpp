#include "modenet/tensor/mode_svd.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modenet/core/error.h"
#include "modenet/kernels/copy.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"
#include "modenet/linalg/cholesky.h"
#include "modenet/linalg/dense.h"
#include "modenet/linalg/gram.h"
#include "modenet/linalg/lq.h"
#include "modenet/linalg/square_svd.h"

namespace modenet {
namespace {

// A Gram matrix gives σ to about 1e-15·σ₁²/(2σ). That is within 1e-12·σ₁ when no σ is below this share of σ₁.
constexpr double safeForGram = 7e-4;
// A multiple of the kernels' tiles, with which a panel of some hundred rows stays in the second-level cache.
constexpr Index columnsInPanel = 168;
// So many panels go into one square before rounding begins to tell.
constexpr Index panelsInRun = 32;
// The SVD of a larger square would take minutes, and cannot be paused.
constexpr Index maxSide = 4096;

// A guess from a triangle's diagonal that the Gram matrix is not safe. A wrong guess either way costs only time.
bool looksDeficient(const Tensor& lower) {
  double smallest = HUGE_VAL;
  for (Index i = 0; i < lower.rows(); ++i) smallest = std::min(smallest, std::abs(lower.row(i)[i]));
  return smallest < safeForGram / 4 * std::sqrt(squaredNorm(lower.data(), lower.size()));
}

// A mode's unfolding, or its transpose if that is the wider. It is read a panel of columns at a time, and never copied
// whole.
class WideMatrix {
 public:
  WideMatrix(const Tensor& tensor, ModeLayout layout, ThreadPool& pool)
      : data_(tensor.data()),
        layout_(layout),
        rows_(std::min(layout.size, layout.columns())),
        cols_(tensor.size() / rows_),
        panels_(divideRoundingUp(cols_, columnsInPanel)),
        pool_(&pool) {}

  // to = left·(this matrix)
  void multiplyFromLeft(const MatrixView<double>& to, const MatrixView<const double>& left) const {
    std::vector<Tensor> storage(pool_->threads());
    pool_->forEachOfCost(panels_, static_cast<double>(rows_ * cols_) * static_cast<double>(left.rows),
                         [&](Index index, int thread) {
                           if (storage[thread].size() == 0) storage[thread] = panelStorage();
                           const MatrixView<double> panel = gather(storage[thread], index);
                           multiply(to.block(0, index * columnsInPanel, left.rows, panel.cols), left, panel);
                         });
  }

  // That of a triangle L with L·Lᵀ = X·Xᵀ, which has the same values and left vectors. L comes from the Gram matrix
  // where the spectrum shows that to be safe, and otherwise from QR, which takes twice as long.
  [[nodiscard]] SquareSvd svd() const {
    // Near a square, the SVD that may be thrown away costs more than QR.
    if (cols_ > 2 * rows_ && !sampleLooksDeficient()) {
      Tensor lower =
          reduce([](Tensor& gram, const MatrixView<double>& panel, ThreadPool&) { addGram(gram.matrix(), panel); },
                 [](Tensor& gram, const MatrixView<double>& other, ThreadPool&) {
                   addScaled(gram.data(), gram.data(), 1.0, other.data, gram.size());
                 });
      if (factorCholesky(lower.matrix(), *pool_) && !looksDeficient(lower)) {
        SquareSvd quick(std::move(lower), *pool_);
        if (quick.values().back() >= safeForGram * quick.values().front()) return quick;
      }
    }
    const Fold absorb = [](Tensor& lower, const MatrixView<double>& panel, ThreadPool& pool) {
      absorbPanel(lower.matrix(), panel, pool);
    };
    return {reduce(absorb, absorb), *pool_};
  }

 private:
  using Fold = void (*)(Tensor& square, const MatrixView<double>& more, ThreadPool& pool);

  MatrixView<double> gather(Tensor& storage, Index index) const {
    const Index first = index * columnsInPanel;
    const MatrixView<double> panel = storage.matrix().block(0, 0, rows_, std::min(columnsInPanel, cols_ - first));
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

  [[nodiscard]] Tensor panelStorage() const { return Tensor({rows_, std::min(columnsInPanel, cols_)}); }

  // Rounding grows with the number of panels that one square takes in, so a long run of them is folded in halves.
  Tensor foldPanels(Index first, Index end, Tensor& storage, Fold add, Fold merge) const {
    if (end - first > std::max(panelsInRun, rows_)) {
      const Index middle = (first + end) / 2;
      Tensor square = foldPanels(first, middle, storage, add, merge);
      merge(square, foldPanels(middle, end, storage, add, merge).matrix(), *pool_);
      return square;
    }
    Tensor square = Tensor::zeros({rows_, rows_});
    for (Index index = first; index < end; ++index) add(square, gather(storage, index), *pool_);
    return square;
  }

  // Each share of the panels is folded into a square of its own; then the squares are merged in order.
  [[nodiscard]] Tensor reduce(Fold add, Fold merge) const {
    const Index n = rows_;
    const double cost = static_cast<double>(n * cols_) * static_cast<double>(n + 8);
    // More shares than threads even out cores of unequal speed, but each has a square to merge.
    const Index threads = pool_->threadsFor(cost);
    const Index wanted = threads == 1 ? 1 : std::clamp(cols_ / (24 * n), threads, 5 * threads);
    const Index shares = std::clamp<Index>(std::min(cols_ / (4 * n), panels_), 1, wanted);
    std::vector<Tensor> squares(shares);
    pool_->forEach(shares, [&](Index share, int) {
      Tensor storage = panelStorage();
      const Index each = divideRoundingUp(panels_, shares);
      squares[share] = foldPanels(share * each, std::min(panels_, (share + 1) * each), storage, add, merge);
    });
    for (Index share = 1; share < shares; ++share) merge(squares[0], squares[share].matrix(), *pool_);
    return std::move(squares[0]);
  }

  // Saves forming a Gram matrix that would be thrown away.
  [[nodiscard]] bool sampleLooksDeficient() const {
    const Index n = rows_;
    const Index sampled = divideRoundingUp(2 * n, columnsInPanel);
    if (panels_ < 8 * sampled) return false;
    Tensor lower = Tensor::zeros({n, n});
    Tensor storage = panelStorage();
    for (Index k = 0; k < sampled; ++k)
      absorbPanel(lower.matrix(), gather(storage, (2 * k + 1) * (panels_ / (2 * sampled))), *pool_);
    return looksDeficient(lower);
  }

  const double* data_;
  ModeLayout layout_;
  Index rows_;
  Index cols_;
  Index panels_;
  ThreadPool* pool_;
};

// For a mode longer than all the others together. The SVD has the right vectors v, and the left ones are X·v.
Tensor leftVectors(const WideMatrix& transpose, const SquareSvd& svd, Index rank, Index size, ThreadPool& pool) {
  const std::vector<double>& values = svd.values();
  Tensor left = Tensor::zeros({rank, size});
  const Index known = std::min(rank, std::ssize(values));
  transpose.multiplyFromLeft(left.matrix(), svd.vectors(known, pool).matrix());
  // Dividing by a small σ would magnify rounding, so if there is one the vectors are made orthogonal afresh.
  constexpr double leastSafeShare = 1.0 / 8;
  if (known == rank && values[rank - 1] > leastSafeShare * values[0]) {
    for (Index i = 0; i < rank; ++i) scale(left.row(i), 1 / std::sqrt(squaredNorm(left.row(i), size)), size);
  } else {
    orthonormalizeRows(left);
  }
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
  const SquareSvd svd = wide.svd();
  const Index rank = chooseRank(svd.values());
  return {svd.values(),
          layout.size > layout.columns() ? leftVectors(wide, svd, rank, layout.size, pool) : svd.vectors(rank, pool)};
}

}  // namespace modenet
