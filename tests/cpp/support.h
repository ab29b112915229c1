#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "modenet/core/deadline.h"
#include "modenet/core/error.h"
#include "modenet/core/random.h"

namespace modenet {

template <typename T>
std::vector<T> normals(Index size, std::uint64_t seed) {
  Random random(seed);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(random.normal());
  return values;
}

// Returns false if the flag is not raised in good time, so that a test fails and does not hang.
inline bool waitFor(const std::atomic<bool>& flag) {
  for (const Deadline deadline(10); !flag && !deadline.passed();) std::this_thread::yield();
  return flag;
}

template <typename Call>
void expectError(ErrorKind kind, const std::string& text, const Call& call) {
  try {
    call();
    ADD_FAILURE() << "No error; expected: " << text;
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    EXPECT_NE(std::string(error.what()).find(text), std::string::npos) << error.what();
  }
}

}  // namespace modenet
