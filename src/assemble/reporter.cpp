#include "assemble/reporter.h"

namespace wavesmith::assemble {

void Reporter::error(const char* where, std::string message) {
  ++error_count_;
  add(Severity::Error, where, std::move(message));
}

void Reporter::warn(const char* where, std::string message) {
  if (warnings_ == Warnings::AreErrors) return error(where, std::move(message));
  if (warnings_ == Warnings::Report) add(Severity::Warning, where, std::move(message));
}

void Reporter::add(Severity severity, const char* where, std::string message) {
  // A line within a macro or a repeat can be met any number of times.
  constexpr unsigned kMostForOneLine = 20;
  const Position position = sources_.position(where);
  const unsigned count = ++reports_by_line_[{std::string(position.file), position.line}];
  const bool first_error = severity == Severity::Error && error_count_ == 1;
  if (count > kMostForOneLine && !first_error) return;
  if (count == kMostForOneLine) message += " (later reports on this line are left out)";
  diagnostics_.push_back(sources_.describe(severity, where, std::move(message)));
}

}  // namespace wavesmith::assemble
