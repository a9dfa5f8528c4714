// Whatever no instruction or directive gives exactly is written as data, with its readable form in
// a comment. So is anything with a label inside it.
#include "disassemble/piece_writer.h"

#include <algorithm>

#include "disassemble/address_sum.h"
#include "elf/relocation.h"
#include "object/kernel_code.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::disassemble {
namespace {

constexpr uint64_t kKernelAlignment = 256;

/// The bytes that the linker adds to the piece by itself: the record that ends .eh_frame.
uint64_t linker_suffix(const Program& program, const Piece& piece) {
  const elf::Section& section = program.section(piece.section);
  const bool ends_frames = program.is_linked() && section.name == ".eh_frame" &&
                           piece.end == section.size && piece.end - piece.start >= kWordSize;
  return ends_frames ? kWordSize : 0;
}

std::string words_text(const Instruction& instruction) {
  std::string text;
  for (size_t at = 0; at < instruction.size; at += kWordSize) {
    text += strformat("{}{:#010x}", at == 0 ? "" : ", ", load<uint32_t>(&instruction.bytes()[at]));
  }
  return text;
}

/// Stands for any name when only the form of an operand matters.
ExpressionNames placeholders(const Reference& reference) {
  return {"target", reference.kind == Reference::Kind::Difference ? "anchor" : ""};
}

/// Offsets from a symbol in code are numbers, which an edit does not change.
std::string_view caution_for(const Program& program, const Reference& reference) {
  const elf::Symbol* symbol = reference.symbol;
  const bool into_code = symbol != nullptr && symbol->in_section() && symbol->type != STT_OBJECT &&
                         is_code(program.section(symbol->section));
  return into_code && reference.addend != 0 ? "the offset from the symbol does not follow edits"
                                            : "";
}

bool may_fall_through(const Form& form) {
  return !form.shape().is(Trait::Jumps, Trait::EndsProgram);
}

}  // namespace

ProvenStencils& WriterMemory::stencils_for(const Target& target) {
  const auto known = std::ranges::find(stencils, target, &ProvenStencils::target);
  return known != stencils.end() ? *known : stencils.emplace_back(target);
}

PieceWriter::PieceWriter(const Outline& outline, const Piece& piece, WriterMemory& memory,
                         DraftStream& out)
    : outline_(outline),
      piece_(piece),
      section_(outline.program().section(piece.section)),
      memory_(memory),
      proofreader_(memory.proofreader),
      out_(out),
      marks_(outline.marks_in(piece)),
      field_(outline.references().fields.lower_bound(piece.place())),
      fields_end_(outline.references().fields.lower_bound({piece.section, piece.end})) {}

void PieceWriter::write() {
  if (piece_.symbol != nullptr) write_alignment();
  if (piece_.is_code) {
    write_code();
  } else if (piece_.symbol != nullptr && outline_.program().is_descriptor(*piece_.symbol)) {
    write_descriptor();
  } else {
    write_data(piece_.start, piece_.end - linker_suffix(outline_.program(), piece_));
  }
  write_marks_up_to(UINT64_MAX);
}

uint64_t PieceWriter::next_mark() const {
  return marks_.empty() ? UINT64_MAX : marks_[0].place.offset;
}

uint64_t PieceWriter::next_field() const {
  return field_ == fields_end_ ? UINT64_MAX : field_->first.offset;
}

void PieceWriter::write_marks_up_to(uint64_t offset) {
  for (; !marks_.empty() && next_mark() <= offset; marks_ = marks_.subspan(1)) {
    if (outline_.block_of(marks_[0].symbol) == nullptr) write_mark(marks_[0]);
  }
}

void PieceWriter::write_mark(const Mark& mark) {
  if (mark.kind == Mark::Kind::Label) return out_.print("{}:\n", outline_.names().of(mark.place));
  const elf::Symbol& symbol = *mark.symbol;
  const std::string& name = outline_.names().of(symbol).text;
  if (mark.kind == Mark::Kind::EndOfSymbol) return out_.print("\t.size {0}, .-{0}\n", name);
  write_attributes(outline_, symbol, out_);
  if (symbol.value <= section_.size) {
    out_.print("{}:\n", name);
  } else {
    out_.print("\t.set {}, .{:+}\n", name, static_cast<int64_t>(symbol.value - section_.size));
  }
  if (symbol.size != 0 && !lies_within(symbol.value, symbol.size, section_.size)) {
    out_.print("\t.size {}, {:#x}\n", name, symbol.size);
  }
}

