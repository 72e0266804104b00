#pragma once

#include <concepts>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "loadline/routing.hpp"
#include "loadline/traffic.hpp"

namespace loadline {

/// The value of one option: text, a number, a switch, a built value, or a list of those. A `Topology` may stand for
/// ‹topology› and in ‹topologies›, a `Demand` for ‹traffic› and ‹job›, and a `Routing`, `MinimalSet` or `Placement` for
/// the option of its name. A stream, which must outlive the call, may stand for any file that is to be written.
struct OptionValue {
  using Item = std::variant<std::string, Topology, Demand, MinimalSet, Placement, std::ostream*>;
  std::vector<Item> items;

  OptionValue(std::string text) : items{Item(std::move(text))} {}
  OptionValue(const char* text) : OptionValue(std::string(text)) {}
  OptionValue(bool on) : OptionValue(on ? "true" : "false") {}
  template <std::integral Integer>
  OptionValue(Integer whole) : OptionValue(std::to_string(whole)) {}
  OptionValue(double number);
  template <class Value>
  OptionValue(const std::vector<Value>& list) {
    for (const Value& value : list) items.push_back(OptionValue(value).items.at(0));
  }
  OptionValue(Topology network) : items{Item(std::move(network))} {}
  OptionValue(Demand matrix) : items{Item(std::move(matrix))} {}
  OptionValue(const Routing& routing) : OptionValue(routing.spec()) {}
  OptionValue(MinimalSet set) : items{Item(std::move(set))} {}
  OptionValue(Placement placement) : items{Item(std::move(placement))} {}
  OptionValue(std::ostream& destination) : items{Item(&destination)} {}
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
