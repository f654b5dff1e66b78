#include <algorithm>

#include "spread/piece_job.hpp"

namespace wmark {

std::string tally_piece(const AuditRequest& request, const std::string& start,
                        Duration chosen_lateness, const Environment& environment) {
  const PieceStart piece(start);
  const std::unique_ptr<Audit> audit = make_audit(request);
  audit->begin_after(piece.newest);
  const StreamFacts facts = piece.read(request.job, audit->consumer(), environment);
  std::string saved;
  SerialWriter out(saved);
  for (const int64_t number : {facts.events, facts.out_of_order, facts.advances, facts.future,
                               facts.bad, facts.newest, facts.final_watermark}) {
    out.integer(number);
  }
  audit->save(out, chosen_lateness);
  return saved;
}

AuditResult merge_tallies(const AuditRequest& request, const std::function<std::string()>& next,
                          const Notify& notify) {
  const std::unique_ptr<Audit> audit = make_audit(request);
  StreamFacts facts;
  for (std::string saved = next(); !saved.empty(); saved = next()) {
    SerialReader in(saved);
    for (int64_t* count :
         {&facts.events, &facts.out_of_order, &facts.advances, &facts.future, &facts.bad}) {
      *count += in.integer();
    }
    for (Time* time : {&facts.newest, &facts.final_watermark})
      *time = std::max(*time, in.integer());
    audit->merge(in);
  }
  return audit->finish(facts, notify);
}

}  // namespace wmark
