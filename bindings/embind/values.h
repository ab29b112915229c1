#pragma once

#include <emscripten/val.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "modenet/core/named_array.h"

// C++ values as JavaScript ones.
namespace modenet::embind {

using emscripten::val;

// A place in the heap that the TypeScript side allocated; 0 stands for none.
using Address = std::uint32_t;

template <typename T>
T* at(Address address) {
  return reinterpret_cast<T*>(static_cast<std::uintptr_t>(address));  // NOLINT(performance-no-int-to-ptr)
}

val toValue(double number);
val toValue(bool flag);
val toValue(std::string_view text);
val toValue(const Shape& shape);
inline val toValue(Index number) { return toValue(static_cast<double>(number)); }
inline val toValue(const char* text) { return toValue(std::string_view(text)); }
inline val toValue(const val& value) { return value; }

struct Property {
  template <typename T>
  Property(const char* key, const T& content) : name(key), value(toValue(content)) {}

  const char* name;
  val value;
};

val object(std::initializer_list<Property> properties);

void push(val& list, const val& item);

template <typename Items, typename Convert>
val listOf(const Items& items, const Convert& convert) {
  val list = val::array();
  for (const auto& item : items) push(list, convert(item));
  return list;
}

// A Float64Array that JavaScript owns.
val copyOf(std::span<const double> values);

// [{ name, shape, data }], where `data` is a window on the heap, good until the next call.
val windowsOn(const std::vector<NamedArray>& arrays);

}  // namespace modenet::embind
