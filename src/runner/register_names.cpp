#include "runner/register_names.h"

#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::runner {
namespace {

namespace reg = analysis::reg;
using execute::RegisterRun;

constexpr size_t kNone = std::string_view::npos;

struct RegisterFile {
  std::string_view prefix;
  analysis::Register first;
  unsigned count;
};

std::array<RegisterFile, 5> register_files(const Processor& processor) {
  const unsigned agprs = processor.has(Feature::Agprs) ? reg::kCount - reg::kAgpr : 0;
  const auto first_ttmp = static_cast<analysis::Register>(code::first_ttmp(processor));
  return {{{"v", reg::kVgpr, reg::kAgpr - reg::kVgpr},
           {"acc", reg::kAgpr, agprs},
           {"a", reg::kAgpr, agprs},
           {"s", 0, processor.sgprs},
           {"ttmp", first_ttmp, unsigned{reg::kM0} - first_ttmp}}};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

RegisterNames::RegisterNames(const ChosenKernel& chosen, const CodeMap& code)
    : code_(code), processor_(*chosen.kernel->target.processor) {
  const unsigned mask_dwords = chosen.kernel->target.wave32 ? 1 : 2;
  for (analysis::Register first = processor_.sgprs; first <= reg::kScc; ++first) {
    special_.emplace(analysis::register_name(processor_, first), RegisterRun{first});
    if (first % 2 != 0 || first >= reg::kScc) continue;
    const bool is_mask = first == reg::kVcc || first == reg::kExec;
    special_.emplace(analysis::register_name(processor_, first, 2),
                     RegisterRun{first, is_mask ? mask_dwords : 2});
  }
  for (const elf::Symbol& symbol : chosen.program->object().symbols) {
    if (symbol.section == elf::kAbsoluteSection) constants_.emplace(symbol.name, symbol.value);
  }
}

int64_t RegisterNames::sum_of(std::string_view text) const {
  int64_t sum = 0;
  for (char sign = '+';;) {
    const size_t end = text.find_first_of("+-");
    const std::string_view term = trimmed(text.substr(0, end));
    const auto constant = constants_.find(term);
    const std::optional<uint64_t> value =
        constant != constants_.end() && !term.empty() ? constant->second : number_in(term);
    if (!value || *value > UINT16_MAX)
      fail("'{}' is not a register number", printable(abbreviated(term)));
    sum += sign == '+' ? static_cast<int64_t>(*value) : -static_cast<int64_t>(*value);
    if (end == kNone) return sum;
    sign = text[end];
    text.remove_prefix(end + 1);
  }
}

std::pair<int64_t, int64_t> RegisterNames::bounds_of(std::string_view numbers) const {
  const size_t colon = numbers.find(':');
  const int64_t first = sum_of(numbers.substr(0, colon));
  return {first, colon == kNone ? first : sum_of(numbers.substr(colon + 1))};
}

std::optional<lower::PlacedName> RegisterNames::declared_run(std::string_view text,
                                                             uint64_t address) const {
  const size_t bracket = text.ends_with(']') ? text.find('[') : kNone;
  const lower::PlacedName* name = code_.find_name(text.substr(0, bracket), address);
  if (name == nullptr) return std::nullopt;
  const auto [first, last] = bracket == kNone
                                 ? std::pair<int64_t, int64_t>(0, name->size - 1)
                                 : bounds_of(text.substr(bracket + 1, text.size() - bracket - 2));
  if (first < 0 || last < first || last >= name->size) return std::nullopt;
  return lower::PlacedName{name->name, name->start, name->size, static_cast<unsigned>(first),
                           static_cast<unsigned>(last - first + 1)};
}

std::optional<RegisterRun> RegisterNames::numbered_run(std::string_view text) const {
  for (const auto& [prefix, start, count] : register_files(processor_)) {
    if (!text.starts_with(prefix)) continue;
    std::string_view numbers = text.substr(prefix.size());
    const bool has_brackets = numbers.starts_with('[') && numbers.ends_with(']');
    if (!has_brackets && !number_in(numbers)) continue;
    if (has_brackets) numbers = numbers.substr(1, numbers.size() - 2);
    const auto [first, last] = bounds_of(numbers);
    if (first < 0 || last < first || last >= count) return std::nullopt;
    return RegisterRun{static_cast<analysis::Register>(start + first),
                       static_cast<unsigned>(last - first + 1)};
  }
  return std::nullopt;
}

RegisterRun RegisterNames::run_named(std::string_view text, uint64_t address) const {
  if (const auto name = declared_run(text, address)) return {name->first(), name->count};
  if (const std::optional<RegisterRun> run = numbered_run(text)) return *run;
  const auto special = special_.find(text);
  if (special == special_.end())
    fail("'{}' is not a register or register range of {}", printable(abbreviated(text)),
         processor_.name());
  return special->second;
}

execute::PrintedRegisters RegisterNames::item_named(std::string_view text, uint64_t address,
                                                    lower::PlacedNames& declared) const {
  const size_t bracket = text.rfind(']');
  const size_t colon = text.find(':', bracket == kNone ? 0 : bracket);
  const RegisterRun run = run_named(text.substr(0, colon), address);
  if (const auto name = declared_run(text.substr(0, colon), address)) declared.push_back(*name);
  if (colon == kNone) return {run, plain_notation(run)};
  const execute::Notation notation = execute::Notation::named(text.substr(colon + 1));
  if (run.count % notation.dwords() != 0)
    fail("'{}' needs an even number of registers", printable(abbreviated(text)));
  return {run, notation};
}

execute::Print RegisterNames::print_of(std::string heading, std::string_view text,
                                       uint64_t address) const {
  lower::PlacedNames declared;
  std::vector<execute::PrintedRegisters> list;
  size_t start = 0;
  bool is_in_brackets = false;
  for (size_t end = 0; end <= text.size(); ++end) {
    if (end < text.size()) {
      const char c = text[end];
      is_in_brackets = c == '[' || (is_in_brackets && c != ']');
      if (is_in_brackets || (c != ',' && c != ' ' && c != '\t')) continue;
    }
    if (end > start) list.push_back(item_named(text.substr(start, end - start), address, declared));
    start = end + 1;
  }
  if (list.empty()) fail("expected registers to print, such as v0:f32,exec");
  if (!declared.empty()) heading += "  ; " + describe_places(processor_, declared);
  return {std::move(heading), std::move(list)};
}

}  // namespace wavesmith::runner
