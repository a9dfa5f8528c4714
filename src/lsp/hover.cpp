#include "lsp/hover.h"

#include <algorithm>

#include "assemble/macro.h"
#include "codec/counters.h"
#include "cpp/preprocess.h"
#include "help/topics.h"
#include "lsp/names.h"
#include "support/printable.h"
#include "syntax/expression_context.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::lsp {
namespace {

using help::counted;
using help::Page;

constexpr size_t kMostLines = 40;
constexpr size_t kLongestLine = 200;

/// The first lines, and a count of the rest.
std::string shortened(std::span<const std::string> lines, size_t total) {
  std::string text;
  for (const std::string& line : lines.first(std::min(lines.size(), kMostLines))) {
    text += abbreviated(line, kLongestLine) + '\n';
  }
  return total > kMostLines ? text + strformat("; and {} more", total - kMostLines) : text;
}

/// The first few different texts, in their order.
struct Distinct {
  void add(const std::string& text) {
    if (!text.empty() && list.size() < kMostLines && std::ranges::count(list, text) == 0)
      list.push_back(text);
  }

  std::vector<std::string> list;
};

std::string_view file_name(const Text& text) {
  return std::string_view(text.path()).substr(text.path().rfind('/') + 1);
}

/// The text of a call with the arguments in place. Throws Error if they do not suit the macro.
std::string expansion_of(const Place& definition, std::string_view arguments) {
  const Text& text = *definition.text;
  const Index& index = text.index();
  const auto [line, column] = definition.range.end;
  const uint32_t block = index.token_at(definition.range.start)->block;
  if (block == kNone) return "";
  std::string lines = std::string(text.line(line).substr(column)) + '\n';
  const size_t header_size = lines.size();
  for (uint32_t each = line + 1; each < index.blocks[block].last_line; ++each) {
    lines.append(text.line(each)) += '\n';
  }
  const InputFile macro = InputFile::copy_of("", lines);
  const InputFile call = InputFile::copy_of("", arguments);
  ExpressionContext no_symbols;
  const assemble::ArgumentList::Syntax syntax{no_symbols, false};
  Cursor header(macro.text().data());
  const assemble::Parameters parameters = parse_parameters(header, syntax);
  Cursor cursor(call.text().data());
  assemble::ArgumentList values;
  values.parse_call(cursor, parameters, syntax);
  assemble::Template body;
  body.compile(macro.text().substr(header_size), parameters, {});
  constexpr size_t kLargest = size_t{1} << 20;
  if (body.largest_size(values) > kLargest) return "";
  std::string expanded(body.largest_size(values) + assemble::Template::kOvershoot, '\0');
  expanded.resize(body.expand(expanded.data(), values, {}) - expanded.data());
  return expanded;
}

class Hover {
 public:
  Hover(const View& view, const Token& token)
      : view_(view), trace_(*view.trace), token_(token), word_(view.index().spelling(token)) {
    traced_ = trace_.version_of(*view.text);
    traced_line_ = traced_ == nullptr ? LineMap::kGone : LineMap(*view.text, *traced_)(token.line);
    if (traced_line_ == LineMap::kGone) return;
    instructions_ = trace_.instructions_of(traced_, traced_line_, traced_line_);
  }

  Page page() && {
    const std::vector<Mention> definitions = definitions_of(view_, token_);
    if (!definitions.empty() && definitions[0].defines == Definition::Macro) {
      add_macro(definitions[0].place);
    } else if (token_.kind == TokenKind::Head && definitions.empty()) {
      add_statement();
    } else if (add_register_places(definitions)) {
      add_origin(definitions);
    } else if (!definitions.empty() || trace_.values.contains(word_)) {
      add_values(definitions);
      add_origin(definitions);
    } else {
      add_operand();
    }
    return std::move(page_);
  }

 private:
  std::string text_of(const TracedInstruction& traced) const {
    return instruction_text(traced.target, traced.instruction, traced.symbolic);
  }

