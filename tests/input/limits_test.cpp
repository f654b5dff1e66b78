#include "input/reading.hpp"
#include "support/process.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

using Limits = Reading;

TEST_F(Limits, NestingStopsAt1024) {
  const auto nested = [&](size_t arrays) {
    const std::string value = std::string(arrays, '[') + std::string(arrays, ']');
    return read("a.jsonl", R"({"event_time":1,"x":)" + value + "}\n");
  };
  EXPECT_EQ(nested(1023).code, 0);
  EXPECT_THAT(nested(1024), FailsWith(4, "limit of 1024"));
}

TEST_F(Limits, ARecordStopsAt64MiB) {
  if (is_sanitized()) GTEST_SKIP() << "too slow under sanitizers";
  const auto of_size = [&](size_t bytes) {
    std::string line = R"({"event_time":1,"x":")";
    line.resize(bytes - 2, 'x');
    return wm("windows --size 1", {folder_.write("a.jsonl", line + "\"}\n")});
  };
  EXPECT_EQ(of_size(64 << 20).code, 0);
  EXPECT_THAT(of_size((64 << 20) + 1), FailsWith(4, "a.jsonl:1: a record is longer"));
}

TEST_F(Limits, EndlessInputIsRefusedInBoundedMemory) {
  if (is_sanitized()) GTEST_SKIP() << "sanitizers reserve far more address space";
  for (const auto& [source, message] : std::vector<std::pair<std::string, std::string>>{
           {R"(printf '{"x":"'; tr '\0' x </dev/zero)", "64 MiB"},
           {R"(printf '{"x":'; tr '\0' '[' </dev/zero | head -c 30000000)", "nesting"},
           {R"(tr '\0' '[' </dev/zero)", "limit"},
           {R"(tr '\0' x </dev/zero)", "stdin:1: "},
           {R"(printf 'event_time,x\n1,"'; yes 2,b)", "a quote is never closed"}}) {
    EXPECT_THAT(shell("ulimit -v 2097152; wm windows - --size 1 --threads 8 < <(" + source + ")",
                      folder_.path()),
                FailsWith(4, message))
        << source;
  }
}

}  // namespace
}  // namespace wmark::test
