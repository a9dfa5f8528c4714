// Chooses a frame's shape, its offsets and its spare registers.
#include "lower/frames/frame.h"

#include <algorithm>

#include "support/bits.h"

namespace wavesmith::lower {
namespace {

using Kind = Pseudo::Kind;
using Lifetime = RegisterPool::Lifetime;

[[noreturn]] void refuse(const FunctionDeclaration& declaration, std::string_view kind,
                         std::string_view purpose, bool across_calls) {
  fail_at(declaration.where, "no {} is free {}: '{}' leaves none unused{}", kind, purpose,
          declaration.symbol->name, across_calls ? " among those that its callees preserve" : "");
}

void forbid_writes(const FrameContext& subject, RegisterRange registers, std::string_view role) {
  for (Register number = registers.first; registers.contains(number); ++number) {
    if (!subject.body.written.contains(number)) continue;
    const auto writer = subject.body.first_writers.find(number);
    fail_at(writer != subject.body.first_writers.end() ? writer->second : subject.declaration.where,
            "s{} cannot be changed in '{}', where it is {}", number,
            subject.declaration.symbol->name, role);
  }
}

}  // namespace

RegisterPool::RegisterPool(const FrameContext& subject, unsigned first_sgpr)
    : subject_(subject), first_sgpr_(first_sgpr) {}

bool RegisterPool::is_free(Register first, unsigned count) const {
  return !subject_.body.mentioned.meets(first, count) && !taken_.meets(first, count);
}

std::optional<Register> RegisterPool::try_sgprs(unsigned count, Lifetime life) {
  const FunctionDeclaration& declaration = subject_.declaration;
  const Target& target = declaration.target;
  const auto suits = [&](unsigned first, bool at_no_cost) {
    for (unsigned number = first; number < first + count; ++number) {
      const auto keeps = [&](Convention callee) { return abi::keeps_sgpr(target, callee, number); };
      if (at_no_cost && !abi::is_temporary_sgpr(target, declaration.convention, number))
        return false;
      if (life == Lifetime::AcrossCalls &&
          !std::ranges::all_of(subject_.calls.conventions, keeps)) {
        return false;
      }
    }
    return is_free(first, count);
  };
  for (const bool at_no_cost : {life == Lifetime::Brief && !declaration.is_entry(), false}) {
    for (auto first = static_cast<unsigned>(align_up(first_sgpr_, count));
         first + count <= target.processor->sgprs; first += count) {
      if (!suits(first, at_no_cost)) continue;
      taken_.insert(first, count);
      return first;
    }
  }
  return std::nullopt;
}

Register RegisterPool::take_sgprs(unsigned count, Lifetime life, std::string_view purpose) {
  if (const std::optional<Register> first = try_sgprs(count, life)) return *first;
  refuse(subject_.declaration, count == 1 ? "SGPR" : strformat("aligned run of {} SGPRs", count),
         purpose, life == Lifetime::AcrossCalls && !subject_.calls.empty());
}

Register RegisterPool::take_vgpr_from(unsigned first, Lifetime life, std::string_view purpose) {
  const bool must_be_kept = life == Lifetime::AcrossCalls && !subject_.calls.empty();
  for (unsigned number = first; number < code::kVectorCount; ++number) {
    if (!is_free(reg::kVgpr + number, 1) || (must_be_kept && !abi::keeps_vgpr(number))) continue;
    taken_.insert(reg::kVgpr + number);
    return reg::kVgpr + number;
  }
  refuse(subject_.declaration, "VGPR", purpose, must_be_kept);
}

Register RegisterPool::take_vgpr(Lifetime life, std::string_view purpose) {
  // An argument or a result may pass through a function that never names it.
  const bool is_alone = subject_.declaration.is_entry() && subject_.calls.empty();
  return take_vgpr_from(is_alone ? 0 : abi::result_vgprs(Convention::C), life, purpose);
}

Register RegisterPool::take_vgpr_to_restore(std::string_view purpose) {
  return take_vgpr_from(0, Lifetime::AcrossCalls, purpose);
}

Frame::Frame(const FrameContext& subject) : subject(subject) {
  const FunctionDeclaration& declaration = subject.declaration;
  bool has_locals = false;
  bool has_incoming = false;
  incoming_bytes = subject.body.stack_by_hand;
  for (const FrameObject& object : declaration.objects) {
    has_locals |= object.kind == FrameObject::Kind::Local;
    has_incoming |= object.kind == FrameObject::Kind::Incoming;
    alignment = std::max(alignment, object.alignment);
    uint32_t& area = object.kind == FrameObject::Kind::Incoming ? incoming_bytes : outgoing_bytes;
    if (object.kind != FrameObject::Kind::Local) area = std::max(area, object.offset + object.size);
  }
  for (const Pseudo& pseudo : declaration.pseudos) {
    uses_memory |= static_cast<bool>(pseudo.data);
    is_dynamic |= pseudo.kind == Kind::Alloca;
  }
  moves_stack_pointer = is_dynamic || !subject.calls.empty() || outgoing_bytes != 0;
  uses_frame_pointer =
      declaration.is_entry()
          ? moves_stack_pointer && has_locals
          : is_realigned() || is_dynamic || (moves_stack_pointer && (has_locals || has_incoming));

  if (moves_stack_pointer) forbid_stack_pointer_writes();
  if (uses_frame_pointer) forbid_writes(subject, {abi::kFramePointer, 1}, "the frame pointer");
  if ((uses_memory || moves_stack_pointer) && !declaration.is_entry() &&
      abi::scratch_of(declaration.target).through_buffer) {
    forbid_writes(subject, {abi::kScratchDescriptor, abi::kScratchDescriptorSize},
                  "part of the scratch descriptor");
  }
}

bool Frame::is_realigned() const {
  return alignment > abi::kStackAlignment && !subject.declaration.is_entry();
}

void Frame::take_base_pointer(RegisterPool& pool) {
  const FunctionDeclaration& declaration = subject.declaration;
  const auto is_incoming = [](const FrameObject& object) {
    return object.kind == FrameObject::Kind::Incoming;
  };
  if (is_realigned() && moves_stack_pointer &&
      (is_dynamic || std::ranges::any_of(declaration.objects, is_incoming))) {
    base_pointer = pool.take_sgprs(1, Lifetime::AcrossCalls, "for the base pointer");
  }
}

bool Frame::reaches(ScratchPlace place, RegisterRange data) const {
  return place.offset + sizeof(uint32_t) * (data.count - 1) <=
         abi::scratch_of(subject.declaration.target).largest_offset;
}

void Frame::take_spares(RegisterPool& pool, uint32_t header_bytes) {
  const FunctionDeclaration& declaration = subject.declaration;
  lay_out(header_bytes);
  for (const Pseudo& pseudo : declaration.pseudos) {
    const RegisterRange data = pseudo.data;
    if (pseudo.kind == Kind::Alloca && pseudo.source) {
      if (spare_mask == reg::kNone && reg::is_vgpr(pseudo.source.first)) {
        spare_mask =
            pool.take_sgprs(declaration.target.wave32 ? 1 : 2, Lifetime::Brief, "for frame_alloca");
      }
      if (spare_sgpr == reg::kNone)
        spare_sgpr = pool.take_sgprs(1, Lifetime::Brief, "for frame_alloca");
    }
    // A load into VGPRs can use its destination for the offset.
    const bool needs_spare =
        pseudo.kind == Kind::Store || (pseudo.kind == Kind::Load && reg::is_agpr(data.first));
    if (needs_spare && spare_vgpr == reg::kNone && !reaches(place_of(pseudo), data)) {
      spare_vgpr = pool.take_vgpr(Lifetime::Brief, "for an offset too large for its instruction");
    }
  }
}

void Frame::lay_out(uint32_t header_bytes) {
  const FunctionDeclaration& declaration = subject.declaration;
  uint64_t end = is_realigned() ? 0 : header_bytes;
  offsets.clear();
  for (const FrameObject& object : declaration.objects) {
    if (object.kind != FrameObject::Kind::Local) {
      offsets.push_back(object.offset);
      continue;
    }
    end = align_up(end, object.alignment);
    offsets.push_back(static_cast<uint32_t>(end));
    end += object.size;
  }
  if (is_realigned()) {
    end += align_up(header_bytes, abi::kStackAlignment) + alignment - abi::kStackAlignment;
  }
  if (moves_stack_pointer) end = align_up(end, abi::kStackAlignment);
  size = static_cast<uint32_t>(std::min<uint64_t>(end, INT32_MAX));
}

ScratchPlace Frame::place_of(const Pseudo& pseudo) const {
  if (pseudo.source) return {.pointer = pseudo.source.first, .offset = pseudo.bytes};
  const Register own = subject.declaration.is_entry() ? reg::kNone : abi::kStackPointer;
  ScratchPlace place{.base = uses_frame_pointer ? static_cast<Register>(abi::kFramePointer) : own,
                     .offset = offsets[pseudo.object] + pseudo.bytes};
  const FrameObject::Kind kind = subject.declaration.objects[pseudo.object].kind;
  if (kind == FrameObject::Kind::Outgoing) place.base = abi::kStackPointer;
  if (kind == FrameObject::Kind::Incoming && is_realigned()) {
    place.base = moves_stack_pointer ? base_pointer : own;
  }
  return place;
}

void Frame::forbid_stack_pointer_writes() const {
  forbid_writes(subject, {abi::kStackPointer, 1}, "the stack pointer; use frame_alloca");
}

}  // namespace wavesmith::lower
