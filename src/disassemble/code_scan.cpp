#include "disassemble/code_scan.h"

#include "isa/decode_index.h"

namespace wavesmith::disassemble {
namespace {

bool refers_elsewhere(const Form& form) {
  const std::span<const Operand> operands = form.shape().positional();
  return reads_pc(form) || (!operands.empty() && operands.back().kind == OperandKind::Branch);
}

/// What is known of the forms in a slot of the decoder's index.
enum class Slot : uint8_t { Unseen, Harmless, MayRefer };

Slot classify(const DecodeCandidate* candidates) {
  for (const DecodeCandidate* each = candidates; each->form != kNoForm; ++each) {
    if (refers_elsewhere(tables::kForms[each->form])) return Slot::MayRefer;
  }
  return Slot::Harmless;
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
    const auto prefixes = decode_prefixes(processor);
    for (uint64_t at = sweep.position(); at + kWordSize <= limit; at += kWordSize) {
      const auto word = load<uint32_t>(&code[at]);
      Slot& slot = slots_[prefixes[word >> kDecodePrefixShift].slot_of(word)];
      if (slot == Slot::Harmless) continue;
      if (slot == Slot::Unseen) slot = classify(decode_candidates(processor, word));
      if (slot == Slot::MayRefer) return sweep.skip_to(at);
    }
    sweep.skip(limit - sweep.position());
  }

  const Program& program_;
  std::vector<Slot> slots_ = std::vector<Slot>(count_decode_slots());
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
