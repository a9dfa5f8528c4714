#include "check/sarif.h"

#include <xxhash.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "check/rules/registry.h"
#include "support/format.h"
#include "support/printable.h"

namespace wavesmith::check {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A relative path stays relative, so that a review tool can find it in its repository.
Json artifact(std::string_view path) {
  constexpr std::string_view kPlainMarks = "-._~/";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '0' && c <= '9') || kPlainMarks.find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : strformat("%{:02X}", static_cast<unsigned char>(c));
  }
  Json json;
  json["uri"] = uri;
  return json;
}

/// In SARIF, braces mark a placeholder, and "[text](target)" is a link.
Json message(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if (c == '{' || c == '}') plain += c;
    if (c == '(' && plain.ends_with(']')) plain += ' ';
    plain += c;
  }
  Json json;
  json["text"] = plain;
  return json;
}

/// Line 0 stands for the whole file, and column 0 for the whole line.
Json line_location(std::string_view file, uint32_t line, uint32_t column = 0) {
  Json json;
  Json& physical = json["physicalLocation"];
  physical["artifactLocation"] = artifact(file);
  if (line != 0) physical["region"]["startLine"] = line;
  if (line != 0 && column != 0) physical["region"]["startColumn"] = column;
  return json;
}

/// 0 if unknown: inside a macro expansion, or where the excerpt is only part of the line.
uint32_t column_of(const Diagnostic& source) {
  if (!source.notes.empty() || source.caret + 1 != source.column) return 0;
  return 1 + count_characters(std::string_view(source.excerpt).substr(0, source.caret));
}

Json location(const Origin& origin, const Place& place) {
  Json json;
  if (place.source) {
    json = line_location(place.source->file, place.source->line, column_of(*place.source));
  } else if (place.debug_line) {
    json = line_location(*place.debug_line->file, place.debug_line->line);
  } else {
    json = line_location(origin.file, 0);
  }
  if (place.symbol().empty() && place.instruction.empty()) return json;
  const std::string name = abbreviated(place.symbol());
  if (!name.empty()) {
    Json& function = json["logicalLocations"][0];
    function["name"] = name;
    function["kind"] = "function";
  }
  Json& address = json["physicalLocation"]["address"];
  address["kind"] = "instruction";
  address["offsetFromParent"] = place.offset;
  address["fullyQualifiedName"] = strformat("{}+{:#x}", name, place.offset);
  if (!place.instruction.empty()) json["properties"]["instruction"] = place.instruction;
  return json;
}

Json related_locations(const Origin& origin, const Fault& fault) {
  Json related = Json::array();
  const auto add = [&](Json json, std::string_view text) {
    json["id"] = related.size();
    json["message"] = message(text);
    related.push_back(std::move(json));
  };
  const auto add_trail = [&](const Place& place) {
    if (!place.source) return;
    for (const Remark& note : place.source->notes) {
      add(line_location(note.file, note.line), note.message);
    }
  };
  add_trail(fault.victim);
  if (fault.cause) {
    add(location(origin, *fault.cause), kCauseNote);
    add_trail(*fault.cause);
  }
  return related;
}

Json fix(const Origin& origin, std::string_view remedy, const RemedySite& site) {
  std::string lines;
  for (const char c : std::string(remedy) + '\n') {
    lines += c;
    if (c == '\n') lines += site.indent;
  }
  Json json;
  json["description"] = message(strformat("Insert {}", remedy));
  Json& change = json["artifactChanges"][0];
  change["artifactLocation"] = artifact(origin.file);
  Json& replacement = change["replacements"][0];
  Json& region = replacement["deletedRegion"];
  region["startLine"] = site.line;
  region["startColumn"] = site.column;
  region["endColumn"] = site.column;
  replacement["insertedContent"]["text"] = lines;
  return json;
}

/// Drops a branch's offset, which changes whenever code moves.
std::string_view without_distance(std::string_view instruction) {
  const size_t blank = instruction.find(' ');
  const bool has_number_alone =
      instruction.find_first_not_of(" -0123456789", blank) == std::string_view::npos;
  return has_number_alone ? instruction.substr(0, blank) : instruction;
}

}  // namespace

std::string SarifLog::start() {
  return R"({"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0",)"
         R"("runs":[{"columnKind":"unicodeCodePoints","results":[)";
}

size_t SarifLog::index_of(std::string_view rule) {
  const size_t index = std::ranges::find(rules_, rule) - rules_.begin();
  if (index == rules_.size()) rules_.push_back(rule);
  return index;
}

/// Contains no line or offset, so it survives edits elsewhere.
std::string SarifLog::fingerprint(const Origin& origin, const Fault& fault) {
  const std::string facts = strformat(
      "{}\n{}\n{}\n{}\n{}", origin.file, fault.rule, abbreviated(fault.victim.symbol()),
      fault.victim.instruction.empty() ? fault.message : without_distance(fault.victim.instruction),
      fault.cause ? without_distance(fault.cause->instruction) : "");
  const uint64_t hash = XXH3_64bits(facts.data(), facts.size());
  return strformat("{:016x}:{}", hash, ++look_alikes_[hash]);
}

std::string SarifLog::add(const Origin& origin, const Fault& fault) {
  const bool is_first = rules_.empty();
  Json json;
  json["ruleId"] = fault.rule;
  json["ruleIndex"] = index_of(fault.rule);
  json["level"] = fault.severity == Severity::Error ? "error" : "warning";
  json["message"] = message(full_message(fault));
  json["locations"][0] = location(origin, fault.victim);
  if (Json related = related_locations(origin, fault); !related.empty()) {
    json["relatedLocations"] = std::move(related);
  }
  if (fault.remedy_site) json["fixes"][0] = fix(origin, fault.remedy, *fault.remedy_site);
  json["partialFingerprints"]["instructions/v1"] = fingerprint(origin, fault);
  Json& properties = json["properties"];
  properties["basis"] = basis_name(fault.basis);
  if (fault.cycles) properties["cycles"] = *fault.cycles;
  if (!fault.subject.empty()) properties["register"] = fault.subject;
  if (!origin.member.empty()) properties["codeObject"] = origin.member;
  return (is_first ? "\n" : ",\n") + text_of(json);
}

std::string SarifLog::finish(std::string_view tool_version, bool is_complete) const {
  Json driver;
  driver["name"] = "wavesmith";
  driver["version"] = tool_version;
  Json& rules = driver["rules"] = Json::array();
  for (const std::string_view rule : rules_) {
    Json& described = rules.emplace_back();
    described["id"] = rule;
    const RuleDescription* description = find_description(rule);
    if (description == nullptr) continue;
    described["shortDescription"] = message(description->fault);
    described["help"] = message(description->remedy);
  }
  return strformat(
      "\n],\"tool\":{{\"driver\":{}}},\"invocations\":[{{\"executionSuccessful\":{}}}]}}]}}\n",
      text_of(driver), is_complete);
}

}  // namespace wavesmith::check
