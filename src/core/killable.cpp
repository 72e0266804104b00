#include "core/killable.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <new>
#include <thread>

namespace loadline {
namespace {

[[noreturn]] void work_in_child(const std::function<void()>& work, std::span<const std::span<std::byte>> results,
                                int socket, pid_t parent) noexcept {
  std::thread([parent] {
    while (getppid() == parent) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    _exit(1);
  }).detach();
  work();
  for (std::span<std::byte> rest : results) {
    while (!rest.empty()) {
      const ssize_t sent = write(socket, rest.data(), rest.size());
      if (sent < 0 && errno != EINTR) _exit(1);
      if (sent > 0) rest = rest.subspan(sent);
    }
  }
  _exit(0);
}

/// Kills and reaps the process on every way out.
struct Child {
  pid_t id;
  int socket;
  ~Child() {
    kill(id, SIGKILL);
    while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) continue;
    close(socket);
  }
};

}  // namespace

bool run_killable(const std::function<void()>& work, std::span<const std::span<std::byte>> results,
                  const Deadline& deadline, const std::function<void()>& waiting) {
  constexpr int poll_milliseconds = 50;
  const pid_t parent = getpid();
  std::array<int, 2> ends{-1, -1};
  const pid_t id = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? fork() : -1;
  if (id == 0) work_in_child(work, results, ends[1], parent);
  close(ends[1]);
  if (id < 0) {
    close(ends[0]);
    work();
    return true;
  }
  const Child child{id, ends[0]};
  for (std::span<std::byte> rest : results) {
    while (!rest.empty()) {
      pollfd ready{child.socket, POLLIN, 0};
      if (poll(&ready, 1, poll_milliseconds) <= 0) {
        if (deadline.should_stop()) return false;
        waiting();
        continue;
      }
      const ssize_t got = read(child.socket, rest.data(), rest.size());
      if (got == 0 && deadline.should_stop()) return false;
      if (got == 0) throw std::bad_alloc();  // The system ends a process for that, and so does a failed `new`.
      if (got > 0) rest = rest.subspan(got);
    }
  }
  return true;
}

}  // namespace loadline
