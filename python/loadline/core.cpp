// The extension module: the commands' records, one call that runs any of them, and the values that go in and out.
// Arrays cross as plain buffers, so that one build serves every version of NumPy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cmath>
#include <cstring>
#include <mutex>
#include <sstream>

#include "cli/front.hpp"
#include "core/ambient.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "graphs.hpp"
#include "interrupts.hpp"
#include "problem.hpp"
#include "topology/specs.hpp"
#include "topology/subnet.hpp"

namespace loadline::python {
namespace {

namespace py = pybind11;
using Texts = std::vector<std::string>;

std::string as_keyword(std::string_view name, std::string_view value) {
  std::string keyword(name);
  std::ranges::replace(keyword, '-', '_');
  if (keyword == "from") keyword += '_';  // Python reserves it.
  if (value.empty()) return fmt::format("`{}`", keyword);
  return parse_number(value) ? fmt::format("`{}={}`", keyword, value) : fmt::format("`{}=\"{}\"`", keyword, value);
}

/// Names come from users' files, and need not be UTF-8.
py::str decoded(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

py::list decoded_all(std::span<const std::string> texts) {
  py::list all;
  for (const std::string& text : texts) all.append(decoded(text));
  return all;
}

template <std::ranges::contiguous_range Values>
py::bytes packed(const Values& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class Records, class Member>
py::bytes column(const Records& records, Member member) {
  const auto values = records | std::views::transform(member);
  return packed(std::vector(values.begin(), values.end()));
}

template <class Value>
std::vector<Value> unpacked(const py::handle& from) {
  const auto bytes = from.cast<std::string_view>();
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
  return values;
}

/// The options that become a `RunControl`.
const std::vector<Parameter>& control_parameters() {
  static const auto parameters = without(cli::common_parameters(), {"json", "seed"});
  return parameters;
}

OptionValue option_item(const py::handle& item) {
  if (py::isinstance<Topology>(item)) return item.cast<Topology>();
  if (py::isinstance<Demand>(item)) return item.cast<Demand>();
  if (py::isinstance<MinimalSet>(item)) return item.cast<MinimalSet>();
  if (py::isinstance<Placement>(item)) return item.cast<Placement>();
  return item.cast<std::string>();
}

/// A value is a list of texts and built objects, or None for a file that is to be kept in memory.
py::tuple run(const std::string& command, const py::dict& values) {
  const AmbientScope entered({.spelling = as_keyword});
  Settings limits("", control_parameters());
  Options options;
  std::map<std::string, std::ostringstream> streams;
  for (const auto& [key, value] : values) {
    const auto name = key.cast<std::string>();
    if (limits.declares(name)) {
      limits.set(name, joined(value.cast<Texts>(), ","));
    } else if (value.is_none()) {
      options.set(name, streams[name]);
    } else {
      std::vector<OptionValue> items;
      for (const py::handle& item : value) items.push_back(option_item(item));
      options.set(name, items);
    }
  }
  std::mutex mutex;
  Texts warnings;
  RunControl control{.threads = static_cast<unsigned>(limits.integer("threads")), .spelling = as_keyword};
  if (limits.given("time-limit")) control.time_limit = limits.number("time-limit");
  control.log = [&](std::string_view line) {
    const std::scoped_lock lock(mutex);
    warnings.emplace_back(line);
  };
  Report report;
  run_interruptibly(control, [&](const RunControl& own) { report = commands::run(command, options, own); });
  py::dict files;
  for (const auto& [name, stream] : streams) files[name.c_str()] = decoded(stream.str());
  return py::make_tuple(std::move(report), files, decoded_all(warnings));
}

/// For work that has nothing to show if it is stopped.
template <class Value>
Value built(const std::function<Value()>& build) {
  std::optional<Value> made;
  run_interruptibly({},
                    [&](const RunControl& control) { run_until_stopped(Deadline(control), [&] { made = build(); }); });
  if (!made) raise_keyboard_interrupt();
  return std::move(*made);
}

std::uint64_t seed_in(const std::string& text) {
  Settings settings("", commands::common_options());
  if (!text.empty()) settings.set("seed", text);
  return settings.integer("seed", 0, INT64_MAX);
}

Topology named_topology(const std::string& spec, const std::string& seed) {
  return built<Topology>([&] { return topology::open_topology(spec, seed_in(seed)); });
}

/// The network, and the router that each node became.
py::tuple read_graph(std::string name, bool directed, topology::GraphObject::Data data,
                     decltype(topology::GraphObject::nodes) nodes, decltype(topology::GraphObject::edges) edges,
                     const std::string& keys, const std::string& seed) {
  topology::GraphObject graph{std::move(name), directed, std::move(data), std::move(nodes), std::move(edges)};
  const auto network = built<Topology>([&] { return topology::open_graph(graph, keys, seed_in(seed)); });
  return py::make_tuple(network, graph.routers);
}

/// Between routers, each rate is spread evenly over the pairs of their terminals.
Demand listed_demand(const Topology& network, bool between_routers, const py::bytes& sources,
                     const py::bytes& destinations, const py::bytes& rates) {
  const auto from = unpacked<std::uint32_t>(sources);
  const auto to = unpacked<std::uint32_t>(destinations);
  const auto values = unpacked<double>(rates);
  const auto terminals = network.terminals();
  std::vector<std::vector<std::pair<TerminalId, TerminalId>>> runs(between_routers ? network.routers()
                                                                                   : terminals.size());
  std::vector<double> counts(runs.size());
  for (TerminalId id = 0; id < terminals.size(); ++id) {
    const std::uint32_t row = between_routers ? terminals[id].router : id;
    if (runs[row].empty() || runs[row].back().first + runs[row].back().second != id) runs[row].emplace_back(id, 0);
    ++runs[row].back().second;
    ++counts[row];
  }
  return built<Demand>([&] {
    std::vector<Rate> pairs;
    std::vector<Block> blocks;
    for (std::size_t at = 0; at < values.size(); ++at) {
      const double rate = values[at] / (counts.at(from.at(at)) * counts.at(to.at(at)));
      for (const auto& [source, senders] : runs[from[at]]) {
        for (const auto& [destination, receivers] : runs[to[at]]) {
          if (senders == 1 && receivers == 1) pairs.push_back({source, destination, rate});
          if (senders > 1 || receivers > 1) blocks.push_back({source, senders, destination, receivers, rate});
        }
      }
    }
    return Demand(terminals.size(), std::move(pairs), std::move(blocks));
  });
}

/// For a matrix that belongs to no one network.
Demand demand_between(TerminalId ranks, const py::bytes& sources, const py::bytes& destinations,
                      const py::bytes& rates) {
  TopologyParts one_switch{.routers = 1};
  one_switch.terminals.resize(ranks);
  return listed_demand(Topology(std::move(one_switch)), false, sources, destinations, rates);
}

/// As JSON has it.
py::object value_of(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return decoded(*text);
  const auto* number = std::get_if<double>(&cell.value);
  return number != nullptr && !std::isfinite(*number) ? py::none() : py::cast(cell.value);
}

Cell cell_of(const py::handle& value) {
  Cell cell;
  cell.value = value.cast<decltype(cell.value)>();
  return cell;
}

/// A note is a str, a field a tuple, and a table a list.
py::list items_of(const Report& report) {
  py::list items;
  for (const Report::Item& item : report.items()) {
    if (const auto* field = std::get_if<Field>(&item)) {
      items.append(py::make_tuple(field->key, decoded(field->label), value_of(field->value), decoded(field->unit),
                                  field->is_listing));
    } else if (const auto* table = std::get_if<Table>(&item)) {
      py::list columns;
      for (const Column& one : table->columns) columns.append(py::make_tuple(decoded(one.key), decoded(one.heading)));
      py::list rows;
      for (const auto& row : table->rows) {
        py::list cells;
        for (const Cell& cell : row) cells.append(value_of(cell));
        rows.append(cells);
      }
      const std::string title = table->title_over(table->rows_shown);
      items.append(py::list(py::make_tuple(table->key, decoded(title), columns, rows, table->rows_shown)));
    } else {
      items.append(decoded(std::get<std::string>(item)));
    }
  }
  return items;
}

py::str text_of(const py::list& items) {
  Report report;
  for (const py::handle& item : items) {
    const auto text = [&](int at) { return item[py::int_(at)].cast<std::string>(); };
    const auto part = [&](int at) -> py::object { return item[py::int_(at)]; };
    if (py::isinstance<py::str>(item)) {
      report.note(item.cast<std::string>());
    } else if (py::isinstance<py::list>(item)) {
      Table table{.key = text(0), .title = text(1)};
      for (const auto& [key, heading] : part(2).cast<std::vector<std::pair<std::string, std::string>>>())
        table.columns.push_back({key, heading});
      for (const py::handle& row : part(3)) {
        table.rows.emplace_back();
        for (const py::handle& value : row) table.rows.back().push_back(cell_of(value));
      }
      table.rows.resize(std::min(table.rows.size(), part(4).cast<std::size_t>()));
      report.table(std::move(table));
    } else if (part(4).cast<bool>()) {
      report.listing(text(0), text(1), text(2));
    } else {
      report.field(text(0), text(1), cell_of(part(2)), text(3));
    }
  }
  std::ostringstream out;
  write_text(out, report);
  return decoded(out.str());
}

/// A pickle holds records as their bytes, so this rises whenever one of those changes.
constexpr int pickle_format = 2;

void require_pickle_format(const py::tuple& state) {
  if (state[0].cast<int>() != pickle_format)
    refuse("the pickle is of another version of Loadline; load it with that one, and keep its to_dict()");
}

py::tuple state_of(const Topology& network) {
  const TopologyParts& parts = network.parts();
  py::object grid = py::none();
  py::object subnet = py::none();
  if (parts.grid) grid = py::make_tuple(static_cast<int>(parts.grid->kind), parts.grid->sizes);
  if (const auto& own = parts.subnet)
    subnet =
        py::make_tuple(packed(own->switches), packed(own->terminals), packed(own->services), packed(own->channels));
  py::object copies = py::none();
  if (const auto& own = parts.copies)
    copies = py::make_tuple(Topology(*own->original), own->planes, own->rails, packed(own->host_at));
  const py::tuple hosts = py::make_tuple(packed(parts.extra_ports), packed(parts.nodes), packed(parts.failed_ports),
                                         parts.relay, parts.gbps);
  const Texts unknown{parts.unknown.links, parts.unknown.speeds, parts.unknown.latencies};
  return py::make_tuple(pickle_format, decoded(parts.name), parts.family, parts.routers, packed(parts.channels),
                        packed(parts.terminals), decoded_all(parts.link_classes), decoded_all(parts.router_names),
                        decoded_all(parts.terminal_names), parts.group_size, parts.levels, parts.unused_ports,
                        decoded_all(parts.notes), packed(parts.intact_ids), grid, subnet,
                        parts.intact ? py::cast(Topology(*parts.intact)) : py::none(), hosts, copies,
                        decoded_all(unknown), parts.twisted_grid.value_or(Grid{}).sizes);
}

Topology topology_in(const py::tuple& state) {
  require_pickle_format(state);
  TopologyParts parts{.name = state[1].cast<std::string>(),
                      .family = state[2].cast<std::string>(),
                      .routers = state[3].cast<RouterId>(),
                      .channels = unpacked<Channel>(state[4]),
                      .terminals = unpacked<Terminal>(state[5]),
                      .link_classes = state[6].cast<Texts>(),
                      .router_names = state[7].cast<Texts>(),
                      .terminal_names = state[8].cast<Texts>(),
                      .group_size = state[9].cast<std::uint32_t>(),
                      .levels = state[10].cast<std::vector<std::uint8_t>>(),
                      .unused_ports = state[11].cast<std::uint64_t>(),
                      .notes = state[12].cast<Texts>(),
                      .intact_ids = unpacked<ChannelId>(state[13])};
  if (!state[14].is_none()) {
    auto [kind, sizes] = state[14].cast<std::pair<int, std::vector<std::uint32_t>>>();
    parts.grid = {static_cast<Grid::Kind>(kind), std::move(sizes)};
  }
  if (!state[15].is_none()) {
    const py::tuple own = state[15];
    parts.subnet =
        std::make_shared<Subnet>(Subnet{unpacked<Subnet::Address>(own[0]), unpacked<Subnet::Endpoint>(own[1]),
                                        unpacked<Subnet::Endpoint>(own[2]), unpacked<Subnet::Ports>(own[3])});
  }
  if (!state[16].is_none()) parts.intact = std::make_shared<Topology>(state[16].cast<Topology>());
  const py::tuple hosts = state[17];
  parts.extra_ports = unpacked<Port>(hosts[0]);
  parts.nodes = unpacked<std::uint32_t>(hosts[1]);
  parts.failed_ports = unpacked<TerminalId>(hosts[2]);
  parts.relay = hosts[3].cast<bool>();
  parts.gbps = hosts[4].cast<std::optional<double>>();
  if (!state[18].is_none()) {
    const py::tuple own = state[18];
    parts.copies = {std::make_shared<Topology>(own[0].cast<Topology>()), own[1].cast<std::uint32_t>(),
                    own[2].cast<std::uint32_t>(), unpacked<TerminalId>(own[3])};
  }
  const auto unknown = state[19].cast<Texts>();
  parts.unknown = {unknown.at(0), unknown.at(1), unknown.at(2)};
  if (auto sizes = state[20].cast<std::vector<std::uint32_t>>(); !sizes.empty())
    parts.twisted_grid = {Grid::Kind::torus, std::move(sizes)};
  return Topology(std::move(parts));
}

py::list records_of(const std::vector<Parameter>& parameters) {
  using py::literals::operator""_a;
  py::list records;
  for (const Parameter& one : parameters) {
    records.append(
        py::dict("name"_a = one.name, "value_name"_a = one.value_name, "help"_a = respell(one.help, as_keyword),
                 "default"_a = one.fallback, "is_switch"_a = one.is_switch(), "is_list"_a = one.is_list(),
                 "is_number"_a = one.range.has_value(), "writes_file"_a = one.output == Parameter::Output::file));
  }
  return records;
}

py::list command_records() {
  py::list records;
  for (const commands::Command& command : commands::all()) {
    records.append(py::make_tuple(command.name, respell(command.summary, as_keyword), records_of(command.operands),
                                  records_of(command.options + commands::common_options() + control_parameters())));
  }
  return records;
}

void define_errors(py::module_& module) {
  static const py::handle input_error =
      PyErr_NewExceptionWithDoc("loadline.InputError", "Bad input. The message names the place, the cause and the fix.",
                                PyExc_ValueError, nullptr);
  module.attr("InputError") = input_error;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetObject(input_error.ptr(), decoded(respell(error.what(), as_keyword)).ptr());
    } catch (const std::logic_error& error) {
      PyErr_SetObject(PyExc_RuntimeError, decoded(fmt::format("internal fault: {}", error.what())).ptr());
    }
  });
}

void define_values(py::module_& module) {
  py::class_<Topology>(module, "Topology")
      .def(py::init(&named_topology))
      .def(py::pickle(&state_of, &topology_in))
      .def("name", [](const Topology& own) { return decoded(own.parts().name); })
      .def("routers", &Topology::routers)
      .def("router_names", [](const Topology& own) { return decoded_all(own.parts().router_names); })
      .def("terminal_names", [](const Topology& own) { return decoded_all(own.parts().terminal_names); })
      .def("graph", &graph_of)
      .def("link_classes", [](const Topology& own) { return decoded_all(own.parts().link_classes); })
      .def("terminals", [](const Topology& own) { return column(own.terminals(), &Terminal::router); })
      .def("channels", [](const Topology& own) {
        return py::make_tuple(column(own.channels(), &Channel::from), column(own.channels(), &Channel::to),
                              column(own.channels(), &Channel::capacity), column(own.channels(), &Channel::link_class));
      });
  py::class_<Demand, std::shared_ptr<Demand>>(module, "Demand")
      .def(py::init(&listed_demand))
      .def(py::init(&demand_between))
      .def(py::pickle(
          [](const Demand& own) {
            return py::make_tuple(pickle_format, own.terminals(), packed(own.rates()), packed(own.blocks()));
          },
          [](const py::tuple& state) {
            require_pickle_format(state);
            return Demand(state[1].cast<TerminalId>(), unpacked<Rate>(state[2]), unpacked<Block>(state[3]));
          }))
      .def("terminals", &Demand::terminals)
      .def("rates",
           [](const Demand& own) {
             return py::make_tuple(column(own.rates(), &Rate::source), column(own.rates(), &Rate::destination),
                                   column(own.rates(), &Rate::rate));
           })
      .def("blocks", [](const Demand& own) {
        py::list all;
        const auto slice = [](TerminalRange range) { return py::slice(range.first, range.last() + 1, range.stride); };
        for (const Block& one : own.blocks())
          all.append(py::make_tuple(slice(one.senders()), slice(one.receivers()), one.rate));
        return all;
      });
  py::class_<MinimalSet>(module, "MinimalSet").def(py::init(&MinimalSet::listed));
  py::class_<Placement>(module, "Placement").def(py::init<Texts>());
  py::class_<Report>(module, "Report")
      .def("items", &items_of)
      .def("field",
           [](const Report& own, const std::string& key) -> py::object {
             for (const Report::Item& item : own.items() | std::views::reverse) {
               const auto* field = std::get_if<Field>(&item);
               if (field != nullptr && field->key == key) return value_of(field->value);
             }
             return py::none();
           })
      .def("outcome", [](const Report& own) { return static_cast<int>(own.outcome); })
      .def("network", [](const Report& own) { return own.network; })
      .def("demand", [](const Report& own) { return std::const_pointer_cast<Demand>(own.demand); })
      .def("loads", [](const Report& own) { return packed(own.loads); })
      .def("prices", [](const Report& own) { return packed(own.prices); });
}

}  // namespace
}  // namespace loadline::python

PYBIND11_MODULE(_core, module) {
  using namespace loadline::python;
  define_errors(module);
  define_values(module);
  define_problem(module);
  module.def("version", &loadline::version);
  module.def("commands", &command_records);
  module.def("read_graph", &read_graph);
  module.def("run", &run);
  module.def("text_of", &text_of);
  module.def("cell_text", [](const pybind11::object& value) { return loadline::cell_text(cell_of(value)); });
}
