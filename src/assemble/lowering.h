// What the rest of the assembler asks of functions/, which generates code and fills in what the
// source leaves unstated. Source that needs neither never has one of these.
#pragma once

#include <span>
#include <string_view>

#include "metadata/pal.h"
#include "object/descriptor.h"
#include "syntax/expression_tree.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::assemble {

/// A descriptor's field whose value is not known until layout.
struct LateValue {
  object::Field field;
  Value value;
};

class Lowering {
 public:
  virtual ~Lowering() = default;

  /// Reads the statement if it is `call`, `return` or the like; otherwise false.
  virtual bool read_pseudo_instruction(std::string_view mnemonic, Cursor& cursor) = 0;

  /// Sees each instruction of the source first. True if it has kept it, to emit it after the last
  /// line. One that `must_stay` is kept only if it has named operands.
  virtual bool defer_instruction(const char* where, const ParsedInstruction& parsed,
                                 bool must_stay) = 0;

  /// The end of the message for an error at this place; often nothing.
  virtual std::string hint_at(const char* where) = 0;

  // What the source states, up to Extension::end_of_source.
  virtual void state_descriptor(const Symbol& entry, const object::KernelDescriptor& descriptor,
                                std::span<const LateValue> late) = 0;
  virtual void state_hsa_metadata(const metadata::Document& document) = 0;
  virtual void state_pal_metadata(const metadata::PalMetadata& metadata) = 0;

  // What it leaves out, from Extension::after_layout on.
  virtual void complete_descriptor(const Symbol& entry, object::KernelDescriptor& descriptor) = 0;
  virtual void complete_hsa_metadata(metadata::Document& document) = 0;
  virtual void complete_pal_metadata(metadata::PalMetadata& metadata) = 0;

  /// After the last line. True if the source has used a result of lowering before that was known.
  /// All that this reading has found is then provisional, errors included.
  virtual bool needs_another_reading() = 0;
};

}  // namespace wavesmith::assemble
