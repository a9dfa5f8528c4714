#include "lsp/completion.h"

#include <algorithm>
#include <unordered_set>

#include "help/directives.h"
#include "help/instruction.h"
#include "help/meaning.h"
#include "isa/calling_convention.h"
#include "isa/named_value.h"
#include "lower/inputs.h"
#include "lsp/names.h"
#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

using help::WordKind;
using Kind = CandidateKind;

class Completer {
 public:
  Completer(const View& view, Position cursor) : view_(view), index_(view.index()) {
    const std::string_view line = view.text->line(cursor.line).substr(0, cursor.column);
    size_t start = line.size();
    while (start > 0 && continues_identifier(line[start - 1])) --start;
    typed_ = help::lower_case(line.substr(start));
    before_ = line.substr(0, start);
    completion_.replaced = {{cursor.line, static_cast<uint32_t>(start)}, cursor};
    block_ = index_.block_at(cursor.line);
  }

  Completion complete() && {
    const Position start = completion_.replaced.start;
    const Token* head = index_.head_before(start);
    const size_t last = before_.find_last_not_of(" \t");
    const bool is_second_half = last != before_.npos && before_.substr(0, last + 1).ends_with("::");
    if (is_in_text()) return std::move(completion_);
    if (before_.ends_with('\\')) {
      offer_parameters(index_, block_, "");
    } else if (is_second_half) {
      offer_instructions(true);
    } else if (head != nullptr) {
      offer_operands(*head);
    } else if (view_.text->statement(start.line).start.column >= start.column ||
               before_.substr(0, last + 1).ends_with(':') || last == before_.npos) {
      offer_statements();
    } else {
      offer_symbols();
    }
    return std::move(completion_);
  }

 private:
  bool is_within(BlockKind kind) const { return index_.enclosing(block_, kind) != kNone; }

  bool may_be_in_function() const {
    return is_within(BlockKind::Function) || is_within(BlockKind::Macro);
  }

  bool is_in_text() const {
    const Position cursor = completion_.replaced.end;
    const Token* token = index_.token_at(cursor);
    if (token == nullptr || token->column == cursor.column) return false;
    return token->kind == TokenKind::Comment || token->kind == TokenKind::String ||
           token->kind == TokenKind::Path;
  }

  bool fits(std::string_view label) const {
    if (typed_.empty()) return true;
    const std::string lower = help::lower_case(label);
    size_t matched = 0;
    for (const char c : lower) matched += matched < typed_.size() && c == typed_[matched] ? 1 : 0;
    return matched == typed_.size() && lower[0] == typed_[0];
  }

  void offer(std::string_view label, Kind kind, std::string_view detail = "") {
    if (!fits(label) || !offered_.emplace(label).second) return;
    completion_.candidates.push_back({std::string(label), kind, std::string(detail)});
  }

  std::vector<const Form*> forms_of(const Mnemonic& mnemonic) const {
    return help::forms_on(view_.target ? *view_.target : help::usual_target(mnemonic), mnemonic);
  }

  void offer_instructions(bool only_second_halves) {
    for (const Mnemonic& mnemonic : mnemonics()) {
      if (!fits(mnemonic.text.view())) continue;
      const std::vector<const Form*> forms = forms_of(mnemonic);
      const bool can_stand = std::ranges::any_of(forms, [&](const Form* form) {
        return form->shape().is(Trait::DualY) == only_second_halves;
      });
      if (can_stand) offer(mnemonic.text.view(), Kind::Instruction, help::summary_of(*forms[0]));
    }
  }

  void offer_words(WordKind kind, Kind as) {
    for (const help::WordHelp& word : help::words()) {
      if (word.kind != kind || (view_.target && !is_on(word, *view_.target->processor))) continue;
      offer(word.name, as, word.meaning);
    }
  }

  void offer_statements() {
    for (const auto& [name, definition] : defined_names(view_.unit)) {
      if (is_macro(definition)) offer(name, Kind::Macro, "macro");
    }
    if (is_within(BlockKind::Metadata)) return offer_symbols();
    if (is_within(BlockKind::Descriptor)) {
      offer_words(WordKind::DescriptorField, Kind::Directive);
      return offer(".end_amdhsa_kernel", Kind::Directive);
    }
    if (may_be_in_function()) offer_words(WordKind::PseudoInstruction, Kind::Instruction);
    offer_instructions(false);
    offer_words(WordKind::Directive, Kind::Directive);
  }

  void offer_parameters(const Index& index, uint32_t block, std::string_view suffix) {
    for (; block != kNone; block = index.blocks[block].parent) {
      for (const auto& [name, token] : index.blocks[block].parameters) {
        offer(std::string(name).append(suffix), Kind::Parameter);
      }
    }
  }

