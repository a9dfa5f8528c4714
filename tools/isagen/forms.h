// Expands each row of the tables into its forms: every encoding on every processor.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "shape.h"

namespace wavesmith::isagen {

struct Form {
  ProcessorSet processors = 0;
  size_t shape = 0;  ///< An index into Forms::shapes.
  size_t row = 0;
  int64_t opcode = 0;
  std::string name;      ///< As it is printed.
  std::string spelling;  ///< As it is looked up: the name, or an alias.
};

class Forms {
 public:
  explicit Forms(const Tables& tables);

  std::string opcode_enum() const;
  std::string arrays() const;

  std::vector<Shape> shapes;
  std::vector<Form> forms;  ///< By spelling, and then in the order in which they are tried.
  std::vector<OperandTypes> operand_types;  ///< For each row, from its first form.

 private:
  /// What a row says on some processors, apart from its operands.
  struct Naming {
    std::optional<int64_t> opcode;
    std::string family;
    std::string name;
    Words aliases;  ///< Each may have conditions on the encoding.
    Words body;
  };

  struct ShapeOn {
    ProcessorSet processors;
    size_t shape;
    const EncodingRecipe* recipe;
    size_t rank;  ///< The order of preference.
    OperandTypes types;
  };

  static Naming read_naming(const Row& row, Viewpoint& view);
  void add_row(size_t index);
  const std::vector<ShapeOn>& shapes_for(const Naming& naming, const Record& record,
                                         ProcessorSet among);
  std::vector<std::pair<size_t, OperandTypes>> variants_of(const EncodingRecipe& recipe,
                                                           const Words& body, Viewpoint& view);
  size_t intern(const Shape& shape);
  std::string row_mnemonics(const Words& spellings) const;

  const Tables& tables_;
  std::map<std::tuple<std::string, Words, ProcessorSet>, std::vector<ShapeOn>> shapes_by_body_;
  std::map<std::string, size_t> shape_indices_;
};

}  // namespace wavesmith::isagen
