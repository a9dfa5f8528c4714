// A line table is a program for a small state machine; each row costs the steps that lead to it
// from the row before. Where DWARF allows several encodings, these are LLVM's choices.
#include "assemble/debug/line_table.h"

#include <algorithm>

namespace wavesmith::assemble {
namespace {

using dwarf::ExtendedLineOp;
using dwarf::LineOp;

// One "special" opcode moves both the address and the line, the line by kLineBase or a little more.
constexpr int8_t kLineBase = -5;
constexpr uint8_t kLineRange = 14;
constexpr uint8_t kFirstSpecial = 13;
constexpr uint64_t kConstAddSteps = (UINT8_MAX - kFirstSpecial) / kLineRange;

/// For each LineOp from Copy on.
constexpr uint8_t kOperandCounts[kFirstSpecial - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};

class SequenceWriter {
 public:
  SequenceWriter(DwarfWriter& out, unsigned version) : out_(out), version_(version) {}

  /// There is at least one row.
  void write(const std::vector<LineSequence::Row>& rows, uint64_t end) {
    address_ = rows.front().location.section_offset();
    for (const LineSequence::Row& row : rows) {
      change_state(row.place);
      if (&row == &rows.front()) {
        begin_extended(ExtendedLineOp::SetAddress, dwarf::kAddressSize);
        out_.address(out_.label_at(row.location));
      }
      append_row(int64_t{row.place.line} - state_.line, steps_to(row.location.section_offset()));
      state_ = row.place;
    }
    const uint64_t steps = steps_to(std::max(end, address_));
    if (steps == kConstAddSteps) {
      out_.put(LineOp::ConstAddPc);
    } else if (steps != 0) {
      operation(LineOp::AdvancePc, steps);
    }
    begin_extended(ExtendedLineOp::EndSequence, 0);
  }

 private:
  void operation(LineOp op, uint64_t operand) {
    out_.put(op);
    out_.uleb(operand);
  }

  void begin_extended(ExtendedLineOp op, size_t operand_size) {
    operation(LineOp::Extended, 1 + operand_size);
    out_.put(op);
  }

  uint64_t steps_to(uint64_t address) {
    return (address - std::exchange(address_, address)) / dwarf::kCodeAlignment;
  }

  void change_state(const SourcePlace& place) {
    if (place.file != state_.file) operation(LineOp::SetFile, place.file);
    if (place.column != state_.column) operation(LineOp::SetColumn, place.column);
    if (place.discriminator != 0 && version_ >= 4) {
      const Bytes operand = encode_leb128(place.discriminator, false);
      begin_extended(ExtendedLineOp::SetDiscriminator, operand.size());
      out_.bytes(operand);
    }
    if (place.isa != state_.isa) operation(LineOp::SetIsa, place.isa);
    if (place.is_statement != state_.is_statement) out_.put(LineOp::NegateStatement);
    if (place.basic_block) out_.put(LineOp::SetBasicBlock);
    if (place.prologue_end) out_.put(LineOp::SetPrologueEnd);
    if (place.epilogue_begin) out_.put(LineOp::SetEpilogueBegin);
  }

  void append_row(int64_t lines, uint64_t steps) {
    const bool is_far = lines < kLineBase || lines >= kLineBase + kLineRange;
    if (is_far) {
      out_.put(LineOp::AdvanceLine);
      out_.sleb(std::exchange(lines, 0));
    }
    if (lines == 0 && steps == 0) return out_.put(LineOp::Copy);

    const uint64_t line_only = kFirstSpecial + (lines - kLineBase);
    const uint64_t most_steps = (UINT8_MAX - line_only) / kLineRange;
    if (steps > most_steps + kConstAddSteps) {
      operation(LineOp::AdvancePc, std::exchange(steps, 0));
      if (is_far) return out_.put(LineOp::Copy);
    } else if (steps > most_steps) {
      out_.put(LineOp::ConstAddPc);
      steps -= kConstAddSteps;
    }
    out_.put(static_cast<uint8_t>(line_only + steps * kLineRange));
  }

  DwarfWriter& out_;
  unsigned version_;
  SourcePlace state_;
  uint64_t address_ = 0;
};

void write_parameters(DwarfWriter& out, unsigned version) {
  out.put(dwarf::kCodeAlignment);
  if (version >= 4) out.put(uint8_t{1});  // Operations in one instruction.
  out.put(SourcePlace().is_statement);
  out.put(kLineBase);
  out.put(kLineRange);
  out.put(kFirstSpecial);
  out.bytes(kOperandCounts);
}

}  // namespace

std::vector<LineSequence>& LineTable::sequences_of(uint32_t section) {
  const auto [place, is_new] = sequences_.try_emplace(section, 1);
  if (is_new) sections_.push_back(section);
  return place->second;
}

void LineTable::add_row(Location location, const SourcePlace& place) {
  sequences_of(location.anchor->section).back().rows.push_back({location, place});
}

void LineTable::add_label(Location location, Symbol& label) {
  std::vector<LineSequence>& sequences = sequences_of(location.anchor->section);
  sequences.back().label_after = &label;
  sequences.back().end = location;
  sequences.emplace_back();
}

void LineTable::write(Assembler& assembler) {
  DwarfWriter out(assembler);
  out.enter({.name = ".debug_line"});
  out.with_length([&] {
    out.put(static_cast<uint16_t>(version));
    if (version >= 5) {
      out.put(dwarf::kAddressSize);
      out.put(uint8_t{0});  // Addresses have no segment.
    }
    out.with_length([&] {
      write_parameters(out, version);
      files.write(out, assembler.options(), version);
    });
    for (const uint32_t section : sections_) {
      for (auto& [rows, label_after, end] : sequences_[section]) {
        // Subsections are laid out in another order than they were written.
        std::ranges::stable_sort(rows, {},
                                 [](const auto& row) { return row.location.section_offset(); });
        const uint64_t end_offset =
            label_after ? end.section_offset() : assembler.output().section_at(section).size();
        if (!rows.empty()) SequenceWriter(out, version).write(rows, end_offset);
        if (label_after) out.define(*label_after);
      }
    }
  });
  files.write_strings(out);
}

}  // namespace wavesmith::assemble
