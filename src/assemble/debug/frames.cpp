// Both sections hold an entry for each frame (an FDE), after an entry with what several frames have
// in common (a CIE). They differ in how entries point at each other and at the code.
#include "assemble/debug/frames.h"

#include <algorithm>
#include <tuple>

#include "support/bits.h"

namespace wavesmith::assemble {
namespace {

using dwarf::FrameOp;

// The parts of a pointer's encoding.
constexpr BitField kPointerWidth{0, 3};
constexpr BitField kPointerBase{4, 3};
constexpr uint64_t kRelativeToItself = 1;
constexpr uint8_t kSignedRelativeWord = 0x1b;

class FrameWriter {
 public:
  FrameWriter(Assembler& assembler, FrameSection section)
      : expressions_(assembler.expressions()),
        out_(assembler),
        for_exceptions_(section == FrameSection::Exceptions),
        dwarf_version_(requested_dwarf_version(assembler.options())) {}

  void write(const std::vector<Frame>& frames) {
    std::vector<const Frame*> sorted;
    sorted.reserve(frames.size());
    for (const Frame& frame : frames) sorted.push_back(&frame);
    std::ranges::stable_sort(sorted, {}, common_part);

    out_.enter({.name = for_exceptions_ ? ".eh_frame" : ".debug_frame",
                .flags = for_exceptions_ ? uint64_t{SHF_ALLOC} : 0});
    const uint64_t alignment = for_exceptions_ ? dwarf::kOffsetSize : dwarf::kAddressSize;
    const Frame* previous = nullptr;
    Symbol* common = nullptr;
    for (const Frame* frame : sorted) {
      if (!previous || !can_share(previous, frame)) {
        common = &out_.mark();
        out_.with_length([&] {
          write_common(*frame);
          out_.align(alignment);
        });
      }
      out_.with_length([&] {
        write_frame(*frame, *common);
        out_.align(frame == sorted.back() ? dwarf::kAddressSize : alignment);
      });
      previous = frame;
    }
  }

 private:
  using CommonPart = std::tuple<std::string_view, uint8_t, uint8_t, bool, bool, uint64_t, bool>;

  /// In the order by which LLVM sorts frames, where the default return column comes last.
  static CommonPart common_part(const Frame* frame) {
    const std::optional<std::string>& personality = frame->personality.symbol;
    return {personality ? std::string_view(*personality) : "",
            frame->personality.encoding,
            frame->lsda.encoding,
            frame->is_signal_frame,
            frame->is_simple,
            frame->return_column == kPcRegister ? UINT64_MAX : frame->return_column,
            frame->lsda.symbol.has_value()};
  }

  bool can_share(const Frame* a, const Frame* b) const {
    return for_exceptions_ ? common_part(a) == common_part(b)
                           : a->return_column == b->return_column;
  }

  void write_common(const Frame& frame) {
    const uint8_t version =
        for_exceptions_ || dwarf_version_ == 2 ? 1 : std::min(dwarf_version_, 4U);
    out_.put(for_exceptions_ ? 0 : UINT32_MAX);  // What tells a CIE from an FDE.
    out_.put(version);
    out_.string(for_exceptions_
                    ? strformat("z{}{}R{}", frame.personality.symbol ? "P" : "",
                                frame.lsda.symbol ? "L" : "", frame.is_signal_frame ? "S" : "")
                    : "");
    if (version >= 4) {
      out_.put(dwarf::kAddressSize);
      out_.put(uint8_t{0});  // Addresses have no segment.
    }
    out_.uleb(dwarf::kCodeAlignment);
    out_.sleb(kDataAlignment);
    version == 1 ? out_.put(static_cast<uint8_t>(frame.return_column))
                 : out_.uleb(frame.return_column);
    if (!for_exceptions_) return;

    // The data that the letters above announce.
    out_.uleb((frame.personality.symbol ? 1 + frame.personality.size() : 0) +
              (frame.lsda.symbol ? 1 : 0) + 1);
    if (frame.personality.symbol) {
      out_.put(frame.personality.encoding);
      write_pointer(frame.personality);
    }
    if (frame.lsda.symbol) out_.put(frame.lsda.encoding);
    out_.put(kSignedRelativeWord);
  }

  void write_frame(const Frame& frame, Symbol& common) {
    uint64_t address = frame.start.section_offset();
    const uint64_t size = offset_from(address, frame.end);
    if (for_exceptions_) {
      out_.distance(common, out_.mark(), dwarf::kOffsetSize);
      out_.distance(out_.mark(), out_.label_at(frame.start), sizeof(int32_t));
      out_.put(static_cast<uint32_t>(size));
      out_.uleb(frame.lsda.symbol ? frame.lsda.size() : 0);
      write_pointer(frame.lsda);
    } else {
      out_.offset(common);
      out_.address(out_.label_at(frame.start));
      out_.put(size);
    }
    for (const Frame::Step& step : frame.steps) {
      const uint64_t distance = offset_from(address, step.location);
      advance(distance / dwarf::kCodeAlignment);
      address += distance;
      out_.bytes(step.instructions);
      if (step.label) out_.define(*step.label);
    }
  }

  static uint64_t offset_from(uint64_t address, Location location) {
    if (location.section_offset() < address) fail("a frame goes back to an earlier subsection");
    return location.section_offset() - address;
  }

  void write_pointer(const EncodedPointer& pointer) {
    if (!pointer.symbol) return;
    Symbol& symbol = expressions_.symbol(*pointer.symbol);
    if (kPointerBase.get(pointer.encoding) == kRelativeToItself) {
      out_.distance(out_.mark(), symbol, pointer.size());
    } else {
      out_.reference(symbol, 0, pointer.size());
    }
  }

  void advance(uint64_t steps) {
    if (steps == 0) return;
    if (steps < dwarf::kInlineOperandLimit) {
      out_.put(static_cast<uint8_t>(static_cast<uint8_t>(FrameOp::AdvanceLoc) | steps));
    } else if (steps <= UINT8_MAX) {
      out_.put(FrameOp::AdvanceLoc1);
      out_.put(static_cast<uint8_t>(steps));
    } else if (steps <= UINT16_MAX) {
      out_.put(FrameOp::AdvanceLoc2);
      out_.put(static_cast<uint16_t>(steps));
    } else {
      out_.put(FrameOp::AdvanceLoc4);
      out_.put(static_cast<uint32_t>(steps));
    }
  }

  ExpressionContext& expressions_;
  DwarfWriter out_;
  bool for_exceptions_;
  unsigned dwarf_version_;
};

}  // namespace

size_t EncodedPointer::size() const {
  // By width: an address, LEB128, and then 2, 4 and 8 bytes.
  constexpr uint8_t kSizes[8] = {dwarf::kAddressSize, 0, 2, 4, 8};
  return kPointerBase.get(encoding) <= kRelativeToItself ? kSizes[kPointerWidth.get(encoding)] : 0;
}

void write_frames(Assembler& assembler, const std::vector<Frame>& frames, FrameSection section) {
  if (!frames.empty()) FrameWriter(assembler, section).write(frames);
}

}  // namespace wavesmith::assemble
