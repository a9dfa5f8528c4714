#include "inspect/contents.h"

#include <algorithm>

#include "inspect/image_facts.h"
#include "inspect/note_facts.h"
#include "inspect/summary.h"
#include "object/descriptor.h"
#include "object/kernel_code.h"

namespace wavesmith::inspect {
namespace {

using disassemble::Piece;
using program::Place;

constexpr uint64_t kEntryAlignment = 256;

constexpr std::pair<const char*, uint64_t KernelSummary::*> kResources[] = {
    {"VGPRs", &KernelSummary::vgprs},
    {"AGPRs", &KernelSummary::agprs},
    {"SGPRs", &KernelSummary::sgprs},
    {"VGPR spills", &KernelSummary::vgpr_spills},
    {"SGPR spills", &KernelSummary::sgpr_spills},
    {"LDS bytes", &KernelSummary::lds_bytes},
    {"Scratch bytes", &KernelSummary::scratch_bytes},
    {"Argument bytes", &KernelSummary::argument_bytes},
    {"Wave size", &KernelSummary::wave_size},
    {"Workgroup size", &KernelSummary::workgroup_size},
};

/// The word for a number, or else the number.
std::string word_for(unsigned number, std::span<const std::string_view> words) {
  return number < words.size() ? std::string(words[number]) : std::to_string(number);
}

std::string attributes_of(const elf::Symbol& symbol) {
  constexpr std::string_view kBindings[] = {"local", "global", "weak"};
  constexpr std::string_view kVisibilities[] = {"default", "internal", "hidden", "protected"};
  constexpr std::string_view kTypes[] = {"untyped", "object", "function"};
  return strformat("{} {} {}", word_for(symbol.binding, kBindings),
                   word_for(symbol.other, kVisibilities), word_for(symbol.type, kTypes));
}

std::string unplaced_symbol_text(const elf::Symbol& symbol) {
  const std::string_view home = symbol.section == SHN_UNDEF               ? "undefined"
                                : symbol.section == elf::kAbsoluteSection ? "constant"
                                : symbol.section == elf::kLdsSection      ? "in LDS"
                                : symbol.section == elf::kCommonSection   ? "common"
                                                                          : "in a linker's table";
  return strformat("{}, {}, value {:#x}, size {}", attributes_of(symbol), home, symbol.value,
                   symbol.size);
}

void add_resources(Facts& facts, const KernelSummary& kernel) {
  for (const auto& [name, member] : kResources) facts.add(name, std::to_string(kernel.*member));
  if (kernel.occupancy) facts.add("Occupancy", std::to_string(kernel.occupancy->waves));
  for (const Argument& argument : kernel.arguments) {
    facts.add(strformat("Argument at {}", argument.offset),
              strformat("{} of {} bytes", argument.value_kind, argument.size));
  }
}

bool is_frame_table(const elf::Section& section) { return section.name == ".eh_frame"; }

}  // namespace

Contents::Contents(ByteView code_object)
    : file_(code_object),
      reader_(code_object),
      dynamic_symbols_(elf::read_dynamic_symbols(file_)),
      target_facts_(header_facts(file_, program().object())),
      structure_facts_(mapping_facts(file_)) {
  std::vector<const Piece*> descriptors;
  for (const Piece& piece : reader_.pieces()) {
    if (piece.symbol != nullptr && program().is_descriptor(*piece.symbol)) {
      descriptors.push_back(&piece);
    } else {
      add_piece(piece);
    }
  }
  for (const Piece* descriptor : descriptors) add_descriptor(*descriptor);
  add_symbols();
  add_kernel_summaries();
  add_notes();
}

std::vector<disassemble::TextLine> Contents::lines_of(const Item& item) const {
  return item.piece != nullptr ? reader_.lines_of(*item.piece)
                               : std::vector<disassemble::TextLine>();
}

Item& Contents::item_named(const std::string& name) {
  const auto [found, is_new] = by_name_.try_emplace(name, items_.size());
  if (is_new) items_.push_back({name});
  return items_[found->second];
}

void Contents::add_piece(const Piece& piece) {
  const elf::Section& section = program().section(piece.section);
  if (!is_read_by_loader(section.name, section.type, section.flags) || section.type == SHT_NOTE ||
      is_frame_table(section) || reader_.is_padding(piece)) {
    return;
  }
  if (disassemble::is_got(program(), section)) {
    // The linker chooses the order of the entries.
    for (const std::string& entry : reader_.address_table(piece)) {
      structure_facts_.add("GOT entry for " + entry, "present");
    }
    return;
  }
  Item& item = item_named(reader_.name_of(piece));
  by_piece_[&piece] = &item - items_.data();
  item.piece = &piece;
  item.is_kernel = piece.is_kernel;
  item.facts.add("Section", std::string(section.name));
  if (const ByteView tail = reader_.tail_of(piece); !tail.empty()) {
    item.facts.add("After its end", bytes_fact(tail));
  }
  if (const Piece* next = reader_.runs_on_into(piece)) {
    item.facts.add("Runs on into", reader_.name_of(*next));
  }
  if (const uint64_t excess = (section.address + piece.start) % kEntryAlignment;
      piece.is_kernel && excess != 0) {
    item.facts.add("Bytes past the alignment of an entry", std::to_string(excess));
  }
  if (piece.symbol != nullptr && program().has_kernel_code(*piece.symbol)) add_kernel_code(item);
  item.details.add("Encoding and relocations",
                   bytes_fact(as_bytes(reader_.exact_form_of(piece, &piece))));
}

void Contents::add_kernel_code(Item& item) const {
  const object::KernelCode header(load<object::KernelCodeBytes>(
      &program().section(item.piece->section).data[item.piece->start]));
  for (const object::KernelCodeField& field : object::kernel_code_fields()) {
    item.facts.add(std::string(field.name), std::to_string(header.get(field)));
  }
}

void Contents::add_descriptor(const Piece& piece) {
  const elf::Section& section = program().section(piece.section);
  const std::string_view symbol = piece.symbol->name;
  Item& item =
      item_named(std::string(symbol.substr(0, symbol.size() - object::kDescriptorSuffix.size())));
  by_piece_[&piece] = &item - items_.data();
  item.is_kernel = true;

  auto bytes = load<object::DescriptorBytes>(&section.data[piece.start]);
  const auto fields =
      object::KernelDescriptor::decode(bytes, program().target(), program().format().version);
  for (const object::Field field : fields.printed_fields()) {
    item.facts.add(std::string(object::kFieldPrefix).append(field_name(field)),
                   std::to_string(fields.get(field)));
  }
  const std::optional<Place> entry = program().entry_of(*piece.symbol);
  item.facts.add("Entry point",
                 entry ? reader_.name_of(*entry, item.piece)
                       : strformat("{:#x} from the descriptor",
                                   load<int64_t>(&bytes[object::kEntryOffsetPosition])));
  const object::DescriptorBytes stated = fields.encode_unchecked();
  store(&bytes[object::kEntryOffsetPosition], int64_t{0});
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
    if (const uint32_t bits = load<uint32_t>(&bytes[at]) ^ load<uint32_t>(&stated[at]); bits != 0) {
      item.facts.add(strformat("Reserved descriptor bits at {}", at), strformat("{:#x}", bits));
    }
  }
  item.facts.add("Descriptor's section", std::string(section.name));
  if (const uint64_t excess = (section.address + piece.start) % bytes.size(); excess != 0) {
    item.facts.add("Bytes past the alignment of a descriptor", std::to_string(excess));
  }
  item.details.add("Descriptor's relocations",
                   bytes_fact(as_bytes(reader_.exact_form_of(piece, item.piece))));
}

