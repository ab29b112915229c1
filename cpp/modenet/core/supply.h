#pragma once

#include <algorithm>
#include <atomic>
#include <functional>

#include "modenet/core/thread_pool.h"
#include "modenet/core/waiting.h"

namespace modenet {

// Items that only the calling thread can bring into memory, such as JavaScript's. The other threads work on the
// first ones meanwhile.
class Supply {
 public:
  // Brings the items [from, to). It must not throw.
  using Fetch = std::function<void(Index from, Index to)>;

  // Without `fetch`, all the items are there already.
  Supply(Index total, const Fetch& fetch) : total_(total), fetch_(&fetch), present_(fetch ? 0 : total) {}

  // Calls use(first, count, share) on runs of `size` items, each once it is there. Any share may get any run.
  template <typename Use>
  void forEachRun(ThreadPool& pool, Index shares, Index size, double multiplyAdds, const Use& use) {
    pool.forEach(shares, multiplyAdds, [&](Index share, int) {
      // Share 0 is the caller's. It stays two runs ahead of each other share, and so works on what is still in cache.
      const Index lead = (2 * shares - 1) * size;
      try {
        for (;;) {
          if (share == 0) fetchUpTo(next_.load() + lead, size);
          const Index first = next_.fetch_add(size);
          if (first >= total_) break;
          const Index end = std::min(total_, first + size);
          if (share == 0) fetchUpTo(end, size);
          for (int spins = 0; present_.load() < end; ++spins) spins < briefSpins ? relax() : nap();
          use(first, end - first, share);
        }
      } catch (...) {
        if (share == 0) fetchUpTo(total_, size);
        throw;
      }
      if (share == 0) fetchUpTo(total_, size);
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
