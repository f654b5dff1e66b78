#pragma once

#include <string>

#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {

using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr const char* kLines =
    "{\"event_time\":70,\"amount\":1.5}\n{\"event_time\":5,\"amount\":2}\n";
inline constexpr const char* kCloseLine = "close --size 60 --lateness 0 ";

class Reading : public testing::Test {
 protected:
  // Runs `close` on this content, and checks that the way it is cut up makes no difference.
  Outcome read(const std::string& name, const std::string& content, const std::string& flags = "") {
    const std::string path = folder_.write(name, content);
    Outcome outcome = wm(kCloseLine + flags + " --threads 1", {path});
    for (const char* cut : {" --block-bytes 1 --threads 1", " --block-bytes 40 --threads 3"}) {
      const Outcome other = wm(kCloseLine + flags + cut, {path});
      EXPECT_EQ(other.out + other.err, outcome.out + outcome.err) << cut << '\n' << content;
    }
    return outcome;
  }

  // That it holds the events of kLines, and draws no message.
  void expect_clean(const std::string& name, const std::string& content,
                    const std::string& flags = "") {
    const Outcome outcome = read(name, content, flags);
    EXPECT_EQ(outcome.out + outcome.err, clean_) << content;
  }

  TempFolder folder_;
  const std::string clean_ =
      R"({"size":60,"lateness":0,"sealed":{"0":{"events":0,"amount":0},"60":{"events":1,)"
      R"("amount":1.5}},"corrections":[{"window":"0","delta_events":1,"delta_amount":2}],)"
      R"("final":{"0":{"events":1,"amount":2},"60":{"events":1,"amount":1.5}}})"
      "\n";
};

}  // namespace wmark::test
