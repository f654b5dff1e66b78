#include "ledger/sqlite.hpp"

#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include <array>
#include <charconv>
#include <system_error>

#include "core/decimal_parser.hpp"
#include "ledger/damaged.hpp"

namespace wmark {

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Statement::Statement(const Database& database, std::string_view sql) : database_(database) {
  sqlite3_stmt* prepared = nullptr;
  const int result = sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()),
                                        &prepared, nullptr);
  statement_.reset(prepared);
  // The SQL is fixed, so a failure to prepare it means that a table was altered.
  if (result == SQLITE_ERROR) database.throw_damaged(sqlite3_errmsg(database.handle()));
  database.check(result);
}

void Statement::reset() {
  sqlite3_reset(statement_.get());
  parameter_ = 0;
}

void Statement::bind(int64_t value) {
  database_.check(sqlite3_bind_int64(statement_.get(), ++parameter_, value));
}

// SQLite takes a null pointer for NULL, even with a length of zero.
void Statement::bind(std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_.get(), ++parameter_,
                                      text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                                      SQLITE_UTF8));
}

void Statement::bind(Blob blob) {
  database_.check(sqlite3_bind_blob64(statement_.get(), ++parameter_,
                                      blob.bytes.empty() ? "" : blob.bytes.data(),
                                      blob.bytes.size(), SQLITE_STATIC));
}

void Statement::bind_copy(std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_.get(), ++parameter_,
                                      text.empty() ? "" : text.data(), text.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(std::nullopt_t /*null*/) {
  database_.check(sqlite3_bind_null(statement_.get(), ++parameter_));
}

void Statement::bind(Decimal value) {
  constexpr size_t kExactDigits = 15;
  if (value.is_null()) {
    bind(std::nullopt);
  } else if (const int64_t whole = value.whole_part(); Decimal::whole(whole) == value) {
    bind(whole);
  } else if (const std::string text = value.to_string(); text.size() <= kExactDigits + 1) {
    double real = 0;
    std::from_chars(text.data(), text.data() + text.size(), real);
    database_.check(sqlite3_bind_double(statement_.get(), ++parameter_, real));
  } else {
    bind_copy(text);
  }
}

bool Statement::next() {
  column_ = 0;
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.check(result);
  return result == SQLITE_ROW;
}

void Statement::finish() {
  while (next()) {
  }
}

bool Statement::take_null() {
  const bool is_null = sqlite3_column_type(statement_.get(), column_) == SQLITE_NULL;
  if (is_null) ++column_;
  return is_null;
}

bool Statement::has_more_columns() const {
  return column_ < sqlite3_column_count(statement_.get());
}

int64_t Statement::integer() { return sqlite3_column_int64(statement_.get(), column_++); }

std::optional<int64_t> Statement::integer_or_null() {
  return take_null() ? std::nullopt : std::optional(integer());
}

std::string_view Statement::text() {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column_));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column_++))};
}

std::optional<std::string_view> Statement::text_or_null() {
  return take_null() ? std::nullopt : std::optional(text());
}

Decimal Statement::decimal() {
  const int type = sqlite3_column_type(statement_.get(), column_);
  if (type == SQLITE_INTEGER) return Decimal::whole(integer());
  if (take_null()) return Decimal::null();
  std::array<char, 32> shortest{};
  std::string_view digits;
  if (type == SQLITE_FLOAT) {
    const double real = sqlite3_column_double(statement_.get(), column_++);
    digits = {shortest.data(), std::to_chars(shortest.begin(), shortest.end(), real).ptr};
  } else {
    digits = text();
  }
  const auto number = parse_decimal(digits);
  if (!number) database_.throw_damaged("a value is not a number");
  return number.value;
}

void Database::Close::operator()(sqlite3* handle) const {
  sqlite3_close_v2(handle);
  FileLocks::close_unused();
}

Database::Database(std::string path, Open open, FileLocks locks)
    : path_(std::move(path)), locks_(std::move(locks)) {
  constexpr int kBusyMilliseconds = 10'000;
  // A relative name could be ":memory:", or begin with "file:".
  std::string name = path_.empty() || path_.starts_with('/') ? path_ : "./" + path_;
  int flags = SQLITE_OPEN_READWRITE | (open == Open::create ? SQLITE_OPEN_CREATE : 0);
  if (open == Open::frozen) {
    name = "file:" +
           absl::StrReplaceAll(name, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}, {"//", "/"}}) +
           "?immutable=1";
    flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
  }
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(name.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(result);
  sqlite3_busy_timeout(handle(), kBusyMilliseconds);
}

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

int64_t Database::integer(std::string_view sql) const {
  Statement query(*this, sql);
  return query.next() ? query.integer() : 0;
}

void Database::check_integrity() const {
  Statement check(*this, "PRAGMA integrity_check(1)");
  const std::string_view finding = check.next() ? check.text() : "";
  if (finding != "ok") throw_damaged(std::string(finding.substr(finding.rfind('\n') + 1)));
}

size_t Database::most_bytes_in_row() const {
  return static_cast<size_t>(sqlite3_limit(handle(), SQLITE_LIMIT_LENGTH, -1));
}

std::string Database::header() const {
  // Through SQLite's own descriptor, since closing another would drop this process's locks.
  sqlite3_file* file = nullptr;
  check(
      sqlite3_file_control(handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
  std::string bytes(100, '\0');
  const int result = file->pMethods->xRead(file, bytes.data(), static_cast<int>(bytes.size()), 0);
  if (result != SQLITE_IOERR_SHORT_READ) check(result);
  return bytes;
}

void Database::set_tidies_on_close(bool tidies) const {
  check(sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, tidies ? 0 : 1, nullptr));
}

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  const int kind = result & 0xFF;
  if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB) throw_damaged(sqlite3_errstr(result));
  std::string message =
      (path_.empty() ? "the temporary file" : path_) + ": " + sqlite3_errmsg(handle());
  const int cause = sqlite3_system_errno(handle());
  if (cause != 0 && (kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN)) {
    message += " (" + std::generic_category().message(cause) + ")";
  }
  throw Error(ErrorKind::failure, message);
}

void Database::throw_damaged(const std::string& what) const { throw LedgerDamaged(path_, what); }

std::string sql_name(std::string_view name) {
  return '"' + absl::StrReplaceAll(std::string(name), {{"\"", "\"\""}}) + '"';
}

}  // namespace wmark
