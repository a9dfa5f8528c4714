#include "lsp/index.h"

#include <algorithm>

#include "help/page.h"
#include "isa/named_value.h"
#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

struct BlockWords {
  BlockKind kind;
  std::string_view opener;
  std::string_view closer;
};

/// Every directive that starts with ".if" opens a conditional too.
constexpr BlockWords kBlocks[] = {
    {BlockKind::Macro, ".macro", ".endm"},
    {BlockKind::Macro, ".macro", ".endmacro"},
    {BlockKind::Function, ".function", ".end_function"},
    {BlockKind::Repeat, ".rept", ".endr"},
    {BlockKind::Repeat, ".rep", ".endr"},
    {BlockKind::Repeat, ".irp", ".endr"},
    {BlockKind::Repeat, ".irpc", ".endr"},
    {BlockKind::Conditional, ".if", ".endif"},
    {BlockKind::Descriptor, ".amdhsa_kernel", ".end_amdhsa_kernel"},
    {BlockKind::KernelCode, ".amd_kernel_code_t", ".end_amd_kernel_code_t"},
    {BlockKind::Metadata, ".amdgpu_metadata", ".end_amdgpu_metadata"},
    {BlockKind::Metadata, ".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"},
    {BlockKind::Metadata, ".amd_amdgpu_hsa_metadata", ".end_amd_amdgpu_hsa_metadata"},
};

/// What the words after a directive are.
enum class Operands : uint8_t { Expressions, AllDefine, Parameters, Keywords, Strings, Path };

struct DirectiveSyntax {
  std::string_view name;
  Definition first = Definition::None;  ///< What its first word defines.
  Operands rest = Operands::Expressions;
};

