#include "runner/session.h"

#include "runner/findings.h"

namespace wavesmith::runner {

Session::Session(std::span<const container::Member> members, const container::Selection& selection,
                 const execute::Launch& launch, const std::optional<Source>& source,
                 std::vector<std::string> allowed, DebugOptions options)
    : chosen_(choose_kernel(members, selection)),
      source_(source),
      allowed_(std::move(allowed)),
      options_(std::move(options)),
      debugging_(chosen_, source_, options_),
      launch_(debugging_.applied_to(launch)),
      core_(*chosen_.program, *chosen_.kernel, launch_),
      names_(chosen_, code()) {}  // The map is made while the source's includes are as they were.

void Session::step(uint64_t count) {
  core_.step(count);
  debugging_.flush();
}

void Session::run_to(std::string_view place) {
  std::set<uint64_t> starts;
  for (const CodeRange& range : code().place_named(place).ranges) starts.insert(range.begin);
  core_.run_to(starts);
  debugging_.flush();
}

void Session::finish() {
  core_.finish();
  debugging_.flush();
}

execute::RegisterList Session::slots_of(std::string_view registers) const {
  return names_.run_named(registers, core_.place()).slots(core_.dispatch().machine());
}

Bytes Session::read(std::string_view registers) const { return core_.read(slots_of(registers)); }

void Session::write(std::string_view registers, ByteView bytes) {
  core_.write(slots_of(registers), bytes);
}

Report Session::report() const {
  const execute::Outcome outcome = core_.outcome();
  return {chosen_.member.place(), describe(*chosen_.program, outcome, source_, allowed_),
          outcome.is_complete};
}

}  // namespace wavesmith::runner
