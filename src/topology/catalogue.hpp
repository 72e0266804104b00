#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace loadline::topology {

struct Preset {
  std::string name;
  std::string spec;
  std::string description;
  std::string source;
};

/// Reads rows of tab-separated fields, below a header.
std::vector<Preset> presets_from(std::string_view table);

/// Everything that a topology or a traffic argument can name.
struct Catalogue {
  struct Form {
    std::string name;
    std::vector<Parameter> parameters;
  };
  struct Match {
    std::size_t form = 0;  ///< Its position in `forms`.
    Settings settings;
  };

  std::string kind;         ///< For messages.
  std::vector<Form> forms;  ///< The last is "file", which has the key "path".
  std::vector<Preset> presets;

  /// Whether `spec` starts with the name of a form or a preset.
  bool names(std::string_view spec) const;
  /// Reads `name:key=value,...`, a preset's name or a path. Any of them may be followed by `,key=value,...`.
  /// Throws InputError for an unknown name or key.
  Match match(std::string_view spec) const;
};

}  // namespace loadline::topology
