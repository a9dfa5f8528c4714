#include "check/output.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/format.h"
#include "support/printable.h"

namespace wavesmith::check {
namespace {

using Json = nlohmann::ordered_json;

std::string_view severity_name(Severity severity) {
  return severity == Severity::Error ? "error" : "warning";
}

/// If debug information gives a source line, it comes first, where editors look for it.
std::string binary_text(const Origin& origin, const Place& place, std::string_view kind,
                        std::string_view message) {
  const std::string in_file =
      printable(origin.file) + (origin.member.empty() ? "" : ": " + origin.member);
  const std::string in_binary =
      strformat("{}: {}+{:#x}", in_file, printable(abbreviated(place.symbol())), place.offset);
  if (place.declaration) {
    return strformat("{}: {}: {}\n", place.name ? in_binary : in_file, kind, message);
  }
  if (!place.debug_line) {
    return strformat("{}: {}: {}\n    {}\n", in_binary, kind, message, place.instruction);
  }
  const auto& [file, line, column] = *place.debug_line;
  return strformat("{}:{}{}: {}: {}\n    {}: {}\n", printable(*file), line,
                   column != 0 ? strformat(":{}", column) : "", kind, message, in_binary,
                   place.instruction);
}

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

void add_line(Json& json, std::string_view file, uint32_t line, uint32_t column) {
  json["file"] = file;
  json["line"] = line;
  json["column"] = column;
}

void add_place(Json& json, const Origin& origin, const Place& place) {
  if (place.source) {
    add_line(json, place.source->file, place.source->line, place.source->column);
  } else if (place.debug_line) {
    add_line(json, *place.debug_line->file, place.debug_line->line, place.debug_line->column);
    if (place.debug_line->column == 0) json["column"] = nullptr;
  } else {
    json["file"] = origin.file;
    json["line"] = nullptr;
    json["column"] = nullptr;
  }
  json["symbol"] = or_null(place.symbol());
  json["offset"] = place.offset;
  json["instruction"] = or_null(place.instruction);
  Json& trail = json["trail"] = Json::array();
  if (!place.source) return;
  for (const Remark& note : place.source->notes) {
    trail.push_back({{"file", note.file}, {"line", note.line}, {"message", note.message}});
  }
}

std::string occurrence_text(const Occurrence& seen) {
  return strformat(" (workgroup {},{},{}, wave {}{}{})", seen.workgroup[0], seen.workgroup[1],
                   seen.workgroup[2], seen.wave,
                   seen.lane ? strformat(", lane {}", *seen.lane) : "",
                   seen.count > 1 ? strformat("; {} times", seen.count) : "");
}

void add_occurrence(Json& json, const Occurrence& seen) {
  json["workgroup"] = seen.workgroup;
  json["wave"] = seen.wave;
  json["lane"] = seen.lane ? Json(*seen.lane) : Json();
  json["address"] = seen.address ? Json(*seen.address) : Json();
  json["argument"] = or_null(seen.argument);
  json["count"] = seen.count;
}

}  // namespace

std::string_view basis_name(Basis basis) {
  switch (basis) {
    case Basis::Certain: break;
    case Basis::Possible: return "possible";
    case Basis::LlvmOnly: return "llvm";
    case Basis::Needless: return "needless";
  }
  return "certain";
}

Standard standard_named(std::string_view name) {
  if (name != "amd" && name != "llvm") fail("the standard is amd or llvm, not '{}'", name);
  return name == "llvm" ? Standard::Llvm : Standard::Amd;
}

uint32_t count_characters(std::string_view text) {
  const auto starts_one = [](char byte) { return (byte & 0xc0) != 0x80; };
  return static_cast<uint32_t>(std::ranges::count_if(text, starts_one));
}

std::string full_message(const Fault& fault) {
  if (fault.remedy.empty()) return fault.message;
  std::string message = fault.message + "; insert '";
  for (const char c : fault.remedy) message += c == '\n' ? "' and '" : std::string(1, c);
  return message + "' before it";
}

std::string fault_text(const Origin& origin, const Fault& fault) {
  const std::string message =
      strformat("{}{} [{}]", printable(full_message(fault)),
                fault.occurrence ? occurrence_text(*fault.occurrence) : "", fault.rule);
  const Place* cause = fault.cause ? &*fault.cause : nullptr;
  std::string text;
  if (fault.victim.source) {
    Diagnostic diagnostic = *fault.victim.source;
    diagnostic.message = message;
    if (cause != nullptr && cause->source) {
      diagnostic.notes.emplace_back(*cause->source).message = kCauseNote;
      std::ranges::copy(cause->source->notes, std::back_inserter(diagnostic.notes));
      cause = nullptr;
    }
    text = render(diagnostic);
  } else {
    text = binary_text(origin, fault.victim, severity_name(fault.severity), message);
  }
  return cause == nullptr ? text : text + binary_text(origin, *cause, "note", kCauseNote);
}

std::string faults_text(const Origin& origin, std::span<const Fault> faults) {
  constexpr size_t kShown = 3;
  struct Tally {
    size_t all = 0;
    size_t seen = 0;
  };
  std::map<std::pair<size_t, std::string_view>, Tally> warnings;
  for (const Fault& fault : faults) {
    if (fault.severity == Severity::Warning) ++warnings[{fault.victim.routine, fault.rule}].all;
  }
  std::string text;
  for (const Fault& fault : faults) {
    if (fault.severity != Severity::Warning) {
      text += fault_text(origin, fault);
      continue;
    }
    Tally& tally = warnings[{fault.victim.routine, fault.rule}];
    if (++tally.seen > kShown) continue;
    text += fault_text(origin, fault);
    if (tally.seen == kShown && tally.all > kShown) {
      text += strformat("{}: note: {} more under [{}] in this function; --json lists them\n",
                        printable(origin.file), tally.all - kShown, fault.rule);
    }
  }
  return text;
}

std::string fault_json(const Origin& origin, const Fault& fault) {
  Json json;
  json["severity"] = severity_name(fault.severity);
  json["rule"] = fault.rule;
  json["message"] = full_message(fault);
  json["register"] = or_null(fault.subject);
  json["remedy"] = or_null(fault.remedy);
  json["input"] = origin.file;
  json["code_object"] = or_null(origin.member);
  add_place(json, origin, fault.victim);
  json["cause"] = nullptr;
  if (fault.cause) add_place(json["cause"], origin, *fault.cause);
  json["basis"] = basis_name(fault.basis);
  json["cycles"] = fault.cycles ? Json(*fault.cycles) : Json();
  if (fault.occurrence) add_occurrence(json, *fault.occurrence);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Fault assembly_fault(const Diagnostic& diagnostic) {
  return {.rule = "assembly",
          .severity = diagnostic.severity,
          .message = diagnostic.message,
          .victim = {.source = diagnostic}};
}

}  // namespace wavesmith::check
