// Everything here is in LLVM's syntax, but for the directives that begin with .wavesmith.
#include "disassemble/statements.h"

#include <algorithm>

#include "elf/relocation.h"
#include "support/hex_digits.h"
#include "support/printable.h"
#include "syntax/cursor.h"

namespace wavesmith::disassemble {
namespace {

namespace reloc = elf::reloc;

constexpr size_t kWordsPerLine = 8;
constexpr size_t kShortestZeros = 16;

/// What follows the symbol, in an operand and in data; null where no expression gives the type.
constexpr struct Spelling {
  uint32_t type;
  const char* in_operand;
  const char* in_data;
} kSpellings[] = {
    {reloc::kAbs32Lo, "@abs32@lo", "@abs32@lo"},
    {reloc::kAbs32Hi, "@abs32@hi", "@abs32@hi"},
    {reloc::kAbs64, "@abs64", ""},
    {reloc::kAbs32, nullptr, ""},
    {reloc::kRel32, "", "-."},
    {reloc::kRel64, "@rel64", "@rel64"},
    {reloc::kRel32Lo, "@rel32@lo", "@rel32@lo"},
    {reloc::kRel32Hi, "@rel32@hi", "@rel32@hi"},
    {reloc::kGotPcRel, "@gotpcrel", "@gotpcrel"},
    {reloc::kGotPcRel32Lo, "@gotpcrel32@lo", "@gotpcrel32@lo"},
    {reloc::kGotPcRel32Hi, "@gotpcrel32@hi", "@gotpcrel32@hi"},
    {reloc::kRel16, "", nullptr},
};

std::string signed_term(uint64_t number) {
  return number == 0 ? "" : strformat("{:+}", static_cast<int64_t>(number));
}

std::string difference_for(const Reference& reference, const ExpressionNames& names, Use use) {
  const std::string text =
      (reference.negated ? names.anchor + "-" + names.target : names.target + "-" + names.anchor) +
      signed_term(reference.addend);
  if (reference.high_half) return "(" + text + ")>>32";
  return use == Use::Operand && reference.size > kWordSize ? "lit64(" + text + ")" : text;
}

size_t leading_zeros(ByteView bytes) {
  return std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; }) - bytes.begin();
}

template <typename Unit>
void write_units(std::string_view directive, ByteView bytes, TextStream& stream) {
  constexpr size_t kDigits = 2 * sizeof(Unit);
  TextWriter& writer = stream.room(directive.size() + bytes.size() * sizeof ", 0x00");
  TextWriter out = writer;  // A local copy stays in a register while characters are stored.
  out.put(directive);
  for (size_t at = 0; at < bytes.size(); at += sizeof(Unit)) {
    const HexDigits digits = hex_digits<'a'>(load<Unit>(&bytes[at]));
    out.put(" 0x");
    out.put({digits.end() - kDigits, kDigits});
    out.put(',');
  }
  out.end()[-1] = '\n';
  writer = out;
}

}  // namespace

std::string expression_for(const Reference& reference, const ExpressionNames& names,
                           uint64_t statement, uint64_t offset, Use use) {
  if (reference.kind == Reference::Kind::Difference) return difference_for(reference, names, use);
  const auto* spelling = std::ranges::find(kSpellings, reference.type, &Spelling::type);
  if (reference.kind == Reference::Kind::Stated || spelling == std::end(kSpellings)) return {};
  const char* suffix = use == Use::Operand ? spelling->in_operand : spelling->in_data;
  if (suffix == nullptr) return {};

  // A relocation measures from its own bytes, so the way there from the anchor is added.
  const bool follows = reference.anchor && !names.anchor.empty();
  const uint64_t from = follows ? statement : reference.anchor.value_or(offset);
  return names.target + suffix + signed_term(offset - from + reference.addend) +
         (follows ? "+(.-" + names.anchor + ")" : "");
}

void write_relocation(const Outline& outline, const elf::Relocation& relocation, uint64_t lead,
                      TextStream& out) {
  const elf::RelocationKind* kind = elf::find_relocation_kind(relocation.type);
  if (kind == nullptr) {
    return out.print("\t{}a relocation of the unknown type {} is left out\n", kCaution,
                     relocation.type);
  }
  const elf::Symbol& symbol = outline.program().object().symbols[relocation.symbol];
  const std::string& name = outline.names().of(symbol).text;
  out.print("\t.reloc .{}, {}, {}{}", signed_term(lead), kind->name, name.empty() ? "0" : name,
            signed_term(relocation.addend));
  if (symbol.in_section() && relocation.addend != 0) {
    out.print("  {}the addend does not follow edits", kCaution);
  }
  out.put("\n");
}

void write_binding(const Outline& outline, const elf::Symbol& symbol, TextStream& out) {
  const std::string& name = outline.names().of(symbol).text;
  switch (outline.declared_binding(symbol)) {
    case STB_LOCAL: return;
    case STB_WEAK: return out.print("\t.weak {}\n", name);
    case STB_GNU_UNIQUE: return out.print("\t.type {},@gnu_unique_object\n", name);
    default: return out.print("\t.globl {}\n", name);
  }
}

void write_attributes(const Outline& outline, const elf::Symbol& symbol, TextStream& out) {
  constexpr std::string_view kVisibilities[] = {"", ".internal", ".hidden", ".protected"};
  const auto& [name, is_stand_in] = outline.names().of(symbol);
  write_binding(outline, symbol, out);
  if (const uint8_t visibility = outline.declared_visibility(symbol); visibility != STV_DEFAULT) {
    out.print("\t{} {}\n", kVisibilities[visibility], name);
  }
  if (symbol.type == STT_FUNC) out.print("\t.type {},@function\n", name);
  if (symbol.type == STT_OBJECT) out.print("\t.type {},@object\n", name);
  if (symbol.type == elf::kSymbolTypeHsaKernel) out.print("\t.amdgpu_hsa_kernel {}\n", name);
  if (is_stand_in) out.print("\t.wavesmith_symbol_name {}, {}\n", name, quoted(symbol.name));
}

void write_bytes(ByteView bytes, uint64_t offset, TextStream& out) {
  while (!bytes.empty()) {
    size_t size = leading_zeros(bytes);
    if (size >= kShortestZeros) {
      if (size < bytes.size()) size -= (offset + size) % kWordSize;
      out.print("\t.zero {}\n", size);
    } else if (offset % kWordSize != 0 || bytes.size() < kWordSize) {
      size = std::min(kWordSize - offset % kWordSize, bytes.size());
      write_units<uint8_t>("\t.byte", bytes.first(size), out);
    } else {
      size = std::min(bytes.size() / kWordSize, kWordsPerLine) * kWordSize;
      write_units<uint32_t>("\t.long", bytes.first(size), out);
    }
    bytes = bytes.subspan(size);
    offset += size;
  }
}

void write_strings(ByteView bytes, TextStream& out) {
  for (std::string_view text = as_text(bytes); !text.empty();) {
    const size_t end = text.find('\0');
    out.print("\t{} {}\n", end == text.npos ? ".ascii" : ".asciz", quoted(text.substr(0, end)));
    text.remove_prefix(end == text.npos ? text.size() : end + 1);
  }
}

void write_commented(std::string_view text, TextStream& out) {
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    out.print("\t; {}\n", printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace wavesmith::disassemble
