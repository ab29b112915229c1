#include "modenet/core/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "support.h"

namespace modenet {
namespace {

TEST(ThreadPool, RunsEveryTaskOnceOnThreadsThatAreNotShared) {
  ThreadPool pool(4);
  for (Index round = 0; round < 3000; ++round) {
    std::vector<int> runs(round % 11);
    std::vector<Index> byThread(4);
    pool.forEach(std::ssize(runs), [&](Index task, int thread) {
      ++runs[task];
      ++byThread[thread];
    });
    ASSERT_EQ(std::ranges::count(runs, 1), std::ssize(runs));
    ASSERT_EQ(byThread[0] + byThread[1] + byThread[2] + byThread[3], std::ssize(runs));
  }
}

TEST(ThreadPool, WakesSleepingWorkers) {
  ThreadPool pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  // The first task waits for the second to begin, which takes another thread.
  std::atomic<bool> begun = false;
  bool overlapped = false;
  pool.forEach(2, [&](Index task, int) {
    if (task == 0) overlapped = waitFor(begun);
    if (task == 1) begun = true;
  });
  EXPECT_TRUE(overlapped);
}

TEST(ThreadPool, LetsWorkersSleepThroughOneShortLoop) {
  ThreadPool pool(2);
  // Its worker may take long to fall asleep on a busy machine.
  bool ranInline = false;
  for (int attempt = 0; attempt < 20 && !ranInline; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    pool.forEach(2, 1e6, [&](Index task, int thread) {
      // A worker that was woken has this long to take the second task.
      if (task == 0) std::this_thread::sleep_for(std::chrono::milliseconds(200));
      if (task == 1) ranInline = thread == 0;
    });
  }
  EXPECT_TRUE(ranInline);
}

TEST(ThreadPool, RunsNestedLoopsInline) {
  ThreadPool pool(3);
  std::atomic<int> runs = 0;
  pool.forEach(5, [&](Index, int) { pool.forEach(4, [&](Index, int) { ++runs; }); });
  EXPECT_EQ(runs, 20);
}

TEST(ThreadPool, RethrowsAndGoesOnWorking) {
  ThreadPool pool(3);
  expectError(ErrorKind::Value, "task",
              [&] { pool.forEach(9, [](Index task, int) { fail(ErrorKind::Value, {"task ", task}); }); });
  std::atomic<int> runs = 0;
  pool.forEach(9, [&](Index, int) { ++runs; });
  EXPECT_EQ(runs, 9);
}

}  // namespace
}  // namespace modenet
