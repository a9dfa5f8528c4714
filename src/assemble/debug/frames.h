// Call frame information: how a debugger finds a function's caller from any address within it.
#pragma once

#include "assemble/debug/writer.h"

namespace wavesmith::assemble {

/// Offsets within a frame are stored in these steps. They are positive: the stack grows upward.
inline constexpr int64_t kDataAlignment = 4;

/// The DWARF number of the program counter.
inline constexpr uint64_t kPcRegister = 16;

/// The address of a symbol, in one of the DW_EH_PE_* encodings.
struct EncodedPointer {
  std::optional<std::string> symbol;  ///< By name: one that is never written is not imported.
  uint8_t encoding = 0;

  /// 0 if the encoding is not one that can be written.
  size_t size() const;
};

/// From .cfi_startproc to .cfi_endproc.
struct Frame {
  /// Instructions that take effect at one place, or a label for their place in the table.
  struct Step {
    Location location;
    Bytes instructions;
    Symbol* label = nullptr;
  };

  Location start;
  Location end;
  std::vector<Step> steps;
  EncodedPointer personality;
  EncodedPointer lsda;
  uint64_t return_column = kPcRegister;
  bool is_signal_frame = false;
  bool is_simple = false;
};

enum class FrameSection : uint8_t { Exceptions, Debug };

/// Appends to .eh_frame or .debug_frame, after layout.
void write_frames(Assembler& assembler, const std::vector<Frame>& frames, FrameSection section);

}  // namespace wavesmith::assemble
