#include "operations.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <sstream>
#include <utility>

namespace wavesmith::isagen {
namespace {

bool is_name_character(char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// The text with each name replaced by `replace(name, character after it)`.
template <typename Replace>
std::string replace_names(const std::string& text, Replace replace) {
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at, text.end(), is_name_character);
    if (end == at) {
      result += *at++;
      continue;
    }
    const std::string name(at, end);
    result += std::isdigit(*at) != 0 ? name : replace(name, end == text.end() ? ' ' : *end);
    at = end;
  }
  return result;
}

bool mentions(const std::string& text, const Words& names) {
  bool found = false;
  replace_names(text, [&](const std::string& name, char) {
    found = found || contains(names, name);
    return name;
  });
  return found;
}

/// Splits at the commas that stand outside parentheses.
Words clauses_of(const std::string& text) {
  Words clauses(1);
  int depth = 0;
  for (const char letter : text) {
    depth += int{letter == '('} - int{letter == ')'};
    if (letter == ',' && depth == 0) {
      clauses.emplace_back();
    } else if (letter != ' ' || !clauses.back().empty()) {
      clauses.back() += letter;
    }
  }
  return clauses;
}

/// A type such as f16x2, or b96, which is three u32.
struct Type {
  static std::optional<Type> read(const std::string& name) {
    const size_t digits = name.find_first_of("0123456789");
    const std::string kind = name.substr(0, digits);
    if (digits == std::string::npos || !contains({"b", "i", "u", "f", "bf", "fp", "xf"}, kind)) {
      return std::nullopt;
    }
    const auto [width, count] = split_once(name.substr(digits), 'x');
    Type type{kind == "b" ? "u" : kind, std::stoi(width), count.empty() ? 1 : std::stoi(count)};
    if (type.bits > 64) type = {"u", 32, type.bits / 32};
    return type;
  }

  std::string constant() const {
    return strformat("DataType{{Element::{}{},{}}}", camel_case(kind), bits, count);
  }

  /// As an expression sees one element: the operand layer widens those of 16 bits.
  std::string in_expression() const {
    return strformat("{}{}", kind == "bf" ? "f" : kind, std::max(bits, 32));
  }

  std::string kind;
  int bits;
  int count;
};

Type type_named(const std::string& name, const Record& record) {
  const auto type = Type::read(name);
  if (!type) record.fail("'{}' is not a type", name);
  return *type;
}

std::string action_constant(const std::string& text) {
  if (text.find('(') == std::string::npos) return text + "()";
  return replace_names(text, [](const std::string& name, char next) {
    const auto type = Type::read(name);
    return next == '(' ? name : type ? type->constant() : camel_case(name);
  });
}

/// What follows "=" in a row.
struct Expression {
  Expression(const Row& row, OperandTypes declared) : types(std::move(declared)) {
    Words clauses = clauses_of(row.operation.text);
    value = clauses[0];
    if (value.starts_with("as(")) restate_types();
    for (size_t i = 1; i < clauses.size(); ++i) {
      const auto [name, assigned] = split_once(clauses[i], '=');
      if (assigned.empty()) {
        qualifiers.push_back(camel_case(name));
      } else if (mentions(name, flag_names())) {
        flag = assigned;
      } else {
        row.record.fail("only scc, vcc or carry can be assigned");
      }
    }
    if (types.result.empty()) flag = std::exchange(value, "0");
    name_sources(row.record);
    if (mentions(value + ' ' + flag, flag_names())) qualifiers.emplace_back("ReadsFlag");
    if (!flag.empty()) qualifiers.emplace_back("WritesFlag");
  }

  static Words flag_names() { return {"scc", "vcc", "carry"}; }

  void restate_types() {
    Words stated = split_call(value).second;
    if (!types.result.empty()) {
      types.result = stated[0];
      stated.erase(stated.begin());
    }
    types.sources = stated;
    value = split_once(value, ' ').second;
  }