/// Adds nothing to the unedited source, and keeps the piece aligned when what is before it changes.
void PieceWriter::write_alignment() {
  const bool is_descriptor = outline_.program().is_descriptor(*piece_.symbol);
  const uint64_t wanted = piece_.is_kernel ? kKernelAlignment
                          : piece_.is_code ? kWordSize
                          : is_descriptor  ? object::kDescriptorSize
                                           : section_.alignment;
  const int exponent = std::countr_zero(piece_.start | wanted | section_.alignment);
  out_.put("\n");
  if (exponent != 0) out_.print("\t.p2align {}\n", exponent);
}

ExpressionNames PieceWriter::names_for(const Reference& reference) const {
  const Names& names = outline_.names();
  return {
      reference.symbol != nullptr ? names.of(*reference.symbol).text : names.of(reference.place),
      reference.anchor && piece_.is_code ? names.of(Place{piece_.section, *reference.anchor}) : ""};
}

void PieceWriter::write_data(uint64_t at, uint64_t end) {
  while (at < end) {
    write_marks_up_to(at);
    const uint64_t limit = std::min(end, next_mark());
    if (next_field() == at) {
      at += write_field(limit);
      continue;
    }
    const uint64_t size = std::min(limit, next_field()) - at;
    if (section_.type == SHT_NOBITS) {
      out_.print("\t.zero {}\n", size);
    } else if ((section_.flags & SHF_STRINGS) != 0 && section_.entry_size == 1) {
      write_strings(section_.data.subspan(at, size), out_);
    } else {
      const size_t start = out_.position();
      write_bytes(section_.data.subspan(at, size), at, out_);
      out_.mark_passage(start, {section_.data.subspan(at, size)});
    }
    at += size;
  }
}

/// Returns how many bytes it wrote, which is none if no expression fits before `end`.
uint64_t PieceWriter::write_field(uint64_t end) {
  const uint64_t at = next_field();
  const Reference& reference = field_++->second;
  const std::string text = expression_for(reference, names_for(reference), at, at, Use::Data);
  if (!text.empty() && at + reference.size <= std::min(end, next_field())) {
    const std::string_view caution = caution_for(outline_.program(), reference);
    out_.print("\t{} {}{}\n", reference.size == kWordSize ? ".long" : ".quad", text,
               caution.empty() ? "" : strformat("  {}{}", kCaution, caution));
    return reference.size;
  }
  if (reference.relocation != nullptr) {
    write_relocation(outline_, *reference.relocation, 0, out_);
  } else {
    out_.print("\t{}the address here does not follow edits\n", kCaution);
  }
  return 0;
}

void PieceWriter::write_descriptor() {
  if (const KernelBlock* block = outline_.block_of(piece_.symbol)) return write_block(*block);
  const Program& program = outline_.program();
  std::string fields = "No .amdhsa_kernel block gives this descriptor. Its fields are:\n";
  object::KernelDescriptor::decode(load<object::DescriptorBytes>(&section_.data[piece_.start]),
                                   program.target(), program.format().version)
      .print(fields, "  ");
  write_commented(fields, out_);
  if (field_ == fields_end_) out_.print("\t{}its entry point does not follow edits\n", kCaution);
  write_data(piece_.start, piece_.end);
}

void PieceWriter::write_block(const KernelBlock& block) {
  write_marks_up_to(piece_.start);
  // Only in a code section can the block come before its kernel is declared.
  if (is_code(section_)) write_attributes(outline_, *block.entry, out_);
  std::string text;
  for (size_t at = 0; at < block.extra_bits.size(); at += kWordSize) {
    if (const auto bits = load<uint32_t>(&block.extra_bits[at]); bits != 0) {
      text += strformat("\t.wavesmith_descriptor_bits {}, {:#010x}\n", at, bits);
    }
  }
  text += strformat("\t.amdhsa_kernel {}\n", outline_.names().of(*block.entry).text);
  block.fields.print(text, "\t\t");
  out_.put(text + "\t.end_amdhsa_kernel\n");
}