/// A loader of linked files reads .dynsym, which may disagree with the .symtab that tools read.
void Contents::add_symbols() {
  const bool reads_locals = program().format().os != object::Os::Hsa;
  for (const elf::Symbol& symbol : program().object().symbols) {
    const bool is_unseen = symbol.binding == STB_LOCAL &&
                           (!symbol.in_section() || (!reads_locals && symbol.type == STT_NOTYPE) ||
                            symbol.type == STT_SECTION);
    if (!is_unseen) add_symbol(symbol, "Symbol");
  }
  for (size_t i = 1; i < dynamic_symbols_.size(); ++i) {
    add_symbol(dynamic_symbols_[i], "Dynamic symbol");
  }
}

void Contents::add_symbol(const elf::Symbol& symbol, std::string_view table) {
  if (!symbol.in_section() ||
      disassemble::is_generated(program(), program().section(symbol.section))) {
    if (symbol.binding == STB_LOCAL) return;
    return structure_facts_.add(strformat("{} {}", table, symbol.name),
                                unplaced_symbol_text(symbol));
  }
  const elf::Section& section = program().section(symbol.section);
  if (!is_read_by_loader(section.name, section.type, section.flags)) return;
  const Place place{symbol.section, symbol.value};
  const Piece& piece = reader_.pieces()[disassemble::piece_index(reader_.pieces(), place)];
  const auto home = by_piece_.find(&piece);
  if (home == by_piece_.end()) {
    return structure_facts_.add(strformat("{} {}", table, symbol.name),
                                strformat("{} of {} bytes at {}", attributes_of(symbol),
                                          symbol.size, reader_.name_of(place, nullptr)));
  }
  Item& item = items_[home->second];
  std::string name(symbol.name);
  if (name == item.name || name == item.name + std::string(object::kDescriptorSuffix)) {
    name.replace(0, item.name.size(), disassemble::kOwnName);
  }
  std::string text = attributes_of(symbol);
  if (symbol.value != piece.start) text += strformat(" at +{:#x}", symbol.value - piece.start);
  item.facts.add(strformat("{} {}", table, name), text);
  item.details.add(strformat("{} {}, size", table, name), std::to_string(symbol.size));
}

