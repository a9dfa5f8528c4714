#include "assemble/debug/writer.h"

#include <bit>

namespace wavesmith::assemble {

void DwarfWriter::enter(const SectionSpec& spec) {
  Section& section = out_.section(spec);
  out_.switch_to({&section, section.subsections.rbegin()->first});
  if (listing_) listing_->directive(".section", spec.name + ",\"\",@progbits");
}

Symbol& DwarfWriter::new_label() {
  if (!listing_) return as_.expressions().unnamed_symbol();
  for (;;) {
    const std::string name = strformat(".Ldwarf{}", labels_++);
    if (!as_.expressions().find(name)) return as_.expressions().symbol(name);
  }
}

Symbol& DwarfWriter::define(Symbol& label) {
  Symbol& defined = as_.expressions().define_label(label, out_.here(), nullptr);
  if (listing_) listing_->label(defined);
  return defined;
}

Symbol& DwarfWriter::label_at(Location location) {
  return as_.expressions().define_label(as_.expressions().unnamed_symbol(), location, nullptr);
}

void DwarfWriter::bytes(ByteView bytes) {
  out_.emit(bytes);
  if (listing_) listing_->directive(".ascii", quoted(as_text(bytes)));
}

void DwarfWriter::string(std::string_view text) {
  out_.emit(as_bytes(text));
  out_.emit_integer(0, 1);
  if (listing_) listing_->directive(".asciz", quoted(text));
}

void DwarfWriter::reference(Symbol& symbol, int64_t addend, size_t size) {
  ExpressionContext& expressions = as_.expressions();
  const Value base = expressions.value_of(symbol);
  value(addend == 0 ? base : expressions.binary(Operator::Add, base, {addend}), size);
}

void DwarfWriter::distance(Symbol& from, Symbol& to, size_t size) {
  ExpressionContext& expressions = as_.expressions();
  value(
      expressions.binary(Operator::Subtract, expressions.value_of(to), expressions.value_of(from)),
      size);
}

void DwarfWriter::value(Value value, size_t size) {
  constexpr std::string_view kDirectives[] = {".byte", ".short", ".long", ".quad"};
  out_.emit_value(value, size, nullptr);
  if (listing_) listing_->directive(kDirectives[std::countr_zero(size)], expression_text(value));
}

void DwarfWriter::leb128(int64_t number, bool is_signed) {
  out_.emit(encode_leb128(number, is_signed));
  if (listing_) listing_->directive(is_signed ? ".sleb128" : ".uleb128", std::to_string(number));
}

}  // namespace wavesmith::assemble
