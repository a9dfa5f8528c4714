#include "report/instruction_list.h"

#include <nlohmann/json.hpp>

#include "analysis/program_code.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::report {
namespace {

using analysis::Access;
using Json = nlohmann::ordered_json;

/// Each register alone, and once.
Json register_list(const analysis::Function& function, const analysis::DecodedInstruction& step,
                   bool written) {
  analysis::RegisterSet registers;
  for (const Access& whole : function.accesses(step)) {
    const Access access = narrowed(step.instruction, whole);
    if (written ? access.writes : access.reads) registers.insert(access.first, access.count);
  }
  Json list = Json::array();
  for (auto number = registers.next(); number != analysis::reg::kNone;
       number = registers.next(number + 1)) {
    list.push_back(analysis::register_name(*function.target.processor, number));
  }
  return list;
}

Json operand_list(const analysis::Function& function, const analysis::DecodedInstruction& step,
                  const runner::SourceLine* line) {
  Json list = Json::array();
  for (const Access& access : function.accesses(step)) {
    if (access.implicit) continue;
    Json& operand = list.emplace_back();
    operand["registers"] =
        analysis::register_name(*function.target.processor, access.first, access.count);
    operand["name"] = line != nullptr ? name_for(line->names, access.first, access.count) : "";
    operand["is_read"] = bool{access.reads};
    operand["is_written"] = bool{access.writes};
  }
  return list;
}

Json instruction_json(const program::Routine& routine, const analysis::Function& function,
                      const analysis::DecodedInstruction& step, const runner::SourceLine* line) {
  const uint64_t start = routine.offset - routine.symbol_offset;
  Json json;
  json["symbol"] = routine.name;
  json["offset"] = start + step.offset;
  json["size"] = step.instruction.size;
  json["mnemonic"] = step.name();
  json["text"] = instruction_text(function.target, step.instruction);
  json["operands"] = operand_list(function, step, line);
  json["reads"] = register_list(function, step, false);
  json["writes"] = register_list(function, step, true);
  json["target"] =
      step.target == analysis::kNoIndex ? Json() : Json(start + function.steps[step.target].offset);
  json["file"] = line != nullptr ? Json(line->where.file) : Json();
  json["line"] = line != nullptr ? Json(line->where.line) : Json();
  return json;
}

}  // namespace

void list_instructions(const container::Member& member, const container::Selection& selection,
                       const runner::Source* source, uint64_t max_code_size, std::string& list) {
  const auto program = program::Program::read(member.bytes, program::Detail::Code);
  const analysis::ProgramCode code(program, max_code_size);
  const runner::SourceLines lines =
      source != nullptr ? source_lines(program, *source) : runner::SourceLines();
  for (const program::Routine& routine : program.routines()) {
    if (!selection.wants_kernel(routine.name)) continue;
    const analysis::Function function = code.decode(routine);
    for (const analysis::DecodedInstruction& step : function.steps) {
      const auto line = lines.find(program.address_of(routine) + step.offset);
      Json json =
          instruction_json(routine, function, step, line == lines.end() ? nullptr : &line->second);
      json["code_object"] = member.place();
      if (!list.empty()) list += ",\n";
      list += json.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
  }
}

}  // namespace wavesmith::report
