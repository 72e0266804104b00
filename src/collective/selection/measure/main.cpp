// loadline-measure: times Open MPI's algorithms for each collective and prints the CSV that `collective fit` reads.
// It needs only Open MPI, so that it can be built on any cluster: mpicxx -std=c++17 -O2 -o loadline-measure main.cpp
#define OMPI_SKIP_MPICXX
#include <getopt.h>
#include <mpi.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* usage = R"(Usage: mpirun -n RANKS loadline-measure [OPTIONS] > timings.csv

  --ops LIST         collectives (default: allgather,allreduce,alltoall,barrier,bcast,gather,reduce,scatter)
  --algorithms LIST  Open MPI's names, and `default` for its own choice (default: all)
  --ranks LIST       communicator sizes (default: 2,3,4,6,8,12,... and all ranks)
  --bytes LIST       bytes for each rank, which may end in K or M (default: 4,16,64,...,1M)
  --segment-bytes N  segment size of the algorithms that have one (default: 0, whole messages)
  --repeats N        calls for each timing, of which the median is kept (default: 20)

A rules file is set aside, as it would override the forced algorithms. With `--algorithms default` alone, it is timed.
)";

const std::vector<std::string> known_ops = {"allgather", "allreduce", "alltoall", "barrier",
                                            "bcast",     "gather",    "reduce",   "scatter"};
constexpr std::size_t largest_buffer = std::size_t{1} << 28;

struct Options {
  std::vector<std::string> ops = known_ops;
  std::vector<std::string> algorithms;
  std::vector<int> ranks;
  std::vector<int> bytes = {4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576};
  int segment_bytes = 0;
  int repeats = 20;
  bool help = false;
};

struct Algorithm {
  int id;
  std::string name;
};

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<std::string> words(const std::string& list) {
  std::vector<std::string> found;
  std::istringstream stream(list);
  for (std::string word; std::getline(stream, word, ',');) found.push_back(word);
  return found;
}

int number(const std::string& text, int least, int most) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string unit(end, text.data() + text.size());
  const long long scaled = value * (unit == "K" ? 1LL << 10 : unit == "M" ? 1LL << 20 : 1);
  if (error == std::errc() && (unit.empty() || unit == "K" || unit == "M") && scaled >= least && scaled <= most)
    return scaled;
  throw std::runtime_error("'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
                           std::to_string(most));
}

std::vector<int> numbers(const std::string& list, int least, int most) {
  std::vector<int> found;
  for (const std::string& word : words(list)) found.push_back(number(word, least, most));
  return found;
}

