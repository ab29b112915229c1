#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace modenet {

// Each kind becomes the JavaScript error class of the same name.
enum class ErrorKind : std::uint8_t { Shape, Value, Format, Divergence, OutOfMemory };

class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

 private:
  ErrorKind kind_;
  std::string message_;
};

// Streams and std::format would double the size of the wasm, so messages are joined by hand.
class MessagePart {
 public:
  MessagePart(const char* text) : text_(text) {}
  MessagePart(std::string_view text) : text_(text) {}
  MessagePart(const std::string& text) : text_(text) {}
  template <typename Number>
    requires std::integral<Number> || std::floating_point<Number>
  MessagePart(Number number) : number_(static_cast<double>(number)), digits_(std::same_as<Number, float> ? 7 : 15) {}

  void appendTo(std::string& message) const;

 private:
  std::string_view text_;
  double number_ = 0;
  int digits_ = 0;
};

std::string join(std::initializer_list<MessagePart> parts);

[[noreturn]] void fail(ErrorKind kind, std::initializer_list<MessagePart> parts);

// Throws "<name> is <value>, but it must be <expected>." unless `holds`.
void requireValue(bool holds, std::string_view name, double value, std::string_view expected);
// The same for a count, which must be "from <least> to <most>".
void requireCount(std::ptrdiff_t count, std::string_view name, std::ptrdiff_t least, std::ptrdiff_t most);

}  // namespace modenet
