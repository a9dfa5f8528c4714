// Directives of our own, for what a binary can hold and LLVM's syntax cannot say. `dis` writes
// them.
#include <deque>
#include <utility>

#include "assemble/amdgpu/common.h"
#include "assemble/amdgpu/directives.h"
#include "codec/decoder.h"
#include "support/bits.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::assemble {
namespace {

/// The names that the directives give, and what the object's other names point into.
struct Storage {
  std::deque<std::string> names;
  std::shared_ptr<const void> rest;
};

struct StatedEncoding {
  Instruction instruction;
  const char* where;
};

class ExactDirectives : public Extension {
 public:
  explicit ExactDirectives(Assembler& as) : as_(as) {
    as.add_directive(".wavesmith_wave_size", [this](Cursor& c) { set_wave_size(c); });
    as.add_directive(".wavesmith_encoding", [this](Cursor& c) { read_encoding(c); });
    as.add_directive(".wavesmith_elf_flags", [this](Cursor& c) { flags_ = parse_word(c); });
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

  /// The words replace the instruction's own only if they read the same, so an edit always counts.
  void on_instruction(const char* /*where*/, const ParsedInstruction& parsed) override {
    if (!waiting_) return;
    const Instruction& stated = waiting_->instruction;
    if (parsed.fixup.kind != FixupKind::None || parsed.instruction.size != stated.size ||
        instruction_text(as_.target(), parsed.instruction) !=
            instruction_text(as_.target(), stated)) {
      return drop_encoding();
    }
    replacements_.emplace_back(as_.output().here(), stated);
    waiting_.reset();
  }

  void end_of_source() override { drop_encoding(); }

  void after_layout() override {
    for (const auto& [location, instruction] : replacements_)
      Output::patch(location, instruction.bytes());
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

  uint32_t parse_word(Cursor& cursor) {
    const char* const where = cursor.position();
    const int64_t word = as_.parse_number(cursor);
    if (!fits_unsigned(word, 32)) fail_at(where, "expected 32 bits, not {:#x}", word);
    return static_cast<uint32_t>(word);
  }

  void read_encoding(Cursor& cursor) {
    const char* const where = as_.keep(cursor.position());
    Bytes bytes;
    do {
      append_value(bytes, parse_word(cursor));
    } while (cursor.accept(','));
    Instruction instruction;
    if (!decode(as_.target(), bytes, instruction) || instruction.size != bytes.size()) {
      fail_at(where, "these words are not one instruction of {}", as_.target().processor->name());
    }
    if (!std::exchange(watching_, true)) as_.watch(*this);
    drop_encoding();
    waiting_ = {instruction, where};
    as_.keep_next_instruction_in_place();
  }

  void drop_encoding() {
    if (!waiting_) return;
    as_.reporter().warn(waiting_->where,
                        "these words are not the instruction that follows, so they are not used");
    waiting_.reset();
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
  bool watching_ = false;
  std::optional<StatedEncoding> waiting_;
  std::vector<std::pair<Location, Instruction>> replacements_;
  std::shared_ptr<Storage> storage_;
  std::vector<std::pair<const Symbol*, std::string_view>> symbols_;
  std::vector<std::pair<uint32_t, std::string_view>> sections_;
};

}  // namespace

void install_exact_directives(Assembler& assembler) { assembler.install<ExactDirectives>(); }

}  // namespace wavesmith::assemble
