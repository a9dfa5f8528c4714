// Operands with a small language of their own. Each parser gives the value of the operand's field,
// and each printer is its inverse.
#pragma once

#include <cstdint>

#include "support/text_writer.h"
#include "syntax/instruction_printer.h"
#include "syntax/operand_reader.h"

namespace wavesmith {

struct SymbolicPrinter {
  const Processor& processor;
  Spelling spelling;
  TextWriter& out;

  /// True if a spelling that stands for `spelt` may be printed for `value`.
  bool may_spell(unsigned value, unsigned spelt) const {
    return value == spelt || spelling == Spelling::Llvm;
  }
};

inline constexpr unsigned kBypassHint = 3;
inline constexpr unsigned kSystemScope = 3;

// counters.cpp: vmcnt(0) lgkmcnt(1), depctr_va_vdst(0), instid0(VALU_DEP_1) | instskip(NEXT)
int64_t parse_wait_counts(const OperandReader& reader);
int64_t parse_dependency_counts(const OperandReader& reader);
int64_t parse_alu_delay(const OperandReader& reader);
void print_wait_counts(const SymbolicPrinter& printer, unsigned value);
void print_dependency_counts(const SymbolicPrinter& printer, unsigned value);
void print_alu_delay(const SymbolicPrinter& printer, unsigned value);

// control.cpp: hwreg(HW_REG_MODE, 0, 4), sendmsg(MSG_GS, GS_OP_CUT, 0), gpr_idx(SRC0,DST)
int64_t parse_hwreg(const OperandReader& reader);
int64_t parse_message(const OperandReader& reader);
int64_t parse_gpr_index(const OperandReader& reader);
void print_hwreg(const SymbolicPrinter& printer, unsigned value);
void print_message(const SymbolicPrinter& printer, unsigned value);
void print_gpr_index(const SymbolicPrinter& printer, unsigned value);
void print_version(const SymbolicPrinter& printer, unsigned value);

// lanes.cpp: what follows "offset:" in swizzle(SWAP,16), the name in row_shl:1, "dpp8:"
int64_t parse_swizzle(const OperandReader& reader);
int64_t parse_dpp_control(const OperandReader& reader, const NamedValue& pattern);
int64_t parse_lane_list(const OperandReader& reader);
void print_swizzle(const SymbolicPrinter& printer, unsigned value);
void print_dpp_control(const SymbolicPrinter& printer, unsigned value);
void print_lane_list(const SymbolicPrinter& printer, unsigned value);

// graphics.cpp: attr3.y, mrt0, and what follows "format:"
inline constexpr BitField kDataFormat{0, 4};
inline constexpr BitField kNumberFormat{4, 3};
inline constexpr unsigned kDefaultBufferFormat = 1;
int64_t parse_attribute(const OperandReader& reader);
int64_t parse_export_target(const OperandReader& reader);
int64_t parse_buffer_format(const OperandReader& reader);
void print_attribute(const SymbolicPrinter& printer, unsigned value);
void print_export_target(const SymbolicPrinter& printer, unsigned value);
void print_buffer_format(const SymbolicPrinter& printer, unsigned value);

}  // namespace wavesmith
