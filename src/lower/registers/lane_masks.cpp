// The truth table of a bitwise instruction gives the lane's new bit. A mask from the vector ALU is
// 0 for an inactive lane, and unknown for an active one. Any other result is unknown.
#include "lower/registers/lane_masks.h"

#include "lower/registers/paths.h"

namespace wavesmith::lower {
namespace {

using analysis::DecodedInstruction;

/// Bounds the cases that one segment is split into, unless exec itself depends on them.
constexpr size_t kMostCases = 16;

bool writes_exec(const Use& use) {
  return use.writes != 0 && use.overlaps({.first = reg::kExec, .count = 2});
}

/// Nothing if the result depends on an input that is not known.
std::optional<bool> evaluate(TruthTable table, const std::array<std::optional<bool>, 3>& inputs) {
  unsigned known = 0;
  unsigned ones = 0;
  for (unsigned i = 0; i < inputs.size(); ++i) {
    if (inputs[i]) known |= 1U << i;
    if (inputs[i] == true) ones |= 1U << i;
  }
  const bool result = table.result(ones);
  for (unsigned set = 0; set < TruthTable::kInputSets; ++set) {
    if ((set & known) == ones && table.result(set) != result) return std::nullopt;
  }
  return result;
}

}  // namespace

std::optional<bool> LaneBits::get(Variable mask) const {
  if (mask == reg::kExec) return is_active_;
  const auto found = std::ranges::find(known(), mask, mask_of);
  return found == known().end() ? std::nullopt : std::optional(*found % 2 != 0);
}

bool LaneBits::set(Variable mask, bool bit) {
  if (mask == reg::kExec) {
    is_active_ = bit;
    return true;
  }
  forget_if([mask](Variable other) { return other == mask; });
  if (count_ == entries_.size()) return false;
  const uint32_t entry = 2 * mask + (bit ? 1 : 0);
  entries_[count_++] = entry;
  std::rotate(std::lower_bound(known().begin(), known().end() - 1, entry), known().end() - 1,
              known().end());
  return true;
}

bool LaneBits::covers(const LaneBits& other) const {
  return is_active_ == other.is_active_ && std::ranges::includes(other.known(), known());
}

bool LaneBits::merge(LaneBits& one, LaneBits& other) {
  if (one.count_ != other.count_) return false;
  const auto [ours, theirs] = std::ranges::mismatch(one.known(), other.known());
  if (ours == one.known().end() || mask_of(*ours) != mask_of(*theirs) ||
      !std::equal(ours + 1, one.known().end(), theirs + 1)) {
    return false;
  }
  const Variable mask = mask_of(*ours);
  one.forget_if([mask](Variable each) { return each == mask; });
  other = one;
  return true;
}

MaskOperations::MaskOperations(const analysis::Function& function, const Uses& uses)
    : function_(function), uses_(uses), width_(function.target.wave32 ? 1 : 2) {
  find_followed_masks();
  for (Index item = 0; item < uses.item_count(); ++item) {
    if (std::ranges::any_of(uses[item], [this](const Use& use) { return changes_followed(use); })) {
      items_.push_back(item);
    }
  }
}

void MaskOperations::find_followed_masks() {
  std::vector<std::pair<Index, Index>> results_and_sources;
  for (Index item = 0; item < uses_.item_count(); ++item) {
    const std::optional<Inputs> inputs = bitwise_inputs(item);
    if (!inputs) continue;
    for (const Use& result : uses_[item]) {
      for (const Input& input : *inputs) {
        if (result.writes != 0 && input.mask) {
          results_and_sources.emplace_back(result.first, *input.mask);
        }
      }
    }
  }
  const Adjacency sources(uses_.variable_count(), results_and_sources);
  is_followed_.resize(uses_.variable_count());
  for (std::vector<Variable> open{reg::kExec}; !open.empty();) {
    const Variable mask = open.back();
    open.pop_back();
    if (is_followed_[mask]) continue;
    is_followed_[mask] = true;
    open.insert(open.end(), sources[mask].begin(), sources[mask].end());
  }
}

bool MaskOperations::changes_followed(const Use& use) const {
  if (use.writes == 0 || !use.is_scalar) return false;
  for (Variable mask = use.first - std::min(use.first, width_ - 1); mask < use.end(); ++mask) {
    if (is_followed_[mask]) return true;
  }
  return false;
}

MaskOperations::Input MaskOperations::source(Index item, const Operand& operand) const {
  if (operand.kind != OperandKind::Register) return {};
  const unsigned value = function_.steps[item].instruction.register_code(operand);
  if (value == code::kZero || value == code::null(*function_.target.processor)) {
    return {.bit = false};
  }
  if (value == code::kMinusOne) return {.bit = true};
  const auto use =
      std::ranges::find_if(uses_[item], [&](const Use& one) { return one.is(operand.field); });
  if (!code::is_scalar(value) || use == uses_[item].end()) return {};
  return {.mask = use->first};
}

/// Nothing unless the item is bitwise, and as wide as a mask.
std::optional<MaskOperations::Inputs> MaskOperations::bitwise_inputs(Index item) const {
  const DecodedInstruction& step = function_.steps[item];
  if (!step.shape().is(Trait::Salu)) return std::nullopt;
  const Operation& operation = step.operation();
  if (!operation.bitwise || operation.result.dwords() != width_ ||
      operation.is(Qualifier::RelativeSource, Qualifier::RelativeDestination)) {
    return std::nullopt;
  }
  Inputs inputs;
  size_t count = 0;
  for (const Operand& operand : step.shape().positional()) {
    if (!operand.is(OperandFlag::Out)) inputs.at(count++) = source(item, operand);
  }
  if (operation.is(Qualifier::ReadsOld)) {
    inputs.at(count++) = source(item, *step.shape().find(Field::Sdst));
  }
  if (operation.is(Qualifier::ReadsExec)) inputs.at(count) = {.mask = reg::kExec};
  return inputs;
}

void MaskOperations::write(const Use& use, std::optional<bool> bit, LaneBits& bits) const {
  bits.forget_if([&](Variable mask) { return mask < use.end() && use.first < mask + width_; });
  if (bit && use.count == width_ && is_followed_[use.first]) bits.set(use.first, *bit);
}

/// A lane's bit of exec is always known, so an unknown one makes two cases.
void MaskOperations::finish(const LaneBits& bits, std::optional<bool> exec) {
  for (const bool is_active : {true, false}) {
    if (exec.value_or(is_active) != is_active) continue;
    after_.emplace_back(bits).set(reg::kExec, is_active);
  }
}

void MaskOperations::run_bitwise(Index item, const Inputs& inputs, LaneBits bits) {
  const Operation& operation = function_.steps[item].operation();
  std::array<std::optional<bool>, 3> values;
  std::ranges::transform(inputs, values.begin(), [&](const Input& input) {
    return input.mask ? bits.get(*input.mask) : input.bit;
  });
  const std::optional<bool> result = evaluate(operation.bitwise.value_or(TruthTable()), values);

  // Where an unknown mask is combined with exec, try both of its values, since lanes diverge here.
  const bool sets_exec = std::ranges::any_of(uses_[item], writes_exec);
  const bool reads_exec = std::ranges::count(inputs, Variable{reg::kExec}, &Input::mask) != 0;
  if (!result && (sets_exec || (reads_exec && after_.size() < kMostCases))) {
    for (const Input& input : inputs) {
      if (!input.mask || bits.get(*input.mask) || !bits.set(*input.mask, false)) continue;
      run_bitwise(item, inputs, bits);
      bits.set(*input.mask, true);
      return run_bitwise(item, inputs, bits);
    }
  }

  std::optional<bool> exec = bits.is_active();
  for (const Use& use : uses_[item]) {
    if (use.writes == 0) continue;
    if (!writes_exec(use)) {
      write(use, operation.is(Qualifier::SavesExec) ? bits.is_active() : result, bits);
    } else if (use.first == reg::kExec) {
      exec = result;
    }
  }
  finish(bits, exec);
}

void MaskOperations::run_other(Index item, LaneBits bits) {
  const DecodedInstruction& step = function_.steps[item];
  std::optional<bool> exec = bits.is_active();
  for (const Use& use : uses_[item]) {
    if (use.writes == 0 || !use.is_scalar) continue;
    const Shape& shape = use.is_second ? step.instruction.second->shape() : step.shape();
    const bool is_lane_mask =
        shape.is(Trait::Valu) && use.count == width_ &&
        (use.is_implicit || shape.find(use.field)->size_rule == SizeRule::LaneMask);
    const auto bit = is_lane_mask && !bits.is_active() ? std::optional(false) : std::nullopt;
    if (!writes_exec(use)) {
      write(use, bit, bits);
    } else if (use.first < reg::kExec + width_) {
      exec = bit;
    }
  }
  finish(bits, exec);
}

std::span<const LaneBits> MaskOperations::run(Index first, Index end, const LaneBits& before) {
  after_.assign(1, before);
  for (auto item = std::ranges::lower_bound(items_, first); item != items_.end() && *item < end;
       ++item) {
    std::swap(before_, after_);
    after_.clear();
    const std::optional<Inputs> inputs = bitwise_inputs(*item);
    for (const LaneBits& bits : before_) {
      inputs ? run_bitwise(*item, *inputs, bits) : run_other(*item, bits);
    }
  }
  return after_;
}

}  // namespace wavesmith::lower