  /// In the editor's version of the text, where the line is still there.
  std::string line_of(const TracedInstruction& traced) const {
    const Site& site = trace_.sites[traced.site];
    if (site.text == nullptr) return "generated";
    if (site.text != traced_) return strformat("{}:{}", file_name(*site.text), site.line + 1);
    const uint32_t line = LineMap(*traced_, *view_.text)(site.line);
    return strformat("line {}", (line == LineMap::kGone ? site.line : line) + 1);
  }

  std::string encoding_of(const TracedInstruction& traced) const {
    std::vector<std::string> bytes;
    for (const uint8_t byte : traced.instruction.bytes())
      bytes.push_back(strformat("{:#04x}", byte));
    return strformat("{}  ; encoding: [{}]", text_of(traced), help::join(bytes, ","));
  }

  void add_code() {
    if (instructions_.empty()) return;
    std::vector<std::string> lines;
    uint64_t bytes = 0;
    for (const TracedInstruction* traced : instructions_) {
      if (lines.size() < kMostLines) lines.push_back(encoding_of(*traced));
      bytes += traced->instruction.size;
    }
    std::string size = counted(bytes, "byte");
    const TracedInstruction& first = *instructions_[0];
    if (instructions_.size() > 1) {
      size = strformat("{} in {}", counted(instructions_.size(), "instruction"), size);
    } else if (first.function != kNone) {
      size += strformat(" at {}+{:#x}", abbreviated(trace_.functions[first.function], kLongestLine),
                        first.offset);
    }
    page_.paragraph(strformat("Assembles to {}:", size));
    page_.code(shortened(lines, instructions_.size()));
  }

  /// Of a wait in a macro, the first expansion stands for all.
  void add_wait() {
    const auto is_wait = [](const TracedInstruction* each) {
      return each->live && operation_of(each->instruction.form->opcode).action == Action::Wait;
    };
    const auto wait = std::ranges::find_if(instructions_, is_wait);
    if (wait == instructions_.end()) return;
    const Counters counters(*(*wait)->target.processor);
    std::vector<std::string> awaited;
    std::vector<std::string> left;
    for (const InFlightAtWait& entry : trace_.in_flight) {
      if (&trace_.instructions[entry.wait] != *wait) continue;
      const TracedInstruction& pending = trace_.instructions[entry.instruction];
      (entry.is_awaited ? awaited : left)
          .push_back(strformat("{}  ; {}, {}", text_of(pending), line_of(pending),
                               counters.name(entry.counter)));
    }
    const bool is_written = std::ranges::all_of(instructions_, is_wait);
    page_.paragraph(strformat("{} waits for{}", is_written ? "It" : "Its first wait",
                              awaited.empty() ? " no memory access of this function." : ":"));
    page_.code(shortened(awaited, awaited.size()));
    if (!left.empty()) page_.paragraph("These may still be in flight after it:");
    page_.code(shortened(left, left.size()));
  }

  void add_statement() {
    add_wait();
    add_code();
    const Mnemonic* mnemonic = help::find_instruction(word_);
    for (const TracedInstruction* written : instructions_) {
      if (mnemonic == nullptr) break;
      const std::vector<const Form*> forms = help::forms_on(written->target, *mnemonic);
      if (forms.empty() || forms[0]->opcode != written->instruction.form->opcode) continue;
      return page_.append(
          page_of(help::InstructionHelp(*mnemonic, written->target, &written->instruction)));
    }
    page_.append(manual_page(word_, view_.target));
  }

  void add_definition(const Place& place) {
    const uint32_t line = place.range.start.line;
    const std::string_view text = place.text->line(line).substr(place.text->first_column(line));
    page_.paragraph(strformat("Defined at {}:{}:", file_name(*place.text), line + 1));
    page_.code(abbreviated(text.substr(text.find_first_not_of(" \t")), kLongestLine));
  }

