#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <deque>
#include <string>
#include <vector>

#include "input/tables/c_interface.hpp"

// Tables in Arrow's C interface, built without Arrow.
namespace wmark::test {

struct Array {
  std::string name;
  std::string format;
  int64_t length = 0;
  std::vector<std::string> buffers;  // The first, for validity, is empty if there are no nulls.
  std::vector<Array> children;
  bool is_dictionary = false;  // Its values are the one child.
  int64_t offset = 0;
  std::string metadata;
};

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T = int64_t>
Array column(const std::string& name, const std::string& format, const std::vector<T>& values,
             const std::string& validity = "") {
  return {name, format, std::ssize(values), {validity, bytes_of(values)}};
}

template <typename Offset = int32_t>
Array strings(const std::string& name, const std::vector<std::string>& values) {
  std::string text;
  std::vector<Offset> offsets{0};
  for (const std::string& value : values) offsets.push_back(Offset((text += value).size()));
  return {name, sizeof(Offset) == 4 ? "u" : "U", std::ssize(values), {"", bytes_of(offsets), text}};
}

inline Array record(const std::string& name, const std::vector<Array>& fields) {
  return {name, "+s", fields[0].length, {""}, fields};
}

inline Array as_extension(const std::string& extension, Array storage) {
  const auto counted = [](const std::string& text) {
    return bytes_of<int32_t>({int32_t(text.size())}) + text;
  };
  storage.metadata = bytes_of<int32_t>({2}) + counted("other") + counted("") +
                     counted("ARROW:extension:name") + counted(extension);
  return storage;
}

// Gives the table in batches of `rows`, and then fails if there is a `failure`.
class HandMadeStream {
 public:
  HandMadeStream(Array table, int64_t rows, const char* failure = nullptr)
      : table_(std::move(table)), rows_(rows), failure_(failure), root_(link(table_)) {}
  ~HandMadeStream() { EXPECT_EQ(held_, 0) << "structures were not released"; }

  // Whoever takes it must release it, and all that it gives, while this object lives.
  ArrowArrayStream open() {
    return {get_schema, get_next, [](auto* own) { return of(own).failure_; }, release, hold()};
  }

 private:
  struct Node {
    ArrowSchema schema{};
    ArrowArray array{};
    std::vector<const void*> buffers;
    std::vector<ArrowSchema*> schemas;
    std::vector<ArrowArray*> arrays;
  };

  Node& link(const Array& from) {
    Node& node = nodes_.emplace_back();
    for (const auto& bytes : from.buffers)
      node.buffers.push_back(bytes.empty() ? nullptr : &bytes[0]);
    for (const Array& child : from.children) {
      Node& linked = link(child);
      (from.is_dictionary ? node.schema.dictionary : node.schemas.emplace_back()) = &linked.schema;
      (from.is_dictionary ? node.array.dictionary : node.arrays.emplace_back()) = &linked.array;
    }
    const int64_t children = std::ssize(node.arrays);
    node.schema = {from.format.c_str(),
                   from.name.c_str(),
                   from.metadata.empty() ? nullptr : from.metadata.data(),
                   0,
                   children,
                   node.schemas.data(),
                   node.schema.dictionary};
    node.array = {from.length - from.offset,
                  -1,
                  from.offset,
                  std::ssize(node.buffers),
                  children,
                  node.buffers.data(),
                  node.arrays.data(),
                  node.array.dictionary};
    return node;
  }

  void* hold() {
    ++held_;
    return this;
  }
  static HandMadeStream& of(auto* part) {
    return *static_cast<HandMadeStream*>(part->private_data);
  }
  template <typename T>
  static void release(T* part) {
    --of(part).held_;
    part->release = nullptr;
  }
  template <typename T>
  void hand_over(const T& part, T* out) {
    *out = part;
    out->release = release;
    out->private_data = hold();
  }
  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    of(stream).hand_over(of(stream).root_.schema, out);
    return 0;
  }
  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    HandMadeStream& self = of(stream);
    if (self.given_ == self.table_.length) return self.failure_ != nullptr ? EIO : 0;
    self.hand_over(self.root_.array, out);
    out->offset = self.given_;
    out->length = std::min(self.rows_, self.table_.length - self.given_);
    self.given_ += out->length;
    return 0;
  }

  Array table_;
  int64_t rows_;
  const char* failure_;
  std::deque<Node> nodes_;
  Node& root_;
  int64_t given_ = 0;
  std::atomic<int> held_ = 0;
};

}  // namespace wmark::test
