#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>

namespace wmark {

class ConnectionServer;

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
  // By path. They are called on any thread.
  using Routes = std::map<std::string, std::function<WebPage()>>;

  WebServer(const ListenAddress& address, const Routes& routes);
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  ~WebServer();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::unique_ptr<ConnectionServer> server_;
  std::string url_;
  std::future<void> listening_;
};

}  // namespace wmark
