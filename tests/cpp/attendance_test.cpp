#include "modenet/core/attendance.h"

#include "support.h"

namespace modenet {
namespace {

// The time at which a worker, away for `absence` in each `period` from `start` on, is told to rest.
double timeOfRest(Attendance& attendance, double start, double absence, double period) {
  for (int turn = 0; turn < 1000; ++turn) {
    const double time = start + turn * period;
    attendance.noteAbsence(time);
    EXPECT_TRUE(attendance.isAbsent());
    const bool rests = attendance.noteReturn(time + absence);
    EXPECT_FALSE(attendance.isAbsent());
    if (rests) return time + absence;
  }
  return INFINITY;
}

TEST(Attendance, RestsAWorkerThatSharesACoreAndThenTriesItBriefly) {
  Attendance attendance;
  const double first = timeOfRest(attendance, 1, 0.003, 0.006);
  EXPECT_LT(first, 1.1);

  // To be away while resting is no fault.
  const double back = first + Attendance::rest;
  attendance.noteAbsence(first + 0.001);
  EXPECT_FALSE(attendance.noteReturn(back));
  EXPECT_LT(timeOfRest(attendance, back + 0.001, 0.003, 0.006) - back, Attendance::rest / 10);
}

TEST(Attendance, KeepsAWorkerThatIsLateOnceAFrameOrPausedRarely) {
  Attendance late;
  EXPECT_EQ(timeOfRest(late, 1, 0.002, 0.016), INFINITY);
  Attendance paused;
  EXPECT_EQ(timeOfRest(paused, 1, 0.3, 1), INFINITY);
}

}  // namespace
}  // namespace modenet
