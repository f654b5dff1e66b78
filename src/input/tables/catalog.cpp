#include "input/tables/catalog.hpp"

#include "arrow_loader/arrow_loader.hpp"
#include "input/tables/int96_times.hpp"

namespace wmark {
namespace {

TableOpener host_opener = nullptr;

TableOpener load_arrow_module(const std::string& path) {
  return *static_cast<const TableOpener*>(
      find_in_arrow_module("wmark_table_opener", path + ": reading Parquet or Arrow"));
}

}  // namespace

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
