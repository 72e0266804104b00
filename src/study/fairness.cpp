#include "study/fairness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/spec.hpp"

namespace loadline::study {
namespace {

using ModelsByRouting = std::map<std::string, std::set<std::string>>;

ModelsByRouting models_by_routing(std::span<const Case> cases) {
  ModelsByRouting models;
  for (const Case& subject : cases) {
    if (subject.runs("lp") || subject.runs("fabric")) models[subject.value("routing")].insert(subject.value("model"));
  }
  std::erase_if(models, [](const auto& entry) { return !takes_model(entry.first); });
  return models;
}

}  // namespace

std::vector<std::string> models_used(std::span<const Case> cases) {
  std::set<std::string> all;
  for (const auto& [routing, models] : models_by_routing(cases)) all.insert(models.begin(), models.end());
  return {all.begin(), all.end()};
}

std::vector<std::string> ranking_warnings(std::span<const Case> cases, bool families_differ) {
  std::vector<std::string> warnings;
  const ModelsByRouting models = models_by_routing(cases);
  if (std::ranges::any_of(models, [&](const auto& entry) { return entry.second != models.begin()->second; })) {
    warnings.emplace_back(
        "Routings with other numbers of candidates have the model `draw`, and the rest do not. Choose `draw` for all "
        "to rank them alike.");
  }
  if (!families_differ) return warnings;
  if (std::ranges::any_of(models_used(cases), [](const std::string& model) { return model != "draw"; })) {
    warnings.emplace_back(
        "Under models 0 to 5 the bias differs by family, which can change the ranking; `draw` is fairer.");
  }
  if (std::ranges::any_of(cases, [](const Case& each) { return spec_name(each.value("traffic")) == "adversarial"; })) {
    warnings.emplace_back("`adversarial` is another pattern on each family; `worst-case` is made alike on all.");
  }
  return warnings;
}

}  // namespace loadline::study
