#include "runtime.h"

#include <emscripten/bind.h>
#include <emscripten/heap.h>
#include <malloc.h>

#include "guard.h"
#include "modenet/core/shape.h"
#include "values.h"

namespace modenet::embind {
namespace {

// Never destroyed: its threads end with the page or process.
ThreadPool* sharedPool = nullptr;

int startThreads(int threads) {
  sharedPool = new ThreadPool(threads);
  return sharedPool->threads();
}

Address allocate(double bytes, const std::string& name) {
  requireFits(bytes, name);
  // Not aligned beyond a double: an aligned allocation cannot reuse the hole that the last fit's data left.
  return reinterpret_cast<std::uintptr_t>(::operator new(static_cast<std::size_t>(bytes)));
}

void release(Address address) { ::operator delete(at<void>(address)); }

// An empty window, whose buffer is the whole heap.
val heap() { return val(emscripten::typed_memory_view(0, at<std::uint8_t>(0))); }

double bytesInUse() { return static_cast<double>(mallinfo().uordblks); }

}  // namespace

ThreadPool& pool() { return *sharedPool; }

EMSCRIPTEN_BINDINGS(runtime) {
  emscripten::function("startThreads", guarded<startThreads>);
  emscripten::function("allocate", guarded<allocate>);
  emscripten::function("release", guarded<release>);
  emscripten::function("heap", guarded<heap>);
  emscripten::function("bytesInUse", guarded<bytesInUse>);
}

}  // namespace modenet::embind
