// The sections being filled: where the next byte goes, and what is left to settle later.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "assemble/reporter.h"
#include "assemble/section.h"
#include "syntax/expression_context.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::assemble {

/// Bytes to fill in, or to relocate, once every symbol is known.
struct Fixup {
  enum class Kind : uint8_t { Data, Literal, Branch };

  Fragment* fragment;
  uint64_t offset;  ///< Within the fragment.
  const Expr* value;
  const char* where;
  Kind kind;
  uint8_t size;
};

constexpr size_t fixup_size(FixupKind kind) {
  switch (kind) {
    case FixupKind::Branch16: return 2;
    case FixupKind::Literal32: return 4;
    case FixupKind::Literal64: return 8;
    default: return 0;
  }
}

/// A relocation that .reloc asks for outright.
struct RelocationRequest {
  Section* section;
  Value offset;
  uint32_t type;
  Value target;
  const char* where;
};

class Output {
 public:
  struct Destination {
    Section* section = nullptr;
    uint32_t subsection = 0;

    bool operator==(const Destination&) const = default;
  };

  /// Room for code that is emitted later, when its size is known.
  struct Gap {
    Destination destination;
    std::list<Fragment>::iterator fragment;
    const Fragment* after = nullptr;

    /// Layout takes this for its size until it is filled.
    void expect_size(uint64_t bytes) const { fragment->unstored = bytes; }
  };

  /// Hears of what decides the address of a .loc.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void before_data() = 0;
    virtual void on_leaving_section() = 0;
  };

  /// Starts in .text.
  Output(const Limits& limits, Sources& sources, ExpressionContext& expressions,
         Reporter& reporter);

  void set_observer(Observer& observer) { observer_ = &observer; }

  /// Tells the observer that data, not padding, comes next. The `emit` functions do so themselves.
  void announce_data() {
    if (observer_ != nullptr) observer_->before_data();
  }

  // Sections.

  /// Finds the section, or makes it. One that exists keeps its type and flags.
  Section& section(const SectionSpec& spec);
  Section* find_section(const SectionSpec& spec);
  Section& section_at(uint32_t index) { return sections_[index - 1]; }
  std::deque<Section>& sections() { return sections_; }

  Section& current_section() const { return *destination_.section; }
  Destination destination() const { return destination_; }
  void switch_to(Destination destination);
  void switch_to(Section& section) { switch_to({&section, 0}); }

  // Places.

  Location here() {
    has_given_place_ = true;
    return {fragment_, fragment_->size()};
  }

  /// If the offset at which it will end is given, what follows is placed at once.
  Gap open_gap(std::optional<uint64_t> expected_end);

  /// True if nothing has been emitted after the gap, and no place there has been asked for.
  bool is_right_after(const Gap& gap) const {
    return fragment_ == gap.after && fragment_->size() == 0 && !has_given_place_;
  }

  /// What is emitted goes there, until the next `switch_to`.
  void enter_gap(const Gap& gap);

  /// A new label at the current place, which no name leads to.
  Symbol& mark() {
    return expressions_.define_label(expressions_.unnamed_symbol(), here(), nullptr);
  }

  // Contents. `where` places any later error, and is kept valid for that. All of these throw Error.

  void emit(ByteView bytes);
  void emit_instruction(const Target& target, const ParsedInstruction& parsed);

  /// The low `size` bytes of a number.
  void emit_integer(uint64_t value, size_t size);

  /// 1, 2, 4 or 8 bytes; a fixup or a relocation if need be. A known value is cut to size.
  void emit_value(Value value, size_t size, const char* where);

  void emit_leb128(Value value, bool is_signed, const char* where);
  void fill(Value count, Pattern pattern, const char* where);
  void advance_to(Value offset, Pattern pattern, const char* where);

  /// `alignment` is a power of two. With no pattern, code is padded with s_nop and data with zeros.
  void align(uint64_t alignment, const char* where, std::optional<Pattern> pattern = {},
             uint64_t most = UINT64_MAX);

  /// Overwrites bytes emitted earlier.
  static void patch(Location location, ByteView bytes);

  void request_relocation(const RelocationRequest& request);

  /// Counts bytes that the source does not spell out against the limit on section size.
  void claim(uint64_t bytes, const char* where);

  // The end, in layout.cpp.

  /// Gives every fragment its offset. May be called again after more has been emitted.
  void lay_out();

  /// The same while gaps are open. Since their sizes may change, it reports no error.
  void lay_out_provisionally();

  /// The section's bytes in one piece, after layout and fixups. Leaves the fragments empty.
  ByteBuffer take_contents(Section& section);

  /// A copy of the bytes of a section with contents, after layout and before fixups.
  Bytes copy_contents(Section& section);

  const std::vector<Fixup>& fixups() const { return fixups_; }
  const std::vector<RelocationRequest>& relocation_requests() const { return requests_; }

 private:
  enum class Pass : uint8_t { First, Trial, Final };
  using SectionKey = std::tuple<std::string, Symbol*, Symbol*, int64_t>;

  void add_fixup(Fixup::Kind kind, uint64_t offset, size_t size, const Expr* value,
                 const char* where);
  void add_tail(Tail tail);

  /// After a branch on gfx10.1: an s_nop, if the distance would otherwise be the one that fails.
  void pad_branch(const OperandFixup& branch);
  std::list<Fragment>::iterator start_fragment();
  void require_contents() const;
  uint64_t tail_size(const Fragment& fragment, const Tail& tail);
  void resize(Fragment& fragment, Pass pass);
  bool place_fragments(Pass pass);
  void resize_from_the_back();
  bool pad_branches();
  void settle();

  const Limits& limits_;
  Sources& sources_;
  ExpressionContext& expressions_;
  Reporter& reporter_;

  std::deque<Section> sections_;
  std::map<SectionKey, Section*> sections_by_key_;
  Destination destination_;
  Fragment* fragment_ = nullptr;
  std::list<Fragment>::iterator following_;  ///< The end of the list, except within a gap.
  bool has_given_place_ = false;
  bool is_provisional_ = false;
  Observer* observer_ = nullptr;
  std::vector<Fixup> fixups_;
  std::vector<RelocationRequest> requests_;
  uint64_t claimed_ = 0;
  const char* last_resized_ = nullptr;
};

inline void Output::emit_instruction(const Target& target, const ParsedInstruction& parsed) {
  if (!destination_.section->has_contents()) [[unlikely]] {
    require_contents();
  }
  const uint64_t start = fragment_->bytes.size();
  static_assert(sizeof parsed.instruction.bits <= ByteBuffer::kLeastRoom);
  store(fragment_->bytes.extend(parsed.instruction.size), parsed.instruction.bits);

  const OperandFixup& fixup = parsed.fixup;
  if (fixup.kind == FixupKind::None) return;
  const bool branch = fixup.kind == FixupKind::Branch16;
  add_fixup(branch ? Fixup::Kind::Branch : Fixup::Kind::Literal, start + fixup.offset,
            fixup_size(fixup.kind), fixup.value, fixup.where);
  if (branch && target.has(Feature::Branch3fBug)) pad_branch(fixup);
}

}  // namespace wavesmith::assemble
