// Assigning to symbols, and their binding, visibility, type and size.
#include <algorithm>

#include "assemble/assembler.h"
#include "assemble/directives.h"
#include "elf/relocation.h"

namespace wavesmith::assemble {
namespace {

struct Attribute {
  std::string_view name;
  uint8_t value;
};

constexpr Attribute kBindings[] = {
    {".globl", STB_GLOBAL}, {".global", STB_GLOBAL}, {".weak", STB_WEAK}, {".local", STB_LOCAL}};
constexpr Attribute kVisibilities[] = {
    {".hidden", STV_HIDDEN}, {".protected", STV_PROTECTED}, {".internal", STV_INTERNAL}};
constexpr Attribute kTypes[] = {{"function", STT_FUNC},
                                {"STT_FUNC", STT_FUNC},
                                {"object", STT_OBJECT},
                                {"STT_OBJECT", STT_OBJECT},
                                {"common", STT_OBJECT},
                                {"STT_COMMON", STT_OBJECT},
                                {"notype", STT_NOTYPE},
                                {"STT_NOTYPE", STT_NOTYPE},
                                {"tls_object", STT_TLS},
                                {"STT_TLS", STT_TLS},
                                {"gnu_indirect_function", STT_GNU_IFUNC},
                                {"STT_GNU_IFUNC", STT_GNU_IFUNC},
                                {"gnu_unique_object", STT_OBJECT}};

/// Of two types given to one symbol, the one that says more.
uint8_t combined_type(uint8_t earlier, uint8_t later) {
  for (const uint8_t weakest : {STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_GNU_IFUNC, STT_TLS}) {
    if (earlier == weakest) return later;
    if (later == weakest) return earlier;
  }
  return later;
}

uint32_t relocation_type_named(std::string_view name) {
  for (uint32_t type = 0; type <= elf::reloc::kRel16; ++type) {
    const elf::RelocationKind* kind = elf::find_relocation_kind(type);
    if (kind != nullptr && kind->name == name) return type;
  }
  if (name == "BFD_RELOC_NONE") return elf::reloc::kNone;
  if (name == "BFD_RELOC_32") return elf::reloc::kAbs32;
  if (name == "BFD_RELOC_64") return elf::reloc::kAbs64;
  fail_at(name.data(), "unknown relocation type '{}'", name);
}

class SymbolDirectives : public Extension {
 public:
  explicit SymbolDirectives(Assembler& as) : as_(as) {
    for (const Attribute& binding : kBindings) {
      as.add_directive(binding.name, [this, &binding](Cursor& c) {
        for_each_symbol(c, [&](Symbol& symbol) { bind(symbol, binding.value); });
      });
    }
    for (const Attribute& visibility : kVisibilities) {
      as.add_directive(visibility.name, [this, &visibility](Cursor& c) {
        for_each_symbol(c, [&](Symbol& symbol) { symbol.visibility = visibility.value; });
      });
    }
    as.add_directive(".set", [this](Cursor& c) { set(c, true); }, Echo::ByHandler);
    as.add_directive(".equ", [this](Cursor& c) { set(c, true); }, Echo::ByHandler);
    as.add_directive(".equiv", [this](Cursor& c) { set(c, false); }, Echo::ByHandler);
    as.add_directive(".type", [this](Cursor& c) { type(c); });
    as.add_directive(".size", [this](Cursor& c) { size(c); });
    as.add_directive(".comm", [this](Cursor& c) { common(c, false); });
    as.add_directive(".common", [this](Cursor& c) { common(c, false); });
    as.add_directive(".lcomm", [this](Cursor& c) { common(c, true); });
    as.add_directive(".weakref", [this](Cursor& c) { weak_reference(c); });
    as.add_directive(".reloc", [this](Cursor& c) { relocation(c); });
    // Without the table that these would fill, a linker takes every address as significant.
    as.add_directive(".addrsig", [](Cursor&) {});
    as.add_directive(".addrsig_sym", [](Cursor& c) { c.take_name(); });
    // These mean nothing in ELF. LLVM's own text output has the second.
    for (const char* name : {".extern", ".no_dead_strip"}) {
      as.add_directive(name, [](Cursor& c) { c.take_rest(); }, Echo::ByHandler);
    }
  }

 private:
  template <typename Action>
  void for_each_symbol(Cursor& cursor, Action action) {
    if (cursor.at_end()) return;
    do {
      action(as_.parse_symbol(cursor));
    } while (cursor.accept(','));
  }

