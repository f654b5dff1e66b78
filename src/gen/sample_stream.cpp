#include "gen/sample_stream.hpp"

#include <fmt/compile.h>

#include <array>
#include <random>
#include <string_view>

namespace wmark {
namespace {

constexpr int64_t kFirstSecond = 1'767'225'600;

struct LagBand {
  int64_t per_mille;
  int64_t least_seconds;
  int64_t most_seconds;
};

struct Region {
  std::string_view name;
  int64_t per_mille;
  std::array<LagBand, 3> lags;
};

constexpr std::array<LagBand, 3> kUsualLags{{{955, 0, 8}, {42, 20, 300}, {3, 300, 1500}}};
constexpr std::array<LagBand, 3> kSlowLags{{{440, 2, 30}, {440, 60, 480}, {120, 600, 2400}}};
constexpr std::array<Region, 4> kRegions{{{"north", 300, kUsualLags},
                                          {"east", 300, kUsualLags},
                                          {"west", 300, kUsualLags},
                                          {"south", 100, kSlowLags}}};

// The standard fixes this engine's output, but not that of its distributions.
class Dice {
 public:
  explicit Dice(int64_t seed) : engine_(static_cast<uint64_t>(seed)) {}

  int64_t below(int64_t limit) { return static_cast<int64_t>(Int128{engine_()} * limit >> 64); }

  template <typename Choices>
  const auto& pick(const Choices& choices) {
    int64_t roll = below(1000);
    for (const auto& choice : choices) {
      roll -= choice.per_mille;
      if (roll < 0) return choice;
    }
    return choices.back();
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace

void write_sample_stream(const SampleSpec& spec, Output& out) {
  constexpr size_t kLongestLine = 256;
  Dice dice(spec.seed);
  for (int64_t index = 0; index < spec.events; ++index) {
    const auto elapsed = static_cast<int64_t>(Int128{spec.span} * index / spec.events) / kSecond;
    const Region& region = dice.pick(kRegions);
    const LagBand& band = dice.pick(region.lags);
    const int64_t lag = band.least_seconds + dice.below(band.most_seconds - band.least_seconds + 1);
    const int64_t key = dice.below(spec.keys);
    const int64_t amount = 1 + dice.below(999);
    const int64_t user = dice.below(spec.users);
    char* const line = out.room(kLongestLine);
    // The modulus keeps every event from happening before the stream began.
    const char* const end = fmt::format_to(
        line,
        FMT_COMPILE(R"({{"id":"e{}","key":"k{}","event_time":{},"ingest_time":{},"amount":{},)"
                    R"("user":"u{}","region":"{}"}})"
                    "\n"),
        index + 1, key, kFirstSecond + elapsed - lag % (elapsed + 1), kFirstSecond + elapsed,
        amount, user, region.name);
    out.advance(static_cast<size_t>(end - line));
  }
}

}  // namespace wmark
