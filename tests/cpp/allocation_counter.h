#pragma once

#include <cstddef>

namespace modenet {

// Calls of operator new so far, on all threads.
std::size_t allocationCount();

}  // namespace modenet
