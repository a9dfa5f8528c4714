// Fixups are not applied to the bytes, since a branch may not fit; the analyses ask for each.
#include "assemble/functions/image.h"

#include <algorithm>

#include "object/descriptor.h"
#include "object/kernel_code.h"

namespace wavesmith::assemble::functions {
namespace {

/// Between sections, so that no code runs on into another's, and none has the address zero.
constexpr Address kGap = 256;

bool is_label_and_offset(const Reduced& value) {
  return value.fault == Reduced::Fault::None && value.plus != nullptr && value.minus == nullptr;
}

}  // namespace

std::optional<uint64_t> offset_of_label(ExpressionContext& expressions, const Expr& operand,
                                        uint32_t section) {
  const Reduced value = expressions.reduce({0, &operand});
  if (!is_label_and_offset(value) || value.plus->kind != Symbol::Kind::Label ||
      value.plus->location.anchor->section != section) {
    return std::nullopt;
  }
  return value.plus->location.section_offset() + value.constant;
}

Image::Image(Assembler& assembler, Recording& recording)
    : as_(assembler), next_address_(kGap), first_plain_(recording.declarations.size()) {
  for (Section& section : as_.output().sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0 || !section.has_contents()) continue;
    Bytes bytes = as_.output().copy_contents(section);
    if (bytes.size() > INT32_MAX - next_address_) fail("there is too much code to analyse");
    const Address base = next_address_;
    next_address_ = align_up(base + bytes.size() + kGap, kGap);
    sections_.emplace(section.index, CodeSection{base, std::move(bytes)});
  }
  for (const Fixup& fixup : as_.output().fixups()) {
    const Location place{fixup.fragment, fixup.offset};
    if (is_code(place)) fixups_[address_of(place)] = {fixup.value, fixup.fragment->section};
  }
  for (size_t index = 0; index < recording.declarations.size(); ++index) {
    lower::FunctionDeclaration& declaration = recording.declarations[index];
    const auto [start, end] = recording.extents[index];
    const CodeSection& section = sections_.at(start.anchor->section);
    ranges_.push_back({{.bytes = section.between(address_of(start), address_of(end)),
                        .address = address_of(start),
                        .is_kernel = declaration.is_entry(),
                        .resolver = this,
                        .is_callable = !declaration.is_entry()},
                       &declaration.target,
                       declaration.symbol,
                       &declaration});
  }
  if (as_.has_target()) add_plain_ranges(recording);
}

Image::Starts Image::find_starts(const Recording& recording) const {
  Starts starts;
  for (const auto& [index, section] : sections_) starts[section.base] = nullptr;
  for (const Extent& extent : recording.extents) starts[address_of(extent.end)] = nullptr;
  const auto add = [&](const Symbol* symbol) {
    if (symbol == nullptr || symbol->kind != Symbol::Kind::Label) return;
    if (const std::optional<Address> address = address_of(symbol)) starts[*address] = symbol;
  };
  for (const lower::FunctionDeclaration& declaration : recording.declarations) {
    for (const lower::Pseudo& pseudo : declaration.pseudos) add(pseudo.callee);
  }
  for (const Symbol* symbol : as_.expressions().symbols()) {
    if (symbol->type == STT_FUNC || symbol->type == elf::kSymbolTypeHsaKernel) add(symbol);
    if (std::string_view name = symbol->name; name.ends_with(object::kDescriptorSuffix)) {
      name.remove_suffix(object::kDescriptorSuffix.size());
      add(as_.expressions().find(name));
    }
  }
  for (const auto& [start, end] : recording.extents) {
    starts.erase(starts.lower_bound(address_of(start)), starts.lower_bound(address_of(end)));
  }
  return starts;
}