  void add_expansion(const Place& definition) {
    const Range arguments{token_.range().end, view_.text->statement(token_.line).end};
    std::vector<std::string> lines;
    try {
      const Text expanded("", expansion_of(definition, view_.text->spelling(arguments)));
      for (uint32_t line = 0; line + 1 < expanded.line_count(); ++line) {
        lines.emplace_back(expanded.line(line));
      }
    } catch (const Error&) {
      return;  // If the call is wrong, the assembler says so.
    }
    if (!lines.empty()) page_.paragraph("Expands to:");
    page_.code(shortened(lines, lines.size()));
  }

  void add_macro(const Place& definition) {
    page_.heading(strformat("{} (macro)", abbreviated(word_, kLongestLine)));
    add_definition(definition);
    if (token_.kind != TokenKind::Head) return;
    add_expansion(definition);
    add_code();
  }

  /// The sites of this line. If it has none, as a data directive does, the next site stands in.
  std::vector<uint32_t> readings() const {
    std::vector<uint32_t> found;
    auto next = static_cast<uint32_t>(trace_.sites.size());
    for (uint32_t number = 0; number < trace_.sites.size(); ++number) {
      const Site& site = trace_.sites[number];
      if (site.text != traced_) continue;
      // A definition shows the value that it gives.
      if (site.line == traced_line_)
        found.push_back(number + (token_.defines != Definition::None ? 1 : 0));
      if (site.line > traced_line_) next = std::min(next, number);
    }
    return found.empty() ? std::vector{next} : found;
  }

  void add_equation(std::string_view name, std::vector<std::string> values) {
    constexpr size_t kMostValues = 8;
    if (values.size() > kMostValues) {
      values.resize(kMostValues);
      values.emplace_back("...");
    }
    if (values.empty()) return;
    page_.code(strformat("{} = {}", abbreviated(name, kLongestLine),
                         abbreviated(help::join(values), kLongestLine)));
  }

  /// Without a suffix such as .l, unless that is a part of the name.
  std::string_view name_of(const std::vector<Mention>& definitions) const {
    if (trace_.values.contains(word_) || definitions.empty()) return word_;
    const std::string_view defined = definitions[0].place.spelling();
    return word_.starts_with(defined) ? defined : word_;
  }

  /// A use sees the latest value before it, or else the first one after it.
  void add_values(const std::vector<Mention>& definitions) {
    const auto known = trace_.values.find(name_of(definitions));
    if (known == trace_.values.end() || token_.kind == TokenKind::Parameter ||
        token_.kind == TokenKind::NamedArgument)
      return;
    const std::vector<TracedValue>& values = known->second;
    Distinct texts;
    for (const uint32_t reading : readings()) {
      const auto after = std::ranges::partition_point(values, [&](const TracedValue& value) {
        return value.site == kNone || value.site < reading;
      });
      texts.add((after == values.begin() ? after : after - 1)->text);
    }
    add_equation(known->first, texts.list);
  }

  /// A declaration makes no instruction, so those of its macro or function are searched.
  std::vector<const TracedInstruction*> instructions_around() const {
    const Index& index = view_.index();
    uint32_t block = index.enclosing(token_.block, BlockKind::Macro);
    if (block == kNone) block = index.enclosing(token_.block, BlockKind::Function);
    if (block == kNone || traced_ == nullptr) return {};
    const LineMap to_traced(*view_.text, *traced_);
    return trace_.instructions_of(traced_, to_traced(index.blocks[block].first_line),
                                  to_traced(index.blocks[block].last_line));
  }

  /// False if the word is no name of registers, or none that an instruction uses.
  bool add_register_places(const std::vector<Mention>& definitions) {
    if (token_.kind != TokenKind::Name) return false;
    const std::string_view name = name_of(definitions);
    Distinct places;
    const bool is_declared = !definitions.empty() && definitions[0].defines == Definition::Register;
    for (const TracedInstruction* each :
         is_declared&& instructions_.empty() ? instructions_around() : instructions_) {
      for (const lower::PlacedName& placed : each->names) {
        if (placed.name != name) continue;
        places.add(analysis::register_name(*each->target.processor, placed.start, placed.size));
      }
    }
    add_equation(name, places.list);
    return !places.list.empty();
  }

