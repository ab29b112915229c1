#pragma once

#include <atomic>
#include <cstdint>

// How one thread waits for another. A browser's main thread may only spin.
namespace modenet {

// One turn of a spinning loop, about 10 ns.
void relax();
inline constexpr double multiplyAddsPerSpin = 200;

void sleepFor(double seconds);
void sleepWhile(std::atomic<std::uint32_t>& word, std::uint32_t value);
void wake(std::atomic<std::uint32_t>& word);

}  // namespace modenet
