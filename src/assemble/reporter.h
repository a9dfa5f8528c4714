// Collects errors and warnings, and places them in the source.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "assemble/assemble.h"
#include "assemble/sources.h"
#include "support/error.h"

namespace wavesmith::assemble {

class Reporter final : public WarningSink {
 public:
  Reporter(Sources& sources, Warnings warnings) : sources_(sources), warnings_(warnings) {}

  /// A null place stands for the source as a whole. Both throw FatalError if a runaway expansion
  /// has drawn too many.
  void error(const char* where, std::string message);
  void warn(const char* where, std::string message) override;

  /// The error that ends the run, which is shown however many came before it.
  void last_error(const char* where, std::string message);

  /// Runs `action`, and reports an Error from it: at `where`, unless it has a place of its own.
  /// Only a FatalError passes through.
  template <typename Action>
  void attempt(const char* where, Action action) {
    try {
      action();
    } catch (const FatalError&) {
      throw;
    } catch (const SourceError& fault) {
      repeatable_error(fault.where(), fault.what());
    } catch (const Error& fault) {
      repeatable_error(where, fault.what());
    }
  }

  size_t error_count() const { return error_count_; }
  std::vector<Diagnostic> take_diagnostics() { return std::move(diagnostics_); }

 private:
  /// One that a single mistake may cause any number of times.
  void repeatable_error(const char* where, std::string message);
  void add(Severity severity, const char* where, std::string message);

  Sources& sources_;
  Warnings warnings_;
  std::vector<Diagnostic> diagnostics_;
  size_t error_count_ = 0;
  size_t repeatable_errors_ = 0;
  size_t expanded_warnings_ = 0;
  std::map<std::pair<std::string, uint32_t>, unsigned> reports_by_line_;
};

}  // namespace wavesmith::assemble
