// Sorts the symbols, and reads wave sizes from whatever each runtime keeps them in.
#include "disassemble/program.h"

#include <algorithm>

#include "elf/reader.h"
#include "metadata/pal.h"
#include "object/descriptor.h"
#include "object/kernel_code.h"
#include "object/notes.h"

namespace wavesmith::disassemble {

namespace {

/// Whether each entry point is in wave32.
using WaveSizes = std::map<std::string, bool, std::less<>>;

WaveSizes pal_wave_sizes(const metadata::Node& root) {
  WaveSizes sizes;
  for (const metadata::Node& pipeline : root.items_of("amdpal.pipelines")) {
    const metadata::Node* stages = pipeline.find(".hardware_stages");
    for (const metadata::Stage stage : metadata::kAllStages) {
      const std::optional<bool> wave32 = stated_wave32(pipeline, stage);
      if (!wave32) continue;
      std::string name = strformat("_amdgpu_{}_main", stage_key(stage).substr(1));
      if (const metadata::Node* fields = stages ? stages->find(stage_key(stage)) : nullptr) {
        name = fields->string_or(".entry_point_symbol", fields->string_or(".entry_point", name));
      }
      sizes.emplace(name, *wave32);
    }
  }
  return sizes;
}

}  // namespace

Program Program::read(ByteView code_object) {
  elf::Object object = elf::read_object(code_object);
  object::Identity identity = object::identify(object);
  return {std::move(object), std::move(identity)};
}

Program Program::from_code(ByteView code, const Target& target) {
  elf::Object object;
  object.sections.push_back({.name = ".text",
                             .type = SHT_PROGBITS,
                             .flags = SHF_ALLOC | SHF_EXECINSTR,
                             .alignment = kWordSize,
                             .size = code.size(),
                             .data = code});
  object::set_header(object, {}, target);
  return {std::move(object), {{}, target}};
}

Program::Program(elf::Object object, object::Identity identity)
    : object_(std::move(object)),
      identity_(std::move(identity)),
      symbols_(object_.sections.size()) {
  for (const elf::Symbol& symbol : object_.symbols) {
    if (symbol.in_section() && !symbol.name.empty() && symbol.type != STT_SECTION) {
      symbols_[symbol.section].push_back(&symbol);
    }
  }
  for (std::vector<const elf::Symbol*>& symbols : symbols_) {
    std::ranges::sort(symbols, {}, [](const elf::Symbol* symbol) {
      return std::tuple(symbol->value, symbol->name, symbol);
    });
  }
  for (elf::Section& section : object_.sections) {
    std::ranges::stable_sort(section.relocations, {}, &elf::Relocation::offset);
  }
  if (target().has(Feature::Wave32) && target().has(Feature::Wave64)) find_wave_sizes();
}

std::span<const elf::Symbol* const> Program::symbols_at(Place place) const {
  const auto found =
      std::ranges::equal_range(symbols_[place.section], place.offset, {}, &elf::Symbol::value);
  return {found.begin(), found.end()};
}

std::optional<Place> Program::place_of(uint64_t address) const {
  std::optional<Place> at_an_end;
  for (uint32_t index = 1; index < object_.sections.size(); ++index) {
    const elf::Section& candidate = section(index);
    if ((candidate.flags & SHF_ALLOC) == 0) continue;
    const uint64_t offset = address - candidate.address;
    if (offset < candidate.size) return Place{index, offset};
    if (offset == candidate.size) at_an_end = Place{index, offset};
  }
  return at_an_end;
}

bool Program::is_descriptor(const elf::Symbol& symbol) const {
  return format().os == object::Os::Hsa && !format().is_hsa_up_to(2) && symbol.in_section() &&
         symbol.type == STT_OBJECT && symbol.name.ends_with(object::kDescriptorSuffix) &&
         lies_within(symbol.value, object::kDescriptorSize, section(symbol.section).data.size());
}

std::optional<Place> Program::entry_of(const elf::Symbol& descriptor) const {
  const elf::Section& home = section(descriptor.section);
  const uint64_t field = descriptor.value + object::kEntryOffsetPosition;
  const auto distance = load<uint64_t>(&home.data[field]);
  if (is_linked()) return place_of(object_.address_of(descriptor) + distance);

  const auto found =
      std::ranges::lower_bound(home.relocations, field, {}, &elf::Relocation::offset);
  if (found == home.relocations.end() || found->offset != field) return std::nullopt;
  const elf::Symbol& base = object_.symbols[found->symbol];
  if (!base.in_section()) return std::nullopt;
  return Place{base.section, base.value + found->addend - object::kEntryOffsetPosition};
}

bool Program::has_kernel_code(const elf::Symbol& symbol) const {
  return symbol.type == elf::kSymbolTypeHsaKernel && symbol.in_section() &&
         lies_within(symbol.value, object::kKernelCodeSize, section(symbol.section).data.size());
}

void Program::find_wave_sizes() {
  for (const elf::Symbol& symbol : object_.symbols) {
    if (is_descriptor(symbol)) {
      const std::optional<Place> entry = entry_of(symbol);
      if (!entry) continue;
      const auto descriptor = object::KernelDescriptor::decode(
          load<object::DescriptorBytes>(&section(symbol.section).data[symbol.value]), target(),
          format().version);
      wave32_from_[*entry] = descriptor.get(object::Field::WavefrontSize32) != 0;
    } else if (has_kernel_code(symbol)) {
      const object::KernelCode header(
          load<object::KernelCodeBytes>(&section(symbol.section).data[symbol.value]));
      wave32_from_[{symbol.section, symbol.value}] = header.get("enable_wavefront_size32") != 0;
    }
  }
  if (format().os == object::Os::Pal) find_pal_wave_sizes();

  if (wave32_from_.empty()) return;

  const auto narrow = std::ranges::count_if(wave32_from_, [](const auto& at) { return at.second; });
  identity_.target.wave32 = 2 * static_cast<size_t>(narrow) >= wave32_from_.size();
  for (const elf::Symbol& symbol : object_.symbols) {
    if (symbol.type == STT_FUNC)
      wave32_from_.insert({{symbol.section, symbol.value}, target().wave32});
  }
}

void Program::find_pal_wave_sizes() try {
  WaveSizes by_name;
  if (const auto note = object::find_note(object_, object::kMetadataNote)) {
    by_name = pal_wave_sizes(metadata::from_msgpack(*note).root);
  } else if (const auto pairs = object::find_note(object_, object::kPalRegistersNote)) {
    by_name = pal_wave_sizes(metadata::PalMetadata::from_legacy_note(*pairs).resolve());
  }
  // Legacy metadata names no symbols, so this may be all that is known.
  if (!by_name.empty()) identity_.target.wave32 = by_name.begin()->second;
  for (const elf::Symbol& symbol : object_.symbols) {
    const auto found = by_name.find(symbol.name);
    if (found != by_name.end()) wave32_from_[{symbol.section, symbol.value}] = found->second;
  }
} catch (const Error&) {
  wave32_from_.clear();  // Damaged metadata should not hide the code.
}

Target Program::target_at(Place place) const {
  Target result = target();
  const auto after = wave32_from_.upper_bound(place);
  if (after != wave32_from_.begin() && std::prev(after)->first.section == place.section) {
    result.wave32 = std::prev(after)->second;
  }
  return result;
}

}  // namespace wavesmith::disassemble
