#include "assemble/section.h"

#include <cstring>

namespace wavesmith::assemble {
namespace {

struct Convention {
  std::string_view name;
  uint32_t type;
  uint64_t flags;
  bool has_family;  ///< NAME.anything counts too.
};

constexpr uint64_t kCode = SHF_ALLOC | SHF_EXECINSTR;
constexpr uint64_t kData = SHF_ALLOC | SHF_WRITE;

constexpr Convention kConventions[] = {
    {".text", SHT_PROGBITS, kCode, true},
    {".init", SHT_PROGBITS, kCode, false},
    {".fini", SHT_PROGBITS, kCode, false},
    {".rodata", SHT_PROGBITS, SHF_ALLOC, true},
    {".rodata1", SHT_PROGBITS, SHF_ALLOC, false},
    {".eh_frame", SHT_PROGBITS, SHF_ALLOC, false},
    {".data", SHT_PROGBITS, kData, true},
    {".data1", SHT_PROGBITS, kData, false},
    {".bss", SHT_NOBITS, kData, true},
    {".tdata", SHT_PROGBITS, kData | SHF_TLS, true},
    {".tbss", SHT_NOBITS, kData | SHF_TLS, true},
    {".init_array", SHT_INIT_ARRAY, kData, true},
    {".fini_array", SHT_FINI_ARRAY, kData, true},
    {".preinit_array", SHT_PREINIT_ARRAY, kData, true},
};

}  // namespace

void Pattern::fill(uint8_t* out, uint64_t bytes) const {
  constexpr uint32_t kNop = 0xbf800000;  // s_nop 0, on every processor.
  const uint64_t unit = is_code ? sizeof kNop : size;
  const uint64_t bits = is_code ? kNop : value;
  if (unit <= 1 || bits == 0) {
    std::memset(out, static_cast<uint8_t>(bits), bytes);
    return;
  }
  std::memset(out, 0, bytes % unit);
  uint8_t* const first = out + bytes % unit;
  const uint64_t total = bytes - bytes % unit;
  std::memcpy(first, &bits, std::min(unit, total));
  for (uint64_t done = unit; done < total; done *= 2) {
    std::memcpy(first + done, first, std::min(done, total - done));
  }
}

SectionSpec SectionSpec::named(std::string name) {
  SectionSpec spec{.name = std::move(name)};
  if (spec.name.starts_with(".note")) spec.type = SHT_NOTE;
  for (const Convention& convention : kConventions) {
    if (!spec.name.starts_with(convention.name)) continue;
    const char after = spec.name[convention.name.size()];
    if (after == '\0' || (after == '.' && convention.has_family)) {
      spec.type = convention.type;
      spec.flags = convention.flags;
    }
  }
  return spec;
}

Bytes encode_leb128(int64_t value, bool is_signed, size_t least_size) {
  constexpr uint8_t kMore = 0x80;
  constexpr uint8_t kSign = 0x40;
  Bytes bytes;
  for (bool done = false; !done;) {
    const auto group = static_cast<uint8_t>(value & 0x7f);
    value = is_signed ? value >> 7 : static_cast<int64_t>(static_cast<uint64_t>(value) >> 7);
    const int64_t implied = is_signed && (group & kSign) != 0 ? -1 : 0;
    done = value == implied && bytes.size() + 1 >= least_size;
    bytes.push_back(done ? group : group | kMore);
  }
  return bytes;
}

}  // namespace wavesmith::assemble
