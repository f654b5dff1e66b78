#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/row.hpp"

namespace wmark {

// A row that owns what it points to.
class KeptRow {
 public:
  void keep(const Row& row) {
    row_ = row;
    group_ = row.group;
    values_.assign(row.values.begin(), row.values.end());
    delta_.assign(row.delta.begin(), row.delta.end());
  }

  [[nodiscard]] Row row() const {
    Row row = row_;
    row.group = group_;
    row.values = values_;
    row.delta = delta_;
    return row;
  }

  [[nodiscard]] bool exists() const { return !values_.empty(); }
  [[nodiscard]] const std::vector<Decimal>& values() const { return values_; }

 private:
  Row row_;
  std::string group_;
  std::vector<Decimal> values_;
  std::vector<Decimal> delta_;
};

// One window's last row for each group.
using LatestRows = std::map<std::string, KeptRow, std::less<>>;

}  // namespace wmark
