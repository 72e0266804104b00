#include <algorithm>
#include <numeric>

#include "collective/timing/transport.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"

namespace loadline::collective {
namespace {

/// A message, as far as its time depends on it.
struct Transfer {
  Rank source = 0;
  Rank destination = 0;
  std::uint64_t bytes = 0;
  std::uint32_t step = 0;
  bool combines = false;
  bool is_relayed = false;
  std::uint16_t legs_in_flight = 0;
};

/// A message starts once both its ranks have reached its step. Each rank has one processor, at which the sends and the
/// receives queue.
class Ranks {
 public:
  Ranks(const Job& job, std::vector<Transfer> transfers, Transport& transport)
      : job_(job),
        transport_(transport),
        transfers_(std::move(transfers)),
        half_ready_(transfers_.size()),
        agenda_(2 * transfers_.size()),
        ranks_(job.terminals.size()) {
    for (const Transfer& transfer : transfers_) {
      ++ranks_[transfer.source].end;
      ++ranks_[transfer.destination].end;
    }
    std::uint32_t filled = 0;
    for (State& rank : ranks_) rank.next = rank.end = filled += rank.end;
    for (std::uint32_t id = transfers_.size(); id-- > 0;) {
      agenda_[--ranks_[transfers_[id].source].next] = agenda_[--ranks_[transfers_[id].destination].next] = id;
    }
  }

  std::optional<double> run(const Deadline& deadline) {
    for (Rank rank = 0; rank < ranks_.size(); ++rank) begin_step(rank);
    start_ready_messages(0);
    for (std::uint64_t events = 0; delivered_ < transfers_.size(); ++events) {
      if (events % 1024 == 0 && !carries_on(deadline)) return std::nullopt;
      const double until = std::min(next_time(step_ends_), next_time(sends_));
      if (const std::optional<Event> arrival = transport_.advance(until)) {
        receive(*arrival);
      } else if (until == never) {
        ensure(deadline.should_stop(), "a schedule waits for a message that nobody sends");
        return std::nullopt;
      } else if (next_time(step_ends_) == until) {
        while (next_time(step_ends_) == until) begin_step(take_next(step_ends_).id);
        start_ready_messages(until);
      } else {
        send(take_next(sends_).id, until);
      }
    }
    // A transport that was asked to stop may have fallen behind the ranks.
    if (deadline.should_stop()) return std::nullopt;
    return std::ranges::max(ranks_, {}, &State::free_at).free_at;
  }

 private:
  struct State {
    std::uint32_t next = 0;  ///< What is left of its part of `agenda_`.
    std::uint32_t end = 0;
    std::uint32_t open = 0;  ///< The messages of its step that have not arrived.
    double free_at = 0;      ///< Its processor.
  };

  bool carries_on(const Deadline& deadline) const {
    deadline.progress(fmt::format("{} of {} messages delivered", delivered_, transfers_.size()));
    return !deadline.should_stop();
  }

  double occupy(Rank rank, double now, double seconds) {
    return ranks_[rank].free_at = std::max(ranks_[rank].free_at, now) + seconds;
  }

  void begin_step(Rank rank) {
    State& state = ranks_[rank];
    if (state.next == state.end) return;
    const std::uint32_t step = transfers_[agenda_[state.next]].step;
    for (; state.next < state.end && transfers_[agenda_[state.next]].step == step; ++state.next) {
      const std::uint32_t id = agenda_[state.next];
      ++state.open;
      if (half_ready_[id]) ready_.push_back(id);
      half_ready_[id] = true;
    }
  }

  /// A rank sends in the schedule's order. In the order in which their receivers became ready, all ranks of an
  /// all-to-all would send to the same receiver at once.
  void start_ready_messages(double now) {
    std::ranges::sort(ready_);
    for (const std::uint32_t id : ready_) sends_.push({occupy(transfers_[id].source, now, job_.costs.overhead), id});
    ready_.clear();
  }

  void send(std::uint32_t id, double now) {
    Transfer& transfer = transfers_[id];
    legs_.clear();
    transfer.is_relayed = job_.add_legs(transfer.source, transfer.destination, transfer.bytes, legs_);
    transfer.legs_in_flight = legs_.size();
    for (const Leg& leg : legs_) transport_.send(id, leg, transfer.step, now);
  }

  void receive(Event arrival) {
    Transfer& transfer = transfers_[arrival.id];
    if (--transfer.legs_in_flight > 0) return;
    // A relay does not wait for the whole message, so it adds only the latency of the node's switch.
    if (transfer.is_relayed) arrival.time += job_.costs.hop_latency;
    ++delivered_;
    occupy(transfer.destination, arrival.time, job_.costs.receive_time(transfer.bytes, transfer.combines));
    for (const Rank rank : {transfer.source, transfer.destination}) {
      if (--ranks_[rank].open == 0) step_ends_.push({occupy(rank, arrival.time, 0), rank});
    }
  }

  const Job& job_;
  Transport& transport_;
  std::vector<Transfer> transfers_;
  std::vector<bool> half_ready_;
  std::vector<std::uint32_t> ready_;
  std::vector<std::uint32_t> agenda_;  ///< Each rank's sends and receives, by step.
  std::vector<State> ranks_;
  EventQueue step_ends_;
  EventQueue sends_;
  std::vector<Leg> legs_;
  std::size_t delivered_ = 0;
};

}  // namespace

std::optional<double> run_ranks(const Job& job, const Schedule& schedule, std::uint64_t messages, Transport& transport,
                                const Deadline& deadline) {
  constexpr std::uint64_t most_messages = 1 << 30;
  const char* advice = "use ‹method=lockstep›, without ‹simulate›";
  if (messages > most_messages) {
    refuse("following each of {} messages is past the limit of {}; {}", messages, most_messages, advice);
  }
  require_memory(messages * (sizeof(Transfer) + 2.0 * sizeof(std::uint32_t)), "following each message", advice);
  std::vector<Transfer> transfers;
  transfers.reserve(messages);
  std::vector<Message> listed;
  for (std::uint32_t step = 0; step < schedule.steps(); ++step) {
    if (deadline.should_stop()) return std::nullopt;
    schedule.step(step, listed);
    for (const Message& message : listed) {
      transfers.push_back({message.source, message.destination, message.bytes, step, message.combines});
    }
  }
  return Ranks(job, std::move(transfers), transport).run(deadline);
}

}  // namespace loadline::collective
