// Alignment, filling, and moving to an offset.
#include <bit>

#include "assemble/assembler.h"
#include "assemble/directives.h"
#include "support/bits.h"

namespace wavesmith::assemble {
namespace {

struct Alignment {
  std::string_view name;
  bool is_exponent;
  uint8_t filler_size;
};

constexpr Alignment kAlignments[] = {
    {".p2align", true, 1},  {".p2alignw", true, 2}, {".p2alignl", true, 4}, {".balign", false, 1},
    {".balignw", false, 2}, {".balignl", false, 4}, {".align", false, 1},   {".align32", false, 4}};

struct Reservation {
  std::string_view name;
  uint8_t size;
};

constexpr Reservation kReservations[] = {{".ds", 2},   {".ds.b", 1}, {".ds.w", 2},  {".ds.l", 4},
                                         {".ds.s", 4}, {".ds.d", 8}, {".ds.p", 12}, {".ds.x", 12}};

class PaddingDirectives : public Extension {
 public:
  explicit PaddingDirectives(Assembler& as) : as_(as), out_(as.output()) {
    for (const Alignment& kind : kAlignments) {
      as.add_directive(kind.name, [this, &kind](Cursor& c) { align(c, kind); });
    }
    for (const Reservation& kind : kReservations) {
      as.add_directive(
          kind.name, [this, &kind](Cursor& c) { repeat(as_.parse_value(c), {.size = kind.size}); });
    }
    for (const char* name : {".zero", ".space", ".skip"}) {
      as.add_directive(name, [this](Cursor& c) {
        const Value count = as_.parse_value(c);
        out_.fill(count, optional_byte(c), as_.statement());
      });
    }
    as.add_directive(".fill", [this](Cursor& c) { fill(c); });
    as.add_directive(".org", [this](Cursor& c) {
      const Value offset = as_.parse_value(c);
      out_.advance_to(offset, optional_byte(c), as_.statement());
    });
  }

 private:
  /// Cut to `size` bytes, with a warning if that loses anything.
  uint64_t parse_filler(Cursor& cursor, unsigned size) {
    const char* where = cursor.position();
    const int64_t value = as_.parse_number(cursor);
    if (size != 0 && !fits(value, size * 8)) {
      as_.reporter().warn(
          where, strformat("the value {:#x} loses its upper bits in {} bits", value, size * 8));
    }
    return static_cast<uint64_t>(value) & low_mask(size * 8);
  }

  Pattern optional_byte(Cursor& cursor) {
    return {.value = cursor.accept(',') ? parse_filler(cursor, 1) : 0};
  }

  uint64_t parse_alignment(Cursor& cursor, bool is_exponent) {
    constexpr int64_t kLargestExponent = 31;
    const char* where = cursor.position();
    const int64_t number = as_.parse_number(cursor);
    if (is_exponent) {
      if (number < 0 || number > kLargestExponent) {
        fail_at(where, "expected an exponent from 0 to {}", kLargestExponent);
      }
      return uint64_t{1} << number;
    }
    const uint64_t alignment = number == 0 ? 1 : static_cast<uint64_t>(number);
    if (!std::has_single_bit(alignment) || alignment > uint64_t{1} << kLargestExponent) {
      fail_at(where, "expected a power of two, up to 2 to the {}", kLargestExponent);
    }
    return alignment;
  }

  /// ALIGNMENT [, [FILLER] [, MOST]]
  void align(Cursor& cursor, const Alignment& kind) {
    if (cursor.at_end() && kind.name == ".p2align") {
      return as_.reporter().warn(as_.statement(), "with no operand, this does nothing");
    }
    const uint64_t alignment = parse_alignment(cursor, kind.is_exponent);
    std::optional<Pattern> pattern;
    if (cursor.accept(',') && cursor.peek() != ',') {
      pattern = {parse_filler(cursor, kind.filler_size), kind.filler_size};
    }
    uint64_t most = UINT64_MAX;
    if (cursor.accept(',')) {
      const char* where = cursor.position();
      const int64_t number = as_.parse_number(cursor);
      if (number < 1) fail_at(where, "the most bytes to add must be at least 1");
      most = static_cast<uint64_t>(number);
    }
    out_.align(alignment, as_.statement(), pattern, most);
  }

  /// COUNT [, SIZE [, VALUE]]
  void fill(Cursor& cursor) {
    constexpr int64_t kLargestSize = 8;
    const Value count = as_.parse_value(cursor);
    int64_t size = cursor.accept(',') ? as_.parse_number(cursor) : 1;
    if (size < 0 || size > kLargestSize) {
      size = size < 0 ? 0 : kLargestSize;
      as_.reporter().warn(as_.statement(), strformat("the size is taken as {}", size));
    }
    // LLVM keeps only four bytes of the value, unless the count is not known yet.
    const bool counted = as_.expressions().reduce(count).is_absolute();
    const auto kept = static_cast<unsigned>(counted ? std::min<int64_t>(size, 4) : size);
    const uint64_t value = cursor.accept(',') ? parse_filler(cursor, kept) : 0;
    if (count.number != 0) as_.output().announce_data();
    repeat(count, {value, static_cast<uint8_t>(size)});
  }

  void repeat(Value count, Pattern pattern) {
    if (const Reduced now = as_.expressions().reduce(count);
        now.is_absolute() && now.constant < 0) {
      return as_.reporter().warn(as_.statement(), "a negative count gives nothing");
    }
    out_.fill(count, pattern, as_.statement());
  }

  Assembler& as_;
  Output& out_;
};

}  // namespace

void install_padding_directives(Assembler& assembler) { assembler.install<PaddingDirectives>(); }

}  // namespace wavesmith::assemble
