#include "codec/registers.h"

namespace wavesmith {

const NamedValue* special_register_name(const Processor& processor, unsigned code,
                                        unsigned dwords) {
  if (!code::is_scalar(code)) return name_of(NameGroup::StatusRegister, code, processor);
  if (dwords == 1 || code == code::null(processor)) {
    if (const auto* name = name_of(NameGroup::SpecialRegister, code, processor)) return name;
  } else if (dwords == 2) {
    if (const auto* name = name_of(NameGroup::RegisterPair, code, processor)) return name;
  }
  const NamedValue* trap = name_of(NameGroup::TrapRegisters, code, processor);
  if (trap == nullptr) return nullptr;
  const unsigned number = trap->number_for(code);
  return number % scalar_alignment(dwords) == 0 && trap->takes(number + dwords - 1) ? trap
                                                                                    : nullptr;
}

}  // namespace wavesmith
