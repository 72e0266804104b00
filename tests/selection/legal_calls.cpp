// Calls each collective with 0 in the arguments that MPI leaves unused, plainly and in place, and checks the results.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <cstdio>
#include <numeric>
#include <vector>

namespace {

using Ints = std::vector<int>;

Ints counting(int first, int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

struct Calls {
  int rank;
  int ranks;
  int root;
  int count;
  bool in_place;

  bool is_root() const { return rank == root; }
  Ints own() const { return counting(rank * count, count); }
  Ints all() const { return counting(0, ranks * count); }
  Ints own_among_zeros() const {
    Ints values = all();
    for (int& value : values) value = value / count == rank ? value : 0;
    return values;
  }
  /// An unused count is 0 on some ranks and the real one on others.
  int unused() const { return rank % 2 == root % 2 ? 0 : count; }

  bool gather() const {
    Ints got = own_among_zeros();
    if (!is_root())
      return MPI_Gather(own().data(), count, MPI_INT, nullptr, 0, MPI_DATATYPE_NULL, root, MPI_COMM_WORLD) == 0;
    MPI_Gather(in_place ? MPI_IN_PLACE : own().data(), in_place ? 0 : count, in_place ? MPI_DATATYPE_NULL : MPI_INT,
               got.data(), count, MPI_INT, root, MPI_COMM_WORLD);
    return got == all();
  }

  bool scatter() const {
    if (is_root() && in_place) {
      return MPI_Scatter(all().data(), count, MPI_INT, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, root, MPI_COMM_WORLD) == 0;
    }
    Ints got(count);
    MPI_Scatter(is_root() ? all().data() : nullptr, is_root() ? count : 0, is_root() ? MPI_INT : MPI_DATATYPE_NULL,
                got.data(), count, MPI_INT, root, MPI_COMM_WORLD);
    return got == own();
  }

  bool allgather() const {
    Ints got = own_among_zeros();
    MPI_Allgather(in_place ? MPI_IN_PLACE : own().data(), in_place ? unused() : count, MPI_INT, got.data(), count,
                  MPI_INT, MPI_COMM_WORLD);
    return got == all();
  }

  bool alltoall() const {
    const Ints sent = counting(rank * ranks * count, ranks * count);
    Ints got = sent;
    MPI_Alltoall(in_place ? MPI_IN_PLACE : sent.data(), in_place ? unused() : count, MPI_INT, got.data(), count,
                 MPI_INT, MPI_COMM_WORLD);
    Ints expected = all();
    for (int& at : expected) at = (at / count * ranks + rank) * count + at % count;
    return got == expected;
  }

  bool bcast() const {
    Ints got = own();
    MPI_Bcast(got.data(), count, MPI_INT, root, MPI_COMM_WORLD);
    return got == counting(root * count, count);
  }

  bool reductions() const {
    Ints at_root = own();
    Ints everywhere = own();
    MPI_Reduce(in_place && is_root() ? MPI_IN_PLACE : own().data(), is_root() ? at_root.data() : nullptr, count,
               MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    MPI_Allreduce(in_place ? MPI_IN_PLACE : own().data(), everywhere.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    Ints sums = counting(0, count);
    for (int& at : sums) at = ranks * at + count * ranks * (ranks - 1) / 2;
    return everywhere == sums && (!is_root() || at_root == sums);
  }
};

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int wrong = 0;
  for (const int count : {7, 3000}) {
    for (const int root : {0, ranks - 1}) {
      for (const bool in_place : {false, true}) {
        const Calls calls{rank, ranks, root, count, in_place};
        for (const bool right : {calls.gather(), calls.scatter(), calls.allgather(), calls.alltoall(), calls.bcast(),
                                 calls.reductions()}) {
          wrong += right ? 0 : 1;
        }
        MPI_Barrier(MPI_COMM_WORLD);
      }
    }
  }
  std::printf("%d wrong\n", wrong);
  MPI_Finalize();
  return wrong;
}