void PieceWriter::write_kernel_code(const Target& target, uint64_t end) {
  const object::KernelCode header(load<object::KernelCodeBytes>(&section_.data[piece_.start]));
  std::string text;
  header.print(text, "\t\t");
  write_marks_up_to(piece_.start);
  if (end - piece_.start == object::kKernelCodeSize && std::min(next_mark(), next_field()) >= end &&
      header.is_printable(outline_.program().format(), target)) {
    return out_.print("\t.amd_kernel_code_t\n{}\t.end_amd_kernel_code_t\n", text);
  }
  text = "No .amd_kernel_code_t block gives this header. Its fields are:\n";
  header.print(text, "  ");
  write_commented(text, out_);
  write_data(piece_.start, end);
}

void PieceWriter::write_code() {
  Sweep sweep(outline_.program(), piece_);
  const Target& target = sweep.target();
  if (sweep.position() != piece_.start) write_kernel_code(target, sweep.position());
  const uint64_t filler = start_of_filler();
  const uint64_t size = piece_.symbol != nullptr ? piece_.symbol->size : 0;
  // Filler that execution can reach is not padding: an s_nop may be there for a hazard.
  bool reachable = piece_.symbol != nullptr;
  ProvenStencils& stencils = memory_.stencils_for(target);
  for (Item item; sweep.position() < piece_.end;) {
    write_marks_up_to(sweep.position());
    if (const Form* last = write_proven_lines(stencils, sweep, filler)) {
      reachable = may_fall_through(*last);
      continue;
    }
    sweep.next(item);
    if (item.offset >= filler &&
        (!reachable || (size != 0 && item.offset - piece_.start >= size))) {
      return write_padding(item.offset);
    }
    if (!write_instruction(stencils, item)) write_as_data(target, item);
    reachable = !item.decoded || may_fall_through(*item.instruction.form);
  }
}

/// Goes no further than `end`, a mark or a reference. Returns the last form; null if there is none.
const Form* PieceWriter::write_proven_lines(ProvenStencils& stencils, Sweep& sweep, uint64_t end) {
  const uint64_t at = sweep.position();
  const uint64_t limit = std::min({end, sweep.limit(), next_mark(), next_field()});
  if (limit <= at) return nullptr;
  const size_t start = out_.position();
  const auto [size, last] = stencils.write_lines(section_.data.subspan(at), limit - at, out_);
  if (size != 0) out_.mark_passage(start, {section_.data.subspan(at, size), sweep.target()});
  sweep.skip(size);
  return last;
}

bool PieceWriter::write_instruction(ProvenStencils& stencils, const Item& item) {
  const Target& target = stencils.target();
  if (!item.decoded || next_mark() < item.end()) return false;
  if (next_field() < item.end()) return write_with_field(target, item);
  if (const std::optional<int64_t> distance = branch_distance(item.instruction)) {
    return write_branch(target, item, *distance);
  }
  if (!proofreader_.rebuilds(target, item.instruction)) {
    return write_with_stated_encoding(target, item);
  }
  const size_t start = out_.position();
  write_proofread_line(target, item);
  out_.mark_passage(start, {section_.data.subspan(item.offset, item.size), target});
  // Whether these need a caution depends on their place.
  if (!reads_pc(item.instruction)) stencils.learn(item.instruction);
  return true;
}

bool PieceWriter::write_with_stated_encoding(const Target& target, const Item& item) {
  if (outline_.is_portable() ||
      !proofreader_.differs_only_in_unused_bits(target, item.instruction)) {
    return false;
  }
  out_.print("\t.wavesmith_encoding {}\n", words_text(item.instruction));
  write_proofread_line(target, item);
  return true;
}

void PieceWriter::write_proofread_line(const Target& target, const Item& item) {
  if (reads_pc(item.instruction) &&
      outline_.references().unfollowed.contains({piece_.section, item.offset})) {
    return write_line(target, item, {}, "offsets from this address do not follow edits");
  }
  TextWriter& out = out_.room(kMaxInstructionText);
  out.put('\t');
  out.put(proofreader_.text());
  out.put('\n');
}

