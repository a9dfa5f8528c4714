// Directives of our own, for what a binary can hold and LLVM's syntax cannot say. `dis` writes
// them.
#include <deque>

#include "assemble/amdgpu/common.h"
#include "assemble/amdgpu/directives.h"
#include "support/bits.h"

namespace wavesmith::assemble {
namespace {

/// The names that the directives give, and what the object's other names point into.
struct Storage {
  std::deque<std::string> names;
  std::shared_ptr<const void> rest;
};

class ExactDirectives : public Extension {
 public:
  explicit ExactDirectives(Assembler& as) : as_(as) {
    as.add_directive(".wavesmith_wave_size", [this](Cursor& c) { set_wave_size(c); });
    as.add_directive(".wavesmith_elf_flags", [this](Cursor& c) { set_flags(c); });
    as.add_directive(".wavesmith_symbol_name", [this](Cursor& c) {
      Symbol& symbol = as_.parse_symbol(c);
      c.expect(',');
      symbols_.emplace_back(&symbol, parse_name(c));
    });
    as.add_directive(".wavesmith_section_name", [this](Cursor& c) {
      sections_.emplace_back(as_.output().current_section().index, parse_name(c));
    });
  }

  /// Lets a source hide these directives from other assemblers, with .ifdef.
  void begin() override {
    ExpressionContext& expressions = as_.expressions();
    expressions.assign(expressions.symbol(".wavesmith"), {1}, nullptr).hidden_from_object = true;
  }

  void finish(elf::Object& object) override {
    if (flags_) object.flags = *flags_;
    if (!storage_) return;
    for (const auto& [symbol, name] : symbols_) {
      if (symbol->object_index != 0) object.symbols[symbol->object_index].name = name;
    }
    for (const auto& [index, name] : sections_) object.sections[index].name = name;
    storage_->rest = std::move(object.storage);
    object.storage = storage_;
  }

 private:
  void set_wave_size(Cursor& cursor) {
    const char* const where = cursor.position();
    const int64_t size = as_.parse_number(cursor);
    if (size != 32 && size != 64) fail_at(where, "expected 32 or 64, not {}", size);
    Target target = as_.target();
    if (!target.has(size == 32 ? Feature::Wave32 : Feature::Wave64)) {
      fail_at(where, "{} has no wave{}", target.processor->name(), size);
    }
    target.wave32 = size == 32;
    as_.set_target(target);
  }

  void set_flags(Cursor& cursor) {
    const char* const where = cursor.position();
    const int64_t flags = as_.parse_number(cursor);
    if (!fits_unsigned(flags, 32)) fail_at(where, "expected 32 bits of flags, not {:#x}", flags);
    flags_ = static_cast<uint32_t>(flags);
  }

  std::string_view parse_name(Cursor& cursor) {
    const char* const where = cursor.position();
    std::string name = cursor.take_string();
    if (name.find('\0') != name.npos) fail_at(where, "a name cannot hold a zero byte");
    if (!storage_) storage_ = std::make_shared<Storage>();
    return storage_->names.emplace_back(std::move(name));
  }

  Assembler& as_;
  std::optional<uint32_t> flags_;
  std::shared_ptr<Storage> storage_;
  std::vector<std::pair<const Symbol*, std::string_view>> symbols_;
  std::vector<std::pair<uint32_t, std::string_view>> sections_;
};

}  // namespace

void install_exact_directives(Assembler& assembler) { assembler.install<ExactDirectives>(); }

}  // namespace wavesmith::assemble
