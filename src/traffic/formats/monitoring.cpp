// Open MPI's monitoring output: "E 0 1 3032 bytes 13 msgs sent" says that rank 0 sent that much to rank 1.
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

class Monitoring {
 public:
  Monitoring(std::string path, std::string_view rate) : path_(std::move(path)), by_messages_(rate == "messages") {
    if (rate.empty() || rate == "bytes" || by_messages_) return;
    refuse("{}: Open MPI's monitoring has no rate {}; give rate=bytes or rate=messages", path_, excerpt(rate));
  }

  void add(std::string_view text, const std::string& file, bool one_run) {
    files_.push_back(file);
    one_run_ = one_run;
    const std::string plain = without_rank_labels(text);
    for (Lines lines(plain); lines.next();) {
      line_ = lines.number();
      const auto cells = words(lines.text());
      if (cells.size() < 2) continue;
      if (cells[0] == "D" && cells.size() == 4 && cells[2] == "procs:") add_communicator(cells[1], cells[3]);
      // A C line restates a collective as if it were sent directly; its real messages are among the E or I lines.
      const bool is_sent = cells[0] == "E" || cells[0] == "I" || cells[0] == "S" || cells[0] == "R";
      has_collectives_ |= cells[0] == "C";
      if (is_sent && parse_integer(cells[1])) add_pair(cells);
    }
  }

  ListedTraffic finish() {
    listed_.side = std::max({listed_.side, world_size_, 1U});
    listed_.may_be_larger = world_size_ == 0;
    listed_.level = TrafficMatrix::Level::terminal;
    listed_.notes.push_back(fmt::format("Read as Open MPI's monitoring of {}, from {}: the {} that each sent.",
                                        counted(listed_.side, "rank"), counted(files_.size(), "file"),
                                        by_messages_ ? "messages" : "bytes"));
    if (has_collectives_) listed_.notes.back() += " C lines restate the collectives' messages, and are left out.";
    // A rank that sent nothing still lists its communicators, unless the file holds only the lines of traffic.
    if (file_of_rank_.size() < world_size_) listed_.missing_ranks = world_size_ - file_of_rank_.size();
    return std::move(listed_);
  }

 private:
  std::uint32_t rank_in(std::string_view cell) const {
    const auto rank = parse_integer(cell);
    if (rank && *rank >= 0 && *rank < topology::most_terminals) return static_cast<std::uint32_t>(*rank);
    refuse("{}:{}: the rank is {}; give a whole number below {}", files_.back(), line_, excerpt(cell),
           topology::most_terminals);
  }

  /// Records whose report this is.
  std::uint32_t reporter(std::string_view cell) {
    const auto [first, is_new] = file_of_rank_.try_emplace(rank_in(cell), files_.size() - 1);
    if (!one_run_ || first->second == files_.size() - 1) return first->first;
    refuse("{}: {} and {} both report rank {}; name one run's files as FOLDER/PREFIX, or add up all with FOLDER/*.prof",
           path_, files_[first->second], files_.back(), first->first);
  }

  void add_communicator(std::string_view name, std::string_view members) {
    if (name == "MPI_COMM_SELF") reporter(members);
    if (name == "MPI_COMM_WORLD")
      world_size_ = std::max(world_size_, rank_in(members.substr(members.rfind(',') + 1)) + 1);
  }

  void add_pair(std::span<const std::string_view> cells) {
    const bool is_whole = cells.size() >= 7 && cells[4] == "bytes" && cells[6] == "msgs";
    const double amount = is_whole ? parse_number(cells[by_messages_ ? 5 : 3]).value_or(-1) : -1;
    if (amount < 0) {
      refuse("{}:{}: the line is not '{} FROM TO N bytes N msgs sent'; check that the file is whole", files_.back(),
             line_, cells[0]);
    }
    ListedTraffic::Entry entry{reporter(cells[1]), rank_in(cells[2]), amount};
    // One-sided reads are reported by the rank that received them.
    if (cells[0] == "R") std::swap(entry.source, entry.destination);
    listed_.side = std::max({listed_.side, entry.source + 1, entry.destination + 1});
    listed_.entries.push_back(entry);
  }

  std::string path_;
  bool by_messages_;
  bool one_run_ = false;
  bool has_collectives_ = false;
  std::vector<std::string> files_;
  std::size_t line_ = 0;
  std::uint32_t world_size_ = 0;
  std::map<std::uint32_t, std::size_t> file_of_rank_;
  ListedTraffic listed_;
};

}  // namespace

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

ListedTraffic read_monitoring(std::string_view text, const std::string& path, std::string_view rate) {
  Monitoring monitoring(path, rate);
  monitoring.add(text, path, false);
  return monitoring.finish();
}

ListedTraffic read_monitoring_files(const std::string& path, std::span<const std::string> files,
                                    std::string_view rate) {
  Monitoring monitoring(path, rate);
  std::error_code error;
  const bool is_folder = std::filesystem::is_directory(path, error);
  for (const std::string& file : files) {
    const std::string text = read_file(file);
    if (!is_monitoring_output(text)) {
      refuse("{}: {} is not Open MPI's monitoring output, the only traffic that is read from several files; name one",
             path, file);
    }
    monitoring.add(text, file, is_folder);
  }
  return monitoring.finish();
}

}  // namespace loadline::traffic
