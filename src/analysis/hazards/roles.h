// For each instruction of a function, the hazard rules that it can trigger, be the victim of, or
// end. Computed once and shared by all searches.
#pragma once

#include <bit>

#include "analysis/hazards/rules.h"

namespace wavesmith::analysis::hazard {

/// One bit for each of Roles::rules().
using RuleSet = uint64_t;

constexpr RuleSet rule_bit(unsigned rule) { return RuleSet{1} << rule; }

template <typename Visit>
void for_each_rule(RuleSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<unsigned>(std::countr_zero(set)));
}

/// The rules that an instruction takes part in. Instructions of the same kinds share one.
struct Role {
  Kinds kinds;
  RuleSet trigger = 0;
  RuleSet victim = 0;
  RuleSet ends = 0;
  RuleSet may_release = 0;
};

class Roles {
 public:
  explicit Roles(const Function& function);

  const Role& operator[](Index step) const { return distinct_[indices_[step]]; }
  Role role_of(Kinds kinds) const;

  const Function& function() const { return function_; }
  std::span<const Rule* const> rules() const { return rules_; }
  std::span<const Precondition* const> preconditions() const { return preconditions_; }
  size_t precondition_slot(const Rule& rule) const;

  /// The rules that have a possible victim in this function. The rest can be skipped.
  RuleSet with_victims() const { return with_victims_; }

 private:
  const Function& function_;
  std::vector<const Rule*> rules_;
  std::vector<const Precondition*> preconditions_;
  std::vector<Role> distinct_;     ///< A function has few combinations of kinds.
  std::vector<uint16_t> indices_;  ///< For each instruction, its index in `distinct_`.
  RuleSet with_victims_ = 0;
};

}  // namespace wavesmith::analysis::hazard
