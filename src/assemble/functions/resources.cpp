// The call graph takes in the plain functions of the source too, and any function of another object
// whose resource symbols the source states. Of any other callee the worst is assumed, as llc does.
#include "assemble/functions/resources.h"

#include <algorithm>
#include <set>

#include "analysis/resources.h"

namespace wavesmith::assemble::functions {
namespace {

using analysis::OwnUsage;
using analysis::Register;
using lower::Pseudo;
namespace reg = analysis::reg;
using analysis::Usage;

constexpr struct {
  std::string_view suffix;
  int64_t Resources::* figure;
  std::string_view maximum;
} kSymbols[] = {
    {".num_vgpr", &Resources::vgprs, "amdgpu.max_num_vgpr"},
    {".num_agpr", &Resources::agprs, "amdgpu.max_num_agpr"},
    {".numbered_sgpr", &Resources::sgprs, "amdgpu.max_num_sgpr"},
    {".num_named_barrier", &Resources::named_barriers, "amdgpu.max_num_named_barrier"},
    {".private_seg_size", &Resources::stack_bytes},
    {".uses_vcc", &Resources::vcc},
    {".uses_flat_scratch", &Resources::flat_scratch},
    {".has_dyn_sized_stack", &Resources::dynamic_stack},
    {".has_recursion", &Resources::recursion},
    {".has_indirect_call", &Resources::indirect_call},
};

/// Nothing if the source defines none of the function's symbols.
std::optional<Resources> stated_resources(ExpressionContext& expressions, std::string_view name) {
  std::optional<Resources> stated;
  for (const auto& row : kSymbols) {
    Symbol* symbol = expressions.find(std::string(name).append(row.suffix));
    if (symbol == nullptr || !symbol->is_defined()) continue;
    const Reduced value = expressions.reduce(*symbol);
    if (!value.is_absolute()) continue;
    if (!stated) stated.emplace();
    (*stated).*row.figure = std::clamp<int64_t>(value.constant, 0, INT32_MAX);
  }
  return stated;
}

void raise(analysis::RegisterPeak& peak, int64_t count) {
  peak.count = std::max(peak.count, static_cast<uint32_t>(count));
}

void include(Usage& usage, const Resources& part) {
  raise(usage.vgprs, part.vgprs);
  raise(usage.agprs, part.agprs);
  raise(usage.sgprs, part.sgprs);
  usage.stack_bytes = std::max<uint64_t>(usage.stack_bytes, part.stack_bytes);
  usage.named_barriers = std::max(usage.named_barriers, static_cast<uint32_t>(part.named_barriers));
  usage.vcc |= part.vcc != 0;
  usage.flat_scratch |= part.flat_scratch != 0;
  usage.dynamic_stack |= part.dynamic_stack != 0;
  usage.recursion |= part.recursion != 0;
  usage.indirect_call |= part.indirect_call != 0;
}

Resources resources_of(const Usage& usage, const Target& target) {
  const bool is_open = usage.indirect_call;
  const auto flag = [&](bool known) { return known || is_open ? 1 : 0; };
  return {.vgprs = usage.vgprs.count,
          .agprs = usage.agprs.count,
          .sgprs = usage.sgprs.count,
          .named_barriers = usage.named_barriers,
          .stack_bytes = static_cast<int64_t>(usage.stack_bytes),
          .vcc = flag(usage.vcc),
          .flat_scratch = flag(usage.flat_scratch && !target.has(Feature::ArchitectedFlatScratch)),
          .dynamic_stack = flag(usage.dynamic_stack),
          .recursion = flag(usage.recursion),
          .indirect_call = flag(false),
          .lds_bytes = usage.lds_bytes};
}

/// Where the source knows better than the analysis of its code does.
void correct(OwnUsage& own, const lower::FunctionDeclaration& declaration,
             const lower::LoweredFunction& lowered) {
  const auto past_last = [&](Register first, Register end) {
    while (end > first && !declaration.clobbers.contains(end - 1)) --end;
    return end - first;
  };
  Usage& usage = own.usage;
  raise(usage.sgprs, past_last(0, declaration.target.processor->sgprs));
  raise(usage.vgprs, past_last(reg::kVgpr, reg::kVgpr + code::kVectorCount));
  raise(usage.agprs, past_last(reg::kAgpr, reg::kCount));
  own.frame_bytes = lowered.frame_bytes;
  usage.stack_bytes = lowered.frame_bytes + lowered.outgoing_bytes;
  usage.dynamic_stack = lowered.is_dynamic || lowered.body.dynamic_by_hand;
  usage.lds_bytes = declaration.lds_bytes;
  usage.indirect_call |= std::ranges::any_of(declaration.pseudos, [](const Pseudo& pseudo) {
    return pseudo.kind == Pseudo::Kind::Call && pseudo.source;
  });
}

std::vector<OwnUsage> foreign_callees(ExpressionContext& expressions, Image& image) {
  std::vector<OwnUsage> callees;
  std::set<const Symbol*> seen;
  for (const CodeRange& range : image.ranges()) {
    if (range.declaration == nullptr) continue;
    for (const Pseudo& pseudo : range.declaration->pseudos) {
      const Symbol* callee = pseudo.callee;
      if (callee == nullptr || callee->is_defined() || !seen.insert(callee).second) continue;
      if (const std::optional<Resources> stated = stated_resources(expressions, callee->name)) {
        callees.push_back({.address = image.add_foreign(*callee), .size = 1});
        include(callees.back().usage, *stated);
      }
    }
  }
  return callees;
}

}  // namespace

SourceResources count_resources(Assembler& assembler, Image& image,
                                std::span<const lower::LoweredFunction> lowered) {
  ExpressionContext& expressions = assembler.expressions();
  const std::vector<OwnUsage> foreign = foreign_callees(expressions, image);
  std::vector<OwnUsage> functions;
  for (const CodeRange& range : image.ranges()) {
    if (range.name == nullptr) continue;
    image.check_size(range);
    const size_t index = functions.size();
    OwnUsage& own = functions.emplace_back(analysis::measure({*range.target, range.code}, index));
    if (range.declaration != nullptr) {
      correct(own, *range.declaration, lowered[index]);
    } else if (const auto stated = stated_resources(expressions, range.name->name)) {
      include(own.usage, *stated);
    }
  }
  functions.insert(functions.end(), foreign.begin(), foreign.end());

  SourceResources found;
  const std::vector<analysis::TotalUsage> totals = analysis::through_callees(functions);
  for (size_t i = 0; i < lowered.size(); ++i) {
    Usage total = totals[i].possible;
    total.lds_bytes = totals[i].certain.lds_bytes;
    found.of_functions.push_back(resources_of(total, *image.ranges()[i].target));
  }
  for (const OwnUsage& own : functions) {
    if (own.is_kernel) continue;
    const Resources used = resources_of(own.usage, assembler.target());
    for (const auto& row : kSymbols) {
      found.maxima.*row.figure = std::max(found.maxima.*row.figure, used.*row.figure);
    }
  }
  return found;
}

ResourceSymbols::ResourceSymbols(Assembler& assembler, std::string_view function,
                                 const Resources& expected)
    : expected_(expected) {
  ExpressionContext& expressions = assembler.expressions();
  for (const auto& row : kSymbols) {
    Symbol& symbol = expressions.symbol(std::string(function).append(row.suffix));
    symbols_.push_back(&expressions.assign(symbol, {expected.*row.figure}, assembler.statement()));
  }
  if (Listing* listing = assembler.listing()) listing_gap_ = listing->open_gap();
}

bool ResourceSymbols::settle(Assembler& assembler, const Resources& actual) {
  bool was_right = true;
  for (size_t i = 0; i < symbols_.size(); ++i) {
    Symbol& symbol = *symbols_[i];
    const int64_t expected = expected_.*kSymbols[i].figure;
    const Value value{actual.*kSymbols[i].figure};
    if (Listing* listing = assembler.listing()) {
      listing->fill_gap(listing_gap_, [&] { listing->assignment({symbol.name, value}); });
    }
    if (value.number == expected) continue;
    const bool is_untouched = !symbol.was_read && !symbol.referenced &&
                              symbol.kind == Symbol::Kind::Constant &&
                              symbol.value.number == expected;
    if (is_untouched) symbol.value = value;
    was_right &= is_untouched;
  }
  return was_right;
}

void define_maxima(Assembler& assembler, const Resources& maxima) {
  for (const auto& row : kSymbols) {
    if (row.maximum.empty()) continue;
    Symbol& symbol = assembler.expressions().symbol(row.maximum);
    if (!symbol.is_defined()) assembler.assign(symbol, {maxima.*row.figure});
  }
}

}  // namespace wavesmith::assemble::functions