void Contents::add_kernel_summaries() {
  for (const KernelSummary& kernel : summarize(file_.bytes(), {.arguments = true}).kernels) {
    if (!by_name_.contains(kernel.name)) continue;  // Its metadata still counts.
    Item& item = item_named(kernel.name);
    item.is_kernel |= kernel.kind != KernelSummary::Kind::Function;
    add_resources(item.facts, kernel);
  }
}

void Contents::add_notes() {
  const NoteFacts notes = note_facts(program().object());
  target_facts_.add_all(notes.of_file);
  for (const auto& [name, facts] : notes.of_kernels) item_named(name).facts.add_all(facts);
}

Facts Contents::layout_facts() const {
  Facts facts;
  for (const elf::Section& section : program().object().sections) {
    if (is_frame_table(section)) facts.add("Call frames", bytes_fact(section.data));
  }
  const std::optional<Place> user = reader_.first_unfollowed_place();
  if (!user) return facts;
  const auto address = [&](Place place) {
    return program().section(place.section).address + place.offset;
  };
  const uint64_t origin = address(*user);
  std::string distances;
  for (const auto& [piece, item] : by_piece_) {
    distances += strformat("{} {:x}\n", item, address(piece->place()) - origin);
  }
  facts.add("Distances that a use of the program counter may depend on",
            bytes_fact(as_bytes(distances)));
  return facts;
}

std::string Contents::layout() const {
  std::string text;
  for (const elf::Section& section : program().object().sections) {
    if (!is_read_by_loader(section.name, section.type, section.flags)) continue;
    text += strformat("{} {:x} {:x}\n", section.name, section.address, section.size);
  }
  for (const auto& [piece, item] : by_piece_) {
    text += strformat("{} {:x}\n", items_[item].name, piece->start);
  }
  for (const elf::Symbol& symbol : dynamic_symbols_) {
    if (symbol.name.empty()) continue;
    text += strformat("{} {}\n", symbol.name, symbol.name.data() - as_text(file_.bytes()).data());
  }
  return text;
}

}  // namespace wavesmith::inspect
