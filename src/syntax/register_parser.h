// Registers by number, by range, by list and by name.
#pragma once

#include "codec/arguments.h"
#include "isa/register_code.h"
#include "syntax/operand_reader.h"

namespace wavesmith {

class RegisterParser {
 public:
  RegisterParser(const OperandReader& reader, RegisterCounts& counts)
      : reader_(reader), cursor_(reader.cursor), counts_(counts) {}

  /// Takes v1, v1.h, s[2:3], a[n+1] or ttmp4; false, and stays, if none starts here.
  bool accept_numbered(Argument& argument);

  /// Takes vcc and its like, given the named value of the word at the cursor.
  bool accept_named(const NamedValue* named, Argument& argument);

  /// Takes x, x.h, tile[3] or tile[0:1], if the function has declared the name.
  bool accept_declared(Argument& argument);

  /// Takes a register in any spelling, a list of neighbours such as [s0, s1] included.
  bool accept(Argument& argument);

  /// True if the text at `position` is a register.
  bool starts_at(const char* position) const;

 private:
  enum class File : uint8_t { Sgpr, Vgpr, Agpr, Trap };

  bool accept_index(File file, const char* after_prefix, Argument& argument);
  std::pair<int64_t, int64_t> parse_bounds(Argument& argument);
  void parse_range(File file, Argument& argument);
  void parse_list(Argument& argument);
  void place(File file, int64_t first, int64_t count, Argument& argument);

  const OperandReader& reader_;
  Cursor& cursor_;
  RegisterCounts& counts_;
};

}  // namespace wavesmith
