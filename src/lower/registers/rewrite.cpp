#include "lower/registers/rewrite.h"

#include <algorithm>

#include "codec/registers.h"
#include "lower/code.h"
#include "lower/registers/constraints.h"

namespace wavesmith::lower {
namespace {

template <typename Visit>
void for_each_named(const FunctionDeclaration& declaration, const Item& item, Visit visit) {
  if (!item.has_names()) return;
  const NamedStatements& statements = declaration.statements;
  for (const std::span<const Argument> arguments :
       {statements.operands(item.detail, false), statements.list(item.detail),
        statements.operands(item.detail, true)}) {
    for (const Argument& argument : arguments) {
      if (argument.is_named()) visit(element_of(argument), argument.dwords);
    }
  }
}

void encode(const FunctionDeclaration& declaration, Item& item) {
  Statements statements;
  declaration.statements.load(item.detail, statements);
  for (Arguments* arguments : {&statements.first.arguments, &statements.second.arguments}) {
    for (const std::span<Argument> list :
         {std::span<Argument>(arguments->positional), std::span<Argument>(arguments->list)}) {
      for (Argument& argument : list) {
        if (!argument.is_named()) continue;
        argument.value = code_of(*declaration.target.processor,
                                 declaration.names.place_of(element_of(argument)));
      }
    }
  }
  ParsedInstruction parsed;
  encode_statements(declaration.target, item.where, statements, parsed);
  item.instruction = parsed.instruction;
  item.fixup = parsed.fixup;
}

bool copies_to_itself(const FunctionDeclaration& declaration, const Item& item) {
  if (!is_input_copy(item)) return false;
  const std::span<const Argument> operands = declaration.statements.operands(item.detail, false);
  const Register place = declaration.names.place_of(element_of(operands[0]));
  return place < reg::kVgpr + code::kVectorCount &&
         code_of(*declaration.target.processor, place) == operands[1].code();
}

/// Inserts s_set_vgpr_msb. Numbered registers use the banks that the source's own s_set_vgpr_msb
/// chose, and those are restored at each branch, label and pseudo-instruction.
class BankSwitcher {
 public:
  BankSwitcher(const Routine& routine, Edits& edits) : routine_(routine), edits_(edits) {}

  void run() {
    std::vector<bool> is_target(routine_.items.size());
    for (const Item& item : routine_.items) {
      if (item.target != kNoIndex) is_target[item.target] = true;
    }
    for (Index index = 0; index < routine_.items.size(); ++index) {
      const Item& item = routine_.items[index];
      if (item.opcode() == Opcode::SSetVgprMsb) {
        stated_ = current_ = item.instruction.get(Field::Simm16) & kModeBits;
      }
      const bool leaves = item.target != kNoIndex || item.origin == Origin::Pseudo ||
                          item.instruction.shape().is(Trait::Jumps, Trait::Calls);
      edits_.insert_before(index, change_to(leaves ? stated_ : wanted_by(item)));
      const Index next = index + 1;
      if (next < is_target.size() &&
          (is_target[next] || routine_.items[next].origin == Origin::Data)) {
        edits_.insert_after(index, change_to(stated_));
      }
    }
  }

 private:
  static constexpr unsigned kModeBits = 0xff;

  /// The high byte of the immediate holds the mode before it, for a trap handler.
  Instructions change_to(unsigned mode) {
    const unsigned old = std::exchange(current_, mode);
    if (old == mode) return {};
    return {build(routine_.target, Opcode::SSetVgprMsb, old << 8 | mode)};
  }

  unsigned wanted_by(const Item& item) const {
    unsigned mode = current_;
    for (const bool second : {false, true}) {
      const Form* form = second ? item.instruction.second : item.instruction.form;
      if (form == nullptr) break;
      for (const Operand& operand : form->shape().positional()) {
        const bool is_vgpr = operand.kind == OperandKind::Register &&
                             code::is_vgpr(item.instruction.register_code(operand));
        if (!is_vgpr || operand.field == Field::Scale0 || operand.field == Field::Scale1) continue;
        const BitField bits{
            static_cast<uint8_t>(2 * operand_position(form->shape(), operand.field)), 2};
        mode = bits.with(mode, named_bank(item, operand, second).value_or(bits.get(stated_)));
      }
    }
    return mode;
  }

  std::optional<unsigned> named_bank(const Item& item, const Operand& operand, bool second) const {
    if (!item.has_names()) return std::nullopt;
    const Argument* argument = argument_for(*routine_.declaration, item, operand.field, second);
    if (argument == nullptr || !argument->is_named()) return std::nullopt;
    return (routine_.declaration->names.place_of(element_of(*argument)) - reg::kVgpr) /
           code::kVectorCount;
  }

  const Routine& routine_;
  Edits& edits_;
  unsigned stated_ = 0;
  unsigned current_ = 0;
};

}  // namespace

void rewrite_names(Routine& routine, Context& context) {
  FunctionDeclaration& declaration = *routine.declaration;
  Edits edits;
  for (Index index = 0; index < routine.items.size(); ++index) {
    Item& item = routine.items[index];
    if (!item.has_names()) continue;
    try {
      encode(declaration, item);
    } catch (const SourceError& error) {
      context.messages.error(error.where(), error.what());
    }
    if (copies_to_itself(declaration, item)) edits.remove(index);
  }
  for (Pseudo& pseudo : declaration.pseudos) {
    for (RegisterRange* operand : {&pseudo.data, &pseudo.source}) {
      if (operand->element != kNoIndex)
        operand->first = declaration.names.place_of(operand->element);
    }
  }
  if (routine.target.has(Feature::Vgprs1024)) BankSwitcher(routine, edits).run();
  edits.apply(routine);
}

PlacedNames names_in(const FunctionDeclaration& declaration, const Item& item) {
  const Names& names = declaration.names;
  PlacedNames found;
  const auto add = [&](Index element, unsigned count) {
    if (names.tuple_of(element).place == reg::kNone || names.name_of(element) == nullptr) return;
    PlacedName placed = names.part_of(element, count);
    if (std::ranges::count(found, placed) == 0) found.push_back(std::move(placed));
  };
  for_each_named(declaration, item, [&](Index first, unsigned count) {
    // One load may fill several arguments.
    for (Index element = first; element < first + count;) {
      const Name* name = names.name_of(element);
      const Index end =
          name == nullptr ? element + 1 : std::min(first + count, name->first + name->count);
      add(element, end - element);
      element = end;
    }
  });
  return found;
}

std::vector<Index> elements_behind(const FunctionDeclaration& declaration, const Item& item,
                                   Register number) {
  std::vector<Index> found;
  for_each_named(declaration, item, [&](Index element, unsigned count) {
    const Register first = declaration.names.place_of(element);
    if (number >= first && number < first + count) found.push_back(element + (number - first));
  });
  return found;
}

}  // namespace wavesmith::lower
