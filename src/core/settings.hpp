#pragma once

#include <any>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "loadline/parameter.hpp"
#include "loadline/run.hpp"

namespace loadline {

/// `parameter` with the values that it allows, or marked as naming something to write.
Parameter among(std::vector<std::string> choices, Parameter parameter);
Parameter whole_number(double least, double most, Parameter parameter);
Parameter real_number(double least, double most, Parameter parameter);
Parameter output_file(Parameter parameter);
Parameter output_folder(Parameter parameter);

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
  std::string_view help;
};

template <class Value, std::size_t N>
std::vector<std::string> names_of(const Choice<Value> (&choices)[N]) {
  std::vector<std::string> names;
  for (const auto& choice : choices) names.emplace_back(choice.name);
  return names;
}

template <class Value, std::size_t N>
std::string name_of(const Choice<Value> (&choices)[N], Value value) {
  for (const auto& choice : choices) {
    if (choice.value == value) return std::string(choice.name);
  }
  return {};
}

/// Values given as text for a list of parameters. Every getter throws InputError, naming the place, if the value is
/// missing or is not what the getter asks for.
class Settings {
 public:
  /// `prefix` stands before a key in messages, as "dragonfly: " does. With none, the keys are a command's options.
  Settings(std::string prefix, std::vector<Parameter> parameters);

  /// Replaces any earlier value. Refuses an unknown key. `place`, if given, names the value in later messages.
  void set(std::string_view key, std::string value, std::string place = {});

  /// The same for a value that is built already. `label` is its text in results and messages.
  void set_built(std::string_view key, std::string label, std::any value, std::string place = {});
  /// Null unless the key has a built value of this type.
  template <class Value>
  const Value* built(std::string_view key) const {
    return std::any_cast<Value>(&values_[index(key)].built);
  }

  std::span<const Parameter> parameters() const { return parameters_; }
  bool declares(std::string_view key) const;
  /// Whether the user gave it; a default does not count.
  bool given(std::string_view key) const;
  std::string place(std::string_view key) const;

  std::string text(std::string_view key) const;
  /// If the parameter's value is named BYTES, it may end in K, M or G, for powers of 1024.
  std::int64_t integer(std::string_view key, std::int64_t least, std::int64_t most) const;
  /// A list of sizes, sorted and without repeats. Each may end in K, M or G, and `1K..8K` doubles from 1K to 8K.
  std::vector<std::uint64_t> sizes(std::string_view key, std::uint64_t least, std::uint64_t most) const;
  double number(std::string_view key, double least, double most) const;
  /// Within the parameter's own range.
  std::int64_t integer(std::string_view key) const;
  double number(std::string_view key) const;
  /// The value, or "" if it is neither given nor has a default.
  std::string optional_text(std::string_view key) const;
  /// One copy for each value of a list, with that value alone under `key`.
  std::vector<Settings> each(std::string_view key) const;
  /// Checks every given value against its parameter's choices and range.
  void validate() const;
  /// False if it is neither given nor has a default.
  bool flag(std::string_view key) const;
  template <class Value, std::size_t N>
  Value choice(std::string_view key, const Choice<Value> (&choices)[N]) const {
    return choices[position(key, names_of(choices))].value;
  }
  template <class Value, std::size_t N>
  std::vector<Value> choices(std::string_view key, const Choice<Value> (&allowed)[N]) const {
    std::vector<Value> values;
    for (const Settings& one : each(key)) values.push_back(one.choice(key, allowed));
    return values;
  }
  /// The built value, or else the text as parsed by a type such as `Routing`, whose error then gains the place.
  template <class Value>
  Value as(std::string_view key) const {
    if (const auto* value = built<Value>(key)) return *value;
    const std::string given = text(key);
    try {
      return Value(given);
    } catch (const InputError& error) {
      throw InputError(place(key) + ": " + error.what());
    }
  }
  /// Where the value stands in `names`, in any letter case.
  std::size_t position(std::string_view key, std::span<const std::string> names) const;

 private:
  struct Given {
    bool present = false;
    std::string value;
    std::string place;
    std::any built;
  };
  std::size_t index(std::string_view key) const;

  std::string prefix_;
  std::vector<Parameter> parameters_;
  std::vector<Given> values_;
};

/// `first` followed by `second`.
std::vector<Parameter> operator+(std::vector<Parameter> first, const std::vector<Parameter>& second);
/// `parameters` but those named.
std::vector<Parameter> without(std::vector<Parameter> parameters, std::initializer_list<std::string_view> names);

}  // namespace loadline
