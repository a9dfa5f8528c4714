// What -g adds to the line table: a compile unit that describes the assembly source itself, with
// the extent of its code and an entry for each label.
#pragma once

#include <map>

#include "assemble/debug/line_table.h"

namespace wavesmith::assemble {

class SourceUnit {
 public:
  SourceUnit(Assembler& assembler, LineTable& lines, const InputFile& source);

  /// Notes an instruction that is about to be emitted, and returns its row.
  SourcePlace add_instruction();

  void add_label(const Symbol& label);

  /// Makes sure that the line table names the files, even if there was no instruction.
  void finish();

  /// After layout, and just before the line table.
  void write();

 private:
  struct Label {
    std::string_view name;
    std::string_view file;
    uint32_t line;
    Symbol* address;
  };

  /// A section with instructions, known by a label within it.
  struct Code {
    Symbol* label;
    int64_t start;  ///< From the label.
    int64_t size;
  };

  uint32_t file_number(std::string_view path);
  uint32_t add_file(uint32_t number, SourceFile file);
  bool has_range_list() const { return code_.size() > 1 && lines_.version >= 3; }
  void write_info(Symbol& abbreviations, Symbol& ranges, Symbol& line_table);
  void write_abbreviations();
  void write_address_ranges(Symbol& info);
  void write_range_list(Symbol& ranges);

  Assembler& as_;
  LineTable& lines_;
  const InputFile& source_;
  DwarfWriter out_;
  std::string directory_;
  std::string name_;
  std::map<std::string, uint32_t, std::less<>> file_numbers_;
  std::map<uint32_t, Code> code_;  ///< By section.
  std::vector<Label> labels_;
};

}  // namespace wavesmith::assemble
