// The shape common to all tables: records of words. A record starts in the first column and goes
// on through indented lines; '#' starts a comment.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/error.h"

namespace wavesmith::isagen {

using Words = std::vector<std::string>;

struct Record {
  std::string place;         ///< FILE:LINE
  std::vector<Words> lines;  ///< The first line, then each indented one.

  const std::string& keyword() const { return lines[0][0]; }

  /// The words of all lines, without the first `skip`.
  Words words(size_t skip = 0) const;

  /// A word of the first line, which must be there.
  const std::string& word(size_t index) const;

  /// Decimal, or hexadecimal after "0x", unless `base` is 16.
  int64_t number(std::string_view text, int base = 10) const;

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> pattern, const Args&... arguments) const {
    wavesmith::fail("{}: {}", place, strformat<Args...>(pattern, arguments...));
  }
};

std::vector<Record> read_records(const std::string& path);

Words split(std::string_view text, char separator);

/// The text before and after the first separator; without one, the second is empty.
std::pair<std::string, std::string> split_once(std::string_view text, char separator);

bool contains(const Words& words, std::string_view word);

/// Fails if the word is not there.
size_t index_of(const Words& words, std::string_view word);

std::string join(const Words& words, std::string_view separator);

/// sgpr_init_bug becomes SgprInitBug, and gfx10_3 becomes Gfx10_3.
std::string camel_case(std::string_view name);

}  // namespace wavesmith::isagen
