#pragma once

#include <concepts>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "loadline/traffic.hpp"

namespace loadline {

/// The value of one option: text, a number, a switch, or a list of those. Three things may stand in for text: a
/// `Topology` for ‹topology›, a `Demand` for a single ‹traffic›, and a stream, which must outlive the call, for any
/// file that is to be written.
struct OptionValue {
  using Texts = std::vector<std::string>;
  std::variant<Texts, Topology, std::shared_ptr<const Demand>, std::ostream*> value;

  OptionValue(std::string text) : value(Texts{std::move(text)}) {}
  OptionValue(const char* text) : OptionValue(std::string(text)) {}
  OptionValue(bool on) : OptionValue(on ? "true" : "false") {}
  template <std::integral Integer>
  OptionValue(Integer whole) : OptionValue(std::to_string(whole)) {}
  OptionValue(double number);
  template <class Item>
  OptionValue(const std::vector<Item>& list) {
    for (const Item& item : list) std::get<Texts>(value).push_back(std::get<Texts>(OptionValue(item).value).at(0));
  }
  OptionValue(Topology network) : value(std::move(network)) {}
  OptionValue(Demand matrix) : value(std::make_shared<const Demand>(std::move(matrix))) {}
  OptionValue(std::ostream& destination) : value(&destination) {}
};

/// A command's operands and options, by the names of its `Parameter`s.
class Options {
 public:
  using Values = std::map<std::string, OptionValue>;

  Options() = default;
  Options(std::initializer_list<Values::value_type> values) : values_(values) {}

  /// Replaces any earlier value.
  Options& set(const std::string& name, OptionValue value);
  const Values& values() const { return values_; }

 private:
  Values values_;
};

}  // namespace loadline
