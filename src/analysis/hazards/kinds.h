// Classifies instructions into the kinds that the hazard table uses.
#pragma once

#include "analysis/function.h"

namespace wavesmith::analysis::hazard {

/// An instruction is usually of several kinds.
enum class Kind : uint8_t {
  Any,
  WritesScalar,

  Valu,
  VectorNop,
  Transcendental,
  Dot,
  Dpp,
  DivideFmas,
  ReadsMask,      ///< Takes a bit for each lane from a scalar register, as v_cndmask_b32 does.
  ReadsZeroFlag,  ///< Has src_vccz or src_execz as a source.
  ComparesToExec,
  ValuWritesMask,    ///< A compare or carry-out whose destination is not exec.
  ShiftsResult,      ///< Writes a part of a register other than the lowest.
  PackedHighSource,  ///< Has op_sel_hi set for src0, which llc treats like ShiftsResult.
  ReadsLane,
  SelectsLane,
  Permlane,
  SwapsLanes,
  FmaF64,
  AccumulatorRead,
  AccumulatorWrite,
  Mfma,
  MfmaF32,  ///< Named for the type of the A and B inputs.
  MfmaF64,
  SparseMatrix,
  Wmma,

  Salu,  ///< With a register or literal operand: not a wait, a message or a branch to a label.
  Branch,
  SetsHardwareRegister,
  GetsHardwareRegister,
  ReturnsFromTrap,
  SetsDenormMode,
  SendsM0,    ///< Messages, trace data and the global data share.
  IndexesM0,  ///< Relative moves, interpolation, and LDS addresses that start at m0.

  Smem,
  SmemBuffer,
  Vmem,
  FillsLds,  ///< A load that writes no register.
  Buffer,
  Image,
  WideStore,        ///< Reads more than 64 bits of data, some of them a cycle late.
  WideStoreBySgpr,  ///< A wide store with an SGPR offset, whose read uses up one wait state.
  FloatAtomic,
  LongImage,  ///< An NSA image instruction with at least two extra address words.
  Lds,
  LdsDirect,
  Export,

  CounterWait,
  AllCountersZero,
  LgkmZero,
  StoreCountZero,
  VmVsrcZero,
  VaVdstZero,
  VaSdstZero,
  VaVccZero,
  SaSdstZero,
};

class Kinds {
 public:
  constexpr Kinds() = default;
  constexpr Kinds(Kind kind) : bits_(set_of(kind)) {}

  /// True if the two have any in common.
  constexpr bool has(Kinds any) const { return (bits_ & any.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Kinds more, bool condition = true) { bits_ |= condition ? more.bits_ : 0; }
  constexpr bool operator==(const Kinds&) const = default;

 private:
  uint64_t bits_ = 0;
};

constexpr Kinds operator|(Kinds left, Kinds right) {
  left.add(right);
  return left;
}
constexpr Kinds operator|(Kind left, Kind right) { return Kinds(left) | Kinds(right); }

Kinds kinds_of(const Function& function, const DecodedInstruction& step);

/// The number of the register that an s_getreg_b32 reads; nothing for any other instruction.
std::optional<unsigned> hardware_register_read(const DecodedInstruction& step);

/// The wait states that an instruction provides, not counting stalls.
unsigned wait_states_of(const Target& target, const DecodedInstruction& step);

/// Shape::passes, corrected for the formats that an f8f6f4 instruction is given.
unsigned passes_of(const DecodedInstruction& step);

/// How many VALU instructions an LDS-direct load allows to be outstanding.
unsigned unfinished_valus_allowed(const DecodedInstruction& step);

}  // namespace wavesmith::analysis::hazard
