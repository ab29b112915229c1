#pragma once

#include <atomic>
#include <cstdint>

// How one thread waits for another. A browser's main thread may only spin.
namespace modenet {

// One turn of a spinning loop, about 10 ns.
void relax();

// A thread that has just woken may share a core with the one that it waits for, so it spins no longer than this.
inline constexpr int briefSpins = 3000;

// Leaves the core to other threads for a moment.
void nap();

void sleepWhile(std::atomic<std::uint32_t>& word, std::uint32_t value);
void wake(std::atomic<std::uint32_t>& word);

}  // namespace modenet
