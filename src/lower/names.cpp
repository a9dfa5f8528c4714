#include "lower/names.h"

namespace wavesmith::lower {

Register first_register(RegisterFile file) {
  return file == RegisterFile::Sgpr ? 0 : file == RegisterFile::Vgpr ? reg::kVgpr : reg::kAgpr;
}

std::string_view file_name(RegisterFile file) {
  return file == RegisterFile::Sgpr ? "SGPR" : file == RegisterFile::Vgpr ? "VGPR" : "AGPR";
}

unsigned file_size(const Processor& processor, RegisterFile file) {
  switch (file) {
    case RegisterFile::Sgpr: return processor.sgprs;
    case RegisterFile::Agpr: return processor.has(Feature::Agprs) ? code::kVectorCount : 0;
    default:
      return processor.has(Feature::Vgprs1024) ? reg::kAgpr - reg::kVgpr : code::kVectorCount;
  }
}

Index Names::add_tuple(RegisterFile file, unsigned count) {
  const Index first = element_count();
  elements_.insert(elements_.end(), count, {static_cast<Index>(tuples_.size())});
  tuples_.push_back({first, count, file});
  return first;
}

Index Names::add_name(const Name& name) {
  const auto index = static_cast<Index>(names_.size());
  for (Element& element : std::span(elements_).subspan(name.first, name.count))
    element.name = index;
  names_.push_back(name);
  return index;
}

const Name* Names::name_of(Index element) const {
  const Index name = elements_[element].name;
  return name == kNoIndex ? nullptr : &names_[name];
}

PlacedName Names::part_of(Index element, unsigned count) const {
  const Name& name = *name_of(element);
  return {std::string(name.text), place_of(name.first), name.count, element - name.first, count};
}

Argument Names::argument(Index element, unsigned count) const {
  const RegisterFile file = tuple_of(element).file;
  Argument argument{.kind = Argument::Kind::Register, .dwords = static_cast<uint8_t>(count)};
  argument.set_named(element + 1, file == RegisterFile::Sgpr   ? 0
                                  : file == RegisterFile::Vgpr ? code::kVgpr
                                                               : code::kAgpr);
  return argument;
}

void NamedStatements::add_half(const Statement& statement, bool has_second) {
  const auto& [candidates, arguments] = statement;
  const auto kept = candidates_.try_emplace({candidates.front(), candidates.size()},
                                            candidates.begin(), candidates.end());
  halves_.push_back({.candidates = &kept.first->second,
                     .first_argument = static_cast<uint32_t>(arguments_.size()),
                     .first_modifier = static_cast<uint32_t>(modifiers_.size()),
                     .positional = static_cast<uint8_t>(arguments.positional.size()),
                     .listed = static_cast<uint8_t>(arguments.list.size()),
                     .modifiers = static_cast<uint8_t>(arguments.modifiers.size()),
                     .has_second = has_second});
  arguments_.insert(arguments_.end(), arguments.positional.begin(), arguments.positional.end());
  arguments_.insert(arguments_.end(), arguments.list.begin(), arguments.list.end());
  modifiers_.insert(modifiers_.end(), arguments.modifiers.begin(), arguments.modifiers.end());
}

Index NamedStatements::add(const Statements& statements) {
  const auto index = static_cast<Index>(halves_.size());
  add_half(statements.first, statements.is_dual());
  if (statements.is_dual()) add_half(statements.second, false);
  return index;
}

void NamedStatements::load_half(const Half& half, Statement& statement) const {
  statement.candidates = *half.candidates;
  Arguments& arguments = statement.arguments;
  const Argument* next = arguments_.data() + half.first_argument;
  for (unsigned i = 0; i < half.positional; ++i) arguments.positional.add() = *next++;
  for (unsigned i = 0; i < half.listed; ++i) arguments.list.add() = *next++;
  for (unsigned i = 0; i < half.modifiers; ++i) {
    arguments.modifiers.add() = modifiers_[half.first_modifier + i];
  }
}

void NamedStatements::load(Index index, Statements& statements) const {
  load_half(halves_[index], statements.first);
  if (halves_[index].has_second) load_half(halves_[index + 1], statements.second);
}

std::span<const Argument> NamedStatements::operands(Index index, bool second) const {
  if (second && !halves_[index].has_second) return {};
  const Half& half = halves_[second ? index + 1 : index];
  return std::span(arguments_).subspan(half.first_argument, half.positional);
}

std::span<const Argument> NamedStatements::list(Index index) const {
  const Half& half = halves_[index];
  return std::span(arguments_).subspan(half.first_argument + half.positional, half.listed);
}

}  // namespace wavesmith::lower
