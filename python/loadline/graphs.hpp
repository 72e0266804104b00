// Networks from and to the plain lists that stand for a NetworkX graph.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "core/text.hpp"
#include "topology/formats/formats.hpp"
#include "topology/formats/property_graph.hpp"

namespace loadline::python {

inline pybind11::dict attributes_of(const topology::Properties& properties) {
  pybind11::dict attributes;
  for (const auto& [key, text] : properties) {
    const std::string_view type = topology::property_type(key);
    attributes[key] = type == "long"     ? pybind11::cast(parse_integer(text))
                      : type == "double" ? pybind11::cast(parse_number(text))
                                         : pybind11::cast(text);
  }
  return attributes;
}

/// The attributes of the graph, of each router, of each channel and of each host that is a node; and those hosts'
/// ports.
inline pybind11::tuple graph_of(const Topology& network) {
  const topology::PropertyGraph graph(network, true, false);
  pybind11::list routers, channels, hosts, ports;
  for (RouterId router = 0; router < network.routers(); ++router)
    routers.append(attributes_of(graph.of_router(router)));
  for (const Channel& channel : network.channels()) channels.append(attributes_of(graph.of_channel(channel)));
  for (TerminalId host = 0; host < graph.hosts(); ++host) hosts.append(attributes_of(graph.of_host(host)));
  for (const Port& port : graph.ports()) ports.append(pybind11::make_tuple(port.host, port.router, port.speed));
  return pybind11::make_tuple(attributes_of(graph.of_graph()), routers, channels, hosts, ports);
}

}  // namespace loadline::python
