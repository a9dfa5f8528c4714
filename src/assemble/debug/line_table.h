// The line table: for each address, the place in the source that it came from.
#pragma once

#include <map>

#include "assemble/debug/file_table.h"

namespace wavesmith::assemble {

/// What a .loc says.
struct SourcePlace {
  uint32_t file = 1;
  uint32_t line = 1;
  uint32_t discriminator = 0;
  uint16_t column = 0;
  uint8_t isa = 0;
  bool is_statement : 1 = true;
  bool basic_block : 1 = false;
  bool prologue_end : 1 = false;
  bool epilogue_begin : 1 = false;
};

/// The rows of one section, up to its end or to a .loc_label.
struct LineSequence {
  struct Row {
    Location location;
    SourcePlace place;
  };

  std::vector<Row> rows;
  Symbol* label_after = nullptr;  ///< Names what follows in the table.
  Location end;                   ///< If there is such a label.
};

class LineTable {
 public:
  explicit LineTable(unsigned initial_version) : version(initial_version) {}

  void add_row(Location location, const SourcePlace& place);

  /// Ends the sequence of this location's section, and gives the next one a label.
  void add_label(Location location, Symbol& label);

  /// Appends to .debug_line, after layout.
  void write(Assembler& assembler);

  unsigned version;
  FileTable files;

 private:
  std::vector<LineSequence>& sequences_of(uint32_t section);

  std::map<uint32_t, std::vector<LineSequence>> sequences_;
  std::vector<uint32_t> sections_;  ///< In the order of their first rows.
};

}  // namespace wavesmith::assemble
