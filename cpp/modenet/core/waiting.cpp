#include "modenet/core/waiting.h"

#include <chrono>
#include <cmath>
#include <thread>

#ifdef __EMSCRIPTEN__
#include <emscripten/threading.h>
#endif

namespace modenet {

void relax() {
#ifdef __EMSCRIPTEN__
  // Wasm has no pause instruction. A chain of divisions is slow too, and leaves a sibling hyperthread most units.
  volatile double value = 3;
  value = 1 / (1 / value);
#else
  std::this_thread::yield();
#endif
}

void sleepFor(double seconds) {
#ifdef __EMSCRIPTEN__
  std::uint32_t unchanging = 0;
  emscripten_futex_wait(&unchanging, 0, 1000 * seconds);
#else
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
#endif
}

// Emscripten's std::atomic::wait polls with sleeps, so its futex is called directly.
void sleepWhile(std::atomic<std::uint32_t>& word, std::uint32_t value) {
#ifdef __EMSCRIPTEN__
  emscripten_futex_wait(&word, value, INFINITY);
#else
  word.wait(value);
#endif
}

void wake(std::atomic<std::uint32_t>& word) {
#ifdef __EMSCRIPTEN__
  emscripten_futex_wake(&word, 1);
#else
  word.notify_one();
#endif
}

}  // namespace modenet