  void offer_symbols() {
    const uint32_t own_function = index_.enclosing(block_, BlockKind::Function);
    for (const SharedText& text : view_.unit) {
      const Index& index = text->index();
      for (const uint32_t number : index.definitions) {
        const Token& token = index.tokens[number];
        if (token.kind != TokenKind::Name || token.defines == Definition::Macro) continue;
        const uint32_t function = index.enclosing(token.block, BlockKind::Function);
        const bool is_foreign = token.defines >= Definition::Register && function != kNone &&
                                !is_within(BlockKind::Macro) &&
                                (text != view_.text || function != own_function);
        if (is_foreign) continue;
        offer(index.spelling(token), token.defines == Definition::Register   ? Kind::Register
                                     : token.defines <= Definition::Function ? Kind::Label
                                                                             : Kind::Constant);
      }
    }
    // Those that macros define.
    for (const auto& [name, values] : view_.trace->values) {
      if (values[0].site != kNone && view_.trace->sites[values[0].site].caller != kNone) {
        offer(name, Kind::Constant, values.back().text);
      }
    }
    if (typed_.starts_with('.')) offer_words(WordKind::Symbol, Kind::Constant);
  }

  void offer_registers(const Processor& processor) {
    using enum NameGroup;
    for (const NameGroup group : {RegisterPair, SpecialRegister, StatusRegister}) {
      for (const NamedValue& value : named_values(group)) {
        if (value.is_on(processor)) offer(value.text.view(), Kind::Register);
      }
    }
    if (may_be_in_function()) offer_words(WordKind::Input, Kind::Register);
  }

  void offer_names(const Processor& processor, const Operand& operand) {
    for (const std::string_view name : help::names_taken(processor, operand))
      offer(name, Kind::Value);
  }

  void offer_modifier(const Target& target, const Shape& shape, const Operand& operand) {
    if (operand.is(OperandFlag::Quiet)) return;
    const help::ModifierHelp modifier = help::describe_modifier(target, shape, operand);
    if (before_.ends_with(':')) {
      if (before_.ends_with(strformat("{}:", modifier.name)))
        offer_names(*target.processor, operand);
    } else if (operand.kind == OperandKind::DppControl) {
      offer_names(*target.processor, operand);
    } else if (operand.kind == OperandKind::OutputScale) {
      for (const char* scale : {"mul:2", "mul:4", "div:2"})
        offer(scale, Kind::Modifier, modifier.meaning);
    } else {
      offer(modifier.name, Kind::Modifier, modifier.meaning);
    }
  }

  void offer_for_instruction(const Mnemonic& mnemonic) {
    const Target target = view_.target.value_or(help::usual_target(mnemonic));
    for (const Form* form : forms_of(mnemonic)) {
      const Shape& shape = form->shape();
      for (const Operand& modifier : shape.modifiers()) offer_modifier(target, shape, modifier);
      if (before_.ends_with(':')) continue;
      for (const Operand& operand : shape.positional()) {
        offer_names(*target.processor, operand);
        if (operand.kind == OperandKind::Off || operand.is(OperandFlag::OrOff))
          offer("off", Kind::Value);
        if (operand.kind == OperandKind::Register) has_registers_ = true;
      }
    }
    if (has_registers_) offer_registers(*target.processor);
  }

  void offer_for_function(ptrdiff_t commas) {
    if (commas == 1) {
      for (size_t number = 0; number < kConventionCount; ++number) {
        offer(convention_name(static_cast<Convention>(number)), Kind::Value);
      }
    } else if (before_.ends_with("waits=")) {
      for (const char* mode : {"auto", "manual"}) offer(mode, Kind::Value);
    } else if (before_.ends_with('=')) {
      offer_symbols();
    } else {
      offer_words(WordKind::FunctionOption, Kind::Modifier);
    }
  }

  void offer_operands(const Token& head) {
    const std::string word = help::lower_case(index_.spelling(head));
    const auto commas = std::ranges::count(before_, ',');
    if (word == ".function" && commas > 0) return offer_for_function(commas);
    if (word == ".argument" && commas > 0) {
      for (const lower::ArgumentType& type : lower::argument_types()) offer(type.name, Kind::Value);
      return;
    }
    for (const Mention& macro : definitions_of(view_, head)) {
      const Index& index = macro.place.text->index();
      offer_parameters(index, index.block_at(macro.place.range.start.line), "=");
    }
    if (const Mnemonic* mnemonic = help::find_instruction(word)) {
      offer_for_instruction(*mnemonic);
    } else if (!word.starts_with('.') && view_.target) {
      offer_registers(*view_.target->processor);
    }
    offer_symbols();
  }

  const View& view_;
  const Index& index_;
  std::string typed_;        ///< In lower case.
  std::string_view before_;  ///< The line up to the word.
  uint32_t block_;
  bool has_registers_ = false;
  std::unordered_set<std::string> offered_;
  Completion completion_;
};

}  // namespace

Completion complete(const View& view, Position cursor) {
  return Completer(view, cursor).complete();
}

}  // namespace wavesmith::lsp
