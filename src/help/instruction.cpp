#include "help/instruction.h"

#include <algorithm>

#include "analysis/hazards/kinds.h"
#include "check/rules/registry.h"
#include "codec/counters.h"
#include "help/meaning.h"
#include "isa/costs.h"
#include "support/format.h"
#include "syntax/candidates.h"
#include "syntax/operand_reader.h"

namespace wavesmith::help {
namespace {

void add_once(std::vector<std::string>& names, std::string_view name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.emplace_back(name);
}

FormHelp describe_form(const Target& target, const Form& form) {
  const Shape& shape = form.shape();
  FormHelp help{
      strformat("{}{}", form.name().view(), shape.is(Trait::Bare) ? "" : suffix_text(shape.suffix)),
      shape.size, form.number};
  for (const Operand& operand : shape.positional()) {
    help.operands.push_back(describe_operand(target, form, operand));
  }
  for (const Operand& modifier : shape.modifiers()) {
    if (modifier.is(OperandFlag::Quiet)) continue;
    help.modifiers.push_back(describe_modifier(target, shape, modifier));
  }
  return help;
}

std::vector<OtherName> other_names_of(const Mnemonic& mnemonic, Opcode opcode) {
  std::vector<OtherName> names;
  for (const uint16_t index : mnemonics_of(opcode)) {
    const Mnemonic& other = mnemonics()[index];
    if (&other == &mnemonic) continue;
    OtherName& name = names.emplace_back(OtherName{other.text.view()});
    for (const Form& form : other.forms()) {
      if (form.opcode == opcode) name.processors |= form.processors;
    }
  }
  return names;
}

void add_implicit_registers(const Shape& shape, InstructionHelp& help) {
  using enum ImplicitRegister;
  for (const auto& [which, name] : {std::pair(Scc, "scc"),
                                    {Vcc, "vcc"},
                                    {Exec, "exec"},
                                    {M0, "m0"},
                                    {FlatScratch, "flat_scratch"}}) {
    if (shape.reads(which)) add_once(help.implicit_reads, name);
    if (shape.writes(which)) add_once(help.implicit_writes, name);
  }
}

void add_counters(const Form& form, InstructionHelp& help) {
  const Counters counters(*help.target.processor);
  const Instruction sample = sample_of(form);
  const CounterEvents events = counter_events(help.target, sample);
  for (const CounterEvent event : {events.done, events.through_lds, events.sources}) {
    if (event) add_once(help.counters_raised, counters.name(event.counter));
  }
  if (events.done && events.done.queue == Queue::Unordered) help.finishes_in_order = false;
  const Wait wait = counters.wait_of(sample).value_or(Wait());
  for (size_t index = 0; index < kCounterCount; ++index) {
    const auto counter = static_cast<Counter>(index);
    if (wait[counter] != Wait::kAny) add_once(help.counters_awaited, counters.name(counter));
  }
}

CostHelp cost_of(const Target& target, const Instruction& instruction) {
  const Costs& costs = costs_of(*target.processor);
  const Shape& shape = instruction.shape();
  const Operation& operation = operation_of(instruction.form->opcode);
  if (operation.action == Action::Matrix) {
    const unsigned passes = analysis::hazard::passes_of({instruction});
    const unsigned cycles = costs.matrix_cycles(operation, passes);
    return {"matrix unit", cycles, cycles, costs.matrix_pass != 0 ? passes : 0};
  }
  if (shape.is(Trait::Valu)) {
    const AluCost& own = costs.vector_cost(*instruction.form);
    const AluCost whole = costs.for_wave(own, target.wave_size());
    const bool has_own_unit = &own == &costs.transcendental && costs.transcendental_unit;
    return {has_own_unit ? "transcendental unit" : "vector ALU", whole.cycles, whole.latency};
  }
  if (shape.is(Trait::Vmem)) return {"vector memory unit", 0, costs.memory_latency};
  if (shape.is(Trait::DataShare)) return {"LDS", 0, costs.lds_latency};
  if (shape.is(Trait::ScalarMemory)) return {"scalar cache", 0, costs.scalar_latency};
  if (operation.action == Action::Branch) return {"branch unit", 0, costs.branch_latency};
  if (operation.action == Action::Compute) {
    return {"scalar ALU", costs.scalar.cycles, costs.scalar.latency};
  }
  const bool is_folded = row_cost(instruction.form->opcode).cost_class == CostClass::Folded;
  return {"sequencer", is_folded ? 0 : costs.issue};
}

std::string cost_text(const CostHelp& cost) {
  if (cost.latency == 0) return strformat("It takes {} to issue.", counted(cost.cycles, "cycle"));
  if (cost.cycles == 0) {
    return strformat("It goes to the {}, for which a profile assumes a latency of {} cycles.",
                     cost.unit, cost.latency);
  }
  return strformat("It occupies the {} for {}{}, and its latency is {}.", cost.unit,
                   counted(cost.cycles, "cycle"),
                   cost.passes != 0 ? strformat(" ({} passes)", cost.passes) : "",
                   counted(cost.latency, "cycle"));
}

std::string syntax_line(const FormHelp& form) {
  std::vector<std::string> operands;
  operands.reserve(form.operands.size());
  for (const OperandHelp& operand : form.operands) {
    operands.emplace_back(operand.takes == "off" ? "off" : operand.name);
  }
  std::string line = form.mnemonic + (operands.empty() ? "" : " " + join(operands));
  for (const ModifierHelp& modifier : form.modifiers) line += strformat(" [{}]", modifier.name);
  return strformat("{}  ; {} bytes, opcode {:#x}", line, form.size, form.opcode);
}

/// One row for each way in which an operand is taken, with the forms that take it so.
std::vector<Page::Row> operand_table(const InstructionHelp& help) {
  std::vector<std::pair<Page::Row, std::vector<std::string>>> ways;
  for (const FormHelp& form : help.forms) {
    for (const OperandHelp& operand : form.operands) {
      const Page::Row row{std::string(operand.name), std::string(operand.access), operand.type,
                          operand.registers != 0 ? std::to_string(operand.registers) : "",
                          operand.takes};
      auto way = std::ranges::find_if(ways, [&](const auto& each) { return each.first == row; });
      if (way == ways.end()) {
        const auto last = std::find_if(ways.rbegin(), ways.rend(),
                                       [&](const auto& each) { return each.first[0] == row[0]; });
        way = ways.insert(last == ways.rend() ? ways.end() : last.base(), {row, {}});
      }
      way->second.push_back(std::to_string(&form - help.forms.data() + 1));
    }
  }
  std::vector<Page::Row> rows{{"operand", "access", "type", "registers", "takes"}};
  for (auto& [row, forms] : ways) {
    if (forms.size() != help.forms.size()) {
      row.back() += strformat(" (form{} {})", forms.size() == 1 ? "" : "s", join(forms));
    }
    rows.push_back(row);
  }
  return rows;
}

std::vector<Page::Row> modifier_table(const InstructionHelp& help) {
  std::vector<Page::Row> rows{{"modifier", "meaning"}};
  for (const FormHelp& form : help.forms) {
    for (const ModifierHelp& modifier : form.modifiers) {
      const Page::Row row{modifier.syntax, modifier.meaning};
      if (std::ranges::count(rows, row) == 0) rows.push_back(row);
    }
  }
  return rows;
}

void add_forms(const InstructionHelp& help, Page& page) {
  std::string lines;
  for (size_t number = 1; const FormHelp& form : help.forms) {
    lines += (help.forms.size() > 1 ? strformat("{}: ", number++) : "") + syntax_line(form) + '\n';
  }
  page.heading("Operands and modifiers");
  page.code(lines);
  page.table(operand_table(help));
  page.table(modifier_table(help));
  std::vector<std::string> uses;
  if (!help.implicit_reads.empty()) uses.push_back("reads " + join(help.implicit_reads));
  if (!help.implicit_writes.empty()) uses.push_back("writes " + join(help.implicit_writes));
  if (!uses.empty()) page.paragraph(strformat("It also {}.", join(uses, ", and ")));
}

void add_timing(const InstructionHelp& help, Page& page) {
  std::string counters = help.counters_raised.empty()
                             ? "It raises no counter."
                             : strformat("It raises {}.", join(help.counters_raised, " and "));
  if (!help.finishes_in_order)
    counters += " It finishes out of order, so only a wait for 0 serves.";
  if (!help.counters_awaited.empty()) {
    counters = strformat("It waits for {}.", join(help.counters_awaited));
  }
  page.heading("Counters and cost");
  page.paragraph(counters + ' ' + cost_text(help.cost));

  page.heading("Hazards");
  if (help.hazards.empty()) page.paragraph("None on this processor.");
  std::vector<Page::Row> rows{{"rule", "it comes", "needs between", "when"}};
  for (const HazardHelp& hazard : help.hazards) {
    rows.push_back({std::string(hazard.rule), hazard.is_trigger ? "first" : "second", hazard.needs,
                    std::string(check::find_description(hazard.rule)->fault)});
  }
  page.table(std::move(rows));
}

}  // namespace

InstructionHelp::InstructionHelp(const Mnemonic& mnemonic, const Target& target,
                                 const Instruction* written)
    : name(mnemonic.text.view()), target(target), processors(processors_with(mnemonic)) {
  const std::vector<const Form*> available = forms_on(target, mnemonic);
  const Form& first = *available.front();
  summary = summary_of(first);
  explanation = explanation_of(first);
  operation = row_text(first.opcode);
  other_names = other_names_of(mnemonic, first.opcode);
  for (const Form* form : available) {
    // Some forms differ only in a fixed bit, or are another way to write the same bits.
    FormHelp described = describe_form(target, *form);
    const bool is_new = std::ranges::count(forms, described) == 0;
    if (form == &first || (is_new && !form->shape().is(Trait::NeverDecoded)))
      forms.push_back(std::move(described));
    add_implicit_registers(form->shape(), *this);
    add_counters(*form, *this);
  }
  hazards = hazards_of(target, available);
  const bool is_this = written != nullptr && written->form->opcode == first.opcode;
  const Instruction instruction = is_this ? *written : sample_of(first);
  cost = cost_of(target, instruction);
  matrices = matrices_of(target, instruction);
}

const Mnemonic* find_instruction(std::string_view name) {
  const std::string lower = lower_case(name);
  using enum Suffix;
  for (const Suffix suffix : {None, E64Dpp, E32, E64, Dpp, Sdwa}) {
    const size_t size = lower.size() - suffix_text(suffix).size();
    if (!lower.ends_with(suffix_text(suffix)) || size == 0) continue;
    if (const Mnemonic* found = find_mnemonic(lower.substr(0, size))) return found;
  }
  return nullptr;
}

ProcessorSet processors_with(const Mnemonic& mnemonic) {
  ProcessorSet set = 0;
  for (const Form& form : mnemonic.forms()) set |= form.processors;
  return set;
}

std::vector<const Form*> forms_on(const Target& target, const Mnemonic& mnemonic) {
  std::vector<const Form*> forms;
  for (const Form& form : mnemonic.forms()) {
    if (is_available(form, target)) forms.push_back(&form);
  }
  return forms;
}

Target usual_target(const Mnemonic& mnemonic) {
  std::vector<const Processor*> choices;
  for (const char* name : {"gfx942", "gfx950", "gfx1201", "gfx1100", "gfx1030", "gfx90a"}) {
    choices.push_back(&processor_named(name));
  }
  for (const Processor& processor : processors()) choices.push_back(&processor);
  for (const Processor* processor : choices) {
    Target target(*processor);
    if (forms_on(target, mnemonic).empty() && target.has(Feature::Gfx11)) target.true16 = true;
    if (!forms_on(target, mnemonic).empty()) return target;
  }
  fail("no processor has '{}'", mnemonic.text.view());
}

std::string absence_message(const Mnemonic& mnemonic, const Target& target) {
  const Processor& processor = *target.processor;
  const std::string_view name = mnemonic.text.view();
  for (const Form& form : mnemonic.forms()) {
    if (!form.is_on(processor)) continue;
    return strformat("'{}' needs {}", name,
                     form.shape().is(Trait::OnlyWave32) ? "wave32" : "the feature +real-true16");
  }
  std::string message = strformat("{} has no instruction '{}'; it is on {}", processor.name(), name,
                                  describe_processors(processors_with(mnemonic)));
  for (const OtherName& other : other_names_of(mnemonic, mnemonic.forms().front().opcode)) {
    if ((other.processors & processor.bit()) == 0) continue;
    return message + strformat("; {} calls it '{}'", processor.name(), other.name);
  }
  return message;
}

Page page_of(const InstructionHelp& instruction) {
  const Target& target = instruction.target;
  Page page;
  page.heading(
      strformat("{} ({}, wave{})", instruction.name, target.processor->name(), target.wave_size()));
  const bool is_formula = instruction.summary.find(" = ") != std::string::npos;
  is_formula ? page.code(instruction.summary) : page.paragraph(instruction.summary + '.');
  page.paragraph(instruction.explanation);
  add_forms(instruction, page);
  if (!instruction.matrices.empty()) {
    page.heading("Matrix layout");
    page.append(layout_formulas(instruction.matrices));
  }
  add_timing(instruction, page);
  page.heading("Processors");
  page.paragraph(describe_processors(instruction.processors));
  std::vector<Page::Row> names{{"other name", "on"}};
  for (const OtherName& other : instruction.other_names) {
    names.push_back({std::string(other.name), describe_processors(other.processors)});
  }
  page.table(std::move(names));
  return page;
}

}  // namespace wavesmith::help
