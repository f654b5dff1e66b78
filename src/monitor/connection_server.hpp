#pragma once

#include <httplib.h>

#include <atomic>
#include <list>
#include <thread>

#include "core/file.hpp"

namespace wmark {

// httplib's pool has few threads, and a client that trickles its request can hold one indefinitely.
// This server uses a thread per connection, and closes the oldest when there are too many.
class ConnectionServer : public httplib::Server {
 public:
  ConnectionServer();
  ConnectionServer(const ConnectionServer&) = delete;
  ConnectionServer& operator=(const ConnectionServer&) = delete;
  ~ConnectionServer() override;  // Closes all connections.

  // Call after binding, so that a burst of connections is queued and not refused.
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
