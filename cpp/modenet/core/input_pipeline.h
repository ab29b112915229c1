#pragma once

#include <algorithm>
#include <atomic>
#include <functional>

#include "modenet/core/thread_pool.h"
#include "modenet/core/waiting.h"

namespace modenet {

// Items that only the calling thread can bring into memory, such as JavaScript's. The other threads work on the
// first ones meanwhile.
class InputPipeline {
 public:
  // Brings the items [from, to). It must not throw.
  using Fetch = std::function<void(Index from, Index to)>;

  // Without `fetch`, all the items are there already.
  InputPipeline(Index total, const Fetch& fetch) : total_(total), fetch_(&fetch), present_(fetch ? 0 : total) {}

  // Calls use(first, count, share) on runs of `size` items, each once it is there. Any share may get any run.
  template <typename Use>
  void forEachRun(ThreadPool& pool, Index shares, Index size, double multiplyAdds, const Use& use) {
    // Share 0 is the caller's. It stays two runs ahead of each other share, and so works on what is still in cache.
    const Index lead = (2 * shares - 1) * size;
    // Another share gives up when it has waited as long as a run takes: it may be keeping the caller off its core.
    const double patience = multiplyAdds / multiplyAddsPerSpin / static_cast<double>(divideRoundingUp(total_, size));
    fetchUpTo(size, size);
    pool.forEach(shares, multiplyAdds, [&](Index share, int) {
      double spins = 0;
      for (Index first = next_.load(); first < total_; first = next_.load()) {
        if (share == 0) fetchUpTo(first + lead, size);
        const Index end = std::min(total_, first + size);
        if (present_.load() < end) {
          if (++spins > patience) return;
          relax();
        } else if (next_.compare_exchange_weak(first, end)) {
          use(first, end - first, share);
          spins = 0;
        }
      }
    });
  }

 private:
  void fetchUpTo(Index end, Index size) {
    for (Index from = present_.load(); from < std::min(end, total_); from += size) {
      const Index to = std::min(total_, from + size);
      (*fetch_)(from, to);
      present_.store(to);
    }
  }

  Index total_;
  const Fetch* fetch_;
  std::atomic<Index> present_;
  std::atomic<Index> next_{0};
};

}  // namespace modenet
