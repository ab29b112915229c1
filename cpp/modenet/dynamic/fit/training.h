#pragma once

#include "modenet/core/thread_pool.h"
#include "modenet/dynamic/fit/member.h"

namespace modenet::identification {

// How a member is to be fitted.
struct Training {
  const Signals* signals;
  ThreadPool* pool;
  Index horizon;  // the most rows of a free run
  Index iterations;
  double tolerance;  // it stops when a few iterations lower the loss by less than this share
  double smoothness = 1;
  bool isFinal = false;  // nothing is held out, and the penalties stay as they were chosen
};

// Fits a member's free runs by Levenberg-Marquardt.
Task train(Member& member, Training training);

// About how many multiply-adds would take as long.
double workOfIteration(const Structure& structure, const Signals& signals);

}  // namespace modenet::identification
