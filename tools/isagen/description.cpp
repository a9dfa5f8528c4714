#include "description.h"

#include <algorithm>
#include <bit>
#include <cctype>

namespace wavesmith::isagen {
namespace {

std::string substitute(const std::string& word, const Words& parameters, const Words& arguments) {
  std::string result;
  for (const char letter : word) {
    const std::string text(1, letter);
    result += contains(parameters, text) ? arguments[index_of(parameters, text)] : text;
  }
  return result;
}

bool is_type(const std::string& word) {
  const size_t digits = word.find_first_of("0123456789");
  return contains({"b", "i", "u", "f", "bf"}, word.substr(0, digits)) && digits < word.size();
}

}  // namespace

bool is_register_class(const std::string& flag) {
  return flag == "v" || flag == "a" || flag == "s" || flag == "inline" || flag == "literal";
}

const FieldDescription* Description::field(const std::string& name) const {
  const auto found = std::ranges::find(fields, name, &FieldDescription::name);
  return found == fields.end() ? nullptr : &*found;
}

const OperandDescription* Description::operand(const std::string& name) const {
  const auto found = std::ranges::find(operands, name, &OperandDescription::field);
  return found == operands.end() ? nullptr : &*found;
}

std::string Description::setting(const std::string& name) const {
  const auto found = settings_.find(name);
  return found == settings_.end() ? "" : found->second;
}

void Description::apply(const Words& words, int bit_offset) {
  for (const std::string& word : words) {
    if (settings_.contains("none")) return;
    if (const auto admitted = view_.admit(word, tags_)) apply_word(*admitted, bit_offset);
  }
}

void Description::apply_word(const std::string& word, int bit_offset) {
  if (expand_definition(word, bit_offset)) return;
  const Vocabulary& vocabulary = view_.tables().vocabulary;
  const size_t end_of_name = word.find_first_of("[=~:");
  const std::string name = word.substr(0, end_of_name);
  const char mark = end_of_name < word.size() ? word[end_of_name] : ' ';
  const std::string rest = mark == ' ' ? "" : word.substr(end_of_name + 1);
  if (word.starts_with('-')) {
    remove(word.substr(1));
  } else if (word.starts_with('>')) {
    std::ranges::stable_partition(fields,
                                  [&](auto& field) { return field.name != word.substr(1); });
  } else if (mark == '[') {
    define_field(word, bit_offset);
  } else if (mark == '=') {
    assign(name, rest);
  } else if (mark == '~') {
    const auto found = std::ranges::find(fields, name, &FieldDescription::name);
    if (found == fields.end()) view_.record().fail("no field '{}' to preset", name);
    found->preset = view_.record().number(rest);
  } else if (contains(vocabulary.fields, name)) {
    describe_operand(name, split(rest, ':'));
  } else if (contains(vocabulary.traits, word)) {
    traits.insert(word);
  } else if (word == "none" || word == "narrow") {
    settings_[word] = "yes";
  } else {
    view_.record().fail("unknown word '{}'", word);
  }
}

bool Description::expand_definition(const std::string& word, int bit_offset) {
  const auto [call, shift] = split_once(word, '+');
  const auto [name, arguments] = split_call(call);
  const auto found = view_.tables().definitions.find(name);
  if (found == view_.tables().definitions.end()) return false;
  const auto& [parameters, words] = found->second;
  if (arguments.size() != parameters.size()) {
    view_.record().fail("'{}' takes {} arguments", name, parameters.size());
  }
  if (!shift.empty()) bit_offset += static_cast<int>(view_.record().number(shift));
  Words body = words;
  if (!arguments.empty()) {
    for (std::string& each : body) each = substitute(each, parameters, arguments);
  }
  apply(body, bit_offset);
  return true;
}

void Description::define_field(const std::string& word, int bit_offset) {
  const bool is_modifier = word.starts_with('+');
  const auto [name, after_name] = split_once(word.substr(is_modifier ? 1 : 0), '[');
  const auto [pieces, tail] = split_once(after_name, ']');
  FieldDescription defined{.name = name};
  for (const std::string& piece : split(pieces, ',')) add_bits(defined, piece, bit_offset);
  const auto old = std::ranges::find(fields, name, &FieldDescription::name);
  if (old == fields.end()) {
    fields.push_back(defined);
  } else {
    *old = defined;
  }
  if (is_modifier) apply_word(name, 0);
  if (!tail.empty()) apply_word(name + tail, 0);
}

void Description::add_bits(FieldDescription& field, const std::string& piece,
                           int bit_offset) const {
  const auto add = [&](int position, bool flipped) {
    if (flipped) field.flip |= 1U << field.positions.size();
    field.positions.push_back(position);
  };
  if (piece == "v" || piece == "a" || piece == "_") {
    add(FieldDescription::kImplied, piece != "_");
  } else if (std::isalpha(piece[0]) != 0) {
    for (int64_t code = view_.tables().symbols.code_of(piece); code != 0; code /= 2) {
      add(FieldDescription::kImplied, code % 2 != 0);
    }
  } else {
    const bool inverted = piece.starts_with('~');
    const auto [low, high] = split_once(piece.substr(inverted ? 1 : 0), ':');
    const int64_t last = view_.record().number(high.empty() ? low : high);
    for (int64_t bit = view_.record().number(low); bit <= last; ++bit) {
      add(static_cast<int>(bit) + bit_offset, inverted);
    }
  }
}

void Description::assign(const std::string& name, const std::string& value) {
  if (name == "reads" || name == "writes" || name == "variant") {
    for (const std::string& item : split(value, ',')) lists[name].insert(item);
  } else if (contains({"size", "suffix", "base", "passes"}, name)) {
    settings_[name] = value;
  } else {
    const auto found = std::ranges::find(fields, name, &FieldDescription::name);
    if (found == fields.end()) view_.record().fail("no field '{}' to fix", name);
    found->fixed = view_.record().number(value);
  }
}

void Description::remove(const std::string& name) {
  if (const auto [list, item] = split_once(name, '='); !item.empty()) {
    lists[list].erase(item);
    return;
  }
  std::erase_if(fields, [&](const auto& field) { return field.name == name; });
  std::erase_if(operands, [&](const auto& operand) { return operand.field == name; });
  traits.erase(name);
  settings_.erase(name);
}

void Description::describe_operand(const std::string& name, const Words& attributes) {
  auto operand = std::ranges::find(operands, name, &OperandDescription::field);
  if (operand == operands.end()) {
    operand = operands.insert(operands.end(), {.field = name});
    const auto& modifiers = view_.tables().vocabulary.modifiers;
    if (const auto modifier = modifiers.find(name); modifier != modifiers.end()) {
      operand->flags = {"named"};
      for (const std::string& attribute : modifier->second) add_attribute(*operand, attribute);
    }
  }
  if (std::ranges::any_of(attributes, is_register_class)) {
    std::erase_if(operand->flags, is_register_class);
  }
  for (const std::string& attribute : attributes) add_attribute(*operand, attribute);
}

void Description::add_attribute(OperandDescription& operand, const std::string& attribute) const {
  const Vocabulary& vocabulary = view_.tables().vocabulary;
  if (attribute == "out" || attribute == "inout") {
    operand.flags.insert({"in", "out"});
    if (attribute == "out") operand.flags.erase("in");
  } else if (contains(vocabulary.flags, attribute)) {
    operand.flags.insert(attribute);
    operand.removed_flags.erase(attribute);
  } else if (attribute.starts_with('-') && contains(vocabulary.flags, attribute.substr(1))) {
    operand.flags.erase(attribute.substr(1));
    operand.removed_flags.insert(attribute.substr(1));
  } else if (attribute.starts_with("of=")) {
    operand.owner = split_once(attribute, '=').second;
  } else if (contains(vocabulary.kinds, attribute)) {
    operand.kind = attribute;
  } else if (contains(vocabulary.sizes, attribute)) {
    operand.size = attribute;
  } else if (contains(view_.tables().symbols.groups(), attribute)) {
    operand.names = attribute;
  } else if (is_type(attribute)) {
    operand.type = attribute;
  } else {
    view_.record().fail("unknown attribute '{}' of {}", attribute, operand.field);
  }
}

}  // namespace wavesmith::isagen
