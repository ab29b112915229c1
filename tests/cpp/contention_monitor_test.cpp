#include "modenet/core/contention_monitor.h"

#include "support.h"

namespace modenet {
namespace {

// The time at which a worker, late by `delay` in each `period` from `start` on, is told to back off.
double timeOfBackOff(ContentionMonitor& contention, double start, double delay, double period) {
  for (int turn = 0; turn < 1000; ++turn) {
    const double time = start + turn * period;
    contention.noteDelay(time);
    EXPECT_TRUE(contention.isDelayed());
    const bool backsOff = contention.noteResumed(time + delay);
    EXPECT_FALSE(contention.isDelayed());
    if (backsOff) return time + delay;
  }
  return INFINITY;
}

TEST(ContentionMonitor, BacksOffAWorkerThatSharesACoreAndThenTriesItBriefly) {
  ContentionMonitor contention;
  const double first = timeOfBackOff(contention, 1, 0.003, 0.006);
  EXPECT_LT(first, 1.1);

  // To be late while backing off is no fault.
  const double back = first + ContentionMonitor::backOff;
  contention.noteDelay(first + 0.001);
  EXPECT_FALSE(contention.noteResumed(back));
  EXPECT_LT(timeOfBackOff(contention, back + 0.001, 0.003, 0.006) - back, ContentionMonitor::backOff / 10);
}

TEST(ContentionMonitor, KeepsAWorkerThatIsLateOnceAFrameOrPausedRarely) {
  ContentionMonitor late;
  EXPECT_EQ(timeOfBackOff(late, 1, 0.002, 0.016), INFINITY);
  ContentionMonitor paused;
  EXPECT_EQ(timeOfBackOff(paused, 1, 0.3, 1), INFINITY);
}

}  // namespace
}  // namespace modenet
