#pragma once

#include "modenet/dynamic/fit/member.h"

// What keeps a member's runs bounded.
namespace modenet::identification {

// The standardized values between which a state is held.
struct Limits {
  double low;
  double high;
};

// For each state: while the member is fitted to these signals, and after that.
std::vector<Limits> limitsInFit(const Member& member, const Signals& signals);
std::vector<Limits> limitsInUse(const Member& member, const Signals& signals);

// The share of runs, from anywhere near the states that it has been in and on new inputs, that leave those for good.
// A network can fit its records well and still have such a trap beside them.
double latchingOf(const Member& member, const Signals& signals);

}  // namespace modenet::identification
