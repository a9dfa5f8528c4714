#include "check/rules/entry.h"

#include <algorithm>

#include "analysis/entry.h"
#include "generated/opcodes.h"
#include "program/preloading.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Access;
using analysis::Block;
using analysis::DecodedInstruction;
using analysis::Function;
using analysis::Index;
using analysis::kNoIndex;
using analysis::Register;
using analysis::UnwrittenRead;
using program::EntryState;
using program::Input;
namespace reg = analysis::reg;

constexpr std::string_view kUnwritten = "unwritten-register";
constexpr std::string_view kPreload = "preload-entry";
constexpr std::string_view kNoEnd = "runs-off-end";
constexpr std::string_view kTrapAbi = "trap-abi";

void warn(Findings& findings, std::string_view rule, Index step, Register subject,
          std::string message) {
  findings.push_back({rule, Basis::Possible, step, kNoIndex, subject, std::move(message)});
}

/// A hint for code that reads an input from the register where earlier processors put it.
std::string_view hint_for(const Processor& processor, const EntryState& entry, Register number) {
  constexpr unsigned kAxes = 3;
  if (processor.has(Feature::ArchitectedSgprs) && number - count_sgprs(entry) < kAxes) {
    return "; the workgroup IDs are in ttmp9 and ttmp7";
  }
  if (processor.has(Feature::PackedWorkitemIds) && number > reg::kVgpr &&
      number < reg::kVgpr + kAxes) {
    return "; all work-item IDs are in v0";
  }
  return {};
}

std::string describe(const Processor& processor, const UnwrittenRead& read) {
  if (read.is_first_trip) {
    return strformat("{} has no value yet if this runs in the loop's first iteration",
                     analysis::register_name(processor, read.first, read.count));
  }
  return strformat("{} is read, but no path has written it",
                   analysis::register_name(processor, read.first));
}

void check_unwritten_reads(const Function& kernel, const program::Descriptor& descriptor,
                           Findings& findings) {
  const Processor& processor = *kernel.target.processor;
  analysis::RegisterSet reported;
  const auto check = [&](Index block, const EntryState& entry, std::string_view firmware) {
    const analysis::WaveStart start{block, analysis::written_at_entry(processor, entry),
                                    descriptor.accum_offset};
    for (const UnwrittenRead& read : find_unwritten_reads(kernel, start)) {
      if (reported.contains(read.first)) continue;
      reported.insert(read.first);
      warn(findings, kUnwritten, read.step, read.first,
           strformat("{}{}{}", describe(processor, read), firmware,
                     read.is_first_trip ? "" : hint_for(processor, entry, read.first)));
    }
  };
  const auto second = std::ranges::find_if(kernel.blocks, &Block::is_entry);
  if (second == kernel.blocks.end()) return check(0, descriptor.entry_state, "");

  check(second - kernel.blocks.begin(), descriptor.entry_state,
        " from the entry at +256, where firmware that preloads arguments starts");
  EntryState without = descriptor.entry_state;
  std::erase_if(without,
                [](const auto& value) { return value.input == Input::PreloadedArguments; });
  check(0, without, " under firmware that does not preload arguments");
}

/// An exported function that ends the program and never returns can only be meant as a kernel.
bool lacks_descriptor(const CheckedFunction& subject) {
  const auto has = [&](Trait trait) {
    return std::ranges::any_of(subject.function.steps, [&](const DecodedInstruction& step) {
      return step.shape().is(trait) && step.target == kNoIndex;
    });
  };
  return subject.program.format().os == object::Os::Hsa && subject.routine.is_callable &&
         subject.routine.is_exported && !has(Trait::Jumps) && has(Trait::EndsProgram);
}

/// For a kernel without a descriptor: reports only registers that no descriptor could initialise.
void check_reads_under_any_launch(const Function& kernel, Findings& findings) {
  const Processor& processor = *kernel.target.processor;
  object::KernelDescriptor fields(kernel.target, object::kNewestVersion);
  fields.set(object::Field::UserSgprCount, program::most_user_sgprs(processor));
  fields.set(object::Field::WorkitemId, 2);
  for (const Input input :
       {Input::WorkgroupIdY, Input::WorkgroupIdZ, Input::WorkgroupInfo, Input::ScratchWaveOffset}) {
    fields.set(field_of(input), 1);
  }
  const analysis::WaveStart start{
      .written = analysis::written_at_entry(processor, program::entry_state(fields, processor))};
  for (const UnwrittenRead& read : find_unwritten_reads(kernel, start)) {
    warn(findings, kUnwritten, read.step, read.first,
         describe(processor, read) + ", and no kernel descriptor could initialise it");
  }
}

