#include "analysis/values/lane_values.h"

#include <algorithm>
#include <utility>

#include "analysis/values/branch_facts.h"
#include "support/bits.h"

namespace wavesmith::analysis {
namespace {

bool has_lane(uint64_t mask, unsigned lane) { return (mask >> lane & 1) != 0; }

Value lane_value(const LaneRow* row, unsigned lane) {
  return row != nullptr && has_lane(row->known, lane) ? Value::constant(row->values[lane])
                                                      : Value();
}

bool writes_anywhere(const DecodedInstruction& step) {
  const Operation& operation = step.operation();
  return step.shape().is(Trait::Calls) || operation.is(Qualifier::RelativeDestination) ||
         (operation.action == Action::Control && operation.control == ControlKind::IndexOn);
}

}  // namespace

bool trace_values(const Function& function, const DecodedInstruction& step, RegisterSet& needed) {
  const bool is_scalar = step.shape().is(Trait::Salu);
  if (const auto test = is_scalar ? BranchTest::of(function, step) : std::nullopt) {
    needed.insert(test->first, test->dwords);
    return false;
  }
  const std::span<const Access> accesses = function.accesses(step);
  const auto is_needed = [&](const Access& access) {
    return access.writes && needed.meets(access.first, access.count);
  };
  const bool computes = is_scalar || step.shape().is(Trait::Valu);
  if (std::ranges::none_of(accesses, is_needed)) return computes && writes_anywhere(step);
  // A VALU write preserves inactive lanes, so the old value is still needed.
  for (const Access& access : accesses) {
    if (access.writes && !(computes && reg::is_vector(access.first)))
      needed.erase(access.first, access.count);
  }
  for (const Access& access : accesses) {
    if (access.reads && computes) needed.insert(access.first, access.count);
  }
  return true;
}

LaneValues::LaneValues(unsigned lanes, const program::EntryState& entry,
                       const std::array<uint64_t, 3>& size, unsigned wave)
    : lanes_(lanes) {
  const uint64_t first = uint64_t{wave} * lanes;
  const uint64_t active = low_mask(std::min<uint64_t>(lanes, size[0] * size[1] * size[2] - first));
  set_mask(reg::kExec, active);
  for (const program::EntryValue& input : entry) {
    if (input.file != program::RegisterFile::Vgpr) continue;
    const size_t axis =
        static_cast<size_t>(input.input) - static_cast<size_t>(program::Input::WorkitemIdX);
    const uint64_t stride = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
    const SharedRow packed = row(reg::kVgpr + input.first);
    LaneRow ids = packed ? *packed : LaneRow{.known = active};
    for (unsigned lane = 0; lane < lanes; ++lane)
      ids.values[lane] = input.bits.with(ids.values[lane], (first + lane) / stride % size[axis]);
    set_row(reg::kVgpr + input.first, ids);
  }
}

std::optional<uint32_t> LaneValues::scalar(Register number) const {
  return known_.contains(number) ? std::optional(scalars_[number]) : std::nullopt;
}

Value LaneValues::scalar_value(Register number) const {
  return known_.contains(number) ? Value::constant(scalars_[number]) : Value();
}

std::optional<uint64_t> LaneValues::mask(Register first) const {
  const std::optional<uint32_t> low = scalar(first);
  const std::optional<uint32_t> high = lanes_ > 32 ? scalar(first + 1) : 0;
  return low && high ? std::optional(*low | uint64_t{*high} << 32) : std::nullopt;
}

SharedRow LaneValues::row(Register number) const {
  if (!known_.contains(number)) return nullptr;
  return std::ranges::find(vectors_, number, &Vector::number)->row;
}

void LaneValues::set_scalar(Register number, Value value) {
  scalars_[number] = value.offset;
  value.is_constant() ? known_.insert(number) : known_.erase(number);
}

void LaneValues::set_mask(Register first, std::optional<uint64_t> bits) {
  for (unsigned half = 0; half * 32 < lanes_; ++half)
    set_scalar(first + half, bits ? Value::constant(*bits >> 32 * half) : Value());
}

void LaneValues::set_row(Register number, const LaneRow& row) {
  std::erase_if(vectors_, [=](const Vector& vector) { return vector.number == number; });
  known_.erase(number);
  if (row.known == 0) return;
  vectors_.push_back({number, std::make_shared<const LaneRow>(row)});
  known_.insert(number);
}

void LaneValues::forget_results(const Function& function, const DecodedInstruction& step) {
  for (const Access& access : function.accesses(step)) {
    if (!access.writes || !known_.meets(access.first, access.count)) continue;
    known_.erase(access.first, access.count);
    std::erase_if(vectors_, [&](const Vector& vector) { return access.contains(vector.number); });
  }
}

/// A quick filter that skips most vector instructions. AGPRs are assumed to hold no addresses.
bool LaneValues::knows_sources(const Function& function, const DecodedInstruction& step) const {
  const auto serves = [this](const Access& access) {
    return !reg::is_agpr(access.first) && (!access.reads || known_.contains(access.first));
  };
  return std::ranges::all_of(function.accesses(step), serves);
}

void LaneValues::compute_scalar(const Function& function, const DecodedInstruction& step,
                                const Arithmetic& arithmetic) {
  const std::optional<uint32_t> scc = scalar(reg::kScc);
  const auto [value, flag] =
      arithmetic.apply([this](Register number) { return scalar_value(number); },
                       scc ? std::optional(*scc != 0) : std::nullopt);
  const ValuePair exec{scalar_value(reg::kExec), scalar_value(reg::kExec + 1)};
  const bool saves = arithmetic.operation->is(Qualifier::SavesExec);
  forget_results(function, step);
  for (unsigned dword = 0; dword < arithmetic.result_dwords; ++dword) {
    if (arithmetic.saved != reg::kNone)
      set_scalar(arithmetic.saved + dword, (saves ? exec : value)[dword]);
    if (arithmetic.result != reg::kNone) set_scalar(arithmetic.result + dword, value[dword]);
  }
  if (flag && arithmetic.flag_out != reg::kNone)
    set_scalar(reg::kScc, Value::constant(*flag ? 1 : 0));
}

LaneRow LaneValues::row_of(const Arithmetic::Source& source, unsigned dword) const {
  LaneRow lanes;
  if (reg::is_vector(source.first)) {
    const SharedRow known = row(source.first + dword);
    return known ? *known : lanes;
  }
  const Value value =
      source.first == reg::kNone ? source.constant[dword] : scalar_value(source.first + dword);
  lanes.values.fill(value.offset);
  lanes.known = value.is_constant() ? UINT64_MAX : 0;
  return lanes;
}

LaneValues::VectorResults LaneValues::compute_lanes(const Arithmetic& arithmetic,
                                                    uint64_t exec) const {
  VectorResults results;
  for (unsigned dword = 0; dword < arithmetic.result_dwords && arithmetic.result != reg::kNone;
       ++dword) {
    if (const SharedRow old = row(arithmetic.result + dword)) results.rows[dword] = *old;
  }
  // Each dword of each source as a row, and the lanes in which all are known.
  std::array<std::array<LaneRow, 2>, 3> sources;
  const std::optional<uint64_t> flags =
      arithmetic.flag_in != reg::kNone ? mask(arithmetic.flag_in) : 0;
  uint64_t known = flags ? exec : 0;
  for (size_t index = 0; index < sources.size(); ++index) {
    for (unsigned dword = 0; dword < arithmetic.sources[index].dwords; ++dword) {
      sources[index][dword] = row_of(arithmetic.sources[index], dword);
      known &= sources[index][dword].known;
    }
  }
  const auto fold = folding_of(*arithmetic.operation).fold;
  uint64_t flags_out = 0;
  for (uint64_t left = known; left != 0; left &= left - 1) {
    const unsigned lane = std::countr_zero(left);
    FoldInputs inputs{.flag = has_lane(flags.value_or(0), lane) ? 1U : 0U,
                      .lane = lane,
                      .table = arithmetic.table};
    for (size_t index = 0; index < sources.size(); ++index)
      inputs.sources[index] =
          sources[index][0].values[lane] | uint64_t{sources[index][1].values[lane]} << 32;
    const Folded folded = fold(inputs);
    results.rows[0].values[lane] = folded.value;
    results.rows[1].values[lane] = folded.value >> 32;
    flags_out |= uint64_t{folded.flag} << lane;
  }
  for (LaneRow& result : results.rows) result.known = (result.known & ~exec) | known;
  results.flags = known == exec ? std::optional(flags_out) : std::nullopt;
  return results;
}

/// Both halves of a dual instruction read their sources before either writes.
void LaneValues::compute_vector(const Function& function, const DecodedInstruction& step,
                                uint64_t exec) {
  std::vector<std::pair<Arithmetic, VectorResults>> halves;
  for (const bool second : {false, true}) {
    if (second && step.instruction.second == nullptr) break;
    if (const auto arithmetic = Arithmetic::of(function, step, second))
      halves.emplace_back(*arithmetic, compute_lanes(*arithmetic, exec));
  }
  forget_results(function, step);
  for (const auto& [arithmetic, results] : halves) {
    for (unsigned dword = 0; dword < arithmetic.result_dwords && reg::is_vector(arithmetic.result);
         ++dword)
      set_row(arithmetic.result + dword, results.rows[dword]);
    if (arithmetic.flag_out != reg::kNone) set_mask(arithmetic.flag_out, results.flags);
    if (step.shape().writes(ImplicitRegister::Exec)) set_mask(reg::kExec, results.flags);
  }
}

void LaneValues::read_first_lane(const Function& function, const DecodedInstruction& step,
                                 uint64_t exec) {
  const std::span<const Access> accesses = function.accesses(step);
  const bool has_both =
      accesses.size() >= 2 && accesses[0].writes && reg::is_vector(accesses[1].first);
  if (!has_both) return forget_results(function, step);
  set_scalar(accesses[0].first,
             lane_value(row(accesses[1].first).get(), std::countr_zero(exec) % 64));
}

void LaneValues::advance(const Function& function, const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  if (!shape.is(Trait::Salu, Trait::Valu)) return forget_results(function, step);
  const Operation& operation = step.operation();
  if (writes_anywhere(step)) {
    *this = LaneValues(lanes_);
  } else if (shape.is(Trait::Salu)) {
    const std::optional<Arithmetic> arithmetic = Arithmetic::of(function, step);
    arithmetic ? compute_scalar(function, step, *arithmetic) : forget_results(function, step);
  } else if (const auto exec = mask(reg::kExec);
             !exec || (step.instruction.second == nullptr && !knows_sources(function, step))) {
    forget_results(function, step);
  } else if (operation.action == Action::MoveLanes &&
             operation.lane_move == LaneMove::ReadFirstLane) {
    read_first_lane(function, step, *exec);
  } else {
    compute_vector(function, step, *exec);
  }
}

bool LaneValues::join(const LaneValues& other) {
  bool has_changed = known_.keep(other.known_);
  for (Register number = 0; number <= reg::kScc; ++number) {
    if (!known_.contains(number) || scalars_[number] == other.scalars_[number]) continue;
    known_.erase(number);
    has_changed = true;
  }
  for (const Vector& vector : std::exchange(vectors_, {})) {
    const SharedRow theirs = other.row(vector.number);
    if (!theirs) continue;
    LaneRow both = *vector.row;
    both.known &= theirs->known;
    for (unsigned lane = 0; lane < lanes_ && theirs != vector.row; ++lane) {
      if (both.values[lane] != theirs->values[lane]) both.known &= ~(uint64_t{1} << lane);
    }
    has_changed |= both.known != vector.row->known;
    both.known == vector.row->known ? vectors_.push_back(vector) : set_row(vector.number, both);
  }
  return has_changed;
}

}  // namespace wavesmith::analysis
