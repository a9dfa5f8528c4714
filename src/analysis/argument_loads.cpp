#include "analysis/argument_loads.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/scalar_values.h"
#include "generated/opcodes.h"
#include "support/bits.h"

namespace wavesmith::analysis {
namespace {

constexpr unsigned kWord = 4;

struct Pointer {
  Register number;
  int32_t offset;

  bool operator==(const Pointer&) const = default;
};

/// The SGPRs that point into the segment on every path.
struct Pointers {
  bool join(const Pointers& other) {
    return std::erase_if(held, [&](const Pointer& one) {
             return std::ranges::find(other.held, one) == other.held.end();
           }) != 0;
  }

  std::vector<Pointer> held;
};

class BlockReader {
 public:
  BlockReader(const Function& kernel, const Block& block, Pointers& pointers)
      : kernel_(kernel), block_(block), held_(pointers.held) {}

  void read(std::vector<ArgumentLoad>* loads) {
    for (index_ = block_.first; index_ < block_.end && !held_.empty(); ++index_) {
      if (loads != nullptr && step().shape().is(Trait::Load)) note_load(*loads);
      advance();
    }
  }

 private:
  const DecodedInstruction& step() const { return kernel_.steps[index_]; }

  const Access* access_of(Field field) const {
    const std::span<const Access> accesses = kernel_.accesses(index_);
    const auto found = std::ranges::find_if(accesses, [&](const Access& a) { return a.is(field); });
    return found == accesses.end() ? nullptr : &*found;
  }

  std::optional<int32_t> pointer_in(Field field) const {
    const Access* access = access_of(field);
    if (access == nullptr) return std::nullopt;
    const auto found = std::ranges::find(held_, access->first, &Pointer::number);
    return found == held_.end() ? std::nullopt : std::optional(found->offset);
  }

  /// A constant operand, or a register that this block has given a known value.
  std::optional<uint32_t> constant_in(Field field) {
    if (access_of(field) == nullptr) return constant_operand(kernel_, step(), field);
    if (!values_) values_.emplace();
    for (; values_end_ < index_; ++values_end_)
      values_->advance(kernel_, kernel_.steps[values_end_]);
    return values_->operand(kernel_, step(), field);
  }

  std::optional<int32_t> sum(Field pointer, Field amount, int sign) {
    const std::optional<int32_t> base = pointer_in(pointer);
    const std::optional<uint32_t> constant = base ? constant_in(amount) : std::nullopt;
    if (!base || !constant) return std::nullopt;
    return static_cast<int32_t>(*base + sign * *constant);
  }

  std::optional<int32_t> result() {
    switch (step().opcode()) {
      case Opcode::SAddU32:
      case Opcode::SAddI32:
      case Opcode::SAddNcU64: {
        const std::optional<int32_t> first = sum(Field::Src0, Field::Src1, 1);
        return first ? first : sum(Field::Src1, Field::Src0, 1);
      }
      case Opcode::SSubU32:
      case Opcode::SSubI32:
      case Opcode::SSubNcU64: return sum(Field::Src0, Field::Src1, -1);
      default: return step().operation().copies() ? pointer_in(Field::Src0) : std::nullopt;
    }
  }

  void advance() {
    const bool is_scalar = step().shape().is(Trait::Salu);
    if (is_scalar && (step().shape().is(Trait::Calls) ||
                      step().operation().is(Qualifier::RelativeDestination))) {
      return held_.clear();
    }
    const std::optional<int32_t> offset = is_scalar ? result() : std::nullopt;
    for (const Access& access : kernel_.accesses(index_)) {
      if (!access.writes || !reg::is_scalar(access.first)) continue;
      std::erase_if(held_, [&](const Pointer& one) { return access.contains(one.number); });
      if (offset && access.is(Field::Sdst)) held_.push_back({access.first, *offset});
    }
  }

  void note_load(std::vector<ArgumentLoad>& loads) {
    if (step().operation().space != Space::Global) return;
    const bool is_scalar = step().shape().is(Trait::ScalarMemory);
    // From gfx12.5 the VGPR offset is signed, so the constant is no lower bound.
    if (!is_scalar && kernel_.target.has(Feature::Gfx12_5)) return;
    const std::optional<int32_t> base = pointer_in(is_scalar ? Field::Sbase : Field::Saddr);
    if (!base) return;
    int64_t offset = *base + constant_offset(kernel_.target, step());
    if (access_of(Field::Soffset) != nullptr) offset += constant_in(Field::Soffset).value_or(0);
    loads.push_back({index_, offset, bytes_loaded()});
  }

  unsigned bytes_loaded() const { return std::max(step().operation().result.bytes(), 1U); }

  const Function& kernel_;
  const Block& block_;
  std::vector<Pointer>& held_;
  Index index_ = 0;
  std::optional<ScalarValues> values_;  ///< Computed on demand, up to `values_end_`.
  Index values_end_ = block_.first;
};

}  // namespace

int64_t constant_offset(const Target& target, const DecodedInstruction& step) {
  int64_t offset = 0;
  for (const Field field : {Field::Immediate, Field::Offset}) {
    const Operand* operand = step.shape().find(field);
    if (operand == nullptr) continue;
    const uint32_t bits = operand->bits.get(step.instruction.bits);
    const bool is_signed = operand->is(OperandFlag::Signed, OperandFlag::EitherSign);
    offset += is_signed ? sign_extend(bits, operand->bits.width) : bits;
  }
  const bool counts_words = step.shape().is(Trait::ScalarMemory) && !target.has(Feature::Gfx8);
  return counts_words ? offset * kWord : offset;
}

std::vector<ArgumentLoad> find_argument_loads(const Function& kernel, Register pointer) {
  // The second entry is a root, so all roots get the entry state. Other roots then clear it.
  const Pointers at_entry{{{pointer, 0}}};
  std::vector<ArgumentLoad> loads;
  run_forward(kernel, at_entry, at_entry,
              [&](const Block& block, Pointers& pointers, bool settled) {
                if (block.is_root && !block.is_entry) pointers.held.clear();
                BlockReader(kernel, block, pointers).read(settled ? &loads : nullptr);
              });
  return loads;
}

}  // namespace wavesmith::analysis
