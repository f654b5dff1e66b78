#include "ledger/queries/verify.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "engine/engine.hpp"
#include "ledger/damaged.hpp"
#include "ledger/queries/rows.hpp"
#include "ledger/schema.hpp"

namespace wmark {
namespace {

class Verifier : private RowListener {
 public:
  Verifier(const std::string& path, Verification& result)
      : ledger_(path),
        result_(result),
        pages_(ledger_.database()),

        engine_(ledger_.engine_spec(), *this, ledger_.state()),
        counters_(engine_.counters()) {}

  void run() {
    const Database& database = ledger_.database();
    database.check_integrity();
    pages_.check_pages();
    static_cast<void>(ledger_.sources());
    check_views();
    check_sequence();
    ledger_.for_each_window(
        {}, [&](std::span<const Publication> publications) { check_window(publications); });
    count_unpublished();
    check_counters();
  }

 private:
  template <typename Problem>
  void require(bool holds, const Problem& problem) {
    constexpr size_t kMostProblems = 20;
    if (!holds && result_.problems.size() < kMostProblems) result_.problems.push_back(problem());
  }

  [[nodiscard]] std::string place(Window window, std::string_view group = {}) const {
    const JobShape& shape = ledger_.shape();
    const Zone zone = shape.zone();
    std::string text =
        fmt::format("window {} to {}", zone.rfc3339(window.start), zone.rfc3339(window.end));
    return group.empty() ? text : text + ", " + describe_key(group, shape.by);
  }

  void check_views() {
    Statement stored(ledger_.database(), "SELECT sql FROM sqlite_master WHERE name = ?");
    for (const auto& view : views_sql(ledger_.shape())) {
      require(stored.with(view.first).next() && stored.text() == view.second,
              [&] { return "the view " + view.first + " is missing or was altered"; });
    }
  }

  void check_sequence() {
    int64_t last = 0;
    const auto expect_next = [&](int64_t sequence) {
      require(sequence == last + 1,
              [&] { return fmt::format("rows after number {} are missing", last); });
    };
    ledger_.for_each_publication_after(kNoTime, [&](const Publication& publication) {
      expect_next(publication.first_sequence);
      last = publication.last_sequence;
    });
    const int64_t published = ledger_.checkpoint().last_sequence;
    expect_next(published + 1);
    result_.rows = ledger_.database().integer("SELECT count(*) FROM facts");
    require(result_.rows == published, [&] {
      return fmt::format("it holds {}, but {} were published", count_of(result_.rows, "row"),
                         with_thousands(published));
    });
  }

  void check_window(std::span<const Publication> publications) {
    ++result_.windows;
    LatestRows latest;
    for (const Publication& publication : publications) {
      PublicationDigest digest;
      ledger_.for_each_row(publication, [&](const Row& row) {
        digest.add(row);
        count(row);
        if (row.kind == RowKind::missed) return;
        // Seals come in key order, so `end()` is the right insertion hint.
        KeptRow& before = latest.try_emplace(latest.end(), std::string(row.group))->second;
        check_step(before, row);
        before.keep(row);
      });
      Publication expected = publication;
      digest.complete(expected);
      require(expected.checksum == publication.checksum && expected.added == publication.added,
              [&] {
                return fmt::format("{}: rows {} to {} are not as they were published",
                                   place(publication.window), publication.first_sequence,
                                   publication.last_sequence);
              });
    }
    const Window window = publications[0].window;
    const auto saved = [&](const TableId& table) { return pages_.rows_of(table); };
    for (const std::string& group : engine_.check(window, latest, saved)) {
      require(false, [&] {
        return place(window, group) + ": the job's state differs from the latest row";
      });
    }
  }

  void check_step(const KeptRow& before, const Row& row) {
    if (row.kind == RowKind::seal) {
      require(!before.exists(), [&] { return place(row.window, row.group) + ": sealed twice"; });
      return;
    }
    require(row.revision == before.row().revision + 1, [&] {
      return fmt::format("{}: revision {} follows {}", place(row.window, row.group), row.revision,
                         before.row().revision);
    });
    for (size_t value = 0; value < row.values.size(); ++value) {
      if (!ledger_.shape().has_delta(value)) continue;
      const Decimal old = before.exists() ? before.values()[value] : Decimal();
      require(old.or_zero() + row.delta[value].or_zero() == row.values[value], [&] {
        return fmt::format("{}: {} was {} and changed by {}, but is {}",
                           place(row.window, row.group), ledger_.shape().value_names()[value],
                           old.to_string(), row.delta[value].to_string(),
                           row.values[value].to_string());
      });
    }
  }

  // Every event that was read is in a seal, a late correction, a missed row, an open window, or one
  // that began before the job did.
  void count(const Row& row) {
    if (row.cause == Cause::backfill || !engine_.kind().is_disjoint(row.window)) return;
    count({row.added()[0].or_zero().whole_part(), row.added()[1]});
  }

  void count(const Totals& totals) {
    events_in_rows_ += totals.events;
    amount_in_rows_ += static_cast<UInt128>(totals.amount.units());
  }

  void count_unpublished() {
    engine_.use_archive(ledger_.archive());
    engine_.publish_corrections();
    engine_.end_events();
    engine_.seal_everything();
    count(engine_.withheld());
  }

  void on_row(const Row& row) override { count(row); }

  void check_counters() {
    result_.events = counters_.on_time + counters_.late.events;
    Totals evidence;
    ledger_.for_each_late_event(
        {}, [&](const LateEvent& event) { evidence.tally({1, event.amount.or_zero()}); });
    // Whether a tally overflows depends on the order of addition, so skip amounts if either did.
    if (evidence.amount.is_null() || counters_.late.amount.is_null())
      evidence.amount = counters_.late.amount;
    require(evidence == counters_.late, [&] {
      return fmt::format("it counts {}, but has evidence for {}",
                         count_of(counters_.late.events, "late event"),
                         with_thousands(evidence.events));
    });
    result_.counters_were_checked =
        engine_.kind().has_disjoint_windows() && !engine_.kind().lists_events();
    if (!result_.counters_were_checked) return;
    require(events_in_rows_ == result_.events, [&] {
      return fmt::format("it counts {}, but its windows account for {}",
                         count_of(result_.events, "event"), with_thousands(events_in_rows_));
    });
    require(amount_in_rows_ == counters_.amount_units, [&] {
      const auto difference = static_cast<Int128>(amount_in_rows_ - counters_.amount_units);
      return "its windows differ from the amount that was read by " +
             Decimal::from_units(difference).to_string();
    });
  }

  Ledger ledger_;
  Verification& result_;
  PageArchive pages_;

  Engine engine_;
  const Counters& counters_;
  int64_t events_in_rows_ = 0;
  UInt128 amount_in_rows_ = 0;
};

}  // namespace

Verification verify(const std::string& ledger_path) {
  Verification result;
  try {
    Verifier(ledger_path, result).run();
  } catch (const LedgerDamaged& damage) {
    result.problems.emplace_back(damage.what());
  }
  return result;
}

}  // namespace wmark
