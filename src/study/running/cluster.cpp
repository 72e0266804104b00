#include "study/running/cluster.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"

#ifdef LOADLINE_WITH_MPI
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <memory>
#include <mutex>
#include <thread>
#endif

namespace loadline::study {
namespace {

unsigned count_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return std::max<std::int64_t>(1, parse_integer(text != nullptr ? text : "").value_or(1));
}

#ifdef LOADLINE_WITH_MPI

enum Tag { ordinary, farewell };

/// MPI cannot be started twice, so it stays up for later studies.
void start_mpi() {
  int started = 0;
  int ended = 0;
  int provided = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended != 0) refuse("mpirun: this program has called MPI_Finalize; run the study before that");
  if (started == 0) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    std::atexit([] {
      if (int is_over = 0; MPI_Finalized(&is_over) == MPI_SUCCESS && is_over == 0) MPI_Finalize();
    });
  }
  MPI_Query_thread(&provided);
  if (provided < MPI_THREAD_SERIALIZED)
    refuse("mpirun: MPI was started without threads; ask for MPI_THREAD_SERIALIZED, or use ‹shard› instead");
}

/// Naps between looks, because a blocking receive spins on a core that a case could use.
std::string receive(MPI_Comm ranks, MPI_Status& status) {
  using std::chrono::microseconds;
  for (microseconds nap(20);; nap = std::min(nap * 5 / 4, microseconds(2000))) {
    int arrived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks, &arrived, &status);
    if (arrived != 0) break;
    std::this_thread::sleep_for(nap);
  }
  int size = 0;
  MPI_Get_count(&status, MPI_CHAR, &size);
  std::string text(size, '\0');
  MPI_Recv(text.data(), size, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, ranks, MPI_STATUS_IGNORE);
  return text;
}

#endif

}  // namespace

unsigned local_processes() { return count_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE"); }

void share_work(const std::function<void(const Serve&)>& lead,
                [[maybe_unused]] const std::function<void(const Answer&)>& help) {
  if (count_in_environment("OMPI_COMM_WORLD_SIZE") == 1) return lead([](const Answer& /*unasked*/) {});
#ifdef LOADLINE_WITH_MPI
  // A failed MPI call ends the job, which is MPI's default, so no call's result is checked.
  start_mpi();
  // A communicator of its own keeps this study's messages apart from the program's and from the next study's.
  MPI_Comm ranks = MPI_COMM_NULL;
  int rank = 0;
  int present = 1;
  MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(ranks, &rank);
  MPI_Comm_size(ranks, &present);
  const auto send = [&](int to, Tag tag, const std::string& text) {
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, to, tag, ranks);
  };
  const Serve serve = [&](const Answer& answer) {
    for (MPI_Status status{}; present > 1; present -= status.MPI_TAG == farewell ? 1 : 0) {
      const std::string request = receive(ranks, status);
      if (status.MPI_TAG == ordinary) send(status.MPI_SOURCE, ordinary, answer(request));
    }
  };
  const std::shared_ptr<void> leaving(nullptr, [&](void* /*none*/) {
    rank == 0 ? serve([](const std::string& /*request*/) { return std::string(); }) : send(0, farewell, "");
    MPI_Comm_free(&ranks);
  });
  if (rank == 0) return lead(serve);
  std::mutex mutex;
  help([&](const std::string& request) {
    const std::scoped_lock lock(mutex);
    send(0, ordinary, request);
    MPI_Status status;
    return receive(ranks, status);
  });
#else
  refuse("mpirun: this Loadline was built without MPI; build it with -Dmpi=enabled, or use ‹shard›");
#endif
}

}  // namespace loadline::study
