#include "disassemble/code_scan.h"

#include "isa/decode_index.h"

namespace wavesmith::disassemble {
namespace {

bool refers_elsewhere(const Form& form) {
  const std::span<const Operand> operands = form.shape().positional();
  return reads_pc(form) || (!operands.empty() && operands.back().kind == OperandKind::Branch);
}

class Scanner {
 public:
  explicit Scanner(const Program& program) : program_(program) {}

  CodeScan scan(const Piece& piece) {
    const elf::Section& section = program_.section(piece.section);
    CodeScan found;
    Sweep sweep(program_, piece);
    for (Item item; skip_to_candidate(sweep, section.data), sweep.next(item);) {
      if (!item.decoded) continue;
      const Place here{piece.section, item.offset};
      if (const std::optional<uint64_t> to = branch_target(item, section)) {
        found.branches.push_back({here, *to});
      } else if (reads_pc(item.instruction)) {
        found.pc_reads.push_back({here, find_address_sum(item, sweep)});
      }
    }
    return found;
  }

 private:
  /// If there is none before the next symbol, the sweep goes on from there.
  void skip_to_candidate(Sweep& sweep, ByteView code) {
    const Processor& processor = *sweep.target().processor;
    const uint64_t limit = sweep.limit();
    for (uint64_t at = sweep.position(); at + kWordSize <= limit; at += kWordSize) {
      if (may_refer(decode_candidates(processor, load<uint32_t>(&code[at])))) {
        return sweep.skip_to(at);
      }
    }
    sweep.skip(limit - sweep.position());
  }

  bool may_refer(const DecodeCandidate* candidates) {
    const size_t number = reinterpret_cast<uintptr_t>(candidates) / sizeof *candidates;
    const DecodeCandidate*& remembered = harmless_[number % harmless_.size()];
    if (remembered == candidates) return false;
    for (const DecodeCandidate* each = candidates; each->form != kNoForm; ++each) {
      if (refers_elsewhere(tables::kForms[each->form])) return true;
    }
    remembered = candidates;
    return false;
  }

  const Program& program_;
  std::array<const DecodeCandidate*, 1024> harmless_{};  ///< Lists with no form that refers.
};

}  // namespace

std::vector<CodeScan> scan_code(const Program& program, std::span<const Piece> pieces) {
  Scanner scanner(program);
  std::vector<CodeScan> scans;
  scans.reserve(pieces.size());
  for (const Piece& piece : pieces)
    scans.push_back(piece.is_code ? scanner.scan(piece) : CodeScan{});
  return scans;
}

}  // namespace wavesmith::disassemble
