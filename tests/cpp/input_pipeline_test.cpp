#include "modenet/core/input_pipeline.h"

#include <numeric>
#include <thread>

#include "support.h"

namespace modenet {
namespace {

TEST(InputPipeline, FetchesOnTheCallerAndUsesEachItemOnceItIsThere) {
  ThreadPool pool(4);
  const auto caller = std::this_thread::get_id();
  for (Index round = 0; round < 600; ++round) {
    std::vector<Index> items(1 + round % 37);
    std::vector<Index> seen(items.size());
    const InputPipeline::Fetch fetch = [&](Index from, Index to) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      for (Index i = from; i < to; ++i) items.at(i) += i + 1;
    };
    InputPipeline(std::ssize(items), fetch)
        .forEachRun(pool, 1 + round % 4, 1 + round % 5, 1e8, [&](Index first, Index count, Index) {
          for (Index i = first; i < first + count; ++i) seen.at(i) += items[i];
        });
    std::vector<Index> expected(items.size());
    std::iota(expected.begin(), expected.end(), 1);
    ASSERT_EQ(seen, expected);
  }
}

TEST(InputPipeline, LeavesNoThreadWaitingWhenTheCallerFails) {
  ThreadPool pool(3);
  Index fetched = 0;
  const InputPipeline::Fetch fetch = [&](Index, Index to) { fetched = to; };
  std::atomic<Index> used = 0;
  std::atomic<bool> failed = false;
  expectError(ErrorKind::Value, "the caller", [&] {
    InputPipeline(100, fetch).forEachRun(pool, 3, 1, 1e6 * 100, [&](Index, Index, Index share) {
      ++used;
      if (share == 0) {
        failed = true;
        fail(ErrorKind::Value, {"the caller"});
      }
      EXPECT_TRUE(waitFor(failed));
    });
  });
  EXPECT_LT(fetched, 100);
  EXPECT_LE(used, fetched);
}

}  // namespace
}  // namespace modenet
