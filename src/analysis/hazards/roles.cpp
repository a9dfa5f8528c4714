#include "analysis/hazards/roles.h"

#include <algorithm>

#include "analysis/hazards/remedies.h"

namespace wavesmith::analysis::hazard {

Roles::Roles(const Function& function) : function_(function) {
  for (const Rule& rule : hazard::rules()) {
    if (!rule.scope.includes(function.target)) continue;
    rules_.push_back(&rule);
    if (rule.precondition != nullptr && precondition_slot(rule) == preconditions_.size())
      preconditions_.push_back(rule.precondition);
  }
  indices_.reserve(function.steps.size());
  for (const DecodedInstruction& step : function.steps) {
    const Kinds kinds = kinds_of(function, step);
    const size_t index = std::ranges::find(distinct_, kinds, &Role::kinds) - distinct_.begin();
    if (index == distinct_.size()) with_victims_ |= distinct_.emplace_back(role_of(kinds)).victim;
    indices_.push_back(static_cast<uint16_t>(index));
  }
}

Role Roles::role_of(Kinds kinds) const {
  Role role{kinds};
  for (unsigned i = 0; i < rules_.size(); ++i) {
    const Rule& rule = *rules_[i];
    const bool is_remedy = is_wait(rule.remedy) && kinds.has(kinds_of(rule.remedy));
    if (rule.trigger.may_be(kinds)) role.trigger |= rule_bit(i);
    if (rule.victim.may_be(kinds)) role.victim |= rule_bit(i);
    if (is_remedy || kinds.has(rule.ended_by)) role.ends |= rule_bit(i);
    if (rule.released_by.may_be(kinds)) {
      (rule.released_by.registers.empty() ? role.ends : role.may_release) |= rule_bit(i);
    }
  }
  return role;
}

size_t Roles::precondition_slot(const Rule& rule) const {
  return std::ranges::find(preconditions_, rule.precondition) - preconditions_.begin();
}

}  // namespace wavesmith::analysis::hazard
