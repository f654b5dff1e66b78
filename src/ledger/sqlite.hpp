#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/decimal.hpp"
#include "ledger/file_locks.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace wmark {

struct Blob {
  std::string_view bytes;
};

class Database;

// Parameters are bound, and columns read, from left to right. Bound text is not copied, so it must
// outlive the steps.
class Statement {
 public:
  Statement(const Database& database, std::string_view sql);

  // Resets the statement and binds `values`. `bind` adds more.
  template <typename... Values>
  Statement& with(const Values&... values) {
    reset();
    (bind(values), ...);
    return *this;
  }
  template <typename... Values>
  void run(const Values&... values) {
    with(values...).finish();
  }

  void bind(int64_t value);
  void bind(uint64_t value) { bind(static_cast<int64_t>(value)); }
  void bind(std::string_view text);
  void bind(const std::string& text) { bind(std::string_view(text)); }
  void bind(Blob blob);
  void bind(std::nullopt_t /*null*/);
  // Binds an integer if `value` is whole, a real if that round-trips exactly, and otherwise text.
  void bind(Decimal value);
  void bind_copy(std::string_view text);
  template <typename T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : bind(std::nullopt);
  }

  // Moves to the next row. Returns false if there is none.
  bool next();
  // Steps to the end, which also releases the statement's read snapshot.
  void finish();
  void reset();

  int64_t integer();
  std::optional<int64_t> integer_or_null();
  Decimal decimal();
  std::string_view text();  // Also for blobs. Valid until the next row.
  std::optional<std::string_view> text_or_null();
  [[nodiscard]] bool has_more_columns() const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };

  [[nodiscard]] bool take_null();

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
  int parameter_ = 0;
  int column_ = 0;
};

// A connection, for one thread at a time. Failures are errors that name the file.
class Database {
 public:
  enum class Open {
    existing,
    create,
    frozen,  // Immutable: read with no WAL and none of SQLite's locks.
  };

  // An empty path gives a temporary database, which is deleted when closed. `locks` are held until
  // then.
  Database(std::string path, Open open, FileLocks locks = {});

  [[nodiscard]] const std::string& path() const { return path_; }
  void execute(const std::string& sql) const;
  [[nodiscard]] int64_t integer(std::string_view sql) const;

  void check_integrity() const;

  // SQLite's limit for a blob or a row.
  [[nodiscard]] size_t most_bytes_in_row() const;

  // The file's first bytes. Reading them takes no lock and makes no file.
  [[nodiscard]] std::string header() const;
  // Whether closing the last connection checkpoints the WAL, which is SQLite's default.
  void set_tidies_on_close(bool tidies) const;

  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }
  void check(int result) const;
  [[noreturn]] void throw_damaged(const std::string& what) const;

 private:
  struct Close {
    void operator()(sqlite3* handle) const;
  };

  std::string path_;
  FileLocks locks_;
  std::unique_ptr<sqlite3, Close> handle_;
};

// Quotes and escapes an SQL identifier.
[[nodiscard]] std::string sql_name(std::string_view name);

}  // namespace wmark
