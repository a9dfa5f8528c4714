// Functions are paired by name, and their instructions are aligned as by a diff. An old finding
// then cancels at most one new one, of the same rule and at the same instructions. Totals are never
// compared, so fixing one fault does not hide a new one.
#include "check/baseline.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "support/alignment.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Index;
using analysis::kNoIndex;

uint64_t hash_of(const void* data, size_t size) { return XXH3_64bits(data, size); }

Fingerprint fingerprint_of(const analysis::ProgramCode& code, const program::Routine& routine) {
  Fingerprint fingerprint{.name = std::string(routine.name)};
  const analysis::Function function = code.decode(routine);
  for (const analysis::DecodedInstruction& step : function.steps) {
    const auto opcode = static_cast<uint64_t>(step.opcode());
    const ByteView bytes = step.instruction.bytes();
    // Ignore a branch's offset, which changes when the code that it skips does.
    const bool holds_distance = step.operation().action == Action::Branch;
    fingerprint.offsets.push_back(routine.offset - routine.symbol_offset + step.offset);
    fingerprint.instructions.push_back(holds_distance ? opcode
                                                      : hash_of(bytes.data(), bytes.size()));
    fingerprint.opcodes.push_back(opcode);
  }
  return fingerprint;
}

void add_fingerprints(const program::Program& program, const Options& options,
                      CheckedObject& object) {
  object.processor = program.target().processor->name();
  object.target = program.target().id();
  const std::span<const program::Routine> routines = program.routines();
  std::vector<bool> has_faults(routines.size());
  for (const Fault& fault : object.faults) {
    if (fault.victim.routine < routines.size()) has_faults[fault.victim.routine] = true;
  }
  const analysis::ProgramCode code(program, options.max_code_size);
  for (size_t index = 0; index < routines.size(); ++index) {
    object.functions.push_back(has_faults[index] ? fingerprint_of(code, routines[index])
                                                 : Fingerprint{std::string(routines[index].name)});
  }
}

/// A function of the old or new version. Findings outside any function share one extra entry.
struct Entry {
  const CheckedObject* object;
  const Fingerprint* fingerprint;
  std::vector<const Fault*> faults;
  const Entry* twin = nullptr;
};

std::vector<Entry> list_entries(std::span<const CheckedObject> objects, const Fingerprint& rest) {
  std::vector<Entry> entries;
  for (const CheckedObject& object : objects) {
    const size_t first = entries.size();
    for (const Fingerprint& fingerprint : object.functions)
      entries.push_back({&object, &fingerprint});
    entries.push_back({&object, &rest});
    for (const Fault& fault : object.faults) {
      const size_t routine = std::min<size_t>(fault.victim.routine, object.functions.size());
      entries[first + routine].faults.push_back(&fault);
    }
  }
  return entries;
}

/// Pairs entries with equal keys, in order. An entry with an empty key stays unpaired.
void pair_by(std::span<Entry> before, std::span<Entry> after, std::string (*key_of)(const Entry&)) {
  std::multimap<std::string, Entry*> waiting;
  for (Entry& entry : before) {
    if (entry.twin == nullptr) waiting.emplace(key_of(entry), &entry);
  }
  for (Entry& entry : after) {
    const std::string key = entry.twin == nullptr ? key_of(entry) : "";
    const auto found = waiting.lower_bound(key);
    if (key.empty() || found == waiting.end() || found->first != key) continue;
    entry.twin = found->second;
    found->second->twin = &entry;
    waiting.erase(found);
  }
}

/// If one old and one new function remain for a processor, treats them as renamed and edited.
void pair_last(std::span<Entry> before, std::span<Entry> after) {
  std::map<std::string_view, std::array<std::vector<Entry*>, 2>> left;
  for (Entry& entry : before) {
    if (entry.twin == nullptr) left[entry.object->processor][0].push_back(&entry);
  }
  for (Entry& entry : after) {
    if (entry.twin == nullptr) left[entry.object->processor][1].push_back(&entry);
  }
  for (const auto& [processor, sides] : left) {
    if (sides[0].size() == 1 && sides[1].size() == 1) sides[1][0]->twin = sides[0][0];
  }
}

std::string code_key(const Entry& entry, const std::vector<uint64_t>& code, std::string_view name) {
  if (code.empty()) return {};
  return strformat("{} {} {}", entry.object->processor,
                   hash_of(code.data(), code.size() * sizeof(uint64_t)), name);
}

