#pragma once

#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "sim/state.hpp"

namespace loadline::sim {

/// A packet in the network. Its hops follow it in memory; the last one is its ejection lane.
struct Packet {
  PacketId next;  ///< The packet behind its tail, which is in one buffer at a time.
  std::uint32_t created;
  std::uint32_t owner;  ///< Whatever its feed wants back: a sender or a message.
  std::uint32_t destination : 30;
  std::uint32_t minimal : 1;
  std::uint32_t undecided : 1;  ///< The next router that it reaches plans its path.
  std::uint16_t flits;
  std::uint16_t channels;  ///< How many it crosses.
  std::uint16_t step;      ///< The place of its head's next hop.

  static constexpr std::size_t header_bytes = 22;
  std::uint16_t* hops() { return reinterpret_cast<std::uint16_t*>(reinterpret_cast<std::byte*>(this) + header_bytes); }
  std::uint16_t hop(std::size_t place) const { return const_cast<Packet*>(this)->hops()[place]; }
};
static_assert(offsetof(Packet, step) + sizeof(Packet::step) == Packet::header_bytes);

/// Packets with room for paths of one length.
class PacketPool {
 public:
  explicit PacketPool(std::uint32_t longest_path)
      : stride_((Packet::header_bytes + 2 * (longest_path + 1) + 3) / 4 * 4) {}

  Packet& operator[](PacketId id) { return *reinterpret_cast<Packet*>(&bytes_[id * stride_]); }
  const Packet& operator[](PacketId id) const { return *reinterpret_cast<const Packet*>(&bytes_[id * stride_]); }
  /// Invalidates references to packets. Throws InputError if memory runs out.
  PacketId acquire() {
    if (free_ != no_packet) return std::exchange(free_, (*this)[free_].next);
    if (used_ * stride_ == bytes_.size()) grow();
    return used_++;
  }
  /// The same, for a copy of another pool's packet.
  PacketId acquire_copy(const Packet& packet) {
    const PacketId id = acquire();
    std::memcpy(&bytes_[id * stride_], &packet, stride_);
    return id;
  }
  void release(PacketId id) { (*this)[id].next = std::exchange(free_, id); }
  /// For a pool from which no single packet is released.
  void release_all() { used_ = 0; }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t size = (used_ + used_ / 4 + 16) * stride_;
    require_memory(static_cast<double>(size), "room for more packets in flight",
                   "lower ‹load›, ‹buffer-flits› or ‹vcs›, or use a smaller network");
    bytes_.reserve(size);  // Or else the vector would double.
    bytes_.resize(size);
  }

  std::vector<std::byte> bytes_;
  std::size_t stride_;
  PacketId used_ = 0;
  PacketId free_ = no_packet;
};

}  // namespace loadline::sim
