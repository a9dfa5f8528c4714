// Between the addresses of a linked code object, and the lines and labels by which people name
// them. docs/debugging.md has the syntax.
#pragma once

#include <optional>
#include <set>

#include "execute/observers/transcript.h"
#include "runner/kernel_choice.h"
#include "runner/source_lines.h"

namespace wavesmith::runner {

using execute::CodeRange;

class CodeMap {
 public:
  struct FileLine {
    uint32_t number = 0;
    std::string_view file;

    auto operator<=>(const FileLine&) const = default;
  };

  struct Position {
    std::string_view symbol;  ///< Empty outside functions, where the offset is the address.
    uint64_t offset = 0;
    std::optional<FileLine> line;
  };

  struct Code {
    std::vector<CodeRange> ranges;
    bool is_statement = false;  ///< A line with instructions, as against a label or an address.
  };

  /// The kernel must outlive it. Lines come from the source, and from debug information.
  CodeMap(const ChosenKernel& chosen, const std::optional<Source>& source);

  Position position_of(uint64_t address) const;

  /// Empty where there is none.
  std::string instruction_at(uint64_t address) const;

  /// The named registers of the instruction there.
  std::span<const lower::PlacedName> names_at(uint64_t address) const;

  /// What a name stands for at an address. Where a function declares it more than once, that is as
  /// in the last instruction before the address that uses it, or else in the next. Null if the
  /// function has no such name.
  const lower::PlacedName* find_name(std::string_view name, uint64_t address) const;

  /// The instructions of a line, with those of the macros that it calls; or else its label's.
  Code code_of(const FileLine& line) const;

  /// For a line, a label or an address. Throws Error if that names no code.
  Code place_named(std::string_view text) const;

  /// The same, or for a range between two of them.
  std::vector<CodeRange> code_named(std::string_view text) const;

 private:
  void add_source(const Source& source);
  void add_debug_lines();
  void add_symbols();
  FileLine keep(std::string_view file, uint32_t number);
  void extend(const FileLine& line, CodeRange range);
  uint64_t size_at(uint64_t address) const;
  CodeRange from_label(uint64_t address) const;
  std::optional<uint64_t> address_named(std::string_view text) const;
  std::optional<Code> lines_named(std::string_view text, bool may_be_range) const;

  const program::Program& program_;
  Target target_;
  std::set<std::string, std::less<>> files_;
  std::string_view main_file_;                         ///< The one that a bare number is a line of.
  std::map<uint64_t, std::optional<FileLine>> lines_;  ///< Each holds up to the next.
  std::map<FileLine, std::vector<CodeRange>> code_;
  std::map<std::string, uint64_t, std::less<>> labels_;
  std::multimap<FileLine, uint64_t> labelled_lines_;
  std::set<uint64_t> label_addresses_;
  std::map<uint64_t, lower::PlacedNames> names_;
};

/// In decimal, or after 0x. Nothing if the text is anything else.
std::optional<uint64_t> number_in(std::string_view text);

}  // namespace wavesmith::runner
