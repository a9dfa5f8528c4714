#include "codec/build.h"

#include "codec/encoder.h"
#include "codec/rules.h"
#include "support/error.h"

namespace wavesmith {

std::vector<const Form*> forms_of(const Target& target, Opcode opcode) {
  std::vector<const Form*> forms;
  for (const uint16_t name : mnemonics_of(opcode)) {
    for (const Form& form : mnemonics()[name].forms()) {
      // An alias has copies of the same forms.
      if (form.opcode == opcode && form.name_index == name && is_available(form, target)) {
        forms.push_back(&form);
      }
    }
  }
  return forms;
}

Instruction build(const Target& target, Opcode opcode, std::initializer_list<Argument> operands,
                  std::span<const ModifierArgument> modifiers) {
  Arguments arguments;
  for (const Argument& operand : operands) arguments.positional.add() = operand;
  for (const ModifierArgument& modifier : modifiers) arguments.modifiers.add() = modifier;
  Instruction instruction;
  Encoder encoder(target, instruction);
  for (const Form* form : forms_of(target, opcode)) {
    if (encoder.encode(*form, arguments)) continue;
    if (const Violation violation = check_rules(target, instruction)) {
      fail("{} (in a generated {})", violation.message, form->name().view());
    }
    return instruction;
  }
  fail("{} has no form of {} for the generated operands", target.processor->name(),
       mnemonics()[mnemonics_of(opcode).front()].text.view());
}

}  // namespace wavesmith
