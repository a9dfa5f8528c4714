// The one table in which a statement's first word is looked up: directives and macros.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "support/name_table.h"
#include "syntax/cursor.h"

namespace wavesmith::assemble {

struct Macro;

/// Reads a directive's operands; the caller then checks that the statement has ended. Throws
/// SourceError, or Error, which is placed at the directive.
using Handler = std::function<void(Cursor&)>;

/// How a directive appears in text output.
enum class Echo : uint8_t {
  Verbatim,   ///< As written, once it has succeeded. For one-line directives only.
  ByHandler,  ///< The handler writes what it wants to Assembler::listing().
};

struct Keyword {
  std::string_view name;
  Handler handler;
  Macro* macro = nullptr;  ///< Takes precedence over the handler.
  Echo echo = Echo::ByHandler;
  bool steers_input = false;  ///< It works within another directive's block too, as .if does.
};

class Keywords {
 public:
  /// Makes an empty entry if there is none. The name must outlive the table.
  Keyword& entry(std::string_view name);

  /// Null unless the name, which lies in source text, is a macro or a directive. Directives are
  /// found in any letter case.
  [[gnu::always_inline]] const Keyword* find(std::string_view name) const {
    if (name[0] != '.' && !has_undotted_) return nullptr;
    const Keyword* keyword = table_.find(NameKey::of_padded(name), name);
    if (keyword != nullptr && (keyword->macro != nullptr || keyword->handler)) return keyword;
    return name[0] == '.' ? find_in_lower_case(name) : nullptr;
  }

  /// A macro, or a directive that steers input; otherwise null.
  const Keyword* find_within_block(std::string_view name) const {
    // Most lines of a block start with a long field name, which need not be tried in lower case.
    constexpr size_t kLongestSteeringName = 15;
    const Keyword* keyword = name.size() > kLongestSteeringName ? table_.find(name) : find(name);
    return keyword != nullptr && (keyword->macro != nullptr || keyword->steers_input) ? keyword
                                                                                      : nullptr;
  }

  std::string spelling_hint(std::string_view name) const;

 private:
  const Keyword* find_in_lower_case(std::string_view name) const;

  std::deque<Keyword> entries_;
  NameTable<Keyword> table_{512};
  bool has_undotted_ = false;
};

}  // namespace wavesmith::assemble
