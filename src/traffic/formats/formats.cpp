#include "traffic/formats/formats.hpp"

#include <algorithm>

#include "core/input.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

enum class TrafficFormat { automatic, sparse, dense, matrix_market, monitoring, sndlib };

constexpr Choice<TrafficFormat> traffic_formats[] = {
    {"auto", TrafficFormat::automatic, ""}, {"sparse", TrafficFormat::sparse, ""},
    {"dense", TrafficFormat::dense, ""},    {"mtx", TrafficFormat::matrix_market, ""},
    {"csv", TrafficFormat::automatic, ""},  {"prof", TrafficFormat::monitoring, ""},
    {"sndlib", TrafficFormat::sndlib, ""},
};

/// The line that starts "%%MatrixMarket", if it is near the top.
std::string_view matrix_market_banner(std::string_view text) {
  constexpr std::size_t lines_searched = 10;
  for (Lines lines(text); lines.next() && lines.number() <= lines_searched;) {
    const std::string_view line = trimmed(lines.text());
    if (comment_text(line) && lower_case(line.substr(0, 20)).find("matrixmarket") != std::string::npos) return line;
  }
  return {};
}

std::string rate_key(const Settings& settings) { return settings.given("rate") ? settings.text("rate") : ""; }

ListedTraffic listed_in(std::string_view text, const Settings& settings) {
  TrafficFormat format = settings.choice("format", traffic_formats);
  const bool is_unsaid = format == TrafficFormat::automatic;
  if (is_unsaid) refuse_foreign_file(settings.text("path"), text);
  if (format == TrafficFormat::sndlib || (is_unsaid && is_sndlib(text)))
    return read_sndlib(text, settings.text("path"));
  if (format == TrafficFormat::monitoring || (is_unsaid && is_monitoring_output(text))) {
    return read_monitoring(text, settings.text("path"), rate_key(settings));
  }
  const std::string_view banner = matrix_market_banner(text);
  // Whatever stands above the banner is a title.
  std::string untitled;
  if (!banner.empty() && banner.data() != text.data()) {
    untitled = text;
    const auto is_in_line = [](char letter) { return letter != '\n' && letter != '\r'; };
    std::replace_if(untitled.begin(), untitled.begin() + (banner.data() - text.data()), is_in_line, ' ');
    text = untitled;
  }
  const TextTable table(settings.text("path"), text);
  if (is_unsaid) {
    format = !banner.empty()          ? TrafficFormat::matrix_market
             : is_dense_matrix(table) ? TrafficFormat::dense
                                      : TrafficFormat::sparse;
  }
  if (format == TrafficFormat::matrix_market) return read_matrix_market(table, banner);
  return format == TrafficFormat::dense ? read_dense_matrix(table) : read_sparse_table(table, rate_key(settings));
}

}  // namespace

std::vector<Parameter> traffic_file_parameters() {
  return {
      {"path", "FILE", "a table of pairs, a matrix, SNDlib's demands, or Open MPI's .prof files or their folder"},
      {"format", "NAME", "sparse, dense, mtx, prof or sndlib", "auto"},
      {"encoding", "NAME", "the text's encoding, such as windows-1252 or gbk, if it is not UTF-8"},
      {"level", "LEVEL", "whether the traffic is between each terminal or each router", "auto"},
      {"ids", "KIND", "whether the ends are names, or numbers from-0 or from-1", "auto"},
      {"rate", "COLUMN", "the heading of the rates, or none to count each row as 1"},
      {"partial", "BOOL", "whether Open MPI's files may lack some ranks", "false"},
      {"both-ways", "BOOL", "whether each pair also sends the other way", "false"},
  };
}

TrafficMatrix parse_traffic(std::string_view text, const Settings& settings, const Topology& topology,
                            bool gave_placement) {
  return resolve_traffic(listed_in(text, settings), settings, topology, gave_placement);
}

TrafficMatrix read_traffic(const Settings& settings, const Topology& topology, bool gave_placement) {
  const std::string path = settings.text("path");
  const std::vector<std::string> files = traffic_files(path);
  if (files.front() == path)
    return parse_traffic(read_encoded_file(path, settings.optional_text("encoding")), settings, topology,
                         gave_placement);
  return resolve_traffic(read_monitoring_files(path, files, rate_key(settings)), settings, topology, gave_placement);
}

}  // namespace loadline::traffic
