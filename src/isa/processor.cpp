#include "isa/processor.h"

#include "support/error.h"
#include "support/spelling.h"

namespace wavesmith {
namespace {

struct OldName {
  PaddedText<16> name;
  uint8_t processor;
};

#include "generated/processors.inc"

}  // namespace

std::span<const Processor> processors() { return kProcessors; }

const Processor* find_processor(std::string_view name) {
  for (const Processor& processor : kProcessors) {
    if (processor.name() == name) return &processor;
  }
  for (const OldName& old : kOldNames) {
    if (old.name.view() == name) return &kProcessors[old.processor];
  }
  return nullptr;
}

const Processor& processor_named(std::string_view name) {
  if (const Processor* processor = find_processor(name)) return *processor;
  NearestName nearest(name);
  for (const Processor& processor : kProcessors) nearest.consider(processor.name());
  for (const OldName& old : kOldNames) nearest.consider(old.name.view());
  fail("unknown processor '{}'{}", name, nearest.hint());
}

const Processor* find_processor_by_machine(unsigned elf_machine) {
  for (const Processor& processor : kProcessors) {
    if (processor.elf_machine == elf_machine) return &processor;
  }
  return nullptr;
}

}  // namespace wavesmith