Options parse_options(int argc, char** argv, int world_size) {
  const option flags[] = {{"ops", required_argument, nullptr, 'o'},
                          {"algorithms", required_argument, nullptr, 'a'},
                          {"ranks", required_argument, nullptr, 'r'},
                          {"bytes", required_argument, nullptr, 'b'},
                          {"segment-bytes", required_argument, nullptr, 's'},
                          {"repeats", required_argument, nullptr, 'n'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Options options;
  for (int power = 2; power < world_size; power *= 2) {
    options.ranks.push_back(power);
    if (power + power / 2 < world_size) options.ranks.push_back(power + power / 2);
  }
  options.ranks.push_back(world_size);
  opterr = optind = 0;
  for (int flag = 0; (flag = getopt_long(argc, argv, "h", flags, nullptr)) != -1;) {
    if (flag == 'o') options.ops = words(optarg);
    if (flag == 'a') options.algorithms = words(optarg);
    if (flag == 'r') options.ranks = numbers(optarg, 2, world_size);
    if (flag == 'b') options.bytes = numbers(optarg, 1, largest_buffer);
    if (flag == 's') options.segment_bytes = number(optarg, 0, largest_buffer);
    if (flag == 'n') options.repeats = number(optarg, 1, 1'000'000);
    if (flag == 'h') options.help = true;
    if (flag == '?') throw std::runtime_error(std::string(argv[optind - 1]) + " is unknown or lacks its value");
  }
  if (optind < argc) throw std::runtime_error(std::string(argv[optind]) + " is no option");
  for (const std::string& op : options.ops) {
    if (!has(known_ops, op)) throw std::runtime_error("unknown collective '" + op + "'");
  }
  return options;
}

/// Open MPI reads its rules file in MPI_Init, so this must be known before the number of ranks is.
bool forces_algorithms(int argc, char** argv) {
  constexpr int any_world_size = 1 << 29;
  try {
    return parse_options(argc, argv, any_world_size).algorithms != std::vector<std::string>{"default"};
  } catch (const std::runtime_error&) {
    return false;  // Rank 0 reports it later.
  }
}

int variable_index(const std::string& name) {
  int index = 0;
  if (MPI_T_cvar_get_index(name.c_str(), &index) == MPI_SUCCESS) return index;
  throw std::runtime_error("this MPI has no " + name + "; use Open MPI with its `tuned` collectives");
}

/// Communicators that are created afterwards take the new value.
void set_variable(const std::string& name, int value) {
  MPI_T_cvar_handle handle = nullptr;
  int count = 0;
  if (MPI_T_cvar_handle_alloc(variable_index(name), nullptr, &handle, &count) != MPI_SUCCESS ||
      MPI_T_cvar_write(handle, &value) != MPI_SUCCESS) {
    throw std::runtime_error("this Open MPI does not let " + name + " be set; use version 4.1 or later");
  }
  MPI_T_cvar_handle_free(&handle);
}

/// A site's openmpi-mca-params-override.conf wins over the environment.
void require_no_rules_file() {
  MPI_T_cvar_handle handle = nullptr;
  int size = 0;
  MPI_T_cvar_handle_alloc(variable_index("coll_tuned_dynamic_rules_filename"), nullptr, &handle, &size);
  std::vector<char> path(size + 1);
  MPI_T_cvar_read(handle, path.data());
  MPI_T_cvar_handle_free(&handle);
  if (path[0] == '\0') return;
  throw std::runtime_error(std::string("this Open MPI insists on the rules in ") + path.data() +
                           ", which override a forced algorithm; take them out of openmpi-mca-params-override.conf");
}

/// Asks the library, so that the names and numbers are those of the version in use.
std::vector<Algorithm> algorithms_of(const std::string& op) {
  MPI_T_enum choices = nullptr;
  MPI_T_cvar_get_info(variable_index("coll_tuned_" + op + "_algorithm"), nullptr, nullptr, nullptr, nullptr, &choices,
                      nullptr, nullptr, nullptr, nullptr);
  int count = 0;
  MPI_T_enum_get_info(choices, &count, nullptr, nullptr);
  std::vector<Algorithm> found;
  for (int item = 0; item < count; ++item) {
    char name[128];
    int length = sizeof name;
    int id = 0;
    MPI_T_enum_get_item(choices, item, &id, name, &length);
    found.push_back({id, id == 0 ? "default" : name});
  }
  return found;
}

void require_known_algorithms(const Options& options) {
  std::vector<std::string> names;
  for (const std::string& op : options.ops) {
    for (const Algorithm& algorithm : algorithms_of(op)) names.push_back(algorithm.name);
  }
  for (const std::string& name : options.algorithms) {
    if (!has(names, name)) throw std::runtime_error("none of the collectives has an algorithm '" + name + "'");
  }
}

int call(const std::string& op, void* in, void* out, int bytes, MPI_Comm group) {
  const bool floats = bytes % sizeof(float) == 0;
  const int elements = floats ? bytes / sizeof(float) : bytes;
  MPI_Datatype element = floats ? MPI_FLOAT : MPI_SIGNED_CHAR;
  if (op == "allgather") return MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, group);
  if (op == "allreduce") return MPI_Allreduce(in, out, elements, element, MPI_SUM, group);
  if (op == "alltoall") return MPI_Alltoall(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, group);
  if (op == "bcast") return MPI_Bcast(in, bytes, MPI_BYTE, 0, group);
  if (op == "gather") return MPI_Gather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, 0, group);
  if (op == "reduce") return MPI_Reduce(in, out, elements, element, MPI_SUM, 0, group);
  if (op == "scatter") return MPI_Scatter(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, 0, group);
  return MPI_Barrier(group);
}

/// The same ranks twice: `timed` runs the algorithm under test, and `plain` lines them up and collects the times.
struct Group {
  MPI_Comm plain;
  MPI_Comm timed;
  int ranks;
};