bool PieceWriter::write_with_field(const Target& target, const Item& item) {
  const auto& [place, reference] = *field_;
  const auto after = std::next(field_);
  if (after != fields_end_ && after->first.offset < item.end()) return false;
  const auto operand = [&, at = place.offset](const Reference& of, const ExpressionNames& names) {
    return expression_for(of, names, item.offset, at, Use::Operand);
  };
  Gap gap{place.offset - item.offset, reference.size};
  // gfx12.5 puts this 32-bit relocation into a 64-bit literal.
  if (reference.type == elf::reloc::kGotPcRel && item.instruction.literal() >> 32 == 0)
    gap.size = item.size - gap.offset;
  const std::string sample = operand(reference, placeholders(reference));
  if (!sample.empty()) {
    if (!proofreader_.rebuilds(target, item.instruction, sample, gap)) return false;
    write_line(target, item, operand(reference, names_for(reference)),
               caution_for(outline_.program(), reference));
  } else {
    if (branch_distance(item.instruction) || !proofreader_.rebuilds(target, item.instruction)) {
      return false;
    }
    write_relocation(outline_, *reference.relocation, gap.offset, out_);
    write_line(target, item, {});
  }
  field_ = after;
  return true;
}

bool PieceWriter::write_branch(const Target& target, const Item& item, int64_t distance) {
  if (!proofreader_.rebuilds(target, item.instruction, "target", {0, sizeof(int16_t)}))
    return false;
  if (const std::optional<uint64_t> to = branch_target(item, section_)) {
    write_line(target, item, outline_.names().of(Place{piece_.section, *to}));
  } else {
    write_line(target, item, strformat(".{:+}", distance),
               "the target is outside the section, and does not follow edits");
  }
  return true;
}

void PieceWriter::write_line(const Target& target, const Item& item, std::string_view symbolic,
                             std::string_view caution) {
  TextWriter& out = out_.room(kMaxInstructionText + symbolic.size());
  out.put('\t');
  print_instruction(target, item.instruction, out, symbolic);
  if (!caution.empty()) out_.print("  {}{}", kCaution, caution);
  out_.put("\n");
}

void PieceWriter::write_as_data(const Target& target, const Item& item) {
  if (!item.decoded) return write_data(item.offset, item.end());
  const bool is_fixed = branch_distance(item.instruction) ||
                        outline_.references().unfollowed.contains({piece_.section, item.offset});
  const std::string comment =
      "; " + instruction_text(target, item.instruction) +
      (is_fixed ? strformat("  {}this distance does not follow edits", kCaution) : "");
  if (std::min(next_mark(), next_field()) < item.end()) {
    out_.print("\t{}\n", comment);
    return write_data(item.offset, item.end());
  }
  out_.print("\t.long {}  {}\n", words_text(item.instruction), comment);
}

/// Where the filler words at the end of the piece begin, with nothing pointing past that.
uint64_t PieceWriter::start_of_filler() const {
  uint64_t least = piece_.start;
  if (!marks_.empty()) least = std::max(least, marks_.back().place.offset);
  if (field_ != fields_end_) least = std::max(least, std::prev(fields_end_)->first.offset + 1);
  uint64_t at = piece_.end;
  while (at >= least + kWordSize && is_filler(load<uint32_t>(&section_.data[at - kWordSize]))) {
    at -= kWordSize;
  }
  return at;
}

/// What the last run of padding, of this size, was most likely written to reach.
uint64_t PieceWriter::alignment_after(uint64_t padding) const {
  const Piece& next = (&piece_)[1];
  if (next.is_kernel) return kKernelAlignment;
  if (next.start < section_.size) return std::bit_ceil(padding + 1);
  // Compilers fill the last line of the instruction cache, and then some lines more.
  return outline_.program().target().has(Feature::Gfx11) ? 128 : 64;
}

void PieceWriter::write_padding(uint64_t at) {
  if ((piece_.end - at) % kWordSize != 0) return write_data(at, piece_.end);
  while (at < piece_.end) {
    const auto word = load<uint32_t>(&section_.data[at]);
    uint64_t end = at;
    while (end < piece_.end && load<uint32_t>(&section_.data[end]) == word) end += kWordSize;
    const uint64_t alignment = alignment_after(end - at);
    if (end == piece_.end && end % alignment == 0 && alignment <= section_.alignment) {
      at = align_up(at, alignment);
      const bool next_piece_pads =
          word == kNop && at == end && (&piece_)[1].is_kernel && (&piece_)[1].symbol != nullptr;
      if (!next_piece_pads)
        out_.print("\t.p2alignl {}, {:#x}\n", std::countr_zero(alignment), word);
    }
    if (at != end) out_.print("\t.fill {}, 4, {:#x}\n", (end - at) / kWordSize, word);
    at = end;
  }
}

}  // namespace wavesmith::disassemble