constexpr DirectiveSyntax kSyntaxes[] = {
    {".set", Definition::Constant},
    {".equ", Definition::Constant},
    {".equiv", Definition::Constant},
    {".comm", Definition::Object},
    {".lcomm", Definition::Object},
    {".amdgpu_lds", Definition::Object},
    {".macro", Definition::Macro, Operands::Parameters},
    {".irp", Definition::Parameter},
    {".irpc", Definition::Parameter},
    {".function", Definition::Function, Operands::Keywords},
    {".vgpr", Definition::Register, Operands::AllDefine},
    {".sgpr", Definition::Register, Operands::AllDefine},
    {".agpr", Definition::Register, Operands::AllDefine},
    {".argument", Definition::Register, Operands::Keywords},
    {".lds", Definition::Storage},
    {".frame_object", Definition::Storage},
    {".incoming_argument", Definition::Storage},
    {".outgoing_argument", Definition::Storage},
    {"#define", Definition::CMacro},
    {".include", Definition::None, Operands::Path},
    {".incbin", Definition::None, Operands::Path},
    {"#include", Definition::None, Operands::Path},
    {".section", Definition::None, Operands::Strings},
    {".pushsection", Definition::None, Operands::Strings},
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_register_file(std::string_view word) {
  return is_one_of(word, {"v", "s", "a", "acc", "ttmp"});
}

class Lexer {
 public:
  explicit Lexer(Index& index)
      : index_(index),
        is_c_source_(index.text.path().ends_with(".S") || index.text.path().ends_with(".h")) {}

  void read_line(uint32_t number) {
    number_ = number;
    line_ = index_.text.line(number);
    at_ = index_.text.first_column(number);
    start_statement();
    if (is_in_comment_) read_block_comment(at_);
    while (at_ < line_.size()) read_token();
    if (closes_ != kNone) close_blocks();
  }

 private:
  char peek(size_t at) const { return at < line_.size() ? line_[at] : '\n'; }

  size_t skip_blanks(size_t at) const {
    while (peek(at) == ' ' || peek(at) == '\t') ++at;
    return at;
  }

  size_t word_end(size_t at) const {
    while (continues_identifier(peek(at))) ++at;
    return at;
  }

  bool is_label_mark(size_t at) const { return peek(at) == ':' && peek(at + 1) != ':'; }
  bool is_assignment(size_t at) const { return peek(at) == '=' && peek(at + 1) != '='; }

  bool is_within(BlockKind kind) const {
    return data_block_ != kNone && index_.blocks[data_block_].kind == kind;
  }

  void start_statement() {
    has_head_ = quotes_group_ = false;
    syntax_ = {};
    value_kind_ = TokenKind::Name;
    words_ = 0;
    depth_ = 0;
    previous_ = ' ';
  }

  /// Adds the token, and goes on after it.
  void add(TokenKind kind, size_t start, size_t end, Definition defines = Definition::None) {
    at_ = end;
    if (start == end) return;
    const auto number = static_cast<uint32_t>(index_.tokens.size());
    index_.tokens.push_back({number_, static_cast<uint32_t>(start),
                             static_cast<uint32_t>(end - start), block_, kind, defines});
    if (kind == TokenKind::Path) index_.paths.push_back(number);
    if (defines == Definition::None) return;
    index_.definitions.push_back(number);
    if (defines == Definition::Parameter && block_ != kNone) {
      index_.blocks[block_].parameters.emplace(line_.substr(start, end - start), number);
    }
  }

  void read_token() {
    const char c = line_[at_];
    if (c == ' ' || c == '\t') {
      ++at_;
    } else if (starts_identifier(c) || c == '$') {
      read_word();
      previous_ = 'a';
    } else if (is_digit(c)) {
      read_number();
      previous_ = 'a';
    } else if (c == ';' || (c == '/' && peek(at_ + 1) == '/')) {
      add(TokenKind::Comment, at_, line_.size());
    } else if (c == '/' && peek(at_ + 1) == '*') {
      read_block_comment(at_ + 2);
    } else if (c == '#' && (!has_head_ || is_within(BlockKind::Metadata))) {
      read_hash();
    } else if ((c == '"' && !quotes_group_) || (c == '<' && syntax_.rest == Operands::Path)) {
      read_string(c == '"' ? '"' : '>');
    } else if (c == '\\') {
      read_pasted(at_);
    } else {
      read_mark(c);
    }
  }

  void read_mark(char c) {
    if (c == ':' && peek(at_ + 1) == ':') {  // The second half of a dual instruction.
      at_ += 2;
      return start_statement();
    }
    if (c == '\'' && peek(at_ + 2) == '\'') return add(TokenKind::Number, at_, at_ + 3);
    depth_ += int{c == '[' || c == '('} - int{c == ']' || c == ')'};
    has_head_ |= c != ':';
    previous_ = c;
    ++at_;
  }

  void read_block_comment(size_t from) {
    const size_t end = line_.find("*/", from);
    is_in_comment_ = end == line_.npos;
    add(TokenKind::Comment, at_, is_in_comment_ ? line_.size() : end + 2);
  }

  void read_hash() {
    const size_t start = is_c_source_ ? skip_blanks(at_ + 1) : at_ + 1;
    const std::string_view word = line_.substr(start, word_end(start) - start);
    if (!is_one_of(word, {"define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else",
                          "endif", "pragma"})) {
      return add(TokenKind::Comment, at_, line_.size());
    }
    choose_syntax("#" + std::string(word));
    add(TokenKind::Head, at_, start + word.size());
  }

  void read_number() {
    const size_t end = word_end(at_);
    const std::string_view word = line_.substr(at_, end - at_);
    const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
    if (digits == word.size() && !has_head_ && is_label_mark(end) && data_block_ == kNone) {
      return add(TokenKind::NumericLabel, at_, end, Definition::Label);
    }
    const bool is_label = is_one_of(word.substr(digits), {"b", "f"});
    add(is_label ? TokenKind::NumericLabel : TokenKind::Number, at_, end);
  }

  /// A parameter is replaced within a string too.
  void read_string(char closer) {
    size_t end = at_ + 1;
    while (end < line_.size() && line_[end] != closer) end += line_[end] == '\\' ? 2 : 1;
    end = std::min(end, line_.size());
    const size_t after = std::min(end + 1, line_.size());
    if (syntax_.rest == Operands::Path) {
      add(TokenKind::Path, at_ + 1, end);
    } else if (!has_head_ && is_label_mark(after) && data_block_ == kNone) {
      add(TokenKind::Name, at_ + 1, end, Definition::Label);
    } else if (value_kind_ == TokenKind::MetadataName) {
      add(TokenKind::MetadataName, at_ + 1, end);
    } else {
      for (size_t at = at_; at < end && block_ != kNone; ++at) {
        if (line_[at] != '\\') continue;
        const size_t name_end = word_end(at + 1);
        if (index_.parameter(block_, line_.substr(at + 1, name_end - at - 1)) == nullptr) continue;
        add(TokenKind::String, at_, at + 1);
        add(TokenKind::Parameter, at + 1, name_end);
      }
      add(TokenKind::String, at_, after);
    }
    at_ = after;
  }

  /// A word with parameters, `\@`, `\+` or `\()` in it.
  void read_pasted(size_t at) {
    while (peek(at) == '\\' || continues_identifier(peek(at))) {
      if (peek(at) != '\\') {
        add(TokenKind::Fragment, at, word_end(at));
      } else if (starts_identifier(peek(at + 1))) {
        add(TokenKind::Parameter, at + 1, word_end(at + 1));
      } else {
        at_ = at + (line_.substr(at, 3) == "\\()" ? 3 : 2);
      }
      at = at_;
    }
    has_head_ |= !is_label_mark(skip_blanks(at));
    previous_ = 'a';
    ++words_;
  }

  void read_word() {
    const size_t end = word_end(at_);
    const std::string_view word = line_.substr(at_, end - at_);
    const size_t next = skip_blanks(end);
    if (peek(end) == '\\' && end + 1 < line_.size()) return read_pasted(at_);
    if (is_alternate_ && index_.parameter(block_, word) != nullptr) {
      has_head_ |= !is_label_mark(next);
      ++words_;
      return add(TokenKind::Parameter, at_, end);
    }
    if (is_within(BlockKind::Metadata) && is_label_mark(end)) return read_key(word, end);
    if (has_head_) return read_operand(word, end, next);
    if (is_label_mark(next)) return add(TokenKind::Name, at_, end, Definition::Label);
    has_head_ = true;
    if (!is_assignment(next)) return read_head(word, end);
    if (is_within(BlockKind::KernelCode)) return add(TokenKind::Keyword, at_, end);
    add(TokenKind::Name, at_, end, word == "." ? Definition::None : Definition::Constant);
  }

  void read_key(std::string_view key, size_t end) {
    has_head_ = true;
    value_kind_ = TokenKind::Name;
    if (is_one_of(key, {".name", ".symbol", ".entry_point_symbol", "Name", "SymbolName"})) {
      value_kind_ = TokenKind::MetadataName;
    } else if (is_one_of(key, {".value_kind", ".value_type", ".type_name", ".address_space",
                               ".access", ".actual_access", ".language", "amdhsa.target"})) {
      value_kind_ = TokenKind::String;
    }
    add(TokenKind::Keyword, at_, end);
  }

  void read_head(std::string_view word, size_t end) {
    if (word[0] == '.') {
      const std::string name = help::lower_case(word);
      choose_syntax(name);
      open_or_close(name.starts_with(".if") ? ".if" : name);
      if (name == ".altmacro" || name == ".noaltmacro") is_alternate_ = name == ".altmacro";
    }
    quotes_group_ = word[0] != '.' && data_block_ == kNone;
    add(TokenKind::Head, at_, end);
  }

  void choose_syntax(std::string_view directive) {
    has_head_ = true;
    const auto* found = std::ranges::find(kSyntaxes, directive, &DirectiveSyntax::name);
    if (found != std::end(kSyntaxes)) syntax_ = *found;
  }

  void read_operand(std::string_view word, size_t end, size_t next) {
    const bool is_first = words_++ == 0;
    const bool starts_item = depth_ == 0 && (previous_ == ',' || previous_ == 'a');
    const bool defines = is_first || (syntax_.rest == Operands::AllDefine && starts_item);
    if (syntax_.first != Definition::None && defines) {
      const bool is_parameter = syntax_.first == Definition::Parameter;
      return add(is_parameter ? TokenKind::Parameter : TokenKind::Name, at_, end, syntax_.first);
    }
    if (syntax_.rest == Operands::Parameters && starts_item) {
      return add(TokenKind::Parameter, at_, end, Definition::Parameter);
    }
    const bool is_keyword = previous_ == '@' ||
                            (syntax_.rest == Operands::Keywords && starts_item) ||
                            (syntax_.rest == Operands::Parameters && previous_ == ':');
    add(is_keyword ? TokenKind::Keyword : kind_of_operand(word, next), at_, end);
  }

  TokenKind kind_of_operand(std::string_view word, size_t next) const {
    if (syntax_.rest == Operands::Strings) return TokenKind::String;
    if (value_kind_ != TokenKind::Name) return value_kind_;
    if (is_register_name(word) || (peek(next) == '[' && is_one_of(word, {"v", "s", "ttmp"}))) {
      return TokenKind::Register;
    }
    if (is_assignment(next) && depth_ == 0) return TokenKind::NamedArgument;
    const bool has_value = peek(next) == '(' || (is_label_mark(next) && depth_ == 0);
    return has_value && find_named(word) != nullptr ? TokenKind::Keyword : TokenKind::Name;
  }

  void open_or_close(std::string_view directive) {
    constexpr unsigned kDeepest = 200;  // Bounds every walk from a block to those around it.
    for (const auto& [kind, opener, closer] : kBlocks) {
      if (directive == closer) closes_ = index_.enclosing(block_, kind);
      if (directive != opener || nesting_ == kDeepest) continue;
      index_.blocks.push_back({kind, number_, index_.text.line_count() - 1,
                               static_cast<uint32_t>(index_.tokens.size()), block_});
      block_ = static_cast<uint32_t>(index_.blocks.size() - 1);
      if (kind >= BlockKind::Descriptor) data_block_ = block_;
      ++nesting_;
      return;
    }
  }

  /// Whatever was left open within a block ends with it.
  void close_blocks() {
    for (bool is_last = false; !is_last; --nesting_) {
      is_last = block_ == closes_;
      if (block_ == data_block_) data_block_ = kNone;
      index_.blocks[block_].last_line = number_;
      block_ = index_.blocks[block_].parent;
    }
    closes_ = kNone;
  }

  Index& index_;
  const bool is_c_source_;

  // From line to line.
  uint32_t block_ = kNone;
  uint32_t data_block_ = kNone;  ///< The descriptor or metadata that is open.
  unsigned nesting_ = 0;
  bool is_in_comment_ = false;
  bool is_alternate_ = false;

  // Within a line.
  uint32_t number_ = 0;
  std::string_view line_;
  size_t at_ = 0;
  uint32_t closes_ = kNone;

  // Within a statement.
  bool has_head_ = false;
  bool quotes_group_ = false;  ///< In a macro call, they only hold an argument together.
  DirectiveSyntax syntax_;
  TokenKind value_kind_ = TokenKind::Name;  ///< Of the words after a key of the metadata.
  unsigned words_ = 0;                      ///< After the head.
  int depth_ = 0;                           ///< Of brackets and parentheses.
  char previous_ = ' ';                     ///< The last mark, or 'a' after a word or a number.
};

}  // namespace

