#include "modenet/core/task.h"

#include <memory>

#include "support.h"

namespace modenet {
namespace {

Task write(std::string& log, char letter, int count) {
  for (int i = 0; i < count; ++i) {
    if (letter == '!') fail(ErrorKind::Value, {"Failed."});
    log += letter;
    co_await nextStep;
  }
}

Task writeBoth(std::string& log, char first, char second, std::shared_ptr<int> held) {
  co_await write(log, first, 2);
  co_await write(log, second, *held);
}

TEST(Task, DoesOnePieceOfTheTasksThatItAwaitsAtEachStep) {
  std::string log;
  Task task = writeBoth(log, 'a', 'b', std::make_shared<int>(3));
  while (!task.finished()) {
    const std::size_t before = log.size();
    task.step();
    EXPECT_LE(log.size(), before + 1);
  }
  EXPECT_EQ(log, "aabbb");
}

TEST(Task, PassesAnErrorOnAndThenFreesWhatItHeld) {
  std::string log;
  const auto held = std::make_shared<int>(1);
  {
    Task task = writeBoth(log, 'a', '!', held);
    expectError(ErrorKind::Value, "Failed.", [&] { task.finish(); });
  }
  EXPECT_EQ(log, "aa");
  EXPECT_EQ(held.use_count(), 1);
}

}  // namespace
}  // namespace modenet
