// Findings as a log in SARIF 2.1.0, which code review tools read.
#pragma once

#include <unordered_map>

#include "check/output.h"

namespace wavesmith::check {

/// Streams one log: call `start`, then `add` for each fault, then `finish`. Each returns its text.
class SarifLog {
 public:
  static std::string start();
  std::string add(const Origin& origin, const Fault& fault);

  /// `is_complete` is false if some input could not be checked.
  std::string finish(std::string_view tool_version, bool is_complete) const;

 private:
  size_t index_of(std::string_view rule);
  std::string fingerprint(const Origin& origin, const Fault& fault);

  std::vector<std::string_view> rules_;  ///< Those that have results.
  std::unordered_map<uint64_t, size_t> look_alikes_;
};

}  // namespace wavesmith::check
