#pragma once

#include <algorithm>
#include <vector>

#include "modenet/core/buffer.h"
#include "modenet/core/thread_pool.h"
#include "modenet/kernels/elementwise.h"
#include "modenet/kernels/product.h"

namespace modenet {

// A gradient that several threads sum. Each adds its share of the terms into an array of its own, so no two write to
// one place, and the result does not depend on which of them ran first.
template <typename T>
class GradientSum {
 public:
  explicit GradientSum(Index size) : size_(size) {}

  [[nodiscard]] Index size() const { return size_; }
  // Those that hold terms now.
  [[nodiscard]] Index sharesInUse() const { return inUse_; }

  void reserve(Index shares) {
    while (std::ssize(shares_) < shares) shares_.emplace_back(size_);
  }

  // Calls addTerms(share, its array, write) for each share. Write::Replace says that the array holds nothing yet.
  template <typename AddTerms>
  void add(ThreadPool& pool, Index shares, double multiplyAdds, const AddTerms& addTerms) {
    pool.forEach(shares, multiplyAdds, [&](Index share, int) {
      addTerms(share, shares_[share].data(), share < inUse_ ? Write::Add : Write::Replace);
    });
    inUse_ = std::max(inUse_, shares);
  }

  // Adds up the shares for the entries [begin, end), and returns the whole array. Each entry may be taken only once;
  // threads may take different ranges at the same time.
  T* total(Index begin, Index end) {
    T* sum = shares_[0].data();
    for (Index share = 1; share < inUse_; ++share)
      addScaled<T>(sum + begin, sum + begin, 1, shares_[share].data() + begin, end - begin);
    return sum;
  }

  void clear() { inUse_ = 0; }

 private:
  Index size_;
  std::vector<Buffer<T>> shares_;
  Index inUse_ = 0;
};

}  // namespace modenet
