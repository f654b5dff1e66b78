#include <algorithm>

#include "cli/program.hpp"
#include "spread/piece_job.hpp"

namespace wmark {

std::string tally_piece(const Words& words, const std::string& start, Duration chosen_lateness,
                        Console& console) {
  std::string saved;
  visit_audit(
      words, console,
      [&](const AuditJob& job, const AuditConsumer& consumer, const AuditTally& tally) {
        const PieceStart piece(start);
        tally.begin_after(piece.newest);
        const StreamFacts facts = piece.read(job, consumer, console.environment);
        SerialWriter out(saved);
        for (const int64_t number : {facts.events, facts.out_of_order, facts.advances, facts.future,
                                     facts.bad, facts.newest, facts.final_watermark}) {
          out.integer(number);
        }
        tally.save(out, chosen_lateness);
      });
  return saved;
}

void print_tallies(const Words& words, const std::function<std::string()>& next, Console& console) {
  Console diverted = console;
  diverted.environment.divert_audit = [&](const auto&, const auto&, const AuditTally& tally) {
    StreamFacts facts;
    for (std::string saved = next(); !saved.empty(); saved = next()) {
      SerialReader in(saved);
      for (int64_t* count :
           {&facts.events, &facts.out_of_order, &facts.advances, &facts.future, &facts.bad}) {
        *count += in.integer();
      }
      for (Time* time : {&facts.newest, &facts.final_watermark})
        *time = std::max(*time, in.integer());
      tally.merge(in);
    }
    return facts;
  };
  execute(words, diverted);
}

}  // namespace wmark
