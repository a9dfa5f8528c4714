// Reads the names of registers, as prints and sessions are given them.
#pragma once

#include "execute/observers/print.h"
#include "runner/code_map.h"

namespace wavesmith::runner {

/// The kernel and the map must outlive it. Its members throw Error. `address` says where in the
/// code the source's own names are looked up.
class RegisterNames {
 public:
  RegisterNames(const ChosenKernel& chosen, const CodeMap& code);

  /// Such as "v3", "exec", "tile[2]", or "s[base:base+1]", where `base` is a constant of the code
  /// object.
  execute::RegisterRun run_named(std::string_view text, uint64_t address) const;

  /// For a list such as "v[0:1]:f64, vcc", with commas or blanks between the items. The heading
  /// goes on to say where the source's own names are.
  execute::Print print_of(std::string heading, std::string_view text, uint64_t address) const;

 private:
  std::optional<execute::RegisterRun> numbered_run(std::string_view text) const;
  std::optional<lower::PlacedName> declared_run(std::string_view text, uint64_t address) const;
  std::pair<int64_t, int64_t> bounds_of(std::string_view numbers) const;
  int64_t sum_of(std::string_view text) const;
  execute::PrintedRegisters item_named(std::string_view text, uint64_t address,
                                       lower::PlacedNames& declared) const;

  const CodeMap& code_;
  const Processor& processor_;
  std::map<std::string, execute::RegisterRun, std::less<>> special_;
  std::map<std::string_view, int64_t> constants_;
};

/// Without the blanks at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace wavesmith::runner