Index::Index(const Text& text) : text(text) {
  constexpr size_t kUsualBytesForEachToken = 6;
  tokens.reserve(text.contents().size() / kUsualBytesForEachToken);
  Lexer lexer(*this);
  for (uint32_t line = 0; line < text.line_count(); ++line) lexer.read_line(line);
}

bool Index::is_subscripted(const Token& token) const {
  const std::string_view line = text.line(token.line);
  const size_t next = line.find_first_not_of(" \t", token.column + token.size);
  return next != line.npos && line[next] == '[';
}

std::span<const Token> Index::on_line(uint32_t line) const {
  return std::ranges::equal_range(tokens, line, {}, &Token::line);
}

const Token* Index::token_at(Position position) const {
  const std::span<const Token> line = on_line(position.line);
  const auto after = std::ranges::upper_bound(line, position.column, {}, &Token::column);
  if (after != line.begin() && position.column <= after[-1].column + after[-1].size) {
    return &after[-1];
  }
  const bool is_on_backslash = after != line.end() && after->kind == TokenKind::Parameter &&
                               after->column == position.column + 1;
  return is_on_backslash ? &*after : nullptr;
}

const Token* Index::head_before(Position position) const {
  const Token* head = nullptr;
  for (const Token& token : on_line(position.line)) {
    if (token.column >= position.column) break;
    if (token.kind == TokenKind::Head) head = &token;
  }
  return head;
}

