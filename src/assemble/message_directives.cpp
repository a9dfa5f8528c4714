// Directives by which the source talks to its reader, or ends itself.
#include "assemble/assembler.h"
#include "assemble/directives.h"

namespace wavesmith::assemble {
namespace {

std::string take_message(Cursor& cursor, std::string_view fallback) {
  return std::string(cursor.at_end() ? fallback : cursor.take_quoted());
}

}  // namespace

void install_message_directives(Assembler& as) {
  const auto add = [&as](std::string_view name, Handler handler) {
    as.add_directive(name, std::move(handler), Echo::ByHandler);
  };
  for (const char* name : {".error", ".err"}) {
    add(name, [](Cursor& c) { throw Error(take_message(c, "the source reports an error")); });
  }
  add(".warning", [&as](Cursor& c) {
    as.reporter().warn(as.statement(), take_message(c, "the source gives a warning"));
  });
  add(".print", [&as](Cursor& c) { as.print(std::string(c.take_quoted()) + '\n'); });
  add(".abort", [&as](Cursor& c) {
    throw FatalError(as.statement(), strformat("the source stops here: {}", c.take_rest()));
  });
  add(".end", [&as](Cursor& c) {
    c.expect_end();
    as.input().stop();
  });
  add(".line", [](Cursor& c) { c.take_rest(); });
}

}  // namespace wavesmith::assemble
