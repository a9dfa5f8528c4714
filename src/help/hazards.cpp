#include "help/hazards.h"

#include <algorithm>

#include "analysis/hazards/remedies.h"
#include "help/operands.h"
#include "help/page.h"
#include "support/format.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::help {
namespace {

using namespace analysis::hazard;
using analysis::Access;
using analysis::Function;
namespace reg = analysis::reg;

/// A sample of a form, as a function of one instruction.
struct Specimen {
  Specimen(const Target& target, const Form& form);

  bool can_be(const InstructionPattern& pattern) const {
    const AccessFilter& wanted = pattern.registers;
    if (!pattern.may_be(kinds)) return false;
    return wanted.empty() || wanted.first == kHardwareRegister.first ||
           std::ranges::any_of(accesses, [&](const Access& each) { return wanted.includes(each); });
  }

  Function function;
  Kinds kinds;
  std::vector<Access> accesses;  ///< Each operand as all the registers that it could name.
};

Specimen::Specimen(const Target& target, const Form& form)
    : function(target, {}, {{.instruction = sample_of(form)}}),
      kinds(kinds_of(function, function.steps[0])) {
  for (const Access& access : function.accesses(0)) {
    const Operand* operand = access.implicit ? nullptr : form.shape().find(access.field);
    if (operand == nullptr || operand->bits.stored == 0) {
      accesses.push_back(access);
      continue;
    }
    const auto add = [&](OperandFlag flag, analysis::Register first, uint8_t count) {
      if (!operand->is(flag)) return;
      Access& whole_file = accesses.emplace_back(access);
      whole_file.first = first;
      whole_file.count = count;
    };
    add(OperandFlag::S, 0, operand->is(OperandFlag::NoExec) ? reg::kM0 : reg::kScc);
    add(OperandFlag::V, reg::kVgpr, 1);
    add(OperandFlag::A, reg::kAgpr, 1);
  }
}

struct Need {
  const Rule* rule;
  bool is_trigger;
  unsigned distance;
  bool is_exact;
};

/// After a matrix instruction, the distance to plain VALU follows from that instruction alone.
/// Another matrix instruction needs at most as much.
Need need_of(const Rule& rule, const Specimen& specimen, bool is_trigger) {
  Need need{&rule, is_trigger, rule.distance.most, rule.distance.measure == nullptr};
  if (need.is_exact || !is_trigger || !rule.trigger.kinds.has(Kind::Mfma | Kind::Wmma)) return need;
  HazardPair hazard_pair{specimen.function, 0, 0, specimen.kinds, Kind::Valu};
  need.distance = rule.distance.measure(hazard_pair);
  need.is_exact = rule.victim.may_be(Kind::Valu);
  if (specimen.kinds.has(Kind::MfmaF64) && rule.victim.may_be(Kind::Vmem)) {
    hazard_pair.victim_kinds = Kind::Vmem;
    const unsigned to_memory = rule.distance.measure(hazard_pair);
    need.is_exact &= to_memory == need.distance;
    need.distance = std::max(need.distance, to_memory);
  }
  return need;
}

/// Of the rows that share a name, the longest distance stands for all.
void merge(const Need& need, std::vector<Need>& needs) {
  const auto known = std::ranges::find_if(needs, [&](const Need& other) {
    return other.rule->name == need.rule->name && other.is_trigger == need.is_trigger;
  });
  if (known == needs.end()) return needs.push_back(need);
  known->is_exact &= need.is_exact && need.distance == known->distance;
  known->distance = std::max(known->distance, need.distance);
}

std::string words_for(const Target& target, const Need& need) {
  const Rule& rule = *need.rule;
  if (rule.source == Evidence::Replay) return "s_nop 0";
  if (!is_padding(rule.remedy)) {
    return instructions_text(target, instructions_for(target, rule.remedy, 1));
  }
  return (need.is_exact ? "" : "up to ") +
         counted(need.distance, rule.remedy == Remedy::Nops ? "wait state" : "VALU instruction");
}

}  // namespace

std::vector<HazardHelp> hazards_of(const Target& target, std::span<const Form* const> forms) {
  std::vector<Need> needs;
  for (const Form* form : forms) {
    const Specimen specimen(target, *form);
    for (const Rule& rule : rules()) {
      if (!rule.scope.includes(target) || rule.source == Evidence::Precaution) continue;
      for (const bool is_trigger : {true, false}) {
        if (!specimen.can_be(is_trigger ? rule.trigger : rule.victim)) continue;
        const Need need = need_of(rule, specimen, is_trigger);
        if (need.distance != 0) merge(need, needs);
      }
    }
  }
  std::vector<HazardHelp> hazards;
  for (const bool is_trigger : {true, false}) {
    for (const Need& need : needs) {
      if (need.is_trigger != is_trigger) continue;
      hazards.push_back({need.rule->name, is_trigger, words_for(target, need)});
    }
  }
  return hazards;
}

}  // namespace wavesmith::help
