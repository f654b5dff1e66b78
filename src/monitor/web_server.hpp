#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace wmark {

struct ListenAddress {
  std::string host = "127.0.0.1";
  int port = 0;  // With 0, the system picks one.
};

// Reads [HOST:]PORT, where an IPv6 host is in brackets.
[[nodiscard]] ListenAddress parse_listen_address(std::string_view text);

struct WebPage {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  int refresh_seconds = 0;
};

// Answers GET requests on threads of its own.
class WebServer {
 public:
  // By path. They are called on any thread, and must own what they use: a client that is stuck can
  // keep them alive after the server.
  using Routes = std::map<std::string, std::function<WebPage()>>;

  WebServer(const ListenAddress& address, const Routes& routes);
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  ~WebServer();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::shared_ptr<httplib::Server> server_;
  std::string url_;
  std::future<void> has_ended_;
  std::thread thread_;
};

}  // namespace wmark
