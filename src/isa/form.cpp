#include "isa/form.h"

#include "isa/decode_index.h"
#include "isa/name_hash.h"

namespace wavesmith {

namespace tables {
#include "generated/forms.inc"
}  // namespace tables

std::span<const Mnemonic> mnemonics() { return tables::kMnemonics; }

const Mnemonic* find_mnemonic(std::string_view name) {
  return find_by_name(NameKey::of(name), name, tables::kMnemonicSlots, tables::kMnemonics);
}

std::span<const uint16_t> mnemonics_of(Opcode opcode) {
  const uint16_t* starts = &tables::kRowMnemonicStarts[static_cast<size_t>(opcode)];
  return {tables::kRowMnemonics + starts[0], tables::kRowMnemonics + starts[1]};
}

const DecodeCandidate* decode_candidates(const Processor& processor, uint32_t first_word) {
  const size_t generation = processor.version.major - kFirstGeneration;
  const DecodePrefix& prefix =
      tables::kDecodePrefixTable[generation * kDecodePrefixes + (first_word >> kDecodePrefixShift)];
  const size_t slot = prefix.first_slot + (first_word >> prefix.shift & prefix.mask);
  return &tables::kDecodeCandidates[tables::kDecodeSlots[slot]];
}

const DecodeCandidate* second_half_candidates() {
  return &tables::kDecodeCandidates[kSecondHalves];
}

}  // namespace wavesmith
