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

std::span<const DecodePrefix, kDecodePrefixes> decode_prefixes(const Processor& processor) {
  const size_t generation = processor.version.major - kFirstGeneration;
  return std::span(tables::kDecodePrefixTable)
      .subspan(generation * kDecodePrefixes)
      .first<kDecodePrefixes>();
}

size_t count_decode_slots() { return std::size(tables::kDecodeSlots); }

const DecodeCandidate* decode_candidates(const Processor& processor, uint32_t first_word) {
  const DecodePrefix& prefix = decode_prefixes(processor)[first_word >> kDecodePrefixShift];
  return &tables::kDecodeCandidates[tables::kDecodeSlots[prefix.slot_of(first_word)]];
}

const DecodeCandidate* second_half_candidates() {
  return &tables::kDecodeCandidates[kSecondHalves];
}

}  // namespace wavesmith
