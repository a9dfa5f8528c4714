// The columns of the hazard table. A trigger instruction leaves some registers unsafe, and a victim
// must not access them until a certain distance has passed.
#pragma once

#include "analysis/hazards/kinds.h"

namespace wavesmith::analysis::hazard {

/// Targets that have `since` and lack `before`.
struct TargetRange {
  Feature since;
  std::optional<Feature> before;
  bool (*condition)(const Target&) = nullptr;

  bool includes(const Target& target) const {
    return target.has(since) && !(before && target.has(*before)) &&
           (condition == nullptr || condition(target));
  }
};

/// Selects some of an instruction's accesses. The default matches the instruction as a whole.
struct AccessFilter {
  /// Bits of `fields` for the implicit registers.
  static constexpr uint64_t kImplicitVcc = uint64_t{1} << 62;
  static constexpr uint64_t kImplicitOthers = uint64_t{1} << 63;

  Register first = 0;
  Register end = 0;
  bool read = false;
  bool written = false;
  uint64_t fields = UINT64_MAX;

  constexpr bool empty() const { return first == end; }

  constexpr AccessFilter as(uint64_t only_fields) const {
    return {first, end, read, written, only_fields};
  }

  bool includes(const Access& access) const {
    if (!(read && access.reads) && !(written && access.writes)) return false;
    if (access.first >= end || access.end() <= first) return false;
    if (!access.implicit) return (fields & set_of(access.field)) != 0;
    return (fields & (access.first == reg::kVcc ? kImplicitVcc : kImplicitOthers)) != 0;
  }
};

/// The registers of s_setreg and s_getreg, numbered after all others.
inline constexpr AccessFilter kHardwareRegister = {reg::kCount, reg::kCount + 64};

/// Matches the instructions on one side of a hazard.
struct InstructionPattern {
  Kinds kinds;
  AccessFilter registers;
  Kinds except;

  bool may_be(Kinds instruction) const {
    const bool writes_scalar = registers.written && !registers.read && registers.end <= reg::kScc;
    return instruction.has(kinds) && !instruction.has(except) &&
           (!writes_scalar || instruction.has(Kind::WritesScalar));
  }
};

/// A trigger and a victim, as passed to a function that computes their distance.
struct HazardPair {
  const Function& function;
  Index trigger;
  Index victim;
  Kinds trigger_kinds;
  Kinds victim_kinds;
  Access unsafe;             ///< The trigger's registers.
  Access touched;            ///< The victim's operand that overlaps them.
  unsigned elapsed;          ///< In the rule's unit.
  unsigned transcendentals;  ///< Between the two, counted up to two.
};

/// What a distance is counted in.
enum class Unit : uint8_t { WaitStates, Valus, Never };

struct Distance {
  Unit unit = Unit::Never;  ///< By default, no distance is enough.
  uint8_t most = 1;

  /// For a distance that depends on the two instructions. It may also refine the trigger or
  /// register.
  unsigned (*measure)(HazardPair&) = nullptr;
};

/// What to insert before the victim.
enum class Remedy : uint8_t {
  Nops,
  VectorNops,
  AnyValu,
  AnySalu,
  WaitStores,
  WaitVmVsrc,
  WaitVaVdst,
  WaitVaSdst,
  WaitVaVcc,
  WaitSaSdst,
};

/// True for a remedy that is repeated until the distance is reached.
constexpr bool is_padding(Remedy remedy) { return remedy <= Remedy::VectorNops; }
constexpr bool is_wait(Remedy remedy) { return remedy >= Remedy::WaitStores; }

/// The first instruction of a three-instruction hazard. It marks registers, and a trigger counts
/// only on marked ones.
struct Precondition {
  InstructionPattern pattern;
  Kinds ended_by;
  bool by_pairs = false;  ///< Marks the other half of an aligned pair too.
  bool used_up = false;   ///< A write clears the mark.
};

/// The evidence for a rule, from strongest to weakest.
enum class Evidence : uint8_t {
  Documented,  ///< AMD's guide, or a hardware bug whose condition is published.
  Replay,      ///< Documented, but applies only with xnack on.
  Llvm,        ///< llc pads it; AMD's guide does not ask for that.
  Reported,    ///< A fault has been reported, and llc does not always pad it.
  Precaution,  ///< llc pads it, though it cannot produce a wrong value.
};

struct Rule {
  /// With xnack known to be on, a Replay rule counts as Documented.
  Evidence source_on(const Target& target) const {
    return source == Evidence::Replay && target.xnack == Setting::On ? Evidence::Documented
                                                                     : source;
  }

  std::string_view name;  ///< Rows that differ only in detail share one.
  TargetRange scope;
  InstructionPattern trigger;
  InstructionPattern victim;
  Distance distance;
  Remedy remedy = Remedy::Nops;
  Kinds ended_by;  ///< Kinds that end the hazard, besides a wait that is its remedy.
  InstructionPattern released_by;  ///< Ends it too, for conditions that kinds alone cannot express.
  const Precondition* precondition = nullptr;
  std::string_view note;  ///< Appended to the message.

  Evidence source = Evidence::Documented;

  /// The hazard ends when SALU overwrites the registers, since the trigger's value is then dead.
  bool ends_if_replaced = false;
};

/// At most 64 apply to any one target, so that they fit in a RuleSet.
std::span<const Rule> rules();

}  // namespace wavesmith::analysis::hazard
