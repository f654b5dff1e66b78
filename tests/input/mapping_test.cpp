#include <filesystem>

#include "input/block_reader.hpp"
#include "input/bytes/file_bytes.hpp"
#include "input/reading.hpp"

namespace wmark::test {
namespace {

std::string repeated(const std::string& line, int count) {
  std::string text;
  for (int index = 0; index < count; ++index) text += line;
  return text;
}

// In a mapped file a block is followed by the next one, and not by zeros.
TEST_F(Reading, ALineThatIsCutShortDoesNotRunIntoTheNextBlock) {
  const std::string whole = R"({"event_time":1,"note":"a \"b\\","list":[1,{"amount":2}]})";
  for (size_t length = 1; length < whole.size(); ++length) {
    const std::string text =
        repeated(whole + "\n", 90) + whole.substr(0, length) + "\n" + repeated(whole + "\n", 90);
    const Outcome outcome = read("cut.jsonl", text, "--on-bad skip");
    EXPECT_THAT(outcome.out, HasSubstr(R"("events":180)")) << length;
    EXPECT_THAT(outcome.err, HasSubstr("cut.jsonl:91:")) << length;
  }
}

TEST_F(Reading, AFileThatIsTruncatedWhileMappedIsAnErrorAndNoCrash) {
  const std::string path = folder_.write("events.jsonl", repeated("{\"event_time\":1}\n", 100'000));
  const InputFile file(path);
  BlockReader reader(bytes_of(file), {path}, {.block_bytes = 64 << 10});
  Block block;
  while (!block.window) ASSERT_TRUE(reader.read(block));
  std::filesystem::resize_file(path, 0);
  EXPECT_EQ(std::string(block.text).find('{'), std::string::npos);
  EXPECT_THROW(block.check_intact(), InputFault);
  EXPECT_THROW(while (reader.read(block)){}, InputFault);
}

}  // namespace
}  // namespace wmark::test
