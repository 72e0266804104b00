#pragma once

#include <optional>
#include <string>
#include <vector>

namespace loadline {

/// One option of a command, or one key of a spec or a study. Help, forms and validation come from these records.
struct Parameter {
  enum class Output { none, file, folder };
  struct Range {
    double least = 0;
    double most = 0;
    bool whole = false;
  };

  std::string name;
  std::string value_name;  ///< Such as "N" or "FILE". Empty for a switch; ends in "..." for a list.
  std::string help;
  std::string fallback;  ///< The default as text; empty if it has none or it is derived.
  /// What a value, or each value of a list, must be. Without either, the code that reads the value checks it.
  std::vector<std::string> choices;
  std::optional<Range> range;
  Output output = Output::none;  ///< Whether the value names something to write.

  bool is_switch() const { return value_name.empty(); }
  bool is_list() const { return value_name.ends_with("..."); }
};

}  // namespace loadline