/// The median microseconds of the slowest rank, or the reason why there are none.
std::string time_calls(const std::string& op, int bytes, int repeats, const Group& group) {
  const bool block_for_each = op != "bcast" && op != "reduce" && op != "allreduce";
  const std::size_t size = static_cast<std::size_t>(bytes) * (block_for_each ? group.ranks : 1);
  if (size > largest_buffer) return "out-of-mem.";
  std::vector<char> in(size);
  std::vector<char> out(size);
  std::vector<double> seconds(repeats);
  for (int repeat = -2; repeat < repeats; ++repeat) {  // The first two open connections and warm the caches.
    MPI_Barrier(group.plain);
    const double start = MPI_Wtime();
    const int error = call(op, in.data(), out.data(), bytes, group.timed);
    seconds[std::max(repeat, 0)] = MPI_Wtime() - start;
    if (error != MPI_SUCCESS) return "error-" + std::to_string(error);
  }
  // Point to point, so that a rules file under test cannot touch it.
  int rank = 0;
  MPI_Comm_rank(group.plain, &rank);
  if (rank > 0) MPI_Send(seconds.data(), repeats, MPI_DOUBLE, 0, 0, group.plain);
  std::vector<double> other(repeats);
  for (int sender = 1; rank == 0 && sender < group.ranks; ++sender) {
    MPI_Recv(other.data(), repeats, MPI_DOUBLE, sender, 0, group.plain, MPI_STATUS_IGNORE);
    for (int repeat = 0; repeat < repeats; ++repeat) seconds[repeat] = std::max(seconds[repeat], other[repeat]);
  }
  std::sort(seconds.begin(), seconds.end());
  return std::to_string(seconds[repeats / 2] * 1e6);
}

void measure_op(const std::string& op, const Options& options, Group group, bool prints) {
  const std::string variable = "coll_tuned_" + op + "_algorithm";
  for (const Algorithm& algorithm : algorithms_of(op)) {
    if (!options.algorithms.empty() && !has(options.algorithms, algorithm.name)) continue;
    if (algorithm.name == "two_proc" && group.ranks != 2) continue;
    const int segment_bytes = op == "barrier" || algorithm.id == 0 ? 0 : options.segment_bytes;
    if (op != "barrier") set_variable(variable + "_segmentsize", segment_bytes);
    set_variable(variable, algorithm.id);
    MPI_Comm_dup(group.plain, &group.timed);
    set_variable(variable, 0);
    MPI_Comm_set_errhandler(group.timed, MPI_ERRORS_RETURN);
    for (const int bytes : op == "barrier" ? std::vector<int>{0} : options.bytes) {
      const std::string time = time_calls(op, bytes, options.repeats, group);
      if (!prints) continue;
      std::printf("%s,%s,%d,%d,%s", op.c_str(), algorithm.name.c_str(), group.ranks, bytes, time.c_str());
      if (options.segment_bytes > 0) std::printf(",%d", segment_bytes);
      std::puts("");
      std::fflush(stdout);
    }
    MPI_Comm_free(&group.timed);
  }
}

void measure(const Options& options, int rank) {
  require_known_algorithms(options);
  if (rank == 0) {
    std::printf("collective,algorithm,ranks,bytes,microseconds%s\n", options.segment_bytes > 0 ? ",segment_bytes" : "");
  }
  for (const int ranks : options.ranks) {
    Group group{MPI_COMM_NULL, MPI_COMM_NULL, ranks};
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &group.plain);
    if (rank >= ranks) continue;
    for (const std::string& op : options.ops) measure_op(op, options, group, rank == 0);
    MPI_Comm_free(&group.plain);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool forces = forces_algorithms(argc, argv);
  setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1);
  // Above any other component, which would otherwise run its own algorithm under every name.
  setenv("OMPI_MCA_coll_tuned_priority", "100", forces ? 1 : 0);
  if (forces) setenv("OMPI_MCA_coll_tuned_dynamic_rules_filename", "", 1);
  int provided = 0;
  int rank = 0;
  int world_size = 0;
  MPI_Init(&argc, &argv);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  int status = 0;
  try {
    const Options options = parse_options(argc, argv, world_size);
    if (options.help && rank == 0) std::fputs(usage, stdout);
    if (!options.help && world_size < 2) throw std::runtime_error("one rank sends nothing; start at least 2");
    if (!options.help && forces) require_no_rules_file();
    if (!options.help) measure(options, rank);
  } catch (const std::runtime_error& error) {
    if (rank == 0) std::fprintf(stderr, "loadline-measure: %s\n\n%s", error.what(), usage);
    status = 2;
  }
  MPI_T_finalize();
  MPI_Finalize();
  return status;
}
