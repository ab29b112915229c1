#include "modenet/core/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "support.h"

namespace modenet {
namespace {

TEST(ThreadPool, RunsEveryTaskOnceOnLanesThatAreNotShared) {
  ThreadPool pool(4);
  for (Index round = 0; round < 3000; ++round) {
    std::vector<int> runs(round % 11);
    std::vector<Index> byLane(4);
    pool.forEach(std::ssize(runs), [&](Index task, int lane) {
      ++runs[task];
      ++byLane[lane];
    });
    ASSERT_EQ(std::ranges::count(runs, 1), std::ssize(runs));
    ASSERT_EQ(byLane[0] + byLane[1] + byLane[2] + byLane[3], std::ssize(runs));
  }
}

TEST(ThreadPool, WakesSleepingWorkers) {
  ThreadPool pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  // Neither task ends until both have begun, which takes two threads.
  std::atomic<int> begun = 0;
  pool.forEach(2, [&](Index, int) {
    ++begun;
    while (begun < 2) std::this_thread::yield();
  });
  EXPECT_EQ(begun, 2);
}

TEST(ThreadPool, LetsWorkersSleepThroughOneShortLoop) {
  ThreadPool pool(2);
  // Its worker may take long to fall asleep on a busy machine.
  bool ranInline = false;
  for (int attempt = 0; attempt < 50 && !ranInline; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    pool.forEach(2, 1e6, [&](Index task, int lane) {
      if (task == 1) ranInline = lane == 0;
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
