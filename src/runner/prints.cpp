#include "runner/prints.h"

#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::runner {
namespace {

constexpr std::string_view kMarker = "wavesmith: print ";
constexpr size_t kNone = std::string_view::npos;

/// The expansions of a macro may each have other registers for a name.
void add_at(const CodeMap::Code& code, bool is_after, std::string_view place,
            std::string_view request, const RegisterNames& names, execute::Prints& prints) {
  const std::string heading =
      strformat("{} {}", is_after ? "after" : "at", printable(abbreviated(place)));
  for (const CodeRange& range : code.ranges) {
    const uint64_t address = is_after ? range.end - 1 : range.begin;
    (is_after ? prints.after : prints.before)
        .emplace(is_after ? range.end : range.begin,
                 std::make_shared<const execute::Print>(names.print_of(heading, request, address)));
  }
}

struct SplitLine {
  bool has_statement = false;
  std::string_view request;  ///< What follows the marker, if its comment has one.
};

SplitLine split(std::string_view line) {
  line = trimmed(line);
  const size_t comment =
      line.starts_with("# ") ? 0 : std::min({line.find("//"), line.find("/*"), line.find(';')});
  const size_t marker = line.find(kMarker, comment);
  SplitLine parts{.has_statement = !line.empty() && comment != 0};
  if (marker == kNone) return parts;
  const std::string_view rest = line.substr(marker + kMarker.size());
  parts.request = rest.substr(
      0, std::min({rest.find("*/"), rest.find("//"), rest.find(';'), rest.find("wavesmith:")}));
  return parts;
}

class CommentReader {
 public:
  CommentReader(std::string_view file, const CodeMap& code, const RegisterNames& names,
                execute::Prints& prints)
      : file_(file), code_(code), names_(names), prints_(prints) {}

  void read(uint32_t number, std::string_view line) {
    const auto [has_statement, request] = split(line);
    if (has_statement) {
      place_those_above(number);
      last_statement_ = number;
    }
    if (request.empty()) return;
    if (!has_statement) return above_.push_back({number, request});
    const CodeMap::Code code = code_.code_of({number, file_});
    add({number, request}, code, code.is_statement);
  }

  /// A comment on a line of its own stands before the instructions of the next statement. If that
  /// has none, it goes with the statement before it.
  void place_those_above(uint32_t next_statement) {
    if (above_.empty()) return;
    CodeMap::Code code = code_.code_of({next_statement, file_});
    const bool is_before = code.is_statement;
    if (!is_before) code = code_.code_of({last_statement_, file_});
    for (const Comment& comment : above_) add(comment, code, !is_before && code.is_statement);
    above_.clear();
  }

 private:
  struct Comment {
    uint32_t line;
    std::string_view request;
  };

  /// Code that is never assembled may be for another processor, so its comments are not read.
  void add(const Comment& comment, const CodeMap::Code& code, bool is_after) {
    if (code.ranges.empty()) return;
    const std::string place = strformat("{}:{}", file_, comment.line);
    try {
      add_at(code, is_after, place, comment.request, names_, prints_);
    } catch (const Error& error) {
      fail("{}: {}", printable(place), error.what());
    }
  }

  std::string_view file_;
  const CodeMap& code_;
  const RegisterNames& names_;
  execute::Prints& prints_;
  uint32_t last_statement_ = 0;
  std::vector<Comment> above_;  ///< Those on lines of their own, since that statement.
};

}  // namespace

void add_print(std::string_view request, const CodeMap& code, const RegisterNames& names,
               execute::Prints& prints) {
  const size_t equals = request.rfind('=');
  if (equals == kNone) {
    fail("cannot print '{}': expected a location and registers, such as .Lloop=v0:f32,exec",
         printable(abbreviated(request)));
  }
  const std::string_view place = trimmed(request.substr(0, equals));
  const CodeMap::Code found = code.place_named(place);
  const bool is_bare_line = found.is_statement && place.find(':') == kNone;
  add_at(found, found.is_statement, strformat("{}{}", is_bare_line ? "line " : "", place),
         request.substr(equals + 1), names, prints);
}

bool has_print_comments(const InputFile& source) { return source.text().find(kMarker) != kNone; }

void add_print_comments(const InputFile& source, const CodeMap& code, const RegisterNames& names,
                        execute::Prints& prints) {
  CommentReader reader(source.name(), code, names, prints);
  uint32_t number = 0;
  for (std::string_view rest = source.text(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    reader.read(++number, line);
  }
  reader.place_those_above(number + 1);
}

}  // namespace wavesmith::runner
