// Finds the instructions that refer to other places: branches, and those that read the program
// counter. They are few, so only the words that may begin one are decoded.
#pragma once

#include "disassemble/address_sum.h"
#include "disassemble/references.h"

namespace wavesmith::disassemble {

/// An instruction that reads the program counter, and the sum that it begins, if any.
struct PcRead {
  Place place;
  std::optional<AddressSum> sum;
};

struct CodeScan {
  std::vector<Branch> branches;  ///< Those that stay within their section.
  std::vector<PcRead> pc_reads;
};

/// One for each piece; that of data is empty.
std::vector<CodeScan> scan_code(const Program& program, std::span<const Piece> pieces);

}  // namespace wavesmith::disassemble
