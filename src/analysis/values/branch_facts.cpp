#include "analysis/values/branch_facts.h"

#include <algorithm>

namespace wavesmith::analysis {
namespace {

using Source = Arithmetic::Source;

/// Bounds the work per instruction. The oldest outcome is evicted.
constexpr size_t kMostOutcomes = 8;

bool is_register(const Source& source) { return source.first != reg::kNone; }

bool is_known(const Source& source) {
  return is_register(source) ||
         std::ranges::all_of(std::span(source.constant).first(source.dwords), &Value::is_constant);
}

uint64_t bits_of(const Source& constant) {
  return static_cast<uint32_t>(constant.constant[0].offset) |
         static_cast<uint64_t>(constant.constant[1].offset) << 32;
}

/// Boundary values that cover every combination of results of two comparisons or bit tests.
std::vector<uint64_t> samples_near(std::span<const Source> sources) {
  std::vector<uint64_t> samples{0, 1, UINT64_MAX, INT32_MAX, uint64_t{1} << 31};
  for (const Source& source : sources) {
    if (!is_register(source))
      samples.insert(samples.end(), {bits_of(source) - 1, bits_of(source), bits_of(source) + 1});
  }
  for (const Source& source : sources) {
    if (is_register(source) || bits_of(source) >= 64) continue;
    for (size_t index = samples.size(); index-- > 0;)
      samples.push_back(samples[index] ^ uint64_t{1} << bits_of(source));
  }
  return samples;
}

}  // namespace

std::optional<BranchTest> BranchTest::of(const Function& function, const DecodedInstruction& step) {
  if (!step.shape().is(Trait::Salu) || step.operation().action != Action::Branch)
    return std::nullopt;
  const unsigned mask = function.target.wave32 ? 1 : 2;
  switch (step.operation().condition) {
    case Condition::SccClear: return {{reg::kScc, 1, true}};
    case Condition::SccSet: return {{reg::kScc, 1, false}};
    case Condition::VccZero: return {{reg::kVcc, mask, true}};
    case Condition::VccNotZero: return {{reg::kVcc, mask, false}};
    case Condition::ExecZero: return {{reg::kExec, mask, true}};
    case Condition::ExecNotZero: return {{reg::kExec, mask, false}};
    default: return std::nullopt;
  }
}

bool BranchFacts::Test::reads(const Access& access) const {
  return std::ranges::any_of(sources, [&](const Source& source) {
    return is_register(source) && access.overlaps({source.first, source.dwords});
  });
}

bool BranchFacts::Test::is_within(const RegisterSet& registers) const {
  return std::ranges::all_of(sources, [&](const Source& source) {
    return !is_register(source) || registers.contains(source.first);
  });
}

void BranchFacts::forget(const Access& written) {
  if (scc_ && (written.contains(reg::kScc) || scc_->reads(written))) scc_.reset();
  if (vcc_ && (written.overlaps({reg::kVcc, 2}) || vcc_->reads(written))) vcc_.reset();
  std::erase_if(outcomes_, [&](const Outcome& outcome) { return outcome.test.reads(written); });
}

void BranchFacts::advance(const Function& function, const DecodedInstruction& step) {
  const bool is_scalar = step.shape().is(Trait::Salu);
  if (is_scalar &&
      (step.shape().is(Trait::Calls) || step.operation().is(Qualifier::RelativeDestination))) {
    *this = {};
    return;
  }
  const auto arithmetic = is_scalar ? Arithmetic::of(function, step) : std::nullopt;
  std::optional<Test> test;
  if (arithmetic && arithmetic->flag_out == reg::kScc && arithmetic->flag_in == reg::kNone &&
      std::ranges::all_of(arithmetic->sources, is_known) && arithmetic->sources[2].dwords == 0) {
    test = {arithmetic->operation, {arithmetic->sources[0], arithmetic->sources[1]}};
  }
  // A compiler turns a flag of all zeros or all ones into a condition by masking it with exec.
  const Arithmetic* masking =
      test && arithmetic && arithmetic->result == reg::kVcc && arithmetic->operation->bitwise
          ? &*arithmetic
          : nullptr;
  const bool assumes_exec =
      masking != nullptr && !constants_.get(reg::kExec) && is_uniform(*masking);
  for (unsigned half = 0; assumes_exec && half < 2; ++half)
    constants_.set(reg::kExec + half, UINT32_MAX);
  constants_.advance(function, step);
  for (unsigned half = 0; assumes_exec && half < 2; ++half) constants_.set(reg::kExec + half, {});

  for (const Access& access : function.accesses(step)) {
    if (!access.writes || reg::is_vector(access.first)) continue;
    forget(access);
    if (test && test->reads(access)) test.reset();
  }
  if (test) scc_ = test;
  if (test && masking != nullptr && masking->result_dwords * 32U == function.target.wave_size())
    vcc_ = test;
}

bool BranchFacts::is_uniform(const Arithmetic& arithmetic) const {
  return std::ranges::all_of(arithmetic.sources, [this](const Source& source) {
    if (source.dwords == 0 || source.first == reg::kExec) return true;
    const std::optional<uint32_t> low = is_register(source)
                                            ? constants_.get(source.first)
                                            : std::optional<uint32_t>(bits_of(source));
    const bool is_even =
        !is_register(source) || constants_.get(source.first + source.dwords - 1) == low;
    return is_even && (low == 0 || low == UINT32_MAX);
  });
}

bool BranchFacts::can_agree(const Outcome& one, const Outcome& other) {
  if (one.test == other.test) return one.holds == other.holds;
  const auto& [a, b] = one.test.sources;
  const auto& [c, d] = other.test.sources;
  const auto compares = [](const Test& test) {
    return test.operation != nullptr && !test.operation->result;
  };
  if (!compares(one.test) || !compares(other.test) || !is_register(a) || a != c ||
      ((is_register(b) || is_register(d)) && b != d)) {
    return true;
  }
  const auto fits = [](const Outcome& outcome, uint64_t first, uint64_t second) {
    const Source& source = outcome.test.sources[1];
    const FoldInputs inputs{{first, is_register(source) ? second : bits_of(source)}};
    return folding_of(*outcome.test.operation).fold(inputs).flag == outcome.holds;
  };
  const std::vector<uint64_t> samples = samples_near(std::array{b, d});
  for (const uint64_t second : std::span(samples).first(is_register(b) ? samples.size() : 1)) {
    for (const uint64_t first : samples) {
      if (fits(one, first, second) && fits(other, first, second)) return true;
    }
  }
  return false;
}

bool BranchFacts::assume(const BranchTest& test, bool is_zero) {
  unsigned zeros = 0;
  for (unsigned dword = 0; dword < test.dwords; ++dword) {
    const std::optional<uint32_t> value = constants_.get(test.first + dword);
    if (value.value_or(0) != 0) return !is_zero;
    zeros += value ? 1 : 0;
  }
  if (zeros == test.dwords) return is_zero;

  const Test plain{nullptr, {Source{test.first, static_cast<uint8_t>(test.dwords)}}};
  const std::optional<Test> pending = test.first == reg::kScc   ? scc_
                                      : test.first == reg::kVcc ? vcc_
                                                                : std::nullopt;
  for (const Test& one : {plain, pending.value_or(plain)}) {
    const Outcome outcome{one, !is_zero};
    const auto agrees = [&](const Outcome& known) { return can_agree(known, outcome); };
    if (!std::ranges::all_of(outcomes_, agrees)) return false;
    if (std::ranges::count(outcomes_, outcome) != 0) continue;
    if (outcomes_.size() == kMostOutcomes) outcomes_.erase(outcomes_.begin());
    outcomes_.push_back(outcome);
  }
  if (test.first == reg::kScc) constants_.set(reg::kScc, is_zero ? 0 : 1);
  return true;
}

void BranchFacts::keep_only(const RegisterSet& registers) {
  constants_.keep_only(registers);
  if (!registers.contains(reg::kScc)) scc_.reset();
  if (!registers.contains(reg::kVcc)) vcc_.reset();
  std::erase_if(outcomes_,
                [&](const Outcome& outcome) { return !outcome.test.is_within(registers); });
}

}  // namespace wavesmith::analysis
