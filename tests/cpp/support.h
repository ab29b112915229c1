#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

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