uint32_t Index::block_at(uint32_t line) const {
  const auto after = std::ranges::upper_bound(blocks, line, {}, &Block::first_line);
  uint32_t block = static_cast<uint32_t>(after - blocks.begin()) - 1;
  while (block != kNone && blocks[block].last_line < line) block = blocks[block].parent;
  return block;
}

uint32_t Index::enclosing(uint32_t block, BlockKind kind) const {
  while (block != kNone && blocks[block].kind != kind) block = blocks[block].parent;
  return block;
}

const Token* Index::parameter(uint32_t block, std::string_view name) const {
  for (; block != kNone; block = blocks[block].parent) {
    const auto found = blocks[block].parameters.find(name);
    if (found != blocks[block].parameters.end()) return &tokens[found->second];
  }
  return nullptr;
}

bool is_register_name(std::string_view word) {
  if (word.ends_with(".l") || word.ends_with(".h")) word.remove_suffix(2);
  size_t letters = word.size();
  while (letters > 0 && is_digit(word[letters - 1])) --letters;
  if (letters < word.size() && is_register_file(word.substr(0, letters))) return true;
  for (const NamedValue* named = word.empty() ? nullptr : find_named(word); named != nullptr;
       named = named->namesake()) {
    const NameGroup group = named->group;
    if (group == NameGroup::SpecialRegister || group == NameGroup::RegisterPair ||
        group == NameGroup::StatusRegister) {
      return true;
    }
  }
  return false;
}

}  // namespace wavesmith::lsp
