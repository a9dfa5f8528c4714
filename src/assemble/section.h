// Sections as they are being filled.
//
// A section is a chain of fragments: bytes, then a tail whose size awaits a value not yet known.
// Most sections never need a tail and stay one fragment, whose labels have their offsets at once.
#pragma once

#include <elf.h>

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "support/byte_buffer.h"
#include "syntax/expression_tree.h"

namespace wavesmith::assemble {

/// What to fill a gap with.
struct Pattern {
  uint64_t value = 0;
  uint8_t size = 1;
  bool is_code = false;  ///< Zeros up to a word boundary, then `s_nop 0`.

  void fill(uint8_t* out, uint64_t bytes) const;
};

/// Bytes whose number depends on a value or on where they fall.
struct Tail {
  enum class Kind : uint8_t { None, Align, Fill, Org, UnsignedLeb, SignedLeb, BranchPadding };

  Kind kind = Kind::None;
  Value value;  ///< The alignment, the count, the offset to reach, a number or a target.
  Pattern pattern;
  uint64_t most = UINT64_MAX;  ///< An alignment that needs more bytes is passed over.
  const char* where = nullptr;
  uint64_t size = 0;  ///< Set by layout.

  bool is_leb128() const { return kind == Kind::UnsignedLeb || kind == Kind::SignedLeb; }
};

struct Fragment : Anchor {
  ByteBuffer bytes;
  uint64_t unstored = 0;  ///< In a section without contents, bytes that are only counted.
  Tail tail;

  uint64_t size() const { return bytes.size() + unstored; }
};

/// What `.section` says. The name, group, link and unique number together identify a section.
struct SectionSpec {
  /// With the type and flags that the name implies, as ".rodata" implies read-only data.
  static SectionSpec named(std::string name);

  std::string name;
  uint32_t type = SHT_PROGBITS;
  uint64_t flags = 0;
  uint64_t entry_size = 0;
  Symbol* group = nullptr;
  bool comdat = false;
  Symbol* linked_to = nullptr;
  int64_t unique = -1;
};

struct Section : SectionSpec {
  uint32_t index = 0;  ///< In the object.
  uint64_t alignment = 1;
  std::map<uint32_t, std::list<Fragment>> subsections;

  bool has_contents() const { return type != SHT_NOBITS; }
  Location start() const { return {&subsections.at(0).front(), 0}; }

  /// After layout.
  uint64_t size() const {
    const Fragment& last = subsections.rbegin()->second.back();
    return last.offset + last.size();
  }
};

/// At least `least_size` bytes, padded with empty groups.
Bytes encode_leb128(int64_t value, bool is_signed, size_t least_size = 1);

}  // namespace wavesmith::assemble
