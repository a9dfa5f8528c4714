// Which kind of code object a file is, and how its ELF header and its target string say so.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "elf/object.h"
#include "isa/target.h"

namespace wavesmith::object {

/// The runtime that loads the code.
enum class Os : uint8_t { Unknown, Hsa, Pal, Mesa };

inline constexpr unsigned kOldestVersion = 2;
inline constexpr unsigned kNewestVersion = 6;

struct Format {
  /// Reads "amdgcn-amd-amdhsa", and the short forms "amdgcn--amdhsa", "amdgcn-amdhsa" and "amdgcn".
  /// Throws Error.
  static Format from_triple(std::string_view triple);

  /// Such as "amdgcn-amd-amdhsa".
  std::string triple() const;

  /// Throws Error unless there is such a version.
  void set_version(int64_t number);

  /// True for HSA code objects up to this version.
  bool is_hsa_up_to(unsigned last) const { return os == Os::Hsa && version <= last; }

  Os os = Os::Hsa;
  unsigned version = kNewestVersion;  ///< Of the code object. Only HSA files record it.
  std::string vendor = "amd";         ///< The vendor and environment change no more than the text
  std::string environment;            ///< of the target string.
};

struct Identity {
  Format format;
  Target target;
};

/// The string of .amdgcn_target: "amdgcn-amd-amdhsa--gfx906:xnack-" from v4 on,
/// "amdgcn-amd-amdhsa--gfx906+xnack" in v3, and "amdgcn-amd-amdhsa--gfx907" in v2.
std::string target_string(const Format& format, const Target& target);

/// The reverse. A spelling that only v2 or v3 has selects that version; any other is read as
/// `version` would have written it. Throws Error.
Identity parse_target_string(std::string_view text, unsigned version = kNewestVersion);

/// The stepping in a v2 file's ISA note, which also tells whether xnack is on.
uint32_t v2_stepping(uint32_t major, uint32_t minor, uint32_t stepping, Setting xnack);

uint32_t elf_flags(const Format& format, const Target& target);

/// Sets the OS ABI, ABI version, flags and relocation style.
void set_header(elf::Object& object, const Format& format, const Target& target);

/// What a file's header says; for an early v2 file, whose flags name no processor, its ISA note.
/// The wave size is the processor's default: each kernel states its own. Throws Error.
Identity identify(const elf::Object& object);
Identity identify(uint8_t os_abi, uint8_t abi_version, uint32_t flags);

/// The e_flags of a file linked from both; nothing if they do not go together. A setting that is
/// "any" in one takes its value from the other.
std::optional<uint32_t> join_flags(const elf::Object& left, const elf::Object& right);

/// For messages: "amdgcn-amd-amdhsa--gfx906 (code object v5)".
std::string describe(const elf::Object& object);

}  // namespace wavesmith::object
