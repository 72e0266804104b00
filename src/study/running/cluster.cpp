#include "study/running/cluster.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"

#ifdef LOADLINE_WITH_MPI
#define OMPI_SKIP_MPICXX
#include <mpi.h>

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

/// MPI cannot be started twice, so it stays up for later studies.
void finalize_at_exit() {
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended == 0) MPI_Finalize();
}

/// A failed MPI call ends the job, which is MPI's default, so no call's result is checked.
class MpiCluster final : public Cluster {
 public:
  MpiCluster() {
    int started = 0;
    int ended = 0;
    int provided = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (ended != 0) refuse("mpirun: this program has called MPI_Finalize; run the study before that");
    if (started == 0) {
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
      std::atexit(finalize_at_exit);
    }
    MPI_Query_thread(&provided);
    if (provided < MPI_THREAD_SERIALIZED)
      refuse("mpirun: MPI was started without threads; ask for MPI_THREAD_SERIALIZED, or use ‹shard› instead");
    // A communicator of its own keeps this study's messages apart from the program's and from the next study's.
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &present_);
  }

  ~MpiCluster() override {
    if (is_server()) {
      serve([](const std::string& /*request*/) { return std::string(); });
    } else {
      send(0, farewell, "");
    }
    MPI_Comm_free(&ranks_);
  }

  bool is_server() const override { return rank_ == 0; }
  unsigned local_processes() const override { return count_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE"); }

  void serve(const std::function<std::string(const std::string&)>& answer) override {
    while (present_ > 1) {
      MPI_Status status;
      const std::string request = receive(status);
      if (status.MPI_TAG == farewell) {
        --present_;
      } else {
        send(status.MPI_SOURCE, ordinary, answer(request));
      }
    }
  }

  std::string ask(const std::string& request) override {
    const std::scoped_lock lock(mutex_);
    send(0, ordinary, request);
    MPI_Status status;
    return receive(status);
  }

 private:
  enum Tag { ordinary, farewell };

  void send(int rank, Tag tag, const std::string& text) const {
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, rank, tag, ranks_);
  }

  /// Naps between looks, because a blocking receive spins on a core that a case could use.
  std::string receive(MPI_Status& status) const {
    using std::chrono::microseconds;
    for (microseconds nap(20);; nap = std::min(nap * 5 / 4, microseconds(2000))) {
      int arrived = 0;
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &arrived, &status);
      if (arrived != 0) break;
      std::this_thread::sleep_for(nap);
    }
    int size = 0;
    MPI_Get_count(&status, MPI_CHAR, &size);
    std::string text(size, '\0');
    MPI_Recv(text.data(), size, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, ranks_, MPI_STATUS_IGNORE);
    return text;
  }

  std::mutex mutex_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int present_ = 1;
};

#endif

}  // namespace

std::unique_ptr<Cluster> Cluster::join() {
  if (count_in_environment("OMPI_COMM_WORLD_SIZE") == 1) return nullptr;
#ifdef LOADLINE_WITH_MPI
  return std::make_unique<MpiCluster>();
#else
  refuse("mpirun: this Loadline was built without MPI; build it with -Dmpi=enabled, or use ‹shard›");
#endif
}

}  // namespace loadline::study
