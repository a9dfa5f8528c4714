#include "lower/routine.h"

#include <algorithm>

namespace wavesmith::lower {
namespace {

using analysis::DecodedInstruction;

/// Any nonzero address will do: the analyses treat zero as unresolved.
constexpr analysis::Address kStart = 256;

bool mentions_location_counter(const Expr& tree) {
  if (tree.op == Operator::Symbol) return tree.symbol->name == ".";
  for (const Expr* operand = tree.first; operand != nullptr; operand = operand->next) {
    if (mentions_location_counter(*operand)) return true;
  }
  return false;
}

std::vector<DecodedInstruction> steps_of(const Routine& routine) {
  std::vector<DecodedInstruction> steps;
  steps.reserve(routine.items.size());
  uint32_t offset = 0;
  for (const Item& item : routine.items) {
    steps.push_back({.instruction = item.instruction, .offset = offset, .target = item.target});
    offset += item.instruction.size + (item.is_before_data ? sizeof(uint32_t) : 0);
  }
  return steps;
}

}  // namespace

bool FunctionDeclaration::has(Pseudo::Kind kind) const {
  return std::ranges::find(pseudos, kind, &Pseudo::kind) != pseudos.end();
}

bool Item::is_symbolic() const {
  return fixup.kind != FixupKind::None && !mentions_location_counter(*fixup.value);
}

RoutineFlow::RoutineFlow(const Routine& routine, ExpressionContext& expressions)
    : routine_(routine),
      expressions_(expressions),
      function_(routine.target,
                {.address = kStart,
                 .is_kernel = routine.is_kernel,
                 .resolver = this,
                 .is_callable = routine.is_callable},
                steps_of(routine)) {}

std::optional<uint32_t> RoutineFlow::literal(analysis::Address place, uint32_t stored) const {
  const std::vector<DecodedInstruction>& steps = function_.steps;
  const auto after =
      std::ranges::upper_bound(steps, place - kStart, {}, &DecodedInstruction::offset);
  const OperandFixup& fixup = routine_.items[after - steps.begin() - 1].fixup;
  if (fixup.kind == FixupKind::None) return stored;
  const Reduced value = expressions_.reduce({0, fixup.value});
  if (!value.is_absolute() || value.uses_layout) return std::nullopt;
  return static_cast<uint32_t>(value.constant);
}

}  // namespace wavesmith::lower
