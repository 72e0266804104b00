#include "topology/catalogue.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"

namespace loadline::topology {
namespace {

bool path_exists(std::string_view path) { return access(std::string(path).c_str(), F_OK) == 0; }

std::string leading_name(std::string_view spec) { return spec_name(spec.substr(0, spec.find(','))); }

/// Reads the keys that follow the separator at `separator`, if there is one.
Settings keys_after(const Catalogue::Form& form, std::string_view spec, std::size_t separator) {
  const std::string_view keys = separator < spec.size() ? spec.substr(separator + 1) : "";
  return spec_settings(fmt::format("{}:{}", form.name, keys), form.parameters);
}

/// A path may hold commas, so its keys start only at the last comma before an equals sign.
std::size_t end_of_path(std::string_view spec) {
  const std::size_t equals = spec.find('=', spec.find(','));
  return path_exists(spec) || equals == std::string_view::npos ? spec.size() : spec.rfind(',', equals);
}

}  // namespace

std::vector<Preset> presets_from(std::string_view table) {
  std::vector<Preset> presets;
  for (const std::string_view line : split(trimmed(table.substr(table.find('\n'))), '\n')) {
    const auto fields = split(line, '\t');
    ensure(fields.size() == 4, "a preset needs a name, a spec, a description and a source");
    presets.push_back({std::string(fields[0]), std::string(fields[1]), std::string(fields[2]), std::string(fields[3])});
  }
  return presets;
}

bool Catalogue::names(std::string_view spec) const {
  const std::string name = leading_name(spec);
  return std::ranges::count(forms, name, &Form::name) + std::ranges::count(presets, name, &Preset::name) > 0;
}

Catalogue::Match Catalogue::match(std::string_view spec) const {
  const std::string name = leading_name(spec);
  const std::size_t separator = spec.find_first_of(":,");
  if (const auto form = std::ranges::find(forms, name, &Form::name); form != forms.end()) {
    return {static_cast<std::size_t>(form - forms.begin()), keys_after(*form, spec, separator)};
  }
  if (const auto preset = std::ranges::find(presets, name, &Preset::name); preset != presets.end()) {
    Match base = match(preset->spec);
    const Settings changes = keys_after(forms[base.form], spec, separator);
    for (const Parameter& key : changes.parameters()) {
      if (changes.given(key.name)) base.settings.set(key.name, changes.text(key.name));
    }
    return base;
  }
  const std::string_view path = spec.substr(0, end_of_path(spec));
  if (!path_exists(path) && name.find_first_of("./") == std::string::npos) {
    std::vector<std::string> choices(forms.size());
    std::ranges::transform(forms, choices.begin(), &Form::name);
    for (const Preset& preset : presets) choices.push_back(preset.name);
    refuse("{}, or a file's path", unknown_name(kind, name, choices));
  }
  Match file{forms.size() - 1, keys_after(forms.back(), spec, path.size())};
  file.settings.set("path", std::string(path));
  return file;
}

}  // namespace loadline::topology