  /// Of several definitions, the last one up to here is the likeliest to hold.
  void add_origin(const std::vector<Mention>& definitions) {
    if (definitions.empty()) return page_.append(manual_page(word_, view_.target));
    const Mention* nearest = definitions.data();
    for (const Mention& each : definitions) {
      if (each.place.text == view_.text && each.place.range.start.line <= token_.line)
        nearest = &each;
    }
    add_definition(nearest->place);
  }

  void add_modifier(const Mnemonic& mnemonic) {
    const Target target = view_.target.value_or(help::usual_target(mnemonic));
    for (const Form* form : help::forms_on(target, mnemonic)) {
      for (const Operand& operand : form->shape().modifiers()) {
        const help::ModifierHelp modifier = help::describe_modifier(target, form->shape(), operand);
        const bool is_scale =
            operand.kind == OperandKind::OutputScale && (word_ == "mul" || word_ == "div");
        if (modifier.name != word_ && !is_scale &&
            std::ranges::count(help::names_taken(*target.processor, operand), word_) == 0) {
          continue;
        }
        page_.code(modifier.syntax);
        return page_.paragraph(modifier.meaning + '.');
      }
    }
  }

  void add_operand() {
    const Token* head = view_.index().head_before(token_.range().start);
    if (head != nullptr) {
      if (const Mnemonic* mnemonic = help::find_instruction(view_.index().spelling(*head))) {
        add_modifier(*mnemonic);
      }
    }
    if (page_.empty() && token_.kind != TokenKind::Register && token_.kind != TokenKind::Number &&
        help::find_instruction(word_) == nullptr) {
      page_ = manual_page(word_, view_.target);
    }
    if (!page_.empty()) return;
    add_wait();
    add_code();
  }

  const View& view_;
  const Trace& trace_;
  const Token& token_;
  std::string_view word_;
  const Text* traced_ = nullptr;
  uint32_t traced_line_ = LineMap::kGone;
  std::vector<const TracedInstruction*> instructions_;  ///< All that the line has led to.
  Page page_;
};

/// The rules that an "allow" comment names.
Page comment_page(std::string_view comment) {
  Page page;
  const size_t marker = comment.find(cpp::kAllowMarker);
  if (marker == comment.npos) return page;
  const std::string list = strformat(" {} ", comment.substr(marker + cpp::kAllowMarker.size()));
  for (const check::RuleDescription& rule : check::rule_descriptions()) {
    const size_t at = list.find(rule.name);
    if (at == list.npos || list[at - 1] == '-' || list[at + rule.name.size()] == '-') continue;
    page.append(help::page_of(rule));
  }
  return page;
}

}  // namespace

Page hover(const View& view, const Token& token) {
  if (token.kind == TokenKind::Comment) return comment_page(view.index().spelling(token));
  if (token.kind == TokenKind::String || token.kind == TokenKind::Path) return {};
  return Hover(view, token).page();
}

Page manual_page(std::string_view word, const std::optional<Target>& target) {
  Page page;
  if (const Mnemonic* mnemonic = help::find_instruction(word)) {
    const bool is_here = target && !help::forms_on(*target, *mnemonic).empty();
    if (target && !is_here) page.paragraph(help::absence_message(*mnemonic, *target) + '.');
    page.append(page_of(
        help::InstructionHelp(*mnemonic, is_here ? *target : help::usual_target(*mnemonic))));
    return page;
  }
  const std::string name = help::lower_case(word);
  for (const help::WordHelp& each : help::words()) {
    if (each.name == name) return page_of(each);
  }
  return page;
}

}  // namespace wavesmith::lsp
