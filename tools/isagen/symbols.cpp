#include "symbols.h"

#include <algorithm>

#include "array.h"

namespace wavesmith::isagen {

Symbols::Symbols(const std::vector<Record>& records, const ProcessorTree& processors,
                 const Vocabulary& vocabulary)
    : fields_(vocabulary.fields), groups_{"none"} {
  std::map<std::string, Words> by_kind;
  for (const auto& [name, attributes] : vocabulary.modifiers)
    by_kind[attributes[0]].push_back(name);
  for (const auto& [kind, names] : by_kind) {
    groups_.push_back(kind + "_modifier");
    for (const std::string& name : names) {
      symbols_.push_back({.name = name,
                          .group = groups_.size() - 1,
                          .code = static_cast<int64_t>(index_of(vocabulary.fields, name)),
                          .processors = processors.all()});
    }
  }
  for (const Record& record : records) {
    if (record.keyword() != "group") record.fail("unknown record '{}'", record.keyword());
    groups_.push_back(record.word(1));
    for (size_t i = 1; i < record.lines.size(); ++i) read_line(record, record.lines[i], processors);
  }
}

void Symbols::read_line(const Record& record, const Words& line, const ProcessorTree& processors) {
  const std::string prefix = record.lines[0].size() > 2 ? record.word(2) : "";
  Symbol symbol{.group = groups_.size() - 1, .code = -1, .processors = processors.all()};
  for (const std::string& word : line) {
    if (word.starts_with('@')) {
      symbol.processors = processors.select(record, word.substr(1));
      continue;
    }
    const auto [head, code] = split_once(word, '=');
    const auto [name, range] = split_once(head, ':');
    const auto [first, last] = split_once(range, '-');
    symbol.name = prefix + name;
    symbol.code = code.empty() ? symbol.code + 1 : record.number(code);
    symbol.first = range.empty() ? 1 : record.number(first);
    symbol.last = range.empty() ? 0 : record.number(last.empty() ? first : last);
    symbols_.push_back(symbol);
  }
}

int64_t Symbols::code_of(const std::string& name) const {
  const auto symbol = std::ranges::find(symbols_, name, &Symbol::name);
  if (symbol == symbols_.end()) fail("unknown symbol '{}'", name);
  return symbol->code;
}

std::string Symbols::arrays() const {
  Array rows("NamedValue", "kNamedValues");
  Words first_of_name;
  for (auto symbol = symbols_.begin(); symbol != symbols_.end(); ++symbol) {
    const auto next = std::ranges::find(symbol + 1, symbols_.end(), symbol->name, &Symbol::name);
    rows.add(braced(quote(symbol->name), hex(symbol->processors), symbol->code,
                    next == symbols_.end() ? 0 : next - symbol, symbol->first, symbol->last,
                    "NameGroup::" + camel_case(groups_[symbol->group])));
    first_of_name.push_back(contains(first_of_name, symbol->name) ? "" : symbol->name);
  }
  Array starts("uint16_t", "kGroupStarts");
  for (size_t group = 0; group <= groups_.size(); ++group) {
    const auto start = std::ranges::lower_bound(symbols_, group, {}, &Symbol::group);
    starts.add(std::to_string(start - symbols_.begin()));
  }
  Array modifiers("uint16_t", "kModifierNames");
  for (const std::string& field : fields_) {
    const auto symbol = std::ranges::find(symbols_, field, &Symbol::name);
    modifiers.add(std::to_string(symbol == symbols_.end() ? 0 : symbol - symbols_.begin()));
  }
  return rows.definition() + modifiers.definition() + starts.definition() +
         name_table("kNamedValueSlots", first_of_name);
}

}  // namespace wavesmith::isagen
