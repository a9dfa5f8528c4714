#include "execute/observers/checks/races/wording.h"

#include "analysis/wait_tracker.h"
#include "execute/fault.h"

namespace wavesmith::execute {
namespace {

std::string_view verb_of(const Record& record) {
  constexpr std::string_view kVerbs[] = {"reads", "writes", "atomically updates"};
  return kVerbs[static_cast<size_t>(record.kind)];
}

std::string wave_of(const Dispatch& dispatch, const Record& earlier, const Record& current) {
  if (earlier.workgroup == current.workgroup) return strformat("wave {}", earlier.wave);
  const Extent id = dispatch.group_id(earlier.workgroup);
  return strformat("wave {} of workgroup {},{},{}", earlier.wave, id[0], id[1], id[2]);
}

std::string reason_of(Disorder disorder, bool is_one_workgroup, std::string_view counter) {
  switch (disorder) {
    case Disorder::NotWaitedFor:
      return strformat("that wave does not wait for it on {} before its {}", counter,
                       is_one_workgroup ? "barrier or release" : "release");
    case Disorder::NotWrittenBack: return "its L2 cache is not written back before the release";
    case Disorder::NotInvalidated:
      return "this wave's caches are not invalidated after the acquire";
    default:
      return is_one_workgroup ? "there is no barrier between them"
                              : "there is no release and acquire between them";
  }
}

}  // namespace

std::string_view rule_of(const Race& race, const Record& current) {
  if (race.is_repeated) return rule::kSameValueRace;
  if (race.disorder != Disorder::OwnInFlight) return rule::kRace;
  return current.writes() ? analysis::wait_rule::kBeforeWrite : analysis::wait_rule::kBeforeRead;
}

std::string describe(const Dispatch& dispatch, const Race& race, const Record& earlier,
                     const Record& current, bool is_lds, std::string_view where) {
  const std::string_view counter =
      earlier.counter == Counter::None
          ? "any counter"
          : Counters(*dispatch.machine().target.processor).name(earlier.counter);
  const std::string_view comfort = race.is_repeated ? ", though the value stays the same" : "";
  if (race.disorder == Disorder::OwnInFlight) {
    const std::string_view copy = earlier.writes() ? "load into LDS" : "store from LDS";
    return strformat("{} is {} while a {} may still be {} it on {}{}", where,
                     current.writes() ? "overwritten" : "read",
                     is_lds ? copy : "store by another unit",
                     earlier.writes() ? "writing" : "reading", counter, comfort);
  }
  return strformat("this {} {}, which {} {}, and {}{}", verb_of(current), where,
                   wave_of(dispatch, earlier, current), verb_of(earlier),
                   reason_of(race.disorder, earlier.workgroup == current.workgroup, counter),
                   comfort);
}

}  // namespace wavesmith::execute
