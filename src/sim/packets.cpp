#include "sim/packets.hpp"

#include <new>

#include "core/memory.hpp"

namespace loadline::sim {

static_assert(offsetof(Packet, step) + sizeof(Packet::step) == Packet::header_bytes);

PacketPool::PacketPool(std::uint32_t longest_path)
    : stride_((Packet::header_bytes + 2 * (longest_path + 1) + 3) / 4 * 4) {}

// The pool can be most of the memory in use, and realloc grows it by moving pages, where a vector would hold two
// copies.
PacketId PacketPool::fresh() {
  if (used_ == capacity_) {
    const std::size_t more = capacity_ / 4 + 1024;
    if (more * stride_ > 16'000'000) {
      require_memory(2.0 * more * stride_, "room for more packets in flight",
                     "lower ‹load›, ‹buffer-flits› or ‹vcs›, or use a smaller network");
    }
    void* grown = capacity_ + more < no_packet ? std::realloc(bytes_.get(), (capacity_ + more) * stride_) : nullptr;
    if (grown == nullptr) throw std::bad_alloc();
    std::ignore = bytes_.release();
    bytes_.reset(static_cast<std::byte*>(grown));
    capacity_ += more;
  }
  return used_++;
}

}  // namespace loadline::sim
