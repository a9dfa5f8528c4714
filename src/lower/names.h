// The named registers of one function, and the statements that use them.
//
// A declaration makes a tuple of elements, one for each register, which the allocator keeps
// contiguous. Elements are numbered across the whole function. A name refers to a tuple, or to part
// of one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/function.h"
#include "lower/placed_name.h"
#include "syntax/statement.h"

namespace wavesmith::lower {

using analysis::Index;
using analysis::kNoIndex;
using analysis::Register;
namespace reg = analysis::reg;

enum class RegisterFile : uint8_t { Sgpr, Vgpr, Agpr };

inline constexpr RegisterFile kRegisterFiles[] = {RegisterFile::Sgpr, RegisterFile::Vgpr,
                                                  RegisterFile::Agpr};

/// s0, v0 or a0.
Register first_register(RegisterFile file);

/// "SGPR", "VGPR" or "AGPR".
std::string_view file_name(RegisterFile file);

/// The number of addressable registers in the file, on this processor.
unsigned file_size(const Processor& processor, RegisterFile file);

struct Tuple {
  Index first = 0;  ///< Its first element.
  unsigned count = 0;
  RegisterFile file{};
  Register place = reg::kNone;  ///< The first element's register, once allocated.
};

struct Name {
  std::string_view text;
  const char* where = nullptr;
  Index first = 0;  ///< Its first element.
  unsigned count = 1;
  bool is_read_only = false;
};

class Names {
 public:
  /// Returns the first element.
  Index add_tuple(RegisterFile file, unsigned count);

  /// Returns its index in `all()`.
  Index add_name(const Name& name);

  bool empty() const { return tuples_.empty(); }
  Index element_count() const { return elements_.size(); }
  std::span<Tuple> tuples() { return tuples_; }
  std::span<const Tuple> tuples() const { return tuples_; }
  std::span<const Name> all() const { return names_; }

  Index tuple_index(Index element) const { return elements_[element].tuple; }
  const Tuple& tuple_of(Index element) const { return tuples_[tuple_index(element)]; }

  /// Null for an element that only generated code uses, such as the padding between arguments.
  const Name* name_of(Index element) const;

  /// The elements must belong to one name. The register is valid only after allocation.
  PlacedName part_of(Index element, unsigned count) const;
  std::string text_of(Index element, unsigned count) const {
    return part_of(element, count).text();
  }

  /// The element's register. Valid only after allocation.
  Register place_of(Index element) const {
    const Tuple& tuple = tuple_of(element);
    return tuple.place + (element - tuple.first);
  }

  /// An operand for generated code.
  Argument argument(Index element, unsigned count = 1) const;

 private:
  struct Element {
    Index tuple;
    Index name = kNoIndex;
  };

  std::vector<Tuple> tuples_;
  std::vector<Name> names_;
  std::vector<Element> elements_;
};

/// The first element of an argument that is a named register.
inline Index element_of(const Argument& argument) { return argument.name_number() - 1; }

/// Statements with named operands, kept until their registers are known.
class NamedStatements {
 public:
  Index add(const Statements& statements);
  void load(Index index, Statements& statements) const;

  /// The operands of a statement, or of the second half of a dual one.
  std::span<const Argument> operands(Index index, bool second) const;

  /// The members of its list of image addresses.
  std::span<const Argument> list(Index index) const;

 private:
  struct Half {
    const std::vector<const Form*>* candidates = nullptr;
    uint32_t first_argument = 0;
    uint32_t first_modifier = 0;
    uint8_t positional = 0;
    uint8_t listed = 0;
    uint8_t modifiers = 0;
    bool has_second = false;  ///< The next entry is this instruction's Y half.
  };

  void add_half(const Statement& statement, bool has_second);
  void load_half(const Half& half, Statement& statement) const;

  std::vector<Half> halves_;
  std::vector<Argument> arguments_;
  std::vector<ModifierArgument> modifiers_;

  /// Copies of the parser's lists of forms, which last only until the target changes. Keyed by the
  /// first form and the length.
  std::map<std::pair<const Form*, size_t>, std::vector<const Form*>> candidates_;
};

}  // namespace wavesmith::lower
