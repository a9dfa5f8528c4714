// Finds the size of every fragment's tail, and with that every offset.
#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "assemble/output.h"
#include "support/bits.h"

namespace wavesmith::assemble {
namespace {

template <typename Visitor>
void for_each_fragment(Section& section, Visitor visit) {
  for (auto& [number, fragments] : section.subsections) {
    for (Fragment& fragment : fragments) visit(fragment);
  }
}

/// A number never shrinks once it has grown, which is what makes layout settle.
Bytes leb128_bytes(const Tail& tail, ExpressionContext& expressions) {
  return encode_leb128(expressions.absolute(tail.value, tail.where),
                       tail.kind == Tail::Kind::SignedLeb, tail.size);
}

/// The target of .org is a number, or a place in the same section.
int64_t org_target(const Fragment& fragment, const Tail& tail, ExpressionContext& expressions) {
  const Reduced target = expressions.reduce(tail.value);
  if (target.fault != Reduced::Fault::None || target.plus == nullptr || target.minus != nullptr ||
      target.plus->kind != Symbol::Kind::Label) {
    return expressions.absolute(tail.value, tail.where);
  }
  const Location& label = target.plus->location;
  if (label.anchor->section != fragment.section) {
    fail_at(tail.where, "'{}' is in another section", target.plus->name);
  }
  return apply(Operator::Add, static_cast<int64_t>(label.section_offset()), target.constant);
}

constexpr uint64_t kWordBytes = 4;

/// True if the branch that ends the fragment goes just the distance that gfx10.1 gets wrong.
bool branch_fails(const Fragment& fragment, ExpressionContext& expressions) {
  constexpr uint64_t kFailingDistance = 0x3f * kWordBytes;
  const Reduced target = expressions.reduce(fragment.tail.value);
  if (target.fault != Reduced::Fault::None || target.plus == nullptr || target.minus != nullptr ||
      target.plus->kind != Symbol::Kind::Label ||
      target.plus->location.anchor->section != fragment.section)
    return false;
  const uint64_t address = target.plus->location.section_offset() + target.constant;
  return address - (fragment.offset + fragment.size()) == kFailingDistance;
}

}  // namespace

uint64_t Output::tail_size(const Fragment& fragment, const Tail& tail) {
  const uint64_t start = fragment.offset + fragment.size();
  if (tail.is_leb128()) return leb128_bytes(tail, expressions_).size();
  if (tail.kind == Tail::Kind::BranchPadding) return tail.size;
  if (tail.kind == Tail::Kind::Align) {
    const uint64_t size = align_up(start, static_cast<uint64_t>(tail.value.number)) - start;
    if (size > tail.most) return 0;
    if (size % tail.pattern.size != 0) {
      fail_at(tail.where, "{} bytes of padding are no multiple of the {}-byte filler", size,
              tail.pattern.size);
    }
    return size;
  }
  if (tail.kind == Tail::Kind::Org) {
    const int64_t target = org_target(fragment, tail, expressions_);
    if (target < static_cast<int64_t>(start)) {
      fail_at(tail.where, "cannot move back from offset {} to {}", start, target);
    }
    return static_cast<uint64_t>(target) - start;
  }
  const int64_t count = expressions_.absolute(tail.value, tail.where);
  if (count < 0) fail_at(tail.where, "the count is negative: {}", count);
  uint64_t size = 0;
  return __builtin_mul_overflow(count, tail.pattern.size, &size) ? UINT64_MAX : size;
}

/// Until the final pass, offsets are guesses, and so an error may not be real.
void Output::resize(Fragment& fragment, Pass pass) {
  Tail& tail = fragment.tail;
  const uint64_t before = tail.size;
  try {
    tail.size = std::min(tail_size(fragment, tail), limits_.section_size + 1);
  } catch (const SourceError& error) {
    tail.size = 0;
    if (pass == Pass::Final) reporter_.error(error.where(), error.what());
  }
  if (tail.size != before) last_resized_ = tail.where;
}

/// One pass over all sections; true if anything moved.
bool Output::place_fragments(Pass pass) {
  bool moved = false;
  for (Section& section : sections_) {
    uint64_t offset = 0;
    for_each_fragment(section, [&](Fragment& fragment) {
      if (!fragment.placed || fragment.offset != offset) {
        moved = true;
        expressions_.forget_results();
      }
      fragment.placed = true;
      fragment.offset = offset;
      if (fragment.tail.kind != Tail::Kind::None && pass != Pass::First) resize(fragment, pass);
      offset += fragment.size() + fragment.tail.size;
    });
  }
  return moved;
}

/// With all offsets settled, so that no branch is padded for a distance that it never has.
bool Output::pad_branches() {
  bool padded = false;
  for (Section& section : sections_) {
    for_each_fragment(section, [&](Fragment& fragment) {
      Tail& tail = fragment.tail;
      if (tail.kind != Tail::Kind::BranchPadding || tail.size != 0 ||
          !branch_fails(fragment, expressions_))
        return;
      tail.size = kWordBytes;
      last_resized_ = tail.where;
      padded = true;
    });
  }
  return padded;
}

/// A pass from the front settles one more link of a chain in which each count depends on the next.
/// This one settles the whole chain. It keeps each section's end in place, so it leaves only the
/// distances between fragments right, and a pass from the front must follow.
void Output::resize_from_the_back() {
  for (Section& section : sections_) {
    std::vector<Fragment*> fragments;
    for_each_fragment(section, [&](Fragment& fragment) { fragments.push_back(&fragment); });
    uint64_t growth = 0;
    for (Fragment* fragment : std::views::reverse(fragments)) {
      if (const Tail& tail = fragment->tail; tail.kind == Tail::Kind::Fill) {
        growth -= tail.size;
        resize(*fragment, Pass::Trial);
        growth += tail.size;
      }
      fragment->offset -= growth;
      expressions_.forget_results();
    }
  }
}

/// Repeats until nothing moves. Each pass settles at least one more size, unless there is a cycle.
void Output::settle() {
  constexpr uint64_t kUsualPasses = 100;
  constexpr uint64_t kMostPasses = 1000;
  uint64_t sizes = 0;
  for (Section& section : sections_) {
    for_each_fragment(section, [&](Fragment& fragment) {
      sizes += fragment.tail.kind != Tail::Kind::None ? 1 : 0;
    });
  }
  for (uint64_t passes = 1; place_fragments(Pass::Trial) || pad_branches(); ++passes) {
    if (passes <= kUsualPasses) continue;
    // Padding a branch takes two passes: one to find it, and one to move what follows.
    if (passes > 2 * sizes + 1) {
      throw FatalError(last_resized_, "this size depends on itself, and never settles");
    }
    if (passes == kMostPasses) {
      throw FatalError(
          last_resized_,
          strformat("this size has not settled after {} passes of layout, which is the "
                    "limit; it may depend on itself",
                    kMostPasses));
    }
    resize_from_the_back();
  }
}

void Output::lay_out() {
  const bool was_provisional = std::exchange(is_provisional_, false);
  if (!place_fragments(Pass::First) && !was_provisional) return;
  settle();
  place_fragments(Pass::Final);
}

void Output::lay_out_provisionally() {
  is_provisional_ = true;
  place_fragments(Pass::First);
  settle();
}

Bytes Output::copy_contents(Section& section) {
  uint64_t filling = 0;
  for_each_fragment(section, [&](Fragment& fragment) {
    claim(fragment.tail.size, fragment.tail.where);
    filling += fragment.tail.size;
  });
  claimed_ -= filling;  // take_contents claims it for good.

  Bytes contents(section.size());
  for_each_fragment(section, [&](Fragment& fragment) {
    uint8_t* const start = contents.data() + fragment.offset;
    copy_to(start, fragment.bytes.view());
    const Tail& tail = fragment.tail;
    if (tail.size != 0) tail.pattern.fill(start + fragment.size(), tail.size);
  });
  return contents;
}

ByteBuffer Output::take_contents(Section& section) {
  for_each_fragment(section, [&](Fragment& part) { claim(part.tail.size, part.tail.where); });
  if (!section.has_contents()) return {};

  ByteBuffer contents;
  for_each_fragment(section, [&](Fragment& fragment) {
    const Tail& tail = fragment.tail;
    if (contents.size() == 0) {
      contents = std::exchange(fragment.bytes, {});
    } else {
      contents.append(fragment.bytes.view());
    }
    if (tail.is_leb128()) {
      std::ranges::copy(leb128_bytes(tail, expressions_), contents.extend(tail.size));
    } else {
      tail.pattern.fill(contents.extend(tail.size), tail.size);
    }
  });
  return contents;
}

}  // namespace wavesmith::assemble
