#pragma once

#include <utility>

namespace modenet::embind {

// Hands the exception being handled to the loader, which throws it once the call has returned.
void reportCurrentException();

// An exception that crossed into JavaScript would leak the wasm stack, so every bound function goes through here.
template <auto Function>
struct Guard;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Guard<Function> {
  static Result call(Arguments... arguments) {
    try {
      return Function(std::forward<Arguments>(arguments)...);
    } catch (...) {
      reportCurrentException();
      return Result();
    }
  }
};

template <auto Function>
inline constexpr auto guarded = &Guard<Function>::call;

}  // namespace modenet::embind
