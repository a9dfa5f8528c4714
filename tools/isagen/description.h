// What a list of words says about one form of an instruction. isa/README.md has the language.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "viewpoint.h"

namespace wavesmith::isagen {

struct FieldDescription {
  static constexpr int kImplied = -1;

  std::string name;
  std::vector<int> positions;  ///< Of each bit of the value, lowest first, or kImplied.
  uint32_t flip = 0;           ///< The bits of the value that are inverted, or implied to be 1.
  std::optional<int64_t> fixed;
  std::optional<int64_t> preset;
};

struct OperandDescription {
  std::string field;
  std::string type = "b32";
  std::string kind = "register";
  std::string size = "fixed";
  std::string names = "none";
  std::string owner;  ///< The operand that a modifier is about, and is dropped without.
  std::set<std::string> flags{"in"};
  std::set<std::string> removed_flags;
};

class Description {
 public:
  Description(Viewpoint& view, std::set<std::string> tags) : view_(view), tags_(std::move(tags)) {}

  void apply(const Words& words, int bit_offset = 0);

  const FieldDescription* field(const std::string& name) const;
  const OperandDescription* operand(const std::string& name) const;
  std::string setting(const std::string& name) const;

  std::vector<FieldDescription> fields;
  std::vector<OperandDescription> operands;  ///< With the modifiers, in order of first mention.
  std::set<std::string> traits;
  std::map<std::string, std::set<std::string>> lists;  ///< reads, writes and variant.

 private:
  void apply_word(const std::string& word, int bit_offset);
  bool expand_definition(const std::string& word, int bit_offset);
  void define_field(const std::string& word, int bit_offset);
  void add_bits(FieldDescription& field, const std::string& piece, int bit_offset) const;
  void assign(const std::string& name, const std::string& value);
  void remove(const std::string& name);
  void describe_operand(const std::string& name, const Words& attributes);
  void add_attribute(OperandDescription& operand, const std::string& attribute) const;

  Viewpoint& view_;
  std::set<std::string> tags_;
  std::map<std::string, std::string> settings_;
};

/// The flags that say which sorts of value a register operand takes.
bool is_register_class(const std::string& flag);

}  // namespace wavesmith::isagen
