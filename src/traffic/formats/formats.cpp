#include "core/input.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

ListedTraffic read_listed(const Settings& settings) {
  constexpr std::size_t letters_searched = 2000;
  const std::string path = settings.text("path");
  const std::vector<std::string> files = traffic_files(path);
  std::string text = read_encoded_file(files[0], settings.optional_text("encoding"));
  const std::vector<std::string> formats = {"auto", "sparse", "dense", "mtx", "csv", "prof", "sndlib"};
  const std::string& format = formats[settings.position("format", formats)];
  const auto is = [&](std::string_view name, bool looks_so) {
    return format == "auto" || format == "csv" ? looks_so : format == name;
  };
  if (is("foreign", true)) refuse_foreign_file(path, text);
  const std::string top = with_plain_line_ends(std::string_view(text).substr(0, letters_searched));
  if (is("sndlib",
         R"(\A\s*<|\?SNDlib native format|^DEMANDS \()"_re.search(top) || text.find("\nDEMANDS (") != text.npos))
    return read_sndlib(text, path);
  if (files[0] != path || is("prof", is_monitoring_output(text)))
    return read_monitoring(files, std::move(text), settings);
  if (is("mtx", R"(^[ \t"]*[%#/][^\n]{0,6}matrixmarket)"_re.search(top).found)) return read_matrix_market(text, path);
  const TextTable table(path, text);
  if (format != "sparse" && (format == "dense" || is_dense_matrix(table))) return read_dense_matrix(table);
  return read_sparse_table(table, settings.optional_text("rate"));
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

TrafficMatrix read_traffic(const Settings& settings, const Topology& topology, bool gave_placement) {
  return resolve_traffic(read_listed(settings), settings, topology, gave_placement);
}

}  // namespace loadline::traffic