void pair_functions(std::span<Entry> before, std::span<Entry> after) {
  // Several objects of a fat binary may have a function of the same name, so pair unchanged ones
  // first.
  pair_by(before, after, [](const Entry& e) {
    return code_key(e, e.fingerprint->instructions, e.fingerprint->name);
  });
  pair_by(before, after,
          [](const Entry& e) { return e.object->target + " " + e.fingerprint->name; });
  pair_by(before, after,
          [](const Entry& e) { return e.object->processor + " " + e.fingerprint->name; });
  pair_by(before, after, [](const Entry& e) { return code_key(e, e.fingerprint->opcodes, ""); });
  pair_last(before, after);
}

/// The words of a remedy without its numbers: which counters it waits for.
std::set<std::string_view> words_of(std::string_view remedy) {
  std::set<std::string_view> words;
  while (!remedy.empty()) {
    const std::string_view word = remedy.substr(0, remedy.find_first_of(" \n()0123456789"));
    if (!word.empty()) words.insert(word);
    remedy.remove_prefix(std::min(word.size() + 1, remedy.size()));
  }
  return words;
}

/// Cycles are an estimate that any nearby edit shifts a little, so small drops are ignored.
bool has_clearly_fewer_cycles(const Fault& before, const Fault& after) {
  return before.cycles && after.cycles && *after.cycles < *before.cycles - *before.cycles / 4;
}

bool is_worse(const Fault& before, const Fault& after) {
  if (after.severity != before.severity) return after.severity > before.severity;
  if (has_clearly_fewer_cycles(before, after)) return true;
  if (before.shortfall != 0 || after.shortfall != 0) return after.shortfall > before.shortfall;
  return !std::ranges::includes(words_of(before.remedy), words_of(after.remedy));
}

/// For each instruction of one version, its counterpart in the other, or kNoIndex.
struct Alignment {
  Alignment(alignment::Items before, alignment::Items after)
      : forward(before.size(), kNoIndex), backward(after.size(), kNoIndex) {
    for (const alignment::Pair& pair : alignment::common_subsequence(before, after)) {
      forward[pair.before] = static_cast<Index>(pair.after);
      backward[pair.after] = static_cast<Index>(pair.before);
    }
  }

  std::vector<Index> forward;
  std::vector<Index> backward;
};

/// Compares the findings of two versions of a function.
class Comparison {
 public:
  Comparison(const Entry& before, const Entry& after)
      : exact_(before.fingerprint->instructions, after.fingerprint->instructions),
        loose_(before.fingerprint->opcodes, after.fingerprint->opcodes),
        before_(locate(before, exact_.forward)),
        after_(locate(after, exact_.backward)) {}

  void collect_old(std::set<const Fault*>& old) && {
    // Match unchanged instructions first, then moved ones, then those with an edited operand.
    for (const auto victims : {Match::InPlace, Match::Moved, Match::Edited}) {
      for (const auto causes : {Match::InPlace, Match::Moved, Match::Edited})
        match(victims, causes);
    }
    match(Match::InPlace, Match::Any);
    for (const Located& located : after_) {
      if (located.twin != nullptr && !is_worse(*located.twin, *located.fault)) {
        old.insert(located.fault);
      }
    }
  }

 private:
  enum class Match : uint8_t { InPlace, Moved, Edited, Any };

  struct InstructionRef {
    Index index = kNoIndex;  ///< kNoIndex if the finding has no such instruction.
    uint64_t bits = 0;
    bool stayed = true;
  };

  struct Located {
    const Fault* fault;
    InstructionRef victim;
    InstructionRef cause;
    const Fault* twin = nullptr;
  };

  using Key = std::tuple<std::string_view, uint64_t, uint64_t, std::string_view>;

  static std::vector<Located> locate(const Entry& entry, const std::vector<Index>& likes) {
    const Fingerprint& fingerprint = *entry.fingerprint;
    const auto spot = [&](const Place& place) {
      const auto found = std::ranges::lower_bound(fingerprint.offsets, place.offset);
      if (place.instruction.empty() || found == fingerprint.offsets.end()) return InstructionRef();
      const auto index = static_cast<Index>(found - fingerprint.offsets.begin());
      return InstructionRef{index, fingerprint.instructions[index], likes[index] != kNoIndex};
    };
    std::vector<Located> located;
    located.reserve(entry.faults.size());
    for (const Fault* fault : entry.faults) {
      located.push_back(
          {fault, spot(fault->victim), fault->cause ? spot(*fault->cause) : InstructionRef()});
    }
    return located;
  }

