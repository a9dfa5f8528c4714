// Applies instructions to a scoreboard one by one, and reports missing waits. `check` runs it along
// every path of a function, and `run` along the path that a wave takes.
#pragma once

#include <optional>
#include <span>

#include "analysis/scoreboard.h"

namespace wavesmith::analysis {

namespace wait_rule {
inline constexpr std::string_view kBeforeRead = "wait-before-read";
inline constexpr std::string_view kBeforeWrite = "wait-before-write";
inline constexpr std::string_view kForSource = "wait-for-source";
inline constexpr std::string_view kFlat = "wait-flat";
inline constexpr std::string_view kExpertMode = "wait-expert-mode";
}  // namespace wait_rule

struct IssuedInstruction {
  const Instruction& instruction;
  std::span<const Access> accesses;
  CounterEvents events;
  Index owner;  ///< Identifies it in claims and findings.

  // Worst cases by default. The emulator sets the real values.
  uint64_t lanes = UINT64_MAX;  ///< The active lanes.
  bool may_reach_lds = true;    ///< This and the next are for flat accesses.
  bool may_reach_memory = true;
};

/// The wait that an instruction lacks, and the first claim that requires it.
struct MissingWait {
  void add(const RegisterClaim& other, Register where, std::string_view its_use);

  Wait wait;
  RegisterClaim claim;
  Register subject = reg::kNone;
  std::string_view use;  ///< What is done to the subject, such as "read".
};

std::string_view rule_of(const MissingWait& missing);

constexpr bool is_expert_counter(Counter counter) {
  return counter == Counter::VectorResult || counter == Counter::MemorySource;
}

class WaitTracker {
 public:
  explicit WaitTracker(const Target& target) : target_(target), counters_(*target.processor) {}

  const Counters& counters() const { return counters_; }

  /// Call it before `issue`. If a wait is missing, the scoreboard continues as if it were there.
  std::optional<MissingWait> admit(const IssuedInstruction& issued, Scoreboard& board) const;

  /// Adds the instruction to its queues, and makes its claims.
  void issue(const IssuedInstruction& issued, Scoreboard& board) const;

  /// The message for a missing wait, shared by `check` and `run`.
  std::string explain(const MissingWait& missing) const;

 private:
  bool lands_after(const IssuedInstruction& issued, const RegisterClaim& claim) const;
  bool conflicts(const IssuedInstruction& issued, const Access& access,
                 const RegisterClaim& claim) const;
  void enqueue(CounterEvent event, Scoreboard& board) const;
  void issue_in_expert_mode(const IssuedInstruction& issued, Scoreboard& board) const;

  const Target& target_;
  Counters counters_;
};

}  // namespace wavesmith::analysis
