#include "live/cluster.hpp"
#include "live/live_job.hpp"
#include "support/rows.hpp"

namespace wmark::test {
namespace {

constexpr const char* kJoin =
    "wm join --on p --between 0,5 --lateness 0 --outer --ledger job.db -o - ";

using LiveJoin = LiveJob;

TEST_F(LiveJoin, FollowsBothFilesThroughRotation) {
  folder.write("left", events_from("k:10,1 j:11,2"));
  folder.write("right", "");
  job.emplace(std::string("exec ") + kJoin + "left right --follow", folder.path());
  append_file(folder.path("right"), events_from("k:12,4"));
  ASSERT_TRUE(prints(R"("pair":"1:1")"));
  ASSERT_EQ(sh("mv right right.1").code, 0);
  folder.write("right", events_from("x:30,8"));
  append_file(folder.path("left"), events_from("y:30,16"));
  ASSERT_TRUE(prints(R"("right":null,"pair":"2:")"));
  append_file(folder.path("right"), events_from("j:13,32"));
  EXPECT_TRUE(prints(R"({"kind":"withdraw","cause":"late","p":"j")"));
  EXPECT_TRUE(prints(R"("pair":"2:3")"));
  EXPECT_EQ(stop().code, 0);
}

TEST_F(LiveJoin, ReadsTwoTopicsInStepAndResumes) {
  Cluster cluster;
  Topic left(cluster, 2, "-left");
  Topic right(cluster, 1, "-right");
  for (int time = 1; time <= 200; ++time) {
    const std::string text = events_from(fmt::format("k{0}:{0},1", time));
    left.send(time % 2, text, "k", time * 1000);
    if (time != 50) right.send(0, text, "k", time * 1000);
  }
  left.flush();
  right.flush();
  const std::string command = kJoin + left.url() + " " + right.url() + " --stop-at-end";
  const Outcome first = sh(command);
  EXPECT_THAT(first.err, HasSubstr("read 399: 399 on time"));
  EXPECT_EQ(split_lines(first.out).size(), 200);
  EXPECT_THAT(status(), HasSubstr("left/1"));

  right.send(0, events_from("k50:51,1"), "k", 201'000);
  right.flush();
  const std::vector<std::string> rows = split_lines(sh(command).out);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(json_at(rows[0], "kind") + json_at(rows[1], "kind"), R"("withdraw""correction")");
}

}  // namespace
}  // namespace wmark::test
