#pragma once

#include "modenet/core/thread_pool.h"

namespace modenet::embind {

// The module's one pool. The loader starts it before anything else is called.
ThreadPool& pool();

}  // namespace modenet::embind
