// Checks a program's functions against the calling conventions. Callees go first, so that a caller
// is checked against what they really clobber.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

#include "analysis/conventions/contract.h"
#include "analysis/program_code.h"
#include "check/rules/finding.h"

namespace wavesmith::check {

/// The conventions that `.function` and `call` declare. A code object does not record them.
struct StatedConventions {
  std::map<std::string, Convention, std::less<>> functions;
  std::map<std::pair<uint32_t, uint64_t>, Convention> calls;  ///< By section and offset.
};

class ConventionChecker {
 public:
  using Report = std::function<void(analysis::Index routine, const analysis::Function&, Findings)>;

  /// The caller must append each routine's entry to `usage` before visiting it.
  ConventionChecker(const analysis::ProgramCode& code, const StatedConventions& stated,
                    const std::vector<analysis::OwnUsage>& usage, Report report);

  /// Call it for each routine in order. Most need only a quick test, and compilers put callees
  /// first, so few are decoded again.
  void visit(analysis::Index routine, const analysis::Function& function);

  void finish();

 private:
  using Index = analysis::Index;

  enum class Progress : uint8_t { Waiting, Started, Done };

  struct Node {
    bool is_suspect = false;
    bool is_called = false;
    bool is_ready = false;  ///< It does not depend on any routine still to be visited.
    Progress progress = Progress::Waiting;
    std::unique_ptr<analysis::CallEffects> effects;  ///< Null if no path is known to return.
  };

  analysis::CalleeContract contract_of(Index routine) const;
  std::vector<Index> callees_of(Index routine) const;
  const analysis::CallEffects& assumed(const analysis::CalleeContract& callee);
  const analysis::CallEffects* stated_callee(Index caller,
                                             const analysis::DecodedInstruction& step);
  analysis::CallEffects unfollowed_callee(Index caller, const analysis::Function& function);
  analysis::Call resolve(const analysis::Function& function, Index step,
                         analysis::Address destination);
  std::vector<analysis::Call> find_calls(Index routine, const analysis::Function& function);
  void check_from(Index root);
  void check_routine(Index routine, const analysis::Function& function);

  const analysis::ProgramCode& code_;
  const program::Program& program_;
  const StatedConventions& stated_;
  const std::vector<analysis::OwnUsage>& usage_;
  Report report_;
  analysis::CalleeContract usual_;
  analysis::RegisterSet usually_kept_;
  std::vector<Node> nodes_;
  bool has_unfollowed_calls_ = false;
  /// The effects of an unresolved call in the current routine.
  std::optional<analysis::CallEffects> unfollowed_;
  std::unordered_map<analysis::Address, Index> starts_;
  /// Keyed by convention, and whether it is declared.
  std::map<std::pair<Convention, bool>, analysis::CallEffects> assumed_;
};

std::vector<std::string_view> convention_rules();

}  // namespace wavesmith::check