  void name_sources(const Record& record) {
    for (size_t i = 0; i < types.sources.size(); ++i) names.emplace_back(1, 'a' + i);
    for (const auto& [name, qualifier] : {std::pair{"old", "ReadsOld"}, {"exec", "ReadsExec"}}) {
      if (!mentions(value, {name})) continue;
      names.emplace_back(name);
      types.sources.push_back(types.result);
      qualifiers.emplace_back(qualifier);
    }
    if (names.size() > 3) record.fail("an expression has at most three sources");
  }

  OperandTypes types;
  std::string value;
  std::string flag;
  Words names;
  Words qualifiers;
};

std::string code_of(const std::string& text) {
  return replace_names(text, [](const std::string& name, char) {
    if (contains(Expression::flag_names(), name)) return std::string("inputs.flag");
    return contains({"lane", "ieee", "table"}, name) ? "inputs." + name : name;
  });
}

/// For an expression that only adds and subtracts its sources, the sign of each; otherwise zeros.
std::string signs_of(const Expression& expression) {
  std::array<int, 3> signs{};
  std::istringstream words("+ " + expression.value);
  for (std::string sign, name; words >> sign >> name;) {
    const size_t index = std::ranges::find(expression.names, name) - expression.names.begin();
    if ((sign != "+" && sign != "-") || index == expression.names.size() || signs[index] != 0)
      return "{}";
    signs[index] = sign == "+" ? 1 : -1;
  }
  return strformat("{{{},{},{}}}", signs[0], signs[1], signs[2]);
}

/// A Folding of isa/folding.h. Only integers fold.
std::string folding_of(const Expression& expression, const Record& record) {
  if (mentions(expression.flag, {"in_class"})) return "{}";  // It takes the bits for a float.
  std::string body;
  const auto declare = [&](const std::string& type, const std::string& name,
                           const std::string& value) {
    const std::string stored = type_named(type, record).in_expression();
    body += strformat("[[maybe_unused]] const auto {} = {}({}); ", name, stored, value);
    return stored[0] != 'f';
  };
  for (size_t i = 0; i < expression.names.size(); ++i) {
    if (!declare(expression.types.sources[i], expression.names[i],
                 strformat("inputs.sources[{}]", i)))
      return "{}";
  }
  const std::string& result = expression.types.result;
  if (!declare(result.empty() ? "b32" : result, "d", code_of(expression.value))) return "{}";
  return strformat(
      "{{[]([[maybe_unused]] const FoldInputs& inputs) {{ {}return Folded{{u64(d), {}}}; }}, {}}}",
      body, expression.flag.empty() ? "false" : "bool(" + code_of(expression.flag) + ")",
      signs_of(expression));
}

/// The members of the struct that src/execute/ instantiates its loops with.
std::string function_body(const Expression& expression, const Record& record) {
  const auto type_of = [&](const std::string& name) {
    return name.empty() ? "Unused" : type_named(name, record).in_expression();
  };
  Words types{type_of(expression.types.result)};
  std::string parameters = "const LaneInputs& inputs";
  for (size_t i = 0; i < 3; ++i) {
    const bool is_used = i < expression.names.size();
    types.push_back(type_of(is_used ? expression.types.sources[i] : ""));
    parameters += ", auto " + (is_used ? expression.names[i] : "");
  }
  const auto has = [&](const char* word) { return contains(expression.qualifiers, word); };
  const bool has_floats = std::ranges::any_of(types, [](auto& type) { return type[0] == 'f'; });
  return strformat(
      ": Signature<{}> {{\n"
      "  static constexpr Needs kNeeds{{.scalar = {}, .reads_flag = {}, .writes_flag = {}, "
      ".saturates = {}}};\n"
      "  static auto value({}) {{ return {}; }}\n"
      "  static bool flag({}, auto d) {{ return {}; }}\n}};\n",
      join(types, ", "), expression.types.is_scalar && !has_floats, has("ReadsFlag"),
      has("WritesFlag"), has("Saturates"), parameters, code_of(expression.value), parameters,
      expression.flag.empty() ? "false" : code_of(expression.flag));
}

/// True if it has only logical operators and selections, on integers of one width.
bool is_bitwise(const Expression& expression, const Record& record) {
  if (expression.types.result.empty()) return false;
  const Type result = type_named(expression.types.result, record);
  const auto is_like_result = [&](const std::string& name) {
    const Type type = type_named(name, record);
    return (type.kind == "u" || type.kind == "i") && type.bits == result.bits &&
           type.count == result.count;
  };
  const std::string operators = replace_names(expression.value, [&](const std::string& name, char) {
    return contains(expression.names, name) ? std::string() : name;
  });
  const bool is_logic = operators.find_first_not_of("&|^~() ") == std::string::npos &&
                        expression.value.find("&&") == std::string::npos &&
                        expression.value.find("||") == std::string::npos;
  const bool selects = operators == "scc ?  : " || operators == "vcc ?  : ";
  return (is_logic || selects) && is_like_result(expression.types.result) &&
         std::ranges::all_of(expression.types.sources, is_like_result);
}

/// Leaves it to the compiler to evaluate the expression for each set of input bits.
std::string truth_table(const Expression& expression) {
  const std::string value = replace_names(expression.value, [&](const std::string& name, char) {
    const auto source = std::ranges::find(expression.names, name) - expression.names.begin();
    return strformat("inputs[{}]", contains(expression.names, name) ? source : 3);
  });
  return strformat("truth_table([](InputBits inputs) {{ return {}; }})", value);
}

/// Makes the compiler name the row in its messages.
std::string line_directive(const Record& record) {
  const size_t colon = record.place.rfind(':');
  return strformat("\n#line {} {}\n", record.place.substr(colon + 1),
                   quote(record.place.substr(0, colon)));
}

}  // namespace

