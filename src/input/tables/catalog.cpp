#include "input/tables/catalog.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "arrow_loader/arrow_loader.hpp"
#include "input/tables/int96_times.hpp"

namespace wmark {
namespace {

thread_local std::vector<MountedTable*> mounted_tables;
TableOpener host_opener = nullptr;

TableOpener load_arrow_module(const std::string& path) {
  return *static_cast<const TableOpener*>(
      find_in_arrow_module("wmark_table_opener", path + ": reading Parquet or Arrow"));
}

class KeptTable : public TableSource {
 public:
  KeptTable(std::shared_ptr<TableSource> origin, std::shared_ptr<std::vector<TableChunk>> chunks)
      : origin_(std::move(origin)), chunks_(std::move(chunks)) {}

  const ArrowSchema& schema() override { return origin_->schema(); }
  Piece next() override {
    if (next_ == chunks_->size()) return {};
    return [chunk = (*chunks_)[next_++]] { return std::vector{chunk}; };
  }

 private:
  std::shared_ptr<TableSource> origin_;
  std::shared_ptr<std::vector<TableChunk>> chunks_;
  size_t next_ = 0;
};

}  // namespace

MountedTable::MountedTable(std::string name, std::unique_ptr<TableSource> table)
    : name_(std::move(name)), table_(std::move(table)) {
  mounted_tables.insert(mounted_tables.begin(), this);
}

MountedTable::~MountedTable() { std::erase(mounted_tables, this); }

std::shared_ptr<TableSource> MountedTable::find(const std::string& name) {
  for (const MountedTable* mounted : mounted_tables) {
    if (mounted->name_ == name) return mounted->table_;
  }
  return nullptr;
}

std::function<std::shared_ptr<TableSource>()> MountedTable::keep(const std::string& name) {
  const auto found = std::ranges::find(mounted_tables, name, &MountedTable::name_);
  if (found == mounted_tables.end()) return nullptr;
  MountedTable& mounted = **found;
  if (!mounted.kept_)
    mounted.kept_ = std::make_shared<std::vector<TableChunk>>(mounted.table_->read_all());
  return [table = mounted.table_, chunks = mounted.kept_] {
    return std::make_shared<KeptTable>(table, chunks);
  };
}

std::optional<TableFormat> table_format_of(const std::string& path) {
  std::array<char, kTableSignatureBytes> bytes{};
  std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  return table_format_in({bytes.data(), bytes.size()});
}

std::optional<TableFormat> table_format_in(std::string_view head) {
  if (head.starts_with("PAR1")) return TableFormat::parquet;
  if (head.starts_with("ARROW1")) return TableFormat::arrow_file;
  if (head.starts_with("\xFF\xFF\xFF\xFF")) return TableFormat::arrow_stream;
  return std::nullopt;
}

std::unique_ptr<TableSource> open_table_file(const std::string& path, TableFormat format) {
  const TableOpener open = host_opener != nullptr ? host_opener : load_arrow_module(path);
  return with_int96_in_utc(open(path, format));
}

void set_table_opener(TableOpener opener) { host_opener = opener; }

}  // namespace wmark
