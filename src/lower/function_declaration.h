// Everything that the source declares for one .function, apart from its instructions.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "isa/calling_convention.h"
#include "lower/names.h"
#include "syntax/expression_tree.h"

namespace wavesmith::lower {

using analysis::RegisterSet;

/// A range of consecutive registers; empty if the count is zero.
struct RegisterRange {
  Register first = reg::kNone;
  unsigned count = 0;

  /// Set if the source gave a name. Until allocation, `first` then gives only the register file.
  Index element = kNoIndex;

  explicit operator bool() const { return count != 0; }
  bool contains(Register number) const { return number >= first && number < first + count; }
};

struct FrameObject {
  enum class Kind : uint8_t { Local, Incoming, Outgoing };

  Kind kind;
  uint32_t size = 0;
  uint32_t alignment = 0;  ///< Of a local.
  uint32_t offset = 0;     ///< Of an argument.
};

/// A place where code is generated: a pseudo-instruction, or the start of the function.
struct Pseudo {
  enum class Kind : uint8_t { Enter, Load, Store, Address, Alloca, Call, Return };

  Kind kind;
  const char* where = nullptr;
  RegisterRange data;    ///< The registers to store, or else the destination.
  RegisterRange source;  ///< A pointer, a size or a callee's address, if that is in registers.
  size_t object = 0;
  uint32_t bytes = 0;      ///< The offset from the object or the pointer; or a constant size.
  uint32_t alignment = 0;  ///< For Alloca.
  Symbol* callee = nullptr;
  std::optional<Convention> stated_convention;
  Convention convention = Convention::C;  ///< The callee's, once all functions are known.

  bool accesses_memory() const { return kind == Kind::Load || kind == Kind::Store; }
};

struct ArgumentType {
  std::string_view name;
  uint8_t size;
  bool is_signed = false;
  bool is_buffer = false;
};

struct KernelArgument {
  std::string_view name;
  const ArgumentType* type;
  uint32_t offset;
  Index element;  ///< The first element of its registers.
};

/// The predefined input names, such as item_id_x.
enum class BuiltIn : uint8_t { ItemX, ItemY, ItemZ, GroupX, GroupY, GroupZ };

inline constexpr std::array<std::string_view, 6> kBuiltInNames = {
    "item_id_x", "item_id_y", "item_id_z", "group_id_x", "group_id_y", "group_id_z"};

struct FunctionDeclaration {
  Symbol* symbol;
  const char* where;
  Convention convention;
  Target target;
  const char* end_where = nullptr;
  bool has_absolute_calls = false;  ///< Otherwise they are relative to the program counter.

  // The options of .function.
  uint32_t lds_bytes = 0;  ///< Including .lds declarations.
  std::optional<unsigned> input_sgprs;
  std::optional<unsigned> group_size;
  std::optional<unsigned> max_vgprs;
  bool has_auto_waits = false;

  std::vector<FrameObject> objects;
  std::vector<Pseudo> pseudos;
  RegisterSet clobbers;

  Names names;
  NamedStatements statements;
  std::vector<KernelArgument> arguments;
  std::vector<Index> argument_words;   ///< The element that holds each dword of the arguments.
  std::map<BuiltIn, Index> built_ins;  ///< The element of each that the body reads.

  bool is_entry() const { return wavesmith::is_entry(convention); }
  bool has(Pseudo::Kind kind) const;

  /// True if the assembler chooses registers or waits for the body's own instructions.
  bool is_managed() const { return has_auto_waits || !names.empty(); }
};

}  // namespace wavesmith::lower
