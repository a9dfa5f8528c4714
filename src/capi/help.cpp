// What `wavesmith help` says of an instruction, a directive or a rule.
#include "capi/options.h"
#include "help/topics.h"

using namespace wavesmith;

wavesmith_result* wavesmith_help(const wavesmith_options* options, const char* topic,
                                 unsigned flags) {
  return capi::run(options, "<topic>", [&](const capi::Options& chosen, capi::Result& result) {
    if ((flags & ~unsigned{WAVESMITH_HELP_JSON | WAVESMITH_HELP_ELEMENTS}) != 0) {
      capi::reject_enumerator("flag of help", flags);
    }
    const help::Query query{std::string(capi::text_argument(topic)), chosen.assembly.target,
                            chosen.assembly.features, (flags & WAVESMITH_HELP_ELEMENTS) != 0};
    const std::vector<help::Topic> topics = find_topics(query);
    result.data = (flags & WAVESMITH_HELP_JSON) != 0 ? topics_json(query, topics)
                                                     : topics_text(query, topics);
  });
}
