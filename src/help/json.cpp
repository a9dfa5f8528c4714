// Help as JSON.
#include <nlohmann/json.hpp>

#include "help/topics.h"

namespace wavesmith::help {
namespace {

using Json = nlohmann::ordered_json;

Json names_of(ProcessorSet set) {
  Json names = Json::array();
  for (const Processor& processor : processors()) {
    if ((set & processor.bit()) != 0 && processor.elf_machine != 0) {
      names.push_back(processor.name());
    }
  }
  return names;
}

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }
Json or_null(unsigned number) { return number == 0 ? Json() : Json(number); }

Json form_json(const FormHelp& form) {
  Json json;
  json["mnemonic"] = form.mnemonic;
  json["size"] = form.size;
  json["opcode"] = form.opcode;
  json["operands"] = Json::array();
  for (const OperandHelp& operand : form.operands) {
    Json& entry = json["operands"].emplace_back();
    entry["name"] = operand.name;
    entry["access"] = or_null(operand.access);
    entry["type"] = or_null(operand.type);
    entry["registers"] = or_null(operand.registers);
    entry["takes"] = operand.takes;
  }
  json["modifiers"] = Json::array();
  for (const ModifierHelp& modifier : form.modifiers) {
    Json& entry = json["modifiers"].emplace_back();
    entry["name"] = modifier.name;
    entry["syntax"] = modifier.syntax;
    entry["meaning"] = modifier.meaning;
  }
  return json;
}

Json matrix_json(const MatrixHelp& matrix, bool has_elements) {
  Json json;
  json["operand"] = matrix.operand;
  json["type"] = matrix.type;
  json["bits"] = matrix.bits;
  json["blocks"] = matrix.blocks;
  json["rows"] = matrix.rows;
  json["columns"] = matrix.columns;
  if (!has_elements) return json;
  Json& elements = json["elements"];
  for (const ElementPlace& place : matrix.elements) {
    for (unsigned copy = 0; copy < matrix.copies; ++copy) {
      Json& entry = elements.emplace_back();
      entry["block"] = place.block;
      entry["row"] = place.row;
      entry["column"] = place.column;
      entry["lane"] = place.lane + copy * MatrixHelp::kCopyLanes;
      entry["register"] = place.bit / 32;
      entry["bit"] = place.bit % 32;
    }
  }
  return json;
}

void add_timing(const InstructionHelp& help, Json& json) {
  json["counters"]["raises"] = help.counters_raised;
  json["counters"]["waits_for"] = help.counters_awaited;
  json["counters"]["in_order"] = help.finishes_in_order;
  json["hazards"] = Json::array();
  for (const HazardHelp& hazard : help.hazards) {
    Json& entry = json["hazards"].emplace_back();
    entry["rule"] = hazard.rule;
    entry["role"] = hazard.is_trigger ? "trigger" : "victim";
    entry["needs"] = hazard.needs;
  }
  Json& cost = json["cost"];
  cost["unit"] = help.cost.unit;
  cost["cycles"] = or_null(help.cost.cycles);
  cost["latency"] = or_null(help.cost.latency);
  cost["passes"] = or_null(help.cost.passes);
}

Json instruction_json(const InstructionHelp& help, bool has_elements) {
  Json json;
  json["kind"] = "instruction";
  json["name"] = help.name;
  json["summary"] = help.summary;
  json["processors"] = names_of(help.processors);
  json["processor"] = help.target.processor->name();
  json["wave_size"] = help.target.wave_size();
  json["explanation"] = or_null(help.explanation);
  json["operation"] = help.operation;
  json["other_names"] = Json::array();
  for (const OtherName& other : help.other_names) {
    Json& entry = json["other_names"].emplace_back();
    entry["name"] = other.name;
    entry["processors"] = names_of(other.processors);
  }
  for (const FormHelp& form : help.forms) json["forms"].push_back(form_json(form));
  json["implicit_reads"] = help.implicit_reads;
  json["implicit_writes"] = help.implicit_writes;
  add_timing(help, json);
  Json& matrices = json["matrices"];
  for (const MatrixHelp& matrix : help.matrices) {
    matrices[std::string(matrix.name)] = matrix_json(matrix, has_elements);
  }
  return json;
}

Json topic_json(const Topic& topic, bool has_elements) {
  if (const auto* instruction = std::get_if<InstructionTopic>(&topic)) {
    return instruction_json({*instruction->mnemonic, instruction->target}, has_elements);
  }
  Json json;
  if (const auto* word = std::get_if<WordHelp>(&topic)) {
    json["kind"] = kind_name(word->kind);
    json["name"] = word->name;
    json["summary"] = word->meaning;
    json["processors"] = names_of(processors_with(*word));
    json["operands"] = or_null(word->operands);
    return json;
  }
  const auto& rule = std::get<check::RuleDescription>(topic);
  json["kind"] = "rule";
  json["name"] = rule.name;
  json["summary"] = rule.fault;
  json["processors"] = processors_with(rule) != 0 ? names_of(processors_with(rule)) : Json();
  json["remedy"] = rule.remedy;
  json["page"] = rule.page;
  return json;
}

}  // namespace

std::string topics_json(const Query& query, std::span<const Topic> topics) {
  const bool has_elements = query.has_elements || !query.is_pattern();
  std::string text = "{\"topics\":[";
  for (const Topic& topic : topics) {
    text += (&topic == topics.data() ? "\n" : ",\n") + topic_json(topic, has_elements).dump();
  }
  return text + "\n]}\n";
}

}  // namespace wavesmith::help
