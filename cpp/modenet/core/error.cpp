#include "modenet/core/error.h"

#include <array>
#include <cmath>
#include <cstdio>

#ifdef __EMSCRIPTEN__
#include <emscripten/em_js.h>

// JavaScript formats numbers already, and printf would add 6 KB to the download.
// clang-format off
EM_JS(void, formatNumber, (double number, int digits, char* to), {
  const text = String(Number(number.toPrecision(digits)));
  for (let i = 0; i < text.length; i++) HEAPU8[to + i] = text.charCodeAt(i);
});
// clang-format on
#endif

namespace modenet {

void MessagePart::appendTo(std::string& message) const {
  if (digits_ == 0) {
    message += text_;
  } else if (std::isnan(number_)) {
    message += "NaN";
  } else if (std::isinf(number_)) {
    message += number_ > 0 ? "Infinity" : "-Infinity";
  } else {
    std::array<char, 32> text{};
#ifdef __EMSCRIPTEN__
    formatNumber(number_, digits_, text.data());
#else
    std::snprintf(text.data(), text.size(), "%.*g", digits_, number_);
#endif
    message += text.data();
  }
}

std::string join(std::initializer_list<MessagePart> parts) {
  std::string message;
  for (const MessagePart& part : parts) part.appendTo(message);
  return message;
}

void fail(ErrorKind kind, std::initializer_list<MessagePart> parts) { throw Error(kind, join(parts)); }

void requireValue(bool holds, std::string_view name, double value, std::string_view expected) {
  if (!holds) fail(ErrorKind::Value, {name, " is ", value, ", but it must be ", expected, "."});
}

void requireCount(std::ptrdiff_t count, std::string_view name, std::ptrdiff_t least, std::ptrdiff_t most) {
  requireValue(count >= least && count <= most, name, static_cast<double>(count), join({"from ", least, " to ", most}));
}

}  // namespace modenet
