#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ledger/ledger.hpp"
#include "ledger/queries/group_filter.hpp"

// A ledger's rows as they stand, for `show`, `verify` and backfills.
namespace wmark {

using RowVisitor = std::function<void(const Row&)>;

// A row that owns what it points to.
class KeptRow {
 public:
  void keep(const Row& row);
  [[nodiscard]] Row row() const;
  [[nodiscard]] bool exists() const { return !values_.empty(); }
  [[nodiscard]] const std::vector<Decimal>& values() const { return values_; }

 private:
  Row row_;
  std::string group_;
  std::vector<Decimal> values_;
  std::vector<Decimal> delta_;
};

// Each group's last seal or correction among one window's runs, as of a time.
[[nodiscard]] std::map<std::string, KeptRow, std::less<>> latest_rows(
    Ledger& ledger, std::span<const Run> runs, const GroupFilter& groups = {}, Time as_of = kNever);

// The rows that a job would publish if its input ended now. Nothing is written.
void for_each_unpublished_row(Ledger& ledger, const RowVisitor& visit);

}  // namespace wmark
