// Calls each collective in ways that are legal but unusual, and prints the name of each call whose result is wrong:
// with 0 in the arguments that MPI leaves unused, in place, with an operation that is not commutative, and with counts
// and datatypes that differ between the ranks but have the same type signature.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <cstdio>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace {

using Ints = std::vector<int>;

Ints counting(int first, int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Joins the range of ranks [first, last] in each pair of ints to the next range. It is associative but not
/// commutative: ranges that meet in the wrong order give -1.
void join_ranges(void* left_ranges, void* right_ranges, int* count, MPI_Datatype* /*type*/) {
  const int* left = static_cast<const int*>(left_ranges);
  int* right = static_cast<int*>(right_ranges);
  for (int at = 0; at < 2 * *count; at += 2) {
    right[at] = left[at] >= 0 && left[at + 1] + 1 == right[at] ? left[at] : -1;
  }
}

struct Calls {
  int rank;
  int ranks;
  int root;
  int count;
  bool in_place;
  MPI_Datatype block;  ///< `count` ints.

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
  /// Even ranks send many ints and receive one block of them, and odd ranks do the opposite.
  int send_count() const { return rank % 2 == 0 ? count : 1; }
  int receive_count() const { return rank % 2 == 0 ? 1 : count; }
  MPI_Datatype send_type() const { return rank % 2 == 0 ? MPI_INT : block; }
  MPI_Datatype receive_type() const { return rank % 2 == 0 ? block : MPI_INT; }

  bool gather() const {
    Ints got = own_among_zeros();
    if (!is_root()) {
      return MPI_Gather(own().data(), send_count(), send_type(), nullptr, 0, MPI_DATATYPE_NULL, root, MPI_COMM_WORLD) ==
             MPI_SUCCESS;
    }
    MPI_Gather(in_place ? MPI_IN_PLACE : own().data(), in_place ? 0 : send_count(),
               in_place ? MPI_DATATYPE_NULL : send_type(), got.data(), receive_count(), receive_type(), root,
               MPI_COMM_WORLD);
    return got == all();
  }

  bool scatter() const {
    if (is_root() && in_place) {
      return MPI_Scatter(all().data(), send_count(), send_type(), MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, root,
                         MPI_COMM_WORLD) == MPI_SUCCESS;
    }
    Ints got(count);
    MPI_Scatter(is_root() ? all().data() : nullptr, is_root() ? send_count() : 0,
                is_root() ? send_type() : MPI_DATATYPE_NULL, got.data(), receive_count(), receive_type(), root,
                MPI_COMM_WORLD);
    return got == own();
  }

  bool allgather() const {
    Ints got = own_among_zeros();
    MPI_Allgather(in_place ? MPI_IN_PLACE : own().data(), in_place ? unused() : send_count(), send_type(), got.data(),
                  receive_count(), receive_type(), MPI_COMM_WORLD);
    return got == all();
  }

  bool alltoall() const {
    const Ints sent = counting(rank * ranks * count, ranks * count);
    Ints got = sent;
    MPI_Alltoall(in_place ? MPI_IN_PLACE : sent.data(), in_place ? unused() : send_count(), send_type(), got.data(),
                 receive_count(), receive_type(), MPI_COMM_WORLD);
    Ints expected = all();
    for (int& at : expected) at = (at / count * ranks + rank) * count + at % count;
    return got == expected;
  }

  bool bcast() const {
    Ints got = own();
    MPI_Bcast(got.data(), send_count(), send_type(), root, MPI_COMM_WORLD);
    return got == counting(root * count, count);
  }

  Ints every_rank() const {
    Ints ranges;
    for (int at = 0; at < count; ++at) ranges.insert(ranges.end(), {0, ranks - 1});
    return ranges;
  }

  bool reduce(MPI_Op join) const {
    const Ints sent(2 * count, rank);
    Ints got = sent;
    MPI_Reduce(in_place && is_root() ? MPI_IN_PLACE : sent.data(), is_root() ? got.data() : nullptr, count, MPI_2INT,
               join, root, MPI_COMM_WORLD);
    return !is_root() || got == every_rank();
  }

  bool allreduce(MPI_Op join) const {
    const Ints sent(2 * count, rank);
    Ints got = sent;
    MPI_Allreduce(in_place ? MPI_IN_PLACE : sent.data(), got.data(), count, MPI_2INT, join, MPI_COMM_WORLD);
    return got == every_rank();
  }
};

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Op join = MPI_OP_NULL;
  MPI_Op_create(join_ranges, 0, &join);
  std::set<std::string> wrong;
  const auto check = [&](const char* name, bool right) {
    if (!right) wrong.insert(name);
  };
  for (const int count : {7, 3000}) {
    MPI_Datatype block = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(count, MPI_INT, &block);
    MPI_Type_commit(&block);
    for (const int root : {0, ranks - 1}) {
      for (const bool in_place : {false, true}) {
        const Calls calls{rank, ranks, root, count, in_place, block};
        check("gather", calls.gather());
        check("scatter", calls.scatter());
        check("allgather", calls.allgather());
        check("alltoall", calls.alltoall());
        check("bcast", calls.bcast());
        check("reduce", calls.reduce(join));
        check("allreduce", calls.allreduce(join));
        MPI_Barrier(MPI_COMM_WORLD);
      }
    }
    MPI_Type_free(&block);
  }
  for (const std::string& name : wrong) std::printf("wrong %s\n", name.c_str());
  if (wrong.empty()) std::printf("right\n");
  MPI_Finalize();
  return 0;
}
