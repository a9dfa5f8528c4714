#include "runner/profile_json.h"

#include <nlohmann/json.hpp>

#include "support/printable.h"

namespace wavesmith::runner {
namespace {

using Json = nlohmann::ordered_json;
using namespace execute::profile;

void add_counts(Json& json, const Counts& counts) {
  for (const auto& [name, member] : kCountNames) json[std::string(name)] = counts.*member;
}

void add_line(Json& json, const Profile::LineCounts* line) {
  json["file"] = line != nullptr ? Json(*line->file) : Json();
  json["line"] = line != nullptr ? Json(line->number) : Json();
}

Json place_json(const Profile& profile, const Profile::Instruction& instruction) {
  Json json;
  json["symbol"] = instruction.symbol ? Json(abbreviated(*instruction.symbol)) : Json();
  json["offset"] = instruction.offset;
  add_line(json, instruction.line ? &profile.lines[*instruction.line] : nullptr);
  return json;
}

Json record_json(const Profile& profile, const Profile::Instruction& instruction) {
  Json json = place_json(profile, instruction);
  json["instruction"] = instruction.text;
  if (!instruction.names.empty()) json["names"] = instruction.names;
  add_counts(json, instruction.counts);
  return json;
}

Json record_json(const Profile& /*profile*/, const Profile::LineCounts& line) {
  Json json;
  add_line(json, &line);
  add_counts(json, line.counts);
  return json;
}

Json record_json(const Profile& profile, const Profile::Loop& loop) {
  const Profile::Instruction& header = profile.instructions[loop.header];
  Json json = place_json(profile, header);
  json["depth"] = loop.depth;
  json["iterations"] = header.counts.executions;
  add_counts(json, loop.counts);
  return json;
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Record by record, since a tree of them all would take several times the memory of their text.
template <typename Record>
void add_list(std::string& text, std::string_view key, const Profile& profile,
              const std::vector<Record>& records) {
  text += strformat(",\n\"{}\":[", key);
  for (const Record& record : records) {
    text += &record == records.data() ? "\n" : ",\n";
    text += text_of(record_json(profile, record));
  }
  text += ']';
}

Json shares_json(std::span<const std::string_view> names, std::span<const double> shares) {
  Json json;
  for (size_t index = 0; index < names.size(); ++index)
    json[std::string(names[index])] = shares[index];
  return json;
}

Json track_json(const Profile& profile, const Timeline::Track& track) {
  Json json;
  json["simd"] = track.simd;
  for (size_t activity = 0; activity < kActivityNames.size(); ++activity) {
    Json& cycles = json["cycles"][std::string(kActivityNames[activity])] = Json::array();
    for (const Timeline::Slice& slice : track.slices) cycles.push_back(slice.cycles[activity]);
  }
  Json& instructions = json["instructions"] = Json::array();
  for (const Timeline::Slice& slice : track.slices)
    instructions.push_back(profile.find(slice.place).value_or(0));
  return json;
}

Json estimate_json(const Profile& profile) {
  const Estimate& estimate = profile.estimate;
  Json json;
  json["cycles"] = estimate.cycles;
  json["bound"] = estimate.bound;
  json["unit_use"] = shares_json(kUnitNames, estimate.unit_use);
  json["wave_time"] = shares_json(kActivityNames, estimate.wave_time);
  for (const AssumptionName& known : kAssumptionNames)
    json["assumed"][std::string(known.name)] = estimate.assumed.*known.member;
  json["simds"] = estimate.simds;
  json["resident_workgroups"] = estimate.resident_groups;
  json["room_for_workgroups"] = estimate.room;
  json["room_limit"] = estimate.room_limit;
  json["sampled_workgroups"] = estimate.sampled_groups;
  Json& timeline = json["timeline"];
  timeline["workgroup"] = estimate.timeline_group;
  timeline["slice_cycles"] = estimate.timeline.slice_cycles;
  for (const Timeline::Track& track : estimate.timeline.waves)
    timeline["waves"].push_back(track_json(profile, track));
  return json;
}

}  // namespace

std::string profile_json(const Profile& profile) {
  Json json;
  json["kernel"] = profile.kernel;
  json["processor"] = profile.target.processor->name();
  json["wave_size"] = profile.target.wave_size();
  json["workgroups"] = profile.groups;
  json["waves_per_workgroup"] = profile.group_waves;
  add_counts(json["total"], profile.total);
  json["estimate"] = estimate_json(profile);
  std::string text = text_of(json);
  text.pop_back();  // The lists go before the closing brace.
  add_list(text, "loops", profile, profile.loops);
  add_list(text, "lines", profile, profile.lines);
  add_list(text, "expansions", profile, profile.expansions);
  add_list(text, "instructions", profile, profile.instructions);
  text += '}';
  return text;
}

}  // namespace wavesmith::runner
