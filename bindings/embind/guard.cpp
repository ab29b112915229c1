#include "guard.h"

#include <emscripten/val.h>

#include <new>

#include "modenet/core/error.h"

namespace modenet::embind {
namespace {

void report(ErrorKind kind, const char* message) {
  emscripten::val::module_property("report")(static_cast<int>(kind), emscripten::val::u8string(message));
}

}  // namespace

void reportCurrentException() {
  try {
    throw;
  } catch (const Error& error) {
    report(error.kind(), error.what());
  } catch (const std::exception&) {
    // The standard library throws only std::bad_alloc and std::length_error here.
    report(ErrorKind::OutOfMemory,
           "The WebAssembly heap, at most 2 GB, is full. Dispose of models, or use less data at once.");
  }
}

}  // namespace modenet::embind