  /// A key that is equal for matching instructions of the two versions; nothing if there is no
  /// match.
  std::optional<uint64_t> identity(const InstructionRef& spot, Match match, bool is_old) const {
    if (spot.index == kNoIndex) return kNoIndex;
    if (match == Match::Moved) return spot.bits;
    const Alignment& alignment = match == Match::InPlace ? exact_ : loose_;
    const Index like = (is_old ? alignment.forward : alignment.backward)[spot.index];
    if (like == kNoIndex) return std::nullopt;
    return is_old ? like : spot.index;
  }

  std::optional<Key> key_of(const Located& located, Match victims, Match causes,
                            bool is_old) const {
    // Code that repeats has many findings that look alike, and only their places tell them apart.
    const bool stayed = located.victim.stayed && located.cause.stayed;
    if (located.twin != nullptr || (stayed && victims != Match::InPlace)) return std::nullopt;
    const std::optional<uint64_t> victim = identity(located.victim, victims, is_old);
    const Fault& fault = *located.fault;
    if (causes == Match::Any) {
      // If several paths cause a fault in one register, a rule may name any of their causes.
      if (!victim || !stayed || !fault.cause || fault.subject.empty()) return std::nullopt;
      return Key{fault.rule, *victim, hash_of(fault.subject.data(), fault.subject.size()),
                 fault.remedy};
    }
    const std::optional<uint64_t> cause = identity(located.cause, causes, is_old);
    if (!victim || !cause) return std::nullopt;
    // A finding about sizes or symbols is identified only by its message.
    const bool needs_words = !fault.cause && fault.remedy.empty();
    return Key{fault.rule, *victim, *cause, needs_words ? fault.message : std::string_view()};
  }

  void match(Match victims, Match causes) {
    std::multimap<Key, Located*> waiting;
    for (Located& located : before_) {
      if (const auto key = key_of(located, victims, causes, true)) waiting.emplace(*key, &located);
    }
    for (Located& located : after_) {
      const std::optional<Key> key = key_of(located, victims, causes, false);
      const auto found = key ? waiting.lower_bound(*key) : waiting.end();
      if (found == waiting.end() || found->first != key) continue;
      located.twin = found->second->fault;
      found->second->twin = located.fault;
      waiting.erase(found);
    }
  }

  Alignment exact_;
  Alignment loose_;  ///< By opcodes alone.
  std::vector<Located> before_;
  std::vector<Located> after_;
};

}  // namespace

CheckedObject check_member(const std::string& file, const container::Member& member,
                           const container::Selection& selection, const Options& options,
                           Fingerprints fingerprints) {
  const auto program = program::Program::read(member.bytes, program::Detail::Resources);
  Options on_its_threads = options;
  on_its_threads.threads = member.threads;
  CheckedObject object{.origin = {file, member.place()},
                       .faults = check_program(program, on_its_threads).faults};
  keep_wanted(object.faults, [&](std::string_view name) { return selection.wants_kernel(name); });
  if (fingerprints == Fingerprints::Yes) add_fingerprints(program, options, object);
  return object;
}

CheckedObject take_for_comparison(const std::string& file, SourceOutcome& outcome,
                                  const Options& options) {
  CheckedObject object{.origin = {file}, .faults = std::exchange(outcome.faults, {})};
  if (outcome.assembly.succeeded && outcome.target) {
    const program::Program program(outcome.assembly.object, program::Detail::Resources,
                                   &*outcome.target);
    add_fingerprints(program, options, object);
  }
  return object;
}

void keep_regressions(std::span<const CheckedObject> before, std::span<CheckedObject> after) {
  const Fingerprint rest{.name = std::string(1, '\0')};  // No symbol has that name.
  std::vector<Entry> old_entries = list_entries(before, rest);
  std::vector<Entry> new_entries = list_entries(after, rest);
  pair_functions(old_entries, new_entries);
  std::set<const Fault*> old;
  for (const Entry& entry : new_entries) {
    if (entry.twin == nullptr || entry.faults.empty() || entry.twin->faults.empty()) continue;
    Comparison(*entry.twin, entry).collect_old(old);
  }
  for (CheckedObject& object : after) {
    std::vector<Fault> kept;
    for (Fault& fault : object.faults) {
      if (!old.contains(&fault)) kept.push_back(std::move(fault));
    }
    object.faults = std::move(kept);
  }
}

void keep_new_warnings(std::span<const Diagnostic> before, std::vector<Diagnostic>& after) {
  std::map<std::string_view, size_t> counts;
  for (const Diagnostic& diagnostic : before) ++counts[diagnostic.message];
  std::erase_if(after, [&](const Diagnostic& diagnostic) {
    const auto found = counts.find(diagnostic.message);
    if (diagnostic.severity == Severity::Error || found == counts.end() || found->second == 0) {
      return false;
    }
    --found->second;
    return true;
  });
}

}  // namespace wavesmith::check
