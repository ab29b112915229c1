#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "values.h"

namespace modenet::embind {

using Names = std::span<const char* const>;

// A value that a user passed, with the name to call it by when it has the wrong type.
class Option {
 public:
  Option(val value, std::string name) : value_(std::move(value)), name_(std::move(name)) {}

  [[nodiscard]] bool given() const { return !value_.isUndefined(); }
  [[nodiscard]] bool isList() const;
  [[nodiscard]] bool isNumber() const { return value_.isNumber(); }
  [[nodiscard]] bool isString() const { return value_.isString(); }
  [[nodiscard]] bool isFlag() const { return value_.isTrue() || value_.isFalse(); }
  [[nodiscard]] const val& value() const { return value_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  // Each of these is empty when the option was left out.
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::optional<Index> integer() const;
  [[nodiscard]] std::optional<std::uint64_t> seed() const;
  [[nodiscard]] std::optional<bool> flag() const;
  [[nodiscard]] std::vector<Option> items() const;
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] std::vector<Index> integers() const;
  // `names` are in the order of the enumeration.
  template <typename Enum>
  [[nodiscard]] std::optional<Enum> choice(Names names) const {
    return given() ? std::optional(static_cast<Enum>(indexIn(names))) : std::nullopt;
  }

  // A required whole number in [0, count).
  [[nodiscard]] Index index(Index count) const;

  // Refuses an option that was left out, or that the caller found to be of the wrong kind.
  [[nodiscard]] const Option& required(std::string_view expected) const;
  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  [[nodiscard]] double wholeNumber(double limit) const;
  [[nodiscard]] Index indexIn(Names names) const;

  val value_;
  std::string name_;
};

// An object of options. Asking for a name makes it known, and `finish` refuses the rest.
class Options {
 public:
  // An option with an empty name is a call's own options, whose names take no prefix.
  explicit Options(Option object);
  explicit Options(const val& object) : Options(Option(object, "")) {}

  Option operator[](const char* name);
  // For options that the TypeScript side handles.
  void allow(std::initializer_list<const char*> names);
  void finish() const;

 private:
  Option object_;
  std::vector<std::string> keys_;
  std::vector<const char*> known_;
};

}  // namespace modenet::embind
