#include "analysis/lds_access.h"

#include <algorithm>

namespace wavesmith::analysis {

LdsUse lds_use_of(const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  if (!shape.is(Trait::DataShare, Trait::Vmem)) return LdsUse::None;
  const Operation& operation = step.operation();
  if (shape.is(Trait::Vmem)) {
    const bool is_flagged = step.instruction.get(Field::Lds) != 0;
    if (operation.action == Action::LoadToLds || (operation.action == Action::Load && is_flagged))
      return LdsUse::CopyIn;
    return operation.action == Action::StoreFromLds ? LdsUse::CopyOut : LdsUse::None;
  }
  if (step.instruction.get(Field::Gds) != 0) return LdsUse::None;
  switch (operation.action) {
    case Action::Load: return LdsUse::Read;
    case Action::Store: return LdsUse::Write;
    case Action::Atomic: return LdsUse::Update;
    default: return LdsUse::None;
  }
}

std::optional<LdsLayout> LdsLayout::of(const Function& function, const DecodedInstruction& step) {
  const Operation& operation = step.operation();
  if (operation.is(Qualifier::Tiled, Qualifier::CountsLanes, Qualifier::FromLds))
    return std::nullopt;
  const LdsUse use = lds_use_of(step);
  const Field field = use == LdsUse::CopyIn    ? Field::Vdst
                      : use == LdsUse::CopyOut ? Field::Vdata
                                               : Field::Vaddr;
  LdsLayout layout{.bytes = operation.result.bytes()};
  for (const Access& access : function.accesses(step)) {
    if (access.is(field) && access.reads) layout.address = access.first;
  }
  if (layout.address == reg::kM0) layout.bytes = operation.result.dwords() * sizeof(uint32_t);
  if (operation.is(Qualifier::TwoAddresses)) {
    const unsigned unit = layout.bytes * (operation.is(Qualifier::Stride64) ? 64 : 1);
    layout.offsets = {step.instruction.get(Field::Offset0) * unit,
                      step.instruction.get(Field::Offset1) * unit};
  } else if (const Operand* offset = step.shape().find(Field::Offset)) {
    const uint32_t bits = offset->bits.get(step.instruction.bits);
    layout.offsets.fill(offset->is(OperandFlag::Signed) ? sign_extend(bits, offset->bits.width)
                                                        : bits);
  }
  return layout;
}

template <typename Visit>
void LdsFootprint::for_each_range(Visit visit) const {
  const unsigned stride = std::bit_ceil(layout_.bytes);
  const auto offsets =
      std::span(layout_.offsets).first(layout_.offsets[0] == layout_.offsets[1] ? 1 : 2);
  for (const uint32_t offset : offsets) {
    for (uint64_t left = lanes_; left != 0; left &= left - 1) {
      const unsigned lane = std::countr_zero(left);
      const uint32_t first = offset + (addresses_ ? addresses_->values[lane] : m0_ + lane * stride);
      if (first < reach_) visit(ByteRange{first, first + layout_.bytes});
    }
  }
}

LdsFootprint::LdsFootprint(const Target& target, const std::optional<LdsLayout>& layout,
                           const LaneValues& values)
    : layout_(layout.value_or(LdsLayout())),
      reach_(std::bit_ceil(std::max(target.processor->lds_bytes, 1U << 16))) {
  const std::optional<uint64_t> exec = values.mask(reg::kExec);
  lanes_ = exec.value_or(low_mask(target.wave_size()));
  has_exact_lanes_ = exec.has_value();
  if (layout_.address == reg::kM0) {
    const std::optional<uint32_t> m0 = values.scalar(reg::kM0);
    is_known_ = layout && (m0 || lanes_ == 0);
    m0_ = m0.value_or(0) % reach_;
  } else {
    addresses_ = values.row(layout_.address);
    is_known_ = (lanes_ & ~(addresses_ ? addresses_->known : 0)) == 0;
  }
  if (!is_known_) {
    bounds_ = ByteRange::all();
    return;
  }
  ByteRange bounds = ByteRange::none();
  for_each_range([&](const ByteRange& range) { bounds.include(range); });
  bounds_ = bounds;
}

const std::vector<ByteRange>& LdsFootprint::ranges() {
  if (!ranges_.empty()) return ranges_;
  std::vector<ByteRange> all;
  all.reserve(layout_.offsets.size() * std::popcount(lanes_));
  for_each_range([&](const ByteRange& range) { all.push_back(range); });
  if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
  for (const ByteRange& range : all) {
    !ranges_.empty() && range.first <= ranges_.back().end ? ranges_.back().include(range)
                                                          : ranges_.push_back(range);
  }
  return ranges_;
}

bool LdsFootprint::meets(LdsFootprint& other) {
  const std::vector<ByteRange>& ours = ranges();
  const std::vector<ByteRange>& theirs = other.ranges();
  for (auto a = ours.begin(), b = theirs.begin(); a != ours.end() && b != theirs.end();) {
    if (a->meets(*b)) return true;
    a->end <= b->first ? ++a : ++b;
  }
  return false;
}

}  // namespace wavesmith::analysis
