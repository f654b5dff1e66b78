#pragma once

#include <httplib.h>

#include <atomic>
#include <list>
#include <thread>

#include "core/file.hpp"

namespace wmark {

// httplib's own pool has a few threads, and a client that trickles its request keeps one for ever.
// This server gives each connection a thread, and hangs up on the oldest when there are too many.
class ConnectionServer : public httplib::Server {
 public:
  ConnectionServer();
  ConnectionServer(const ConnectionServer&) = delete;
  ConnectionServer& operator=(const ConnectionServer&) = delete;
  ~ConnectionServer() override;  // Hangs up on all.

  // After binding. Connections that come in a burst then wait their turn, and are not refused.
  void lengthen_backlog();

 private:
  struct Connection {
    Descriptor socket;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  // On the thread that listens.
  bool process_and_close_socket(socket_t socket) override;

  std::list<Connection> connections_;  // The oldest first.
};

}  // namespace wmark
