// How library code reports bad input: it throws, and only the command line prints.
#pragma once

#include <stdexcept>
#include <string>

#include "support/format.h"

namespace wavesmith {

/// Bad input with no place in a source text: an unreadable file, a corrupt binary.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad source text. The place is a pointer into that text; whoever owns the text turns it into a
/// file, line and column, so the path without errors never counts lines.
class SourceError : public Error {
 public:
  SourceError(const char* where, const std::string& message) : Error(message), where_(where) {}
  const char* where() const { return where_; }

 private:
  const char* where_;
};

/// An error after which there is no sense in reading on, such as a limit being passed.
class FatalError : public SourceError {
 public:
  using SourceError::SourceError;
};

/// Receives warnings about source text, placed as a SourceError is.
class WarningSink {
 public:
  virtual ~WarningSink() = default;
  virtual void warn(const char* where, std::string message) = 0;
};

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Args...> pattern,
                                                 const Args&... arguments) {
  throw Error(strformat<Args...>(pattern, arguments...));
}

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail_at(const char* where,
                                                    fmt::format_string<Args...> pattern,
                                                    const Args&... arguments) {
  throw SourceError(where, strformat<Args...>(pattern, arguments...));
}

}  // namespace wavesmith
