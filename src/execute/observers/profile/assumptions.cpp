#include "execute/observers/profile/assumptions.h"

#include <algorithm>

#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::execute::profile {

void Options::assume(std::string_view name, uint64_t value) {
  const auto* const found = std::ranges::find(kAssumptionNames, name, &AssumptionName::name);
  if (found == std::end(kAssumptionNames)) {
    std::string names;
    for (const AssumptionName& known : kAssumptionNames)
      names += strformat("{}{}", names.empty() ? "" : ", ", known.name);
    fail("'{}' is not a parameter of the timing model; the parameters are: {}",
         printable(abbreviated(name)), names);
  }
  if (value < found->least || value > found->most)
    fail("{} must be from {} to {}, not {}", name, found->least, found->most, value);
  stated_.push_back({found->member, value});
}

Assumptions Options::applied_to(Assumptions defaults) const {
  for (const auto& [member, value] : stated_) defaults.*member = value;
  return defaults;
}

}  // namespace wavesmith::execute::profile
