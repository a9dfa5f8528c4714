#include "assemble/output.h"

#include <algorithm>

namespace wavesmith::assemble {

Output::Output(const Limits& limits, Sources& sources, ExpressionContext& expressions,
               Reporter& reporter)
    : limits_(limits), sources_(sources), expressions_(expressions), reporter_(reporter) {
  Section& text = section(SectionSpec::named(".text"));
  text.alignment = 4;
  switch_to(text);
}

Section* Output::find_section(const SectionSpec& spec) {
  const auto found = sections_by_key_.find({spec.name, spec.group, spec.linked_to, spec.unique});
  return found == sections_by_key_.end() ? nullptr : found->second;
}

Section& Output::section(const SectionSpec& spec) {
  if (Section* found = find_section(spec)) return *found;
  Section& section = sections_.emplace_back(Section{spec});
  section.index = static_cast<uint32_t>(sections_.size());
  section.subsections[0].push_back({{.section = section.index, .placed = true}});
  sections_by_key_[{spec.name, spec.group, spec.linked_to, spec.unique}] = &section;
  return section;
}

void Output::switch_to(Destination destination) {
  if (observer_ != nullptr && destination != destination_) observer_->on_leaving_section();
  destination_ = destination;
  std::list<Fragment>& fragments = destination.section->subsections[destination.subsection];
  if (fragments.empty()) fragments.push_back({{.section = destination.section->index}});
  fragment_ = &fragments.back();
  following_ = fragments.end();
}

std::list<Fragment>::iterator Output::start_fragment() {
  std::list<Fragment>& fragments = current_section().subsections[destination_.subsection];
  const auto added = fragments.insert(following_, Fragment{{.section = current_section().index}});
  fragment_ = &*added;
  return added;
}

Output::Gap Output::open_gap(std::optional<uint64_t> expected_end) {
  const auto fragment = start_fragment();
  start_fragment();
  fragment_->placed = expected_end.has_value();
  fragment_->offset = expected_end.value_or(0);
  has_given_place_ = false;
  return {destination_, fragment, fragment_};
}

void Output::enter_gap(const Gap& gap) {
  destination_ = gap.destination;
  fragment_ = &*gap.fragment;
  following_ = std::next(gap.fragment);
  gap.expect_size(0);
}

void Output::require_contents() const {
  if (!current_section().has_contents()) {
    fail("section '{}' has no contents, so only zeros can go in it", current_section().name);
  }
}

void Output::emit(ByteView bytes) {
  announce_data();
  if (current_section().has_contents()) return fragment_->bytes.append(bytes);
  if (std::ranges::any_of(bytes, [](uint8_t byte) { return byte != 0; })) require_contents();
  fragment_->unstored += bytes.size();
}

void Output::emit_integer(uint64_t value, size_t size) {
  announce_data();
  if (!current_section().has_contents()) return emit({reinterpret_cast<uint8_t*>(&value), size});
  store(fragment_->bytes.extend(size), value);
}

void Output::emit_value(Value value, size_t size, const char* where) {
  if (value.known()) return emit_integer(static_cast<uint64_t>(value.number), size);
  require_contents();
  add_fixup(Fixup::Kind::Data, fragment_->size(), size, value.pending, where);
  emit_integer(0, size);
}

void Output::add_fixup(Fixup::Kind kind, uint64_t offset, size_t size, const Expr* value,
                       const char* where) {
  sources_.keep();
  fixups_.push_back({fragment_, offset, value, where, kind, static_cast<uint8_t>(size)});
}

void Output::request_relocation(const RelocationRequest& request) {
  sources_.keep();
  requests_.push_back(request);
}

void Output::emit_leb128(Value value, bool is_signed, const char* where) {
  if (const Reduced now = expressions_.reduce(value); now.is_absolute()) {
    return emit(encode_leb128(now.constant, is_signed));
  }
  require_contents();
  add_tail({is_signed ? Tail::Kind::SignedLeb : Tail::Kind::UnsignedLeb, value, {}, 0, where});
}

void Output::fill(Value count, Pattern pattern, const char* where) {
  add_tail({.kind = Tail::Kind::Fill, .value = count, .pattern = pattern, .where = where});
}

void Output::advance_to(Value offset, Pattern pattern, const char* where) {
  add_tail({.kind = Tail::Kind::Org, .value = offset, .pattern = pattern, .where = where});
}

void Output::pad_branch(const OperandFixup& branch) {
  add_tail({.kind = Tail::Kind::BranchPadding,
            .value = {0, branch.value},
            .pattern = {.is_code = true},
            .where = branch.where});
}

void Output::align(uint64_t alignment, const char* where, std::optional<Pattern> pattern,
                   uint64_t most) {
  Section& section = current_section();
  claim(std::max(section.alignment, alignment) - section.alignment, where);
  section.alignment = std::max(section.alignment, alignment);
  const bool is_code = (section.flags & SHF_EXECINSTR) != 0 && section.has_contents();
  add_tail({Tail::Kind::Align, Value{static_cast<int64_t>(alignment)},
            pattern.value_or(Pattern{.is_code = is_code}), most, where});
}

/// Emits the bytes at once if their number is known; otherwise ends the fragment with them.
void Output::add_tail(Tail tail) {
  if (tail.pattern.value != 0) require_contents();
  const Reduced value = expressions_.reduce(tail.value);
  const bool known_offset = tail.kind == Tail::Kind::Org && value.fault == Reduced::Fault::None &&
                            value.minus == nullptr && value.plus != nullptr &&
                            value.plus->kind == Symbol::Kind::Label &&
                            value.plus->location.anchor->placed;
  if (!tail.is_leb128() && tail.kind != Tail::Kind::BranchPadding &&
      (value.is_absolute() || known_offset) &&
      (tail.kind == Tail::Kind::Fill || fragment_->placed)) {
    const uint64_t size = tail_size(*fragment_, tail);
    claim(size, tail.where);
    if (current_section().has_contents()) {
      tail.pattern.fill(fragment_->bytes.extend(size), size);
    } else {
      fragment_->unstored += size;
    }
    return;
  }
  sources_.keep();
  fragment_->tail = tail;
  start_fragment();
}

void Output::claim(uint64_t bytes, const char* where) {
  if (bytes > limits_.section_size - claimed_) {
    throw FatalError(where, strformat("the sections would exceed {} bytes; --max-section-size "
                                      "raises that",
                                      limits_.section_size));
  }
  claimed_ += bytes;
}

void Output::patch(Location location, ByteView bytes) {
  const ByteBuffer& stored = static_cast<const Fragment*>(location.anchor)->bytes;
  if (location.offset + bytes.size() > stored.size())
    fail("the section has no contents to fill in");
  copy_to(stored.data() + location.offset, bytes);
}

}  // namespace wavesmith::assemble
