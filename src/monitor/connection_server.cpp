#include "monitor/connection_server.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <system_error>

namespace wmark {
namespace {

constexpr size_t kMostConnections = 64;
constexpr size_t kMostRequestBytes = 64 << 10;

class InlineQueue : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> task) override { task(); }
  void shutdown() override {}
};

// The socket blocks, with the server's timeouts.
class SocketStream : public httplib::Stream {
 public:
  explicit SocketStream(socket_t socket) : socket_(socket) {}

  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
  ssize_t read(char* bytes, size_t size) override {
    bytes_asked_ += size;
    return bytes_asked_ > kMostRequestBytes ? -1 : ::recv(socket_, bytes, size, 0);
  }
  ssize_t write(const char* bytes, size_t size) override {
    return ::send(socket_, bytes, size, MSG_NOSIGNAL);
  }
  // No route asks who is calling.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }

 private:
  socket_t socket_;
  size_t bytes_asked_ = 0;
};

void hang_up(const Descriptor& socket) { ::shutdown(socket.number(), SHUT_RDWR); }

}  // namespace

ConnectionServer::ConnectionServer() {
  new_task_queue = [] { return std::make_unique<InlineQueue>().release(); };
}

ConnectionServer::~ConnectionServer() {
  for (const Connection& connection : connections_) hang_up(connection.socket);
}

void ConnectionServer::lengthen_backlog() { ::listen(svr_sock_, SOMAXCONN); }

bool ConnectionServer::process_and_close_socket(socket_t socket) {
  connections_.remove_if([](const Connection& any) { return any.is_done.load(); });
  if (connections_.size() >= kMostConnections) {
    hang_up(connections_.front().socket);
    connections_.pop_front();
  }
  Connection& connection = connections_.emplace_back();
  connection.socket = Descriptor(socket, "");
  try {
    connection.thread = std::jthread([this, &connection] {
      SocketStream stream(connection.socket.number());
      bool is_closed = false;
      process_request(stream, true, is_closed, nullptr);
      hang_up(connection.socket);
      connection.is_done = true;
    });
  } catch (const std::system_error&) {
    connections_.pop_back();  // The system has no thread to spare, which must not end the job.
  }
  return true;
}

}  // namespace wmark