Operations::Operations(const Tables& tables, const Forms& forms) {
  for (size_t index = 0; index < tables.rows.size(); ++index) {
    const Row& row = tables.rows[index];
    if (row.operation.text.empty()) row.record.fail("say what it does, after '=' or '=>'");
    constants_.add(line_directive(row.record) +
                   (row.operation.is_expression ? add_expression(row, forms.operand_types[index])
                                                : action_constant(row.operation.text)));
  }
}

std::string Operations::add_expression(const Row& row, const OperandTypes& declared) {
  const Expression expression(row, declared);
  const std::string body = function_body(expression, row.record);
  const auto [entry, added] = function_numbers_.try_emplace(body, function_numbers_.size());
  if (added) {
    foldings_.add(folding_of(expression, row.record));
    functions_ +=
        strformat("// {}\nstruct Expression{} {}", row.record.keyword(), entry->second, body);
  }
  const auto constant = [&](const std::string& name) {
    return name.empty() ? "DataType{}" : type_named(name, row.record).constant();
  };
  Words sources;
  for (const std::string& name : expression.types.sources) sources.push_back(constant(name));
  Words arguments{std::to_string(entry->second), constant(expression.types.result),
                  braced(join(sources, ","))};
  arguments.insert(arguments.end(), expression.qualifiers.begin(), expression.qualifiers.end());
  if (is_bitwise(expression, row.record)) arguments.push_back(truth_table(expression));
  return strformat("compute({})", join(arguments, ","));
}

std::string Operations::expressions() const {
  Array steps("ExpressionSteps", "kSteps");
  while (steps.size() < function_numbers_.size()) {
    steps.add(strformat("steps_for<Expression{}>()", steps.size()));
  }
  return functions_ + steps.definition();
}

std::string spelling_arrays(const Tables& tables) {
  Array starts("uint16_t", "kRowTextStarts");
  std::map<std::string, size_t> start_of;
  std::string texts;
  size_t size = 0;
  for (const Row& row : tables.rows) {
    const auto [entry, added] = start_of.try_emplace(row.operation.text, size);
    starts.add(std::to_string(entry->second));
    if (!added) continue;
    texts += quote(row.operation.text + "\\0") + '\n';
    size += row.operation.text.size() + 1;
  }
  Array fields("std::string_view", "kFieldNames");
  for (const std::string& name : tables.vocabulary.fields) fields.add(quote(name));
  return strformat("constexpr char kRowTexts[] =\n{};\n{}{}", texts, starts.definition(),
                   fields.definition());
}

}  // namespace wavesmith::isagen