  void bind(Symbol& symbol, uint8_t binding) {
    if (binding == STB_GLOBAL && symbol.is_temporary()) {
      fail("'{}' cannot be global: a name that starts with .L stays within its file", symbol.name);
    }
    if (symbol.has_binding && symbol.binding != binding) {
      const std::string message = strformat("'{}' already has another binding", symbol.name);
      if (binding != STB_WEAK) throw Error(message);
      as_.reporter().warn(as_.statement(), message);
    }
    symbol.has_binding = true;
    symbol.binding = binding;
  }

  void set(Cursor& cursor, bool redefinable) {
    const std::string_view name = cursor.take_name();
    cursor.expect(',');
    as_.read_assignment(name, cursor, redefinable);
  }

  void type(Cursor& cursor) {
    Symbol& symbol = as_.parse_symbol(cursor);
    cursor.accept(',');
    const char* where = cursor.position();
    if (*where == '@' || *where == '%' || *where == '#') cursor.advance();
    const std::string_view name = cursor.take_name();
    const auto* found = std::ranges::find(kTypes, name, &Attribute::name);
    if (found == std::end(kTypes)) fail_at(where, "expected a type such as @function or @object");
    symbol.type = combined_type(symbol.type, found->value);
    if (name == "gnu_unique_object") {
      symbol.has_binding = true;
      symbol.binding = STB_GNU_UNIQUE;
    }
  }

  void size(Cursor& cursor) {
    Symbol& symbol = as_.parse_symbol(cursor);
    cursor.expect(',');
    symbol.size = as_.parse_value(cursor);
    symbol.has_size = true;
    if (!symbol.size.known()) symbol.place = as_.keep(as_.statement());
  }

  /// NAME, SIZE [, EXPONENT]: on this target the alignment is a power of two's exponent.
  void common(Cursor& cursor, bool local) {
    Symbol& symbol = as_.parse_symbol(cursor);
    cursor.expect(',');
    const int64_t size = as_.parse_number(cursor);
    const int64_t exponent = cursor.accept(',') ? as_.parse_number(cursor) : 0;
    if (size < 0) fail("the size cannot be negative");
    if (exponent < 0 || exponent > 31) fail("the alignment is an exponent from 0 to 31");
    const int64_t alignment = int64_t{1} << exponent;
    const bool repeated = symbol.kind == Symbol::Kind::Common && symbol.size.number == size &&
                          symbol.value.number == alignment;
    if (symbol.is_defined() && !repeated) fail("symbol '{}' is already defined", symbol.name);

    if (local || !symbol.has_binding) symbol.binding = local ? STB_LOCAL : STB_GLOBAL;
    symbol.has_binding = symbol.has_size = true;
    symbol.type = STT_OBJECT;
    symbol.size = {size};
    if (symbol.binding == STB_LOCAL) return reserve(symbol, alignment);
    symbol.kind = Symbol::Kind::Common;
    symbol.common_section = SHN_COMMON;
    symbol.value = {alignment};
  }

  void reserve(Symbol& symbol, int64_t alignment) {
    Output& out = as_.output();
    const Output::Destination destination = out.destination();
    out.switch_to(out.section(SectionSpec::named(".bss")));
    out.align(static_cast<uint64_t>(alignment), as_.statement());
    const Location start = out.here();
    out.fill(symbol.size, {}, as_.statement());
    out.switch_to(destination);
    as_.expressions().define_label(symbol, start, as_.statement());
  }

  /// ALIAS, TARGET: the target is weak if nothing else refers to it.
  void weak_reference(Cursor& cursor) {
    Symbol& alias = as_.parse_symbol(cursor);
    cursor.expect(',');
    Symbol& target = as_.parse_symbol(cursor);
    const bool only_weakly = !target.referenced || target.weak_reference;
    const Value reference = as_.expressions().reference(target);
    target.weak_reference = only_weakly;
    as_.expressions().assign(alias, reference, as_.statement(), false).hidden_from_object = true;
  }

  /// OFFSET, TYPE [, TARGET]
  void relocation(Cursor& cursor) {
    RelocationRequest request{.section = &as_.output().current_section(),
                              .offset = as_.parse_value(cursor),
                              .where = as_.statement()};
    cursor.expect(',');
    request.type = relocation_type_named(cursor.take_name());
    if (cursor.accept(',')) request.target = as_.parse_value(cursor);
    as_.output().request_relocation(request);
  }

  Assembler& as_;
};

}  // namespace

void install_symbol_directives(Assembler& assembler) { assembler.install<SymbolDirectives>(); }

}  // namespace wavesmith::assemble
