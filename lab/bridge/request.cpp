#include "bridge/request.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "bridge/host.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "sim/options.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::lab {
namespace {

/// Past these, one thread with 2 GB keeps a class waiting.
struct BrowserLimits {
  std::size_t routers = 1200;
  std::size_t terminals = 10'000;
  std::size_t channels = 50'000;
};
constexpr BrowserLimits browser_limits;

void require_fit(const Topology& network) {
  const auto within = [](std::size_t count, std::size_t limit, std::string_view what) {
    if (count <= limit) return;
    throw MemoryRefusal(
        fmt::format("{} {} are past the lab's limit of {}; choose a smaller network", count, what, limit));
  };
  within(network.routers(), browser_limits.routers, "routers");
  within(network.terminals().size(), browser_limits.terminals, "terminals");
  within(network.channels().size(), browser_limits.channels, "channels");
}

void write_files(const Json& files) {
  // The worker's file system is its own, in memory.
  const std::filesystem::path folder = "/files";
  std::filesystem::current_path("/");
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);
  for (const auto& file : files.items()) {
    const auto bytes = file.value().get<std::vector<std::uint8_t>>();
    std::ofstream(std::filesystem::path(file.key()).filename()) << std::string(bytes.begin(), bytes.end());
  }
}

/// A field's label is its option's name.
std::string as_field(std::string_view name, std::string_view value) {
  return value.empty() ? std::string(name) : fmt::format("{}={}", name, value);
}

Json table_item(const Table& table) {
  Json item;
  item["title"] = table.title_over(table.rows_shown);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].heading.empty()) continue;
    item["headings"].push_back(table.columns[column].heading);
    bool is_text = false;
    for (std::size_t row = 0; row < std::min(table.rows.size(), table.rows_shown); ++row) {
      item["rows"][row].push_back(cell_text(table.rows[row][column]));
      is_text |= std::holds_alternative<std::string>(table.rows[row][column].value);
    }
    item["isText"].push_back(is_text);
  }
  return item;
}

}  // namespace

void blaming(const std::string& field, const std::function<void()>& work) {
  try {
    work();
  } catch (const MemoryRefusal&) {
    throw;
  } catch (const InputError& error) {
    throw FieldError(field, error.what());
  }
}

std::unique_ptr<commands::Invocation> invoke(const commands::Command& command, const Json& request) {
  write_files(request.at("files"));
  const std::string topology = request.at("options").value("topology", "");
  Options options{{"topology", topology}};
  for (const auto& option : request.at("options").items()) {
    const auto value = option.value().get<std::string>();
    blaming(option.key(), [&] {
      const commands::Invocation alone(command, Options{{"topology", topology}}.set(option.key(), value), {});
      analysis::scenario_from(alone.settings);
      sim::simulation_options_from(alone.settings);
    });
    options.set(option.key(), value);
  }
  auto call = std::make_unique<commands::Invocation>(command, options, page_control());
  blaming("topology", [&] { require_fit(call->network()); });
  return call;
}

Options options_for(const commands::Command& command, const commands::Invocation& asked) {
  Options options;
  for (const Parameter& option : command.options + commands::common_options()) {
    if (asked.settings.declares(option.name) && asked.settings.given(option.name))
      options.set(option.name, asked.settings.text(option.name));
  }
  return options;
}

const analysis::Workload& checked_workload(commands::Invocation& call) {
  blaming("routing",
          [&] { routing::require_applicable(analysis::scenario_from(call.settings).algorithm(), call.network()); });
  blaming("traffic", [&] { traffic::require_connected(call.network(), call.workload().demand); });
  return call.workload();
}

RunControl page_control() { return {.threads = 1, .spelling = as_field}; }

void send(const Json& message) { host.send(message.dump(-1, ' ', false, Json::error_handler_t::replace).c_str()); }

Json rendered(const Report& report) {
  std::ostringstream json;
  write_json(json, report);
  Json items = Json::array();
  for (const Report::Item& item : report.items()) {
    if (const auto* note = std::get_if<std::string>(&item)) {
      items.emplace_back()["note"] = *note;
    } else if (const auto* table = std::get_if<Table>(&item)) {
      if (!table->title.empty() && !table->rows.empty()) items.emplace_back()["table"] = table_item(*table);
    } else if (const auto& field = std::get<Field>(item); field.is_listing) {
      items.emplace_back()["listing"] = {{"title", field.label}, {"text", field.value.text()}};
    }
  }
  return {{"json", json.str()}, {"items", items}};
}

}  // namespace loadline::lab
