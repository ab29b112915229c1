#include "values.h"

#include <variant>

namespace modenet::embind {

val toValue(double number) { return val(number); }
val toValue(bool flag) { return val(flag); }
val toValue(std::string_view text) { return val::u8string(std::string(text).c_str()); }
val toValue(const Shape& shape) {
  return listOf(shape, [](Index size) { return toValue(size); });
}

val object(std::initializer_list<Property> properties) {
  val result = val::object();
  for (const Property& property : properties) {
    if (!property.value.isUndefined()) result.set(property.name, property.value);
  }
  return result;
}

void push(val& list, const val& item) { list.call<void>("push", item); }

val copyOf(std::span<const double> values) {
  return val(emscripten::typed_memory_view(values.size(), values.data())).call<val>("slice");
}

val windowsOn(const std::vector<NamedArray>& arrays) {
  // Everything that allocates comes first, since growing the heap would empty the windows made before.
  val list = listOf(arrays, [](const NamedArray& array) {
    return object({{"name", std::string_view(array.name)}, {"shape", array.shape}});
  });
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    std::size_t size = 1;
    for (const Index axis : arrays[i].shape) size *= axis;
    list[i].set("data", std::visit([size](auto* data) { return val(emscripten::typed_memory_view(size, data)); },
                                   arrays[i].data));
  }
  return list;
}

}  // namespace modenet::embind
