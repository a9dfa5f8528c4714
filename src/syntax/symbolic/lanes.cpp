// Patterns of lanes: ds_swizzle_b32's offset, and the controls of DPP and DPP8.
#include <bit>

#include "syntax/symbolic/symbolic.h"

namespace wavesmith {
namespace {

/// A list of lane numbers, packed from the low bits up.
struct LaneList {
  unsigned count;
  unsigned bits_each;

  int64_t parse(const OperandReader& reader) const {
    int64_t packed = 0;
    for (unsigned i = 0; i < count; ++i) {
      if (i != 0) reader.cursor.expect(',');
      packed |= reader.integer(0, count - 1, "a lane") << i * bits_each;
    }
    return packed;
  }

  int64_t parse_bracketed(const OperandReader& reader) const {
    reader.cursor.expect('[');
    const int64_t packed = parse(reader);
    reader.cursor.expect(']');
    return packed;
  }

  void print(TextWriter& out, unsigned packed, char open, char close) const {
    for (unsigned i = 0; i < count; ++i) {
      out.put(i == 0 ? open : ',');
      out.put(static_cast<char>('0' + (packed >> i * bits_each) % count));
    }
    out.put(close);
  }
};

constexpr LaneList kQuad{4, 2};
constexpr LaneList kOctet{8, 3};
constexpr unsigned kQuadPatterns = 256;

// A swizzle's top bits choose its mode. Below the first, a lane reads lane ((self & and) | or) ^
// xor.
constexpr unsigned kQuadMode = 0x8000;
constexpr unsigned kRotateMode = 0xc000;
constexpr unsigned kFftMode = 0xe000;
constexpr BitField kAndMask{0, 5};
constexpr BitField kOrMask{5, 5};
constexpr BitField kXorMask{10, 5};
constexpr BitField kRotateSize{5, 5};
constexpr BitField kRotateRight{10, 1};
constexpr BitField kFftPattern{0, 5};
constexpr unsigned kSwizzleLanes = 32;
constexpr unsigned kAllLanes = kSwizzleLanes - 1;

unsigned bit_masks(uint64_t keep, uint64_t set, uint64_t invert) {
  return static_cast<unsigned>(kXorMask.with(kOrMask.with(keep, set), invert));
}

int64_t parse_group_size(const OperandReader& reader, int64_t least, int64_t greatest) {
  const char* where = reader.cursor.position();
  const int64_t size = reader.integer(least, greatest, "the size of a group");
  if (!std::has_single_bit(static_cast<uint64_t>(size))) {
    fail_at(where, "the size of a group must be a power of two");
  }
  return size;
}

/// Five letters, one for each bit of the lane number: 0, 1, p to preserve it or i to invert it.
unsigned masks_from_letters(std::string_view letters) {
  unsigned masks = 0;
  for (const char letter : letters) {
    const bool keeps = letter == 'p' || letter == 'i';
    masks = masks << 1 | bit_masks(keeps ? 1 : 0, letter == '1' ? 1 : 0, letter == 'i' ? 1 : 0);
  }
  return masks;
}

std::string letters_from_masks(unsigned masks) {
  std::string letters;
  for (unsigned bit = kAndMask.width; bit-- > 0;) {
    const auto has = [&](BitField mask) { return (mask.get(masks) >> bit & 1) != 0; };
    const bool varies = has(kAndMask) && !has(kOrMask);
    const bool from_zero = has(kOrMask) != has(kXorMask);
    letters += varies ? (from_zero ? 'i' : 'p') : (from_zero ? '1' : '0');
  }
  return letters;
}

int64_t parse_swizzle_mode(const OperandReader& reader) {
  Cursor& cursor = reader.cursor;
  const char* where = cursor.position();
  const std::string_view mode = reader.name(NameGroup::SwizzleMode, "a swizzle mode").text.view();
  cursor.expect(',');
  if (mode == "QUAD_PERM") return kQuadMode | kQuad.parse(reader);
  if (mode == "SWAP")
    return bit_masks(kAllLanes, 0, parse_group_size(reader, 1, kSwizzleLanes / 2));
  if (mode == "REVERSE")
    return bit_masks(kAllLanes, 0, parse_group_size(reader, 2, kSwizzleLanes) - 1);
  if (mode == "FFT") return kFftMode | reader.integer(0, kFftPattern.max(), "an FFT pattern");
  if (mode == "BROADCAST") {
    const int64_t size = parse_group_size(reader, 2, kSwizzleLanes);
    cursor.expect(',');
    return bit_masks(kSwizzleLanes - size, reader.integer(0, size - 1, "a lane"), 0);
  }
  if (mode == "ROTATE") {
    const uint64_t turned = kRotateRight.with(kRotateMode, reader.integer(0, 1, "a direction"));
    cursor.expect(',');
    return static_cast<int64_t>(
        kRotateSize.with(turned, reader.integer(0, kAllLanes, "a distance")));
  }
  const std::string_view letters = cursor.take_quoted();
  if (letters.size() != kAndMask.width || letters.find_first_not_of("01pi") != letters.npos) {
    fail_at(where, "a bit mask is five of the letters 0, 1, p and i");
  }
  return masks_from_letters(letters);
}

/// The text between the parentheses, and the value that it stands for.
std::pair<std::string, unsigned> describe_swizzle(unsigned value) {
  if (value >= kFftMode) {
    return {strformat("FFT,{}", kFftPattern.get(value)), kFftMode | (value & kFftPattern.mask())};
  }
  if (value >= kRotateMode) {
    return {strformat("ROTATE,{},{}", kRotateRight.get(value), kRotateSize.get(value)),
            kRotateMode | (value & (kRotateRight.mask() | kRotateSize.mask()))};
  }
  const uint64_t set = kOrMask.get(value);
  const uint64_t invert = kXorMask.get(value);
  const uint64_t group = kSwizzleLanes - kAndMask.get(value);
  if (group == 1 && set == 0 && invert != 0) {
    if (std::has_single_bit(invert)) return {strformat("SWAP,{}", invert), value};
    if (std::has_single_bit(invert + 1)) return {strformat("REVERSE,{}", invert + 1), value};
  }
  if (group > 1 && std::has_single_bit(group) && set < group && invert == 0) {
    return {strformat("BROADCAST,{},{}", group, set), value};
  }
  const std::string letters = letters_from_masks(value);
  return {strformat("BITMASK_PERM,\"{}\"", letters), masks_from_letters(letters)};
}

}  // namespace

int64_t parse_swizzle(const OperandReader& reader) {
  if (!reader.accept_call("swizzle")) return reader.integer();
  const int64_t value = parse_swizzle_mode(reader);
  reader.cursor.expect(')');
  return value;
}

void print_swizzle(const SymbolicPrinter& printer, unsigned value) {
  TextWriter& out = printer.out;
  if (value >= kQuadMode && value < kQuadMode + kQuadPatterns) {
    out.put("swizzle(QUAD_PERM");
    return kQuad.print(out, value, ',', ')');
  }
  if (value < kQuadMode || (value >= kRotateMode && printer.processor.has(Feature::Gfx9))) {
    const auto [text, spelt] = describe_swizzle(value);
    if (printer.may_spell(value, spelt)) return out.put(strformat("swizzle({})", text));
  }
  out.put_decimal(value);
}

int64_t parse_dpp_control(const OperandReader& reader, const NamedValue& pattern) {
  const bool is_quad = pattern.code < kQuadPatterns;
  if (!is_quad && !pattern.is_numbered()) return pattern.code;
  reader.cursor.expect(':');
  if (is_quad) return kQuad.parse_bracketed(reader);
  const char* where = reader.cursor.position();
  const int64_t number = reader.integer();
  std::string choices;
  for (const NamedValue* each = &pattern; each != nullptr; each = each->namesake()) {
    if (each->takes(number)) return each->code_for(number);
    choices += strformat("{}{}", choices.empty() ? "" : " or ", each->first);
    if (each->last != each->first) choices += strformat(" to {}", each->last);
  }
  fail_at(where, "{} must be {}, not {}", pattern.text.view(), choices, number);
}

void print_dpp_control(const SymbolicPrinter& printer, unsigned value) {
  TextWriter& out = printer.out;
  if (value < kQuadPatterns) {
    out.put("quad_perm:");
    return kQuad.print(out, value, '[', ']');
  }
  const NamedValue& pattern = *name_of(NameGroup::DppPattern, value, printer.processor);
  out.put(pattern.text);
  if (!pattern.is_numbered()) return;
  out.put(':');
  out.put_decimal(pattern.number_for(value));
}

int64_t parse_lane_list(const OperandReader& reader) { return kOctet.parse_bracketed(reader); }

void print_lane_list(const SymbolicPrinter& printer, unsigned value) {
  kOctet.print(printer.out, value, '[', ']');
}

}  // namespace wavesmith
