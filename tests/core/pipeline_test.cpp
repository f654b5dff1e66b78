#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <optional>
#include <stdexcept>

#include "core/ordered_pipeline.hpp"

namespace wmark::test {
namespace {

constexpr int kNeverFails = -1;

// Reads the numbers below `count`, and squares them.
struct Squares {
  Squares(WorkerPool& pool, ReadingThread reading, int count, int bad_read = kNeverFails,
          int bad_square = kNeverFails)
      : pipeline(
            pool, {.reading = reading, .depth = kDepth, .news = &news},
            [=, this](int& item) {
              if (read == bad_read) throw std::runtime_error("read");
              if (read == count) return ReadResult::end;
              item = read++;
              return ReadResult::item;
            },
            [=, this](int& item, size_t thread) {
              if (item == bad_square) throw std::runtime_error("square");
              if (item % 7 == 0) std::this_thread::yield();
              threads |= size_t{1} << thread;
              item *= item;
            }) {}

  std::optional<int> next() {
    for (;;) {
      const uint64_t seen = news.rings();
      const PipelineState state = pipeline.advance();
      if (state == PipelineState::ready) return *pipeline.current();
      if (state == PipelineState::ended) return std::nullopt;
      news.wait(seen, kMinute);
    }
  }

  static constexpr int kDepth = 6;
  std::atomic<int> read = 0;
  std::atomic<size_t> threads = 0;  // A bit for each that has processed an item.
  Doorbell news;
  OrderedPipeline<int> pipeline;
};

class Pipelines : public testing::TestWithParam<std::tuple<ReadingThread, size_t>> {
 protected:
  ReadingThread reading_ = std::get<0>(GetParam());
  WorkerPool pool_{std::get<1>(GetParam())};
};

TEST_P(Pipelines, DeliverInOrderAndReadOnlySoFarAhead) {
  Squares squares(pool_, reading_, 2000);
  for (int number = 0; number < 2000; ++number) {
    ASSERT_EQ(squares.next(), number * number);
    ASSERT_LE(squares.read, number + 1 + Squares::kDepth);
  }
  EXPECT_EQ(squares.next(), std::nullopt);
  EXPECT_EQ(squares.next(), std::nullopt);
}

TEST_P(Pipelines, FailOnlyAfterTheItemsBefore) {
  for (const bool is_in_read : {true, false}) {
    Squares squares(pool_, reading_, 100, is_in_read ? 40 : 42, is_in_read ? kNeverFails : 40);
    for (int number = 0; number < 40; ++number) ASSERT_EQ(squares.next(), number * number);
    for (int call = 0; call < 2; ++call) {
      try {
        squares.next();
        FAIL();
      } catch (const std::runtime_error& error) {
        EXPECT_STREQ(error.what(), is_in_read ? "read" : "square");
      }
    }
  }
}

TEST_P(Pipelines, ShareAPoolAndMayBeDroppedMidway) {
  std::deque<Squares> all;
  for (int count = 0; count < 20; ++count) all.emplace_back(pool_, reading_, 100);
  for (int number = 0; !all.empty(); ++number) {
    for (Squares& squares : all) ASSERT_EQ(squares.next(), number * number);
    if (number % 4 == 3) all.pop_front();
  }
  EXPECT_EQ(pool_.pipelines(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Every, Pipelines,
                         testing::Combine(testing::Values(ReadingThread::any, ReadingThread::same,
                                                          ReadingThread::own,
                                                          ReadingThread::consumer),
                                          testing::Values(1, 2, 7)));

TEST(Pipeline, LeavesASmallInputToTheConsumerAndALargeOneToWorkersToo) {
  WorkerPool pool(4);
  Squares small(pool, ReadingThread::any, 2);
  small.pipeline.look_ahead();
  while (small.next()) {
  }
  EXPECT_EQ(small.threads, 1U);
  EXPECT_EQ(pool.pipelines(), 0U);

  Squares large(pool, ReadingThread::any, 100);
  for (int taken = 0; taken < 3; ++taken) large.next();
  for (const Duration until = steady_clock() + kMinute;
       large.threads == 1 && steady_clock() < until;)
    std::this_thread::yield();
  EXPECT_GT(large.threads, 1U);
}

}  // namespace
}  // namespace wmark::test
