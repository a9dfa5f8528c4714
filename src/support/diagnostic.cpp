#include "support/diagnostic.h"

#include <string_view>

#include "support/format.h"

namespace wavesmith {
namespace {

/// Source text must not be able to steer the terminal.
void append_printable(std::string& out, std::string_view text) {
  for (const char c : text) {
    const bool control = (static_cast<uint8_t>(c) < ' ' && c != '\t') || c == '\x7f';
    out += control ? '?' : c;
  }
}

void append_remark(std::string& out, const Remark& remark, std::string_view label) {
  append_printable(out, remark.file);
  if (remark.line != 0) out += strformat(":{}:{}", remark.line, remark.column);
  out += strformat(": {}: ", label);
  append_printable(out, remark.message);
  out += '\n';
  if (remark.excerpt.empty()) return;

  append_printable(out, remark.excerpt);
  out += '\n';
  for (const char c : std::string_view(remark.excerpt).substr(0, remark.caret)) {
    const bool continues_utf8 = (c & 0xc0) == 0x80;
    if (!continues_utf8) out += c == '\t' ? '\t' : ' ';
  }
  out += "^\n";
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  std::string out;
  append_remark(out, diagnostic, diagnostic.severity == Severity::Error ? "error" : "warning");
  for (const Remark& note : diagnostic.notes) append_remark(out, note, "note");
  return out;
}

}  // namespace wavesmith
