// The AMDGPU relocation types, and what each one computes.
#pragma once

#include <cstdint>
#include <string_view>

namespace wavesmith::elf {

/// The values of Relocation::type.
namespace reloc {
inline constexpr uint32_t kNone = 0;
inline constexpr uint32_t kAbs32Lo = 1;
inline constexpr uint32_t kAbs32Hi = 2;
inline constexpr uint32_t kAbs64 = 3;
inline constexpr uint32_t kRel32 = 4;
inline constexpr uint32_t kRel64 = 5;
inline constexpr uint32_t kAbs32 = 6;
inline constexpr uint32_t kGotPcRel = 7;
inline constexpr uint32_t kGotPcRel32Lo = 8;
inline constexpr uint32_t kGotPcRel32Hi = 9;
inline constexpr uint32_t kRel32Lo = 10;
inline constexpr uint32_t kRel32Hi = 11;
inline constexpr uint32_t kRelative64 = 13;
inline constexpr uint32_t kRel16 = 14;
}  // namespace reloc

/// What a relocation measures, before the addend.
enum class Measure : uint8_t {
  Nothing,
  Address,      ///< The symbol's address.
  Distance,     ///< From the place to the symbol.
  GotDistance,  ///< From the place to the symbol's entry in the global offset table.
  Branch,       ///< In words, from the next instruction to the symbol.
  LoadAddress,  ///< Where the loader put the file.
};

struct RelocationKind {
  std::string_view name;
  Measure measure;
  uint8_t size;    ///< Bytes written at the place.
  bool high_half;  ///< They are the upper 32 bits of the result.
};

/// Null for a type that is not defined.
const RelocationKind* find_relocation_kind(uint32_t type);

}  // namespace wavesmith::elf
