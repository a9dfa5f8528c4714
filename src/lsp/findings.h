// The assembler's messages and the checker's findings, placed in the editor's texts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/build.h"

namespace wavesmith::lsp {

struct RelatedPlace {
  Place place;
  std::string message;
};

struct Finding {
  Place place;
  Severity severity = Severity::Error;
  std::string_view rule;
  std::string message;
  std::vector<RelatedPlace> related;
  std::string remedy;  ///< Instructions that can safely go before the statement, one on each line.
  bool is_needless = false;
  bool can_be_allowed = false;  ///< By a comment on its line.
};

struct Findings {
  std::vector<Finding> list;
  Texts texts;                   ///< All that were read.
  std::set<std::string> sought;  ///< A change to any of these files may change the findings.
  bool has_assembled = false;    ///< With no line set aside.
};

/// Once it is told to stop, what it returns is of no use.
Findings find_faults(Job job, const std::stop_token& stop);

struct Fix {
  std::string title;
  Edit edit;
  bool is_preferred = false;
};

std::vector<Fix> fixes_for(const Finding& finding);

/// What `check --fix` makes of the source; nothing if that is no change.
std::optional<Fix> fix_all(Job job);

}  // namespace wavesmith::lsp
