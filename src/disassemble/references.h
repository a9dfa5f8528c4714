// Finds what points where: relocations, and the distances that an assembler or linker has already
// turned into numbers.
#pragma once

#include <map>
#include <set>

#include "disassemble/pieces.h"

namespace wavesmith::disassemble {

/// Bytes whose value depends on where something else is.
struct Reference {
  enum class Kind : uint8_t {
    Relocated,   ///< `target@specifier`, for a relocation of `type`.
    Difference,  ///< `target-anchor`, within one section.
    Stated,      ///< A relocation that only .reloc can give.
  };

  Kind kind = Kind::Stated;
  uint8_t size = 0;
  uint32_t type = 0;
  const elf::Symbol* symbol = nullptr;  ///< The target; if null, `place` is.
  Place place;
  int64_t addend = 0;
  std::optional<uint64_t> anchor;  ///< Where in the same section a distance is measured from.
  bool high_half = false;          ///< These two are for a Difference.
  bool negated = false;
  const elf::Relocation* relocation = nullptr;  ///< Null if the file has only the number.
};

struct Branch {
  Place from;
  uint64_t to;
};

struct References {
  std::multimap<Place, Reference> fields;
  std::vector<Branch> branches;  ///< Those that stay within their section.
  std::set<Place> unfollowed;    ///< Instructions that use the program counter in an unknown way.

  /// The symbols that code reaches through the global offset table, by the offset of their entry.
  std::map<uint64_t, const elf::Symbol*> got;
};

/// Whether a linked file's .got is left to the linker to make again, or is data like any other.
enum class Got : uint8_t { Generated, Data };

bool is_got(const Program& program, const elf::Section& section);

/// The result is the same for any number of threads; 0 means one for each core.
References find_references(const Program& program, std::span<const Piece> pieces, Got got,
                           unsigned threads = 1);

/// The offset that a branch goes to, if that is within the section.
std::optional<uint64_t> branch_target(const Item& item, const elf::Section& section);

}  // namespace wavesmith::disassemble
