// Which code objects and kernels of a file the user asked for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavesmith::container {

/// An empty list asks for everything.
struct Selection {
  /// Processors or target IDs. "gfx90a:xnack-" takes the code that can run there: that built for
  /// "gfx90a" too, but not for "gfx90a:xnack+".
  std::vector<std::string> targets;

  /// Parts of a name, mangled or demangled. '^' and '$' tie one to the name's start and end.
  std::vector<std::string> kernels;

  std::optional<size_t> bundle;

  bool wants_target(std::string_view target) const;
  bool wants_kernel(std::string_view name) const;
};

}  // namespace wavesmith::container