void check_second_entry(const Function& kernel, Findings& findings) {
  const uint32_t offset = kernel.code.second_entry;
  if (offset == 0 || kernel.step_at(offset) != kNoIndex) return;
  findings.push_back(
      {.rule = kPreload,
       .victim = 0,
       .message = strformat(
           "firmware that preloads arguments starts the kernel {} bytes in, which "
           "is {}; begin with a prologue of that size",
           offset, offset >= kernel.code.bytes.size() ? "past its end" : "not at an instruction")});
}

/// `argument` is the last instruction of the trap's block that wrote s0, or null.
std::string trap_fault(const Function& kernel, const EntryState& entry, unsigned version,
                       const DecodedInstruction* argument) {
  const program::EntryValue* queue = find_input(entry, program::Input::QueuePointer);
  const unsigned queue_pointer = queue != nullptr ? queue->first : reg::kNone;
  if (version >= 4 && kernel.target.has(Feature::Gfx9)) {
    const bool passes_queue = argument != nullptr && argument->opcode() == Opcode::SMovB64 &&
                              argument->instruction.get(Field::Src0) == queue_pointer;
    if (!passes_queue) return {};
    return strformat(
        "the trap passes the queue pointer in s[0:1] as code object v3 did, but in v{} the handler "
        "does not read it; drop the copy",
        version);
  }
  // From v5 the queue pointer is among the hidden arguments.
  const bool is_available = queue_pointer != reg::kNone || version >= 5;
  if (is_available && (argument != nullptr || queue_pointer == 0)) return {};
  return strformat(
      "in code object v{} on {} the trap handler takes the queue pointer in s[0:1]; {}", version,
      kernel.target.processor->name(),
      is_available ? "put it there before the trap"
                   : "enable that user SGPR pair, and copy it there");
}

void check_traps(const Function& kernel, const EntryState& entry, unsigned version,
                 Findings& findings) {
  constexpr unsigned kAbortTrap = 2;
  for (const Index number : kernel.order) {
    const Block& block = kernel.blocks[number];
    const DecodedInstruction* argument = nullptr;
    for (Index index = block.first; index < block.end; ++index) {
      const DecodedInstruction& step = kernel.steps[index];
      for (const Access& access : kernel.accesses(step)) {
        if (access.writes && access.first == 0) argument = &step;
      }
      if (step.opcode() != Opcode::STrap || step.instruction.get(Field::Simm16) != kAbortTrap) {
        continue;
      }
      std::string fault = trap_fault(kernel, entry, version, argument);
      if (!fault.empty()) warn(findings, kTrapAbi, index, 0, std::move(fault));
    }
  }
}

void check_end(const Function& kernel, Findings& findings) {
  for (const Index number : kernel.order) {
    const Block& block = kernel.blocks[number];
    if (block.next != kNoIndex || (block.is_root && !block.is_entry)) continue;
    Index last = block.end - 1;
    while (last > block.first && is_padding(kernel.steps[last])) --last;
    const DecodedInstruction& step = kernel.steps[last];
    // A compiler puts nothing after a trap or a call that does not come back.
    if (step.shape().is(Trait::Jumps, Trait::EndsProgram, Trait::Calls)) continue;
    if (step.opcode() == Opcode::STrap) continue;
    const DecodedInstruction& end = kernel.steps[block.end - 1];
    const bool meets_data =
        end.opcode() != Opcode::SCodeEnd && end.end_offset() < kernel.code.bytes.size();
    warn(findings, kNoEnd, last, reg::kNone,
         meets_data ? "a path runs into bytes that do not decode, and is not checked further"
                    : "a path runs off the end of the kernel; end it with s_endpgm");
  }
}

}  // namespace

void check_entry(const CheckedFunction& subject, Findings& findings) {
  const Function& function = subject.function;
  const program::Kernel* kernel = subject.routine.kernel;
  if (kernel == nullptr) {
    if (lacks_descriptor(subject)) check_reads_under_any_launch(function, findings);
    return;
  }
  check_end(function, findings);
  if (!kernel->descriptor) return;
  check_second_entry(function, findings);
  check_unwritten_reads(function, *kernel->descriptor, findings);
  if (const object::Format& format = subject.program.format(); format.os == object::Os::Hsa) {
    check_traps(function, kernel->descriptor->entry_state, format.version, findings);
  }
}

std::vector<std::string_view> entry_rules() { return {kUnwritten, kPreload, kNoEnd, kTrapAbi}; }

}  // namespace wavesmith::check
