#include "monitor/web_server.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"
#include "monitor/connection_server.hpp"

namespace wmark {
namespace {

void answer_request(const WebServer::Routes& routes, const httplib::Request& request,
                    httplib::Response& response) {
  WebPage page{.status = 404, .body = "there are /, /metrics and /healthz\n"};
  const auto route = routes.find(request.path);
  if (request.method != "GET" && request.method != "HEAD") {
    page = {.status = 405, .body = "this server is read-only\n"};
    response.set_header("Allow", "GET, HEAD");
  } else if (route != routes.end()) {
    try {
      page = route->second();
    } catch (const std::exception& error) {
      page = {.status = 503, .body = std::string(error.what()) + '\n', .refresh_seconds = 5};
    }
  }
  response.status = page.status;
  response.set_header("Cache-Control", "no-store");
  response.set_header("X-Content-Type-Options", "nosniff");
  if (page.refresh_seconds > 0)
    response.set_header("Refresh", std::to_string(page.refresh_seconds));
  // A content provider bypasses compression, which would take CPU time from the job.
  const auto body = std::make_shared<std::string>(std::move(page.body));
  response.set_content_provider(
      body->size(), page.type, [body](size_t offset, size_t size, httplib::DataSink& sink) {
        const auto part = std::string_view(*body).substr(std::min(offset, body->size()), size);
        return !part.empty() && sink.write(part.data(), part.size());
      });
}

}  // namespace

ListenAddress parse_listen_address(std::string_view text) {
  ListenAddress address;
  const size_t colon = text.rfind(':');
  const std::string_view port = colon == std::string_view::npos ? text : text.substr(colon + 1);
  if (colon != std::string_view::npos && colon > 0) {
    const bool has_brackets = text.starts_with('[') && text[colon - 1] == ']';
    address.host = has_brackets ? text.substr(1, colon - 2) : text.substr(0, colon);
  }
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc() || end != port.data() + port.size() || address.host.empty()) {
    throw Error(ErrorKind::usage, "--listen " + in_quotes(text) + " is not [HOST:]PORT");
  }
  address.port = number;
  return address;
}

WebServer::WebServer(const ListenAddress& address, const Routes& routes)
    : server_(std::make_unique<ConnectionServer>()) {
  server_->set_read_timeout(2);
  server_->set_write_timeout(2);
  // httplib's default, SO_REUSEPORT, would let two jobs share a port and answer in turn.
  server_->set_socket_options([](int socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  // This comes before a request's body is read.
  server_->set_pre_routing_handler([routes](const auto& request, auto& response) {
    answer_request(routes, request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  int port = address.port;
  if (port == 0) {
    port = server_->bind_to_any_port(address.host);
  } else if (!server_->bind_to_port(address.host, port)) {
    port = -1;
  }
  if (port < 0) {
    throw Error(ErrorKind::failure,
                fmt::format("cannot listen on {}:{}: the port is taken, or the address is not "
                            "this machine's",
                            address.host, address.port));
  }
  const bool is_ipv6 = address.host.contains(':');
  url_ = fmt::format("http://{}:{}/", is_ipv6 ? '[' + address.host + ']' : address.host, port);
  server_->lengthen_backlog();
  listening_ = std::async(std::launch::async, [this] { server_->listen_after_bind(); });
  // Wait until the server runs, since `stop` has no effect before then.
  while (!server_->is_running() &&
         listening_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
  }
}

WebServer::~WebServer() {
  server_->stop();
  listening_.wait();
}

}  // namespace wmark
