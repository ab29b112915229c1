#pragma once

#include <coroutine>
#include <utility>

namespace modenet {

// Long work, written as a coroutine and done in short steps, so that a page stays responsive. In its body,
// `co_await nextStep` ends a step, and `co_await` on another task does all of that one. Whatever a task takes by
// reference must outlive it. After a step has thrown, it can only be destroyed.
class [[nodiscard]] Task {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the language sets these names
  struct promise_type {
    Task* awaited = nullptr;

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { throw; }
  };
  using Handle = std::coroutine_handle<promise_type>;

  static bool await_ready() { return false; }
  void await_suspend(Handle parent) { parent.promise().awaited = this; }
  static void await_resume() {}
  // NOLINTEND(readability-identifier-naming)

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool finished() const { return handle_.done(); }

  void step() {
    if (Task*& awaited = handle_.promise().awaited; awaited != nullptr) {
      awaited->step();
      if (!awaited->finished()) return;
      awaited = nullptr;
    }
    handle_.resume();
  }

  void finish() {
    while (!finished()) step();
  }

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

inline constexpr std::suspend_always nextStep;

}  // namespace modenet
