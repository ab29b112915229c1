#include "option.h"

#include <algorithm>
#include <cmath>

#include "modenet/core/error.h"

namespace modenet::embind {
namespace {

// wasm's Index has 32 bits.
constexpr double largestIndex = 2147483647;
constexpr double largestSafeInteger = 9007199254740991;
constexpr double longestList = 1 << 22;

// The TypeScript side words what came, and which name was meant, for its own checks too.
std::string ask(const char* helper, const val& first, const val& second = val::undefined(),
                const val& third = val::undefined()) {
  return val::module_property(helper)(first, second, third).as<std::string>();
}

}  // namespace

bool Option::isList() const { return val::module_property("isList")(value_).isTrue(); }

void Option::refuse(std::string_view expected) const {
  fail(ErrorKind::Value, {name_.empty() ? "options" : std::string_view(name_), " is ", ask("describe", value_),
                          ", but it must be ", expected, "."});
}

const Option& Option::required(std::string_view expected) const {
  if (!given()) refuse(expected);
  return *this;
}

std::optional<double> Option::number() const {
  if (!given()) return std::nullopt;
  if (!isNumber()) refuse("a number");
  return value_.as<double>();
}

double Option::wholeNumber(double limit) const {
  const double value = isNumber() ? value_.as<double>() : NAN;
  if (value != std::floor(value)) refuse("a whole number");
  if (std::abs(value) > limit) refuse(join({"within ±", limit}));
  return value;
}

std::optional<Index> Option::integer() const {
  return given() ? std::optional(static_cast<Index>(wholeNumber(largestIndex))) : std::nullopt;
}

Index Option::index(Index count) const {
  const Index value = integer().value_or(-1);
  if (value < 0 || value >= count) refuse(join({"from 0 to ", count - 1}));
  return value;
}

std::optional<std::uint64_t> Option::seed() const {
  if (!given()) return std::nullopt;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(wholeNumber(largestSafeInteger)));
}

std::optional<bool> Option::flag() const {
  if (!given()) return std::nullopt;
  if (!isFlag()) refuse("true or false");
  return value_.isTrue();
}

std::vector<Option> Option::items() const {
  std::vector<Option> items;
  if (!given()) return items;
  if (!isList()) refuse("an array");
  const auto length = value_["length"].as<double>();
  if (length > longestList) refuse(join({"an array of at most ", longestList, " items"}));
  for (int i = 0; i < length; ++i) {
    items.emplace_back(value_[i], join({name_, "[", i, "]"}));
    if (!items.back().given()) items.back().refuse("given");
  }
  return items;
}

std::vector<double> Option::numbers() const {
  std::vector<double> numbers;
  for (const Option& item : items()) numbers.push_back(item.number().value_or(0));
  return numbers;
}

std::vector<Index> Option::integers() const {
  std::vector<Index> integers;
  for (const Option& item : items()) integers.push_back(item.integer().value_or(0));
  return integers;
}

Index Option::indexIn(Names names) const {
  const auto found = isString() ? std::ranges::find(names, value_.as<std::string>()) : names.end();
  if (found != names.end()) return found - names.begin();
  std::string list;
  for (const char* name : names)
    list += join({list.empty() ? "" : name == names.back() ? " or " : ", ", "\"", name, "\""});
  refuse(list);
}

Options::Options(Option object) : object_(std::move(object)) {
  if (!object_.given()) return;
  const val keys = val::module_property("keysOf")(object_.value());
  if (keys.isUndefined()) object_.refuse("an object");
  for (int i = 0, count = keys["length"].as<int>(); i < count; ++i) keys_.push_back(keys[i].as<std::string>());
}

Option Options::operator[](const char* name) {
  if (!keys_.empty()) known_.push_back(name);
  const std::string& prefix = object_.name();
  const bool present = std::ranges::find(keys_, name) != keys_.end();
  return {present ? object_.value()[name] : val::undefined(), prefix.empty() ? name : join({prefix, ".", name})};
}

void Options::allow(std::initializer_list<const char*> names) { known_.insert(known_.end(), names); }

void Options::finish() const {
  for (const std::string& key : keys_) {
    if (std::ranges::find(known_, key) != known_.end()) continue;
    const val known = listOf(known_, [](const char* name) { return toValue(name); });
    fail(ErrorKind::Value,
         {ask("describeUnknown", toValue(std::string_view(key)), known, toValue(std::string_view(object_.name())))});
  }
}

}  // namespace modenet::embind
