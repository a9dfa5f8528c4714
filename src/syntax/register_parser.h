// Registers by number, by range, by list and by name.
#pragma once

#include <algorithm>

#include "codec/arguments.h"
#include "isa/register_code.h"
#include "syntax/operand_reader.h"

namespace wavesmith {

class RegisterParser {
 public:
  RegisterParser(const OperandReader& reader, RegisterCounts& counts)
      : reader_(reader), cursor_(reader.cursor), counts_(counts) {}

  /// Takes v12 or s3, which most operands are, without a call; false, and stays, at anything else.
  [[gnu::always_inline]] bool accept_plain(Argument& argument) {
    const char* text = cursor_.position();
    const bool is_vgpr = text[0] == 'v';
    if ((!is_vgpr && text[0] != 's') || !is_digit(text[1])) return false;
    // One or two digits, with no branch on which.
    const bool has_two = is_digit(text[2]);
    const unsigned number = has_two ? (text[1] - '0') * 10U + (text[2] - '0') : text[1] - '0';
    const char* end = text + (has_two ? 3 : 2);
    if (continues_identifier(*end)) return false;
    argument.kind = Argument::Kind::Register;
    argument.dwords = 1;
    argument.value = (is_vgpr ? code::kVgpr : 0) + number;
    uint16_t& count = is_vgpr ? counts_.vgprs : counts_.sgprs;
    count = std::max<unsigned>(count, number + 1);
    cursor_.seek(end);
    return true;
  }

  /// Takes v1, v1.h, s[2:3], a[n+1] or ttmp4; false, and stays, if none starts here.
  bool accept_numbered(Argument& argument);

  /// Takes vcc and its like, given the named value of the word at the cursor.
  bool accept_named(const NamedValue* named, Argument& argument);

  /// Takes a register in any spelling, a list of neighbours such as [s0, s1] included.
  bool accept(Argument& argument);

  /// True if the text at `position` is a register.
  bool starts_at(const char* position) const;

 private:
  enum class File : uint8_t { Sgpr, Vgpr, Agpr, Trap };

  bool accept_index(File file, const char* after_prefix, Argument& argument);
  void parse_range(File file, Argument& argument);
  void parse_list(Argument& argument);
  void place(File file, int64_t first, int64_t count, Argument& argument);

  const OperandReader& reader_;
  Cursor& cursor_;
  RegisterCounts& counts_;
};

}  // namespace wavesmith