void Image::add_plain_ranges(const Recording& recording) {
  const Starts starts = find_starts(recording);
  std::vector<Address> ends;
  for (const auto& [address, name] : starts) ends.push_back(address);
  for (const Extent& extent : recording.extents) ends.push_back(address_of(extent.start));
  for (const auto& [index, section] : sections_)
    ends.push_back(section.base + section.bytes.size());
  std::ranges::sort(ends);

  for (const auto& [index, section] : sections_) {
    const auto last = starts.lower_bound(section.base + section.bytes.size());
    for (auto at = starts.lower_bound(section.base); at != last; ++at) {
      Address start = at->first;
      const Symbol* name = at->second;
      const Address end = *std::ranges::upper_bound(ends, start);
      const bool is_v2 = name != nullptr && name->type == elf::kSymbolTypeHsaKernel;
      if (is_v2) start = std::min<Address>(start + object::kKernelCodeSize, end);
      const bool is_kernel =
          is_v2 || (name != nullptr &&
                    as_.expressions().find(
                        std::string(name->name).append(object::kDescriptorSuffix)) != nullptr);
      ranges_.push_back({{.bytes = section.between(start, end),
                          .address = start,
                          .is_kernel = is_kernel,
                          .resolver = this,
                          .is_callable = name != nullptr && !is_kernel},
                         &as_.target(),
                         name});
    }
  }
}

const CodeRange* Image::plain_range_at(Address address) const {
  const std::span<const CodeRange> plain = ranges().subspan(first_plain_);
  const auto after = std::ranges::upper_bound(
      plain, address, {}, [](const CodeRange& range) { return range.code.address; });
  return after != plain.begin() && after[-1].contains(address) ? &after[-1] : nullptr;
}

void Image::check_size(const CodeRange& range) const {
  // A one-line .fill can ask for a gigabyte of code, and decoding takes many times its size.
  constexpr uint64_t kGrowth = 16;
  const uint64_t most = as_.options().limits.expansion / kGrowth;
  if (range.code.bytes.size() <= most) return;
  throw FatalError(
      range.declaration != nullptr ? range.declaration->where : nullptr,
      strformat(
          "a function of over {} bytes is too large to analyse; --max-expansion raises the limit",
          most));
}

Address Image::address_of(Location location) const {
  return sections_.at(location.anchor->section).base + location.section_offset();
}

std::optional<Address> Image::address_of(const Symbol* symbol) const {
  if (symbol->kind == Symbol::Kind::Label && is_code(symbol->location)) {
    return address_of(symbol->location);
  }
  const auto found = foreign_.find(symbol);
  return found == foreign_.end() ? std::nullopt : std::optional(found->second);
}

Address Image::add_foreign(const Symbol& function) {
  next_address_ += sizeof(uint32_t);
  return foreign_[&function] = next_address_;
}

void Image::add_fixup(Address instruction, uint32_t section, const OperandFixup& fixup) {
  fixups_.insert_or_assign(fixups_.end(), instruction + fixup.offset,
                           Reference{fixup.value, section});
}

Address Image::branch_target(Address branch, Address encoded) const {
  const auto found = fixups_.find(branch);
  if (found == fixups_.end()) return encoded;
  const auto [operand, section] = found->second;
  if (const auto offset = offset_of_label(as_.expressions(), *operand, section)) {
    return sections_.at(section).base + *offset;
  }
  const Reduced value = as_.expressions().reduce({0, operand});
  return value.is_absolute() ? encoded + static_cast<Address>(value.constant) * sizeof(uint32_t)
                             : 0;
}

std::optional<uint32_t> Image::literal(Address place, uint32_t stored) const {
  const auto found = fixups_.find(place);
  if (found == fixups_.end()) return stored;
  const Reduced value = as_.expressions().reduce({0, found->second.value});
  const auto constant = static_cast<uint32_t>(value.constant);
  if (value.is_absolute()) return constant;
  const std::optional<Address> base =
      is_label_and_offset(value) ? address_of(value.plus) : std::nullopt;
  if (!base) return std::nullopt;
  switch (value.specifier) {
    case Specifier::Abs32Lo:
    case Specifier::Abs64: return *base + constant;
    case Specifier::None:
    case Specifier::Rel32Lo:
    case Specifier::Rel64: return *base + constant - place;
    default: return std::nullopt;
  }
}

}  // namespace wavesmith::assemble::functions
