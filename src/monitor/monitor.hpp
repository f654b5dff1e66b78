#pragma once

#include <functional>
#include <memory>
#include <string>

#include "job/observer.hpp"
#include "monitor/readings.hpp"
#include "monitor/web_server.hpp"

namespace wmark {

// Serves a job's metrics, health check and report page. The job only posts copies of its readings,
// so no client can block it.
class Monitor : public JobObserver {
 public:
  // `make_page` returns HTML, on any thread. It is empty for a job that has no ledger.
  Monitor(const ListenAddress& address, std::function<std::string()> make_page);

  [[nodiscard]] const std::string& url() const { return server_.url(); }

  void on_resume(const Ledger& ledger) override;
  void on_events(const Events& events) override;
  void on_row(const Row& row) override;
  void on_output_state(bool is_up) override { readings_.is_output_up = is_up; }
  void on_turn(Engine& engine, const Input& input) override;
  void on_commit(Duration length) override;

 private:
  class Board;

  Readings readings_;
  Time now_ = kNoTime;  // The wall clock, read once a turn.
  bool replays_ = false;
  std::shared_ptr<Board> board_;
  WebServer server_;
};

}  // namespace wmark
