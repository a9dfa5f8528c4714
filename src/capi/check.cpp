// Checking source or a binary, alone or against an older version.
#include "capi/options.h"
#include "check/baseline.h"
#include "check/sarif.h"
#include "object/container/region.h"

namespace wavesmith::capi {
namespace {

/// An input, checked.
struct Version {
  std::vector<check::CheckedObject> objects;
  assemble::Result assembly{.succeeded = true};
};

Version read_version(const Options& options, const assemble::Options& assembly,
                     const std::string& name, ByteView input, check::Fingerprints outlines,
                     Result& result) {
  check::Options checking = options.checking;
  checking.lists_every_place = outlines == check::Fingerprints::Yes;
  Version version;
  if (!container::is_binary(input)) {
    check::SourceOutcome outcome =
        check::check_source(InputFile::copy_of(name, as_text(input)), assembly, checking);
    version.objects.push_back(
        outlines == check::Fingerprints::Yes
            ? take_for_comparison(name, outcome, checking)
            : check::CheckedObject{.origin = {name}, .faults = std::move(outcome.faults)});
    version.assembly = std::move(outcome.assembly);
    return version;
  }
  const auto work = [&](const container::Member& member) -> Delivery {
    return [&version, object = check_member(name, member, options.walking.selection, checking,
                                            outlines)]() mutable {
      version.objects.push_back(std::move(object));
    };
  };
  const auto report = [&](const std::string& message) {
    result.add_failure({WAVESMITH_BAD_INPUT, message.c_str()}, name);
  };
  container::walk(input, options.walking, {.work = work, .report = report});
  return version;
}

std::string sarif_of(const std::string& name, const Version& version) {
  check::SarifLog log;
  std::string text = check::SarifLog::start();
  for (const check::CheckedObject& object : version.objects) {
    for (const check::Fault& fault : object.faults) text += log.add(object.origin, fault);
  }
  for (const Diagnostic& diagnostic : version.assembly.diagnostics) {
    text += log.add({name}, check::assembly_fault(diagnostic));
  }
  return text + log.finish(WAVESMITH_VERSION, true);  // After a failure there is no data.
}

void deliver(const Options& options, const std::string& name, Version version, Result& result) {
  result.add(version.assembly);
  for (check::CheckedObject& object : version.objects) {
    apply_warning_mode(options.assembly.warnings, object.faults);
    result.add(object.origin, object.faults);
  }
  if (options.sarif) result.data = sarif_of(name, version);
}

/// Nothing if it is at fault, which the result then says.
std::optional<Version> read_baseline(const Options& options, const wavesmith_input& baseline,
                                     Result& result) {
  const std::string name = baseline.name != nullptr ? baseline.name : "<baseline>";
  assemble::Options lenient = options.assembly;  // A warning must not keep it from assembling.
  lenient.warnings = assemble::Warnings::Report;
  try {
    Version version =
        read_version(options, lenient, name, data_argument(baseline.data, baseline.size),
                     check::Fingerprints::Yes, result);
    if (!version.assembly.succeeded) result.add(version.assembly);
    if (result.status == WAVESMITH_OK) return version;
  } catch (const Error& error) {
    result.add_failure({WAVESMITH_BAD_INPUT, error.what()}, name);
  }
  return std::nullopt;
}

}  // namespace
}  // namespace wavesmith::capi

using namespace wavesmith::capi;
using wavesmith::check::Fingerprints;

wavesmith_result* wavesmith_check(const wavesmith_options* options, const char* name,
                                  const void* input, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    const std::string file = input_name(name);
    deliver(chosen, file,
            read_version(chosen, chosen.assembly, file, data_argument(input, size),
                         Fingerprints::No, result),
            result);
  });
}

wavesmith_result* wavesmith_check_against(const wavesmith_options* options,
                                          const wavesmith_input* baseline, const char* name,
                                          const void* input, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    if (baseline == nullptr) throw BadArgument("the baseline is null");
    const std::optional<Version> before = read_baseline(chosen, *baseline, result);
    if (!before) return;
    const std::string file = input_name(name);
    Version after = read_version(chosen, chosen.assembly, file, data_argument(input, size),
                                 Fingerprints::Yes, result);
    wavesmith::check::keep_new_warnings(before->assembly.diagnostics, after.assembly.diagnostics);
    keep_regressions(before->objects, after.objects);
    deliver(chosen, file, std::move(after), result);
  });
}
