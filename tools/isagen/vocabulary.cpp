#include "vocabulary.h"

#include "array.h"

namespace wavesmith::isagen {

Vocabulary::Vocabulary(const std::vector<Record>& records) {
  const std::map<std::string, Words*> lists = {
      {"kind", &kinds},   {"size", &sizes},   {"flag", &flags},
      {"trait", &traits}, {"field", &fields}, {"implicit", &implicit_registers}};
  for (const Record& record : records) {
    if (record.keyword() == "modifier") {
      fields.push_back(record.word(1));
      modifiers[record.word(1)] = record.words(2);
    } else if (const auto list = lists.find(record.keyword()); list != lists.end()) {
      for (const std::string& name : record.words(1)) list->second->push_back(name);
    } else {
      record.fail("unknown record '{}'", record.keyword());
    }
    if (traits.size() > 64 || flags.size() > 64 || implicit_registers.size() > 8) {
      record.fail("too many names for the set that holds them");
    }
  }
}

std::string Vocabulary::enums() const {
  return enum_definition("OperandKind", "uint8_t", kinds) +
         enum_definition("SizeRule", "uint8_t", sizes) +
         enum_definition("OperandFlag", "uint8_t", flags) +
         enum_definition("Trait", "uint8_t", traits) +
         enum_definition("ImplicitRegister", "uint8_t", implicit_registers) +
         enum_definition("Field", "uint8_t", fields);
}

}  // namespace wavesmith::isagen
