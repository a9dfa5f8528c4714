// Finds what a name or a pattern stands for, and describes it as text or as JSON.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "check/rules/registry.h"
#include "help/directives.h"
#include "help/instruction.h"
#include "support/error.h"

namespace wavesmith::help {

/// An instruction, and the target that it is described for.
struct InstructionTopic {
  const Mnemonic* mnemonic;
  Target target;
};

using Topic = std::variant<InstructionTopic, WordHelp, check::RuleDescription>;

struct Query {
  std::string name;  ///< In a pattern, '*' stands for any text and '?' for one character.
  std::optional<Target> target;
  std::string features;       ///< Applied to the target that is picked if none is given.
  bool has_elements = false;  ///< List the place of every element of a matrix.

  bool is_pattern() const { return name.find_first_of("*?") != std::string::npos; }
};

/// Nothing has this name, on any processor.
class UnknownTopic : public Error {
 public:
  using Error::Error;
};

/// Never empty. Throws UnknownTopic, which suggests the nearest name, among `other_names` too; or
/// Error, for what only other processors have.
std::vector<Topic> find_topics(const Query& query,
                               std::span<const std::string_view> other_names = {});

Page page_of(const WordHelp& word);
Page page_of(const check::RuleDescription& rule);

/// The processors that have a word.
ProcessorSet processors_with(const WordHelp& word);

/// The processors that a hazard concerns; 0 for any other rule.
ProcessorSet processors_with(const check::RuleDescription& rule);

/// A page for a name, and a list for a pattern.
std::string topics_text(const Query& query, std::span<const Topic> topics);

/// {"topics": [...]}, as docs/help.md describes it.
std::string topics_json(const Query& query, std::span<const Topic> topics);

}  // namespace wavesmith::help
