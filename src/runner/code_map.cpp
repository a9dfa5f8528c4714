#include "runner/code_map.h"

#include <charconv>
#include <utility>

#include "codec/decoder.h"
#include "program/line_table.h"
#include "runner/source_labels.h"
#include "support/error.h"
#include "support/printable.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::runner {
namespace {

constexpr uint64_t kWordBytes = 4;
constexpr size_t kNone = std::string_view::npos;

std::string quoted(std::string_view text) { return "'" + printable(abbreviated(text)) + "'"; }

std::optional<Instruction> decode_at(const program::Program& program, const Target& target,
                                     uint64_t address) {
  const std::optional<program::Place> place = program.place_of(address);
  if (!place || !program::is_code(program.section(place->section))) return std::nullopt;
  const ByteView bytes = program.section(place->section).data;
  Instruction instruction;
  if (place->offset >= bytes.size() || !decode(target, bytes.subspan(place->offset), instruction))
    return std::nullopt;
  return instruction;
}

/// The directories before a name may be left out.
bool is_file(std::string_view path, std::string_view name) {
  return path == name || (path.ends_with(name) && path[path.size() - name.size() - 1] == '/');
}

std::optional<uint32_t> line_number_in(std::string_view text) {
  const std::optional<uint64_t> number = text.starts_with("0x") ? std::nullopt : number_in(text);
  return number && *number <= UINT32_MAX ? std::optional<uint32_t>(*number) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> number_in(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x");
  if (is_hexadecimal) text.remove_prefix(2);
  uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, is_hexadecimal ? 16 : 10);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

CodeMap::CodeMap(const ChosenKernel& chosen, const std::optional<Source>& source)
    : program_(*chosen.program), target_(chosen.kernel->target) {
  add_debug_lines();
  if (const std::optional<program::Place>& entry = chosen.kernel->entry) {
    const auto first = std::find_if(lines_.lower_bound(program_.address_of(*entry)), lines_.end(),
                                    [](const auto& each) { return each.second.has_value(); });
    if (first != lines_.end()) main_file_ = first->second.value_or(FileLine()).file;
  }
  if (source) add_source(*source);
  add_symbols();
}

CodeMap::FileLine CodeMap::keep(std::string_view file, uint32_t number) {
  return {number, *files_.emplace(file).first};
}

void CodeMap::extend(const FileLine& line, CodeRange range) {
  std::vector<CodeRange>& ranges = code_[line];
  if (ranges.empty() || ranges.back().end < range.begin) ranges.push_back(range);
  ranges.back().end = range.end;
}

uint64_t CodeMap::size_at(uint64_t address) const {
  const std::optional<Instruction> instruction = decode_at(program_, target_, address);
  return instruction ? instruction->size : kWordBytes;
}

void CodeMap::add_debug_lines() {
  const program::LineTable table(program_);
  for (const program::Routine& routine : program_.routines()) {
    const uint64_t start = program_.address_of(routine);
    std::optional<FileLine> last;
    for (uint64_t offset = 0; offset < routine.size; offset += kWordBytes) {
      const auto found = table.find({routine.section, routine.offset + offset});
      std::optional<FileLine> line;
      if (found) line = keep(found->file->path(), found->line);
      if (line) extend(*line, {start + offset, start + offset + kWordBytes});
      if (line != last) lines_[start + offset] = last = line;
    }
    if (last) lines_[start + routine.size] = std::nullopt;
  }
}

/// A line that `.rept` repeats has a range for each time. The source's own lines take the place of
/// those that its debug information has for the same file.
void CodeMap::add_source(const Source& source) {
  main_file_ = keep(source.file.name(), 0).file;
  auto from_debug_information = std::exchange(code_, {});
  for (const auto& [address, statement] : source_lines(program_, source)) {
    const CodeRange range{address, address + size_at(address)};
    const FileLine line = keep(statement.where.file, statement.where.line);
    lines_[address] = line;
    if (!statement.names.empty()) names_[address] = statement.names;
    lines_.try_emplace(range.end);
    statement.continues ? extend(line, range) : code_[line].push_back(range);
    for (const Remark& caller : statement.where.notes)
      extend(keep(caller.file, caller.line), range);
  }
  code_.merge(from_debug_information);
  for (SourceLabel& label : source_labels(program_, source)) {
    labelled_lines_.emplace(keep(label.file, label.line), label.address);
    if (label.name.empty()) continue;
    label_addresses_.insert(label.address);
    labels_.emplace(std::move(label.name), label.address);
  }
}

void CodeMap::add_symbols() {
  for (const elf::Symbol& symbol : program_.object().symbols) {
    if (symbol.name.empty() || !symbol.in_section()) continue;
    if (!program::is_code(program_.section(symbol.section))) continue;
    label_addresses_.insert(program_.address_of(symbol));
    labels_.emplace(symbol.name, program_.address_of(symbol));
  }
}

CodeMap::Position CodeMap::position_of(uint64_t address) const {
  Position position{.offset = address};
  const std::optional<program::Place> place = program_.place_of(address);
  const program::Routine* const routine = place ? program_.routine_holding(*place) : nullptr;
  if (place && routine != nullptr && !routine->name.empty())
    position = {routine->name, place->offset - routine->symbol_offset};
  if (const auto next = lines_.upper_bound(address); next != lines_.begin())
    position.line = std::prev(next)->second;
  return position;
}

std::string CodeMap::instruction_at(uint64_t address) const {
  const std::optional<Instruction> instruction = decode_at(program_, target_, address);
  return instruction ? instruction_text(target_, *instruction) : "";
}

std::span<const lower::PlacedName> CodeMap::names_at(uint64_t address) const {
  const auto found = names_.find(address);
  return found == names_.end() ? std::span<const lower::PlacedName>() : found->second;
}

const lower::PlacedName* CodeMap::find_name(std::string_view name, uint64_t address) const {
  const std::optional<program::Place> place = program_.place_of(address);
  const program::Routine* const routine = place ? program_.routine_holding(*place) : nullptr;
  if (routine == nullptr) return nullptr;
  const uint64_t start = program_.address_of(*routine);
  const lower::PlacedName* found = nullptr;
  for (auto next = names_.lower_bound(start);
       next != names_.end() && next->first < start + routine->size; ++next) {
    if (found != nullptr && next->first > address) break;
    const auto use = std::ranges::find(next->second, name, &lower::PlacedName::name);
    if (use != next->second.end()) found = &*use;
  }
  return found;
}

/// Up to the next label, or the end of the function.
CodeRange CodeMap::from_label(uint64_t address) const {
  const std::optional<program::Place> place = program_.place_of(address);
  const program::Routine* const routine = place ? program_.routine_holding(*place) : nullptr;
  if (routine == nullptr) return {address, address};
  const uint64_t end = program_.address_of(*routine) + routine->size;
  const auto next = label_addresses_.upper_bound(address);
  return {address, next == label_addresses_.end() ? end : std::min(*next, end)};
}

CodeMap::Code CodeMap::code_of(const FileLine& line) const {
  if (const auto found = code_.find(line); found != code_.end()) return {found->second, true};
  Code code;
  for (auto [next, end] = labelled_lines_.equal_range(line); next != end; ++next)
    code.ranges.push_back(from_label(next->second));
  return code;
}

std::optional<uint64_t> CodeMap::address_named(std::string_view text) const {
  if (const auto label = labels_.find(text); label != labels_.end()) return label->second;
  if (text.starts_with("0x")) return number_in(text);
  const size_t plus = text.rfind('+');
  if (plus == kNone) return std::nullopt;
  const auto label = labels_.find(text.substr(0, plus));
  const std::optional<uint64_t> offset = number_in(text.substr(plus + 1));
  return label != labels_.end() && offset ? std::optional(label->second + *offset) : std::nullopt;
}

/// Nothing if the text does not have the form of a line.
std::optional<CodeMap::Code> CodeMap::lines_named(std::string_view text, bool may_be_range) const {
  const size_t colon = text.rfind(':');
  const std::string_view numbers = colon == kNone ? text : text.substr(colon + 1);
  const size_t dash = may_be_range ? numbers.find('-') : kNone;
  const std::optional<uint32_t> first = line_number_in(numbers.substr(0, dash));
  const std::optional<uint32_t> last =
      dash == kNone ? first : line_number_in(numbers.substr(dash + 1));
  if (!first || !last) return std::nullopt;
  if (files_.empty())
    fail("{} is a line number, but the code object has no debug information", quoted(text));

  const auto is_wanted = [&](std::string_view file) {
    return colon == kNone ? file == main_file_ : is_file(file, text.substr(0, colon));
  };
  Code code{.is_statement = true};
  for (auto next = code_.lower_bound({*first}); next != code_.end() && next->first.number <= *last;
       ++next) {
    if (is_wanted(next->first.file))
      code.ranges.insert(code.ranges.end(), next->second.begin(), next->second.end());
  }
  for (const std::string& file : files_) {
    if (code.ranges.empty() && first == last && is_wanted(file)) code = code_of({*first, file});
  }
  if (code.ranges.empty())
    fail("there is no instruction at line {}{}", printable(numbers),
         " of " + quoted(colon == kNone ? main_file_ : text.substr(0, colon)));
  return code;
}

CodeMap::Code CodeMap::place_named(std::string_view text) const {
  const std::optional<uint64_t> address = address_named(text);
  if (!address) {
    if (std::optional<Code> code = lines_named(text, false)) return std::move(*code);
    fail("{} is not a code label, a line number or an address", quoted(text));
  }
  if (*address % kWordBytes != 0 || !decode_at(program_, target_, *address))
    fail("there is no instruction at {}", quoted(text));
  if (!labels_.contains(text)) return {{{*address, *address + size_at(*address)}}};
  return {{from_label(*address)}};
}

std::vector<CodeRange> CodeMap::code_named(std::string_view text) const {
  const auto routine = std::ranges::find(program_.routines(), text, &program::Routine::name);
  if (routine != program_.routines().end() && !text.empty())
    return {{program_.address_of(*routine), program_.address_of(*routine) + routine->size}};
  if (std::optional<Code> code = lines_named(text, true)) return std::move(code->ranges);
  const size_t dash = labels_.contains(text) ? kNone : text.find('-');
  if (dash == kNone) return place_named(text).ranges;

  const auto end_named = [&](std::string_view end) {
    const std::optional<uint64_t> address = address_named(end);
    if (!address) fail("{} is not a code label or an address", quoted(end));
    return *address;
  };
  const CodeRange range{end_named(text.substr(0, dash)), end_named(text.substr(dash + 1))};
  if (range.begin >= range.end) fail("the range {} is empty", quoted(text));
  return {range};
}

}  // namespace wavesmith::runner
