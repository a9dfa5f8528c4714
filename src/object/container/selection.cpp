#include "object/container/selection.h"

#include <algorithm>

#include "isa/processor.h"
#include "support/demangle.h"

namespace wavesmith::container {
namespace {

/// Target IDs are compared as text, so that a processor newer than this program can be picked.
std::string_view processor_of(std::string_view target) {
  const std::string_view name = target.substr(0, target.find_first_of(":+"));
  const Processor* known = find_processor(name);
  return known ? known->name() : name;
}

bool runs_on(std::string_view built_for, std::string_view device) {
  const auto sets = [](std::string_view target, std::string_view setting) {
    return target.find(setting) != std::string_view::npos;
  };
  for (const std::string feature : {":xnack", ":sramecc"}) {
    if (sets(built_for, feature + '+') && sets(device, feature + '-')) return false;
    if (sets(built_for, feature + '-') && sets(device, feature + '+')) return false;
  }
  return processor_of(built_for) == processor_of(device);
}

bool matches(std::string_view pattern, std::string_view name) {
  const bool at_start = pattern.starts_with('^');
  if (at_start) pattern.remove_prefix(1);
  const bool at_end = pattern.ends_with('$');
  if (at_end) pattern.remove_suffix(1);
  if (at_start) return at_end ? name == pattern : name.starts_with(pattern);
  return at_end ? name.ends_with(pattern) : name.find(pattern) != std::string_view::npos;
}

}  // namespace

bool Selection::wants_target(std::string_view target) const {
  return targets.empty() ||
         std::ranges::any_of(targets, [&](const auto& device) { return runs_on(target, device); });
}

bool Selection::wants_kernel(std::string_view name) const {
  const auto wanted = [&](std::string_view spelling) {
    return std::ranges::any_of(kernels, [&](const auto& part) { return matches(part, spelling); });
  };
  return kernels.empty() || wanted(name) || wanted(demangle(name));
}

}  // namespace wavesmith::container
