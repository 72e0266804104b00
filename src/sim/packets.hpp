#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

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
};

/// A pool's packets, until it next grows.
struct PacketView {
  std::byte* bytes = nullptr;
  std::size_t stride = 0;

  Packet& operator[](PacketId id) const { return *reinterpret_cast<Packet*>(bytes + id * stride); }
};

/// Packets with room for paths of one length.
class PacketPool {
 public:
  explicit PacketPool(std::uint32_t longest_path);

  PacketView view() const { return {bytes_.get(), stride_}; }
  Packet& operator[](PacketId id) const { return view()[id]; }
  /// Invalidates references to packets. Throws InputError if memory runs out.
  PacketId acquire() {
    if (free_ == no_packet) return fresh();
    const PacketId id = free_;
    free_ = (*this)[id].next;
    return id;
  }
  void release(PacketId id) {
    (*this)[id].next = free_;
    free_ = id;
  }

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };
  PacketId fresh();

  std::unique_ptr<std::byte, Free> bytes_;
  std::size_t stride_;
  std::size_t capacity_ = 0;
  PacketId used_ = 0;
  PacketId free_ = no_packet;
};

}  // namespace loadline::sim
