// The operands of .function, of the directives within it, and of the pseudo-instructions. All of
// these throw SourceError.
#pragma once

#include "assemble/functions/scope.h"

namespace wavesmith::assemble::functions {

using lower::FrameObject;
using lower::Pseudo;
using lower::RegisterRange;

/// In any letter case.
std::optional<Pseudo::Kind> find_pseudo_instruction(std::string_view word);

class Reader {
 public:
  Reader(Assembler& assembler, lower::FunctionDeclaration& declaration, Scope& scope,
         Cursor& cursor)
      : as_(assembler), declaration_(declaration), scope_(scope), cursor_(cursor) {}

  /// What follows the name in .function.
  void read_heading();

  void read_object(FrameObject::Kind kind);
  void read_clobbers();
  void read_registers(lower::RegisterFile file);
  void read_argument();
  void read_lds();
  Pseudo read_pseudo(Pseudo::Kind kind);

 private:
  uint32_t number(std::string_view what, int64_t least, int64_t most);
  uint32_t bytes(std::string_view what, int64_t least);
  uint32_t optional_alignment(uint32_t otherwise, uint32_t most);
  uint32_t stack_alignment();
  Convention convention();
  void check_format(const char* where) const;
  void read_option();
  RegisterRange accept_registers();
  RegisterRange data_registers();
  RegisterRange result_register();
  void read_place(Pseudo& pseudo);
  void check_place(const Pseudo& pseudo, const char* where) const;
  void read_size(Pseudo& pseudo);
  void read_callee(Pseudo& pseudo);

  Assembler& as_;
  lower::FunctionDeclaration& declaration_;
  Scope& scope_;
  Cursor& cursor_;
};

}  // namespace wavesmith::assemble::functions
