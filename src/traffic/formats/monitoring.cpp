// Open MPI's monitoring output: "E 0 1 3032 bytes 13 msgs sent" says that rank 0 sent that much to rank 1.
#include <glob.h>

#include <filesystem>
#include <map>

#include "core/input.hpp"
#include "topology/building.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {

std::vector<std::string> traffic_files(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (entry.path().extension() == ".prof") files.push_back(entry.path().string());
  }
  if (!fs::exists(path, error)) {
    glob_t found{};
    glob((path.find_first_of("*?[") == path.npos ? path + ".[0-9]*.prof" : path).c_str(), 0, nullptr, &found);
    files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  std::ranges::sort(files);
  return files.empty() ? std::vector{path} : files;
}

bool is_monitoring_output(std::string_view text) {
  const std::size_t count = text.find(" msgs sent");
  return text.find("# POINT TO POINT") != text.npos ||
         (count != text.npos && count > 0 && parse_integer(text.substr(count - 1, 1)));
}

ListedTraffic read_monitoring(std::span<const std::string> files, std::string text, const Settings& settings) {
  const std::string path = settings.text("path");
  const std::string rate = settings.given("rate") ? settings.text("rate") : "bytes";
  if (rate != "bytes" && rate != "messages")
    refuse("{}: Open MPI's monitoring has no rate {}; give rate=bytes or rate=messages", path, excerpt(rate));
  std::error_code error;
  const bool is_one_run = std::filesystem::is_directory(path, error);
  ListedTraffic listed;
  std::uint32_t world_size = 0;
  bool has_collectives = false;
  std::map<std::uint32_t, const std::string*> file_of_rank;
  for (const std::string& file : files) {
    if (&file != files.data()) text = read_file(file);
    if (file != path && !is_monitoring_output(text))
      refuse("{}: {} is not Open MPI's monitoring output, the only traffic that is read from several files; name one",
             path, file);
    text = without_rank_labels(text);
    Lines lines(text);
    const auto rank_in = [&](std::string_view cell) -> std::uint32_t {
      if (parse_integer(cell) >= 0 && parse_integer(cell) < topology::most_terminals) return *parse_integer(cell);
      refuse("{}:{}: the rank is {}; give a whole number below {}", file, lines.number(), excerpt(cell),
             topology::most_terminals);
    };
    const auto reporter_in = [&](std::string_view cell) {
      const auto [rank, first] = *file_of_rank.try_emplace(rank_in(cell), &file).first;
      if (!is_one_run || first == &file) return rank;
      refuse(
          "{}: {} and {} both report rank {}; name one run's files as FOLDER/PREFIX, or add up all with FOLDER/*.prof",
          path, *first, file, rank);
    };
    while (lines.next()) {
      const auto cells = words(lines.text());
      if (cells.size() < 2) continue;
      const std::string_view communicator =
          cells[0] == "D" && cells.size() == 4 && cells[2] == "procs:" ? cells[1] : "";
      if (communicator == "MPI_COMM_SELF") reporter_in(cells[3]);
      if (communicator == "MPI_COMM_WORLD")
        world_size = std::max(world_size, rank_in(cells[3].substr(cells[3].rfind(',') + 1)) + 1);
      // A C line restates a collective as if it were sent directly; its real messages are among the E or I lines.
      has_collectives |= cells[0] == "C";
      if (cells[0].size() > 1 || cells[0].find_first_of("EISR") != 0 || !parse_integer(cells[1])) continue;
      const bool is_whole = cells.size() >= 7 && cells[4] == "bytes" && cells[6] == "msgs";
      const double amount = is_whole ? parse_number(cells[rate == "bytes" ? 3 : 5]).value_or(-1) : -1;
      if (amount < 0)
        refuse("{}:{}: the line is not '{} FROM TO N bytes N msgs sent'; check that the file is whole", file,
               lines.number(), cells[0]);
      Rate& pair = listed.rates.emplace_back(Rate{reporter_in(cells[1]), rank_in(cells[2]), amount});
      if (cells[0] == "R") std::swap(pair.source, pair.destination);  // The receiver reports a one-sided read.
      listed.ranks = std::max({listed.ranks, pair.source + 1, pair.destination + 1});
    }
  }
  listed.ranks = std::max({listed.ranks, world_size, 1U});
  // A rank that sent nothing still lists its communicators, unless the file holds only the lines of traffic.
  if (file_of_rank.size() < world_size && !settings.flag("partial")) {
    refuse(
        "{}: what {} of the {} ranks sent is missing, as each rank writes its own file; name their folder to read "
        "all, or give partial=true if those ranks sent nothing",
        path, world_size - file_of_rank.size(), listed.ranks);
  }
  listed.may_be_larger = world_size == 0;
  listed.states_level = true;
  listed.notes.push_back(fmt::format("Read as Open MPI's monitoring of {}, from {}: the {} that each sent.",
                                     counted(listed.ranks, "rank"), counted(files.size(), "file"), rate));
  if (has_collectives) listed.notes.back() += " C lines restate the collectives' messages, and are left out.";
  return listed;
}

}  // namespace loadline::traffic
