// The plain source leaves addresses and the global offset table to the linker. Only if that gives
// another file, as it can when another linker made the first, are they spelt out.
#include "disassemble/source.h"

#include "disassemble/rebuild.h"
#include "disassemble/source_writer.h"
#include "support/format.h"

namespace wavesmith::disassemble {

Source make_source(const Program& program, const SourceOptions& options) {
  const auto write = [&](Got got) {
    return write_source(
        Outline(program, {options.wanted, options.keep_debug, options.portable, got}),
        options.threads);
  };
  std::string text = write(Got::Generated);
  if (options.wanted) return {std::move(text)};
  const std::optional<std::string> fault = find_rebuild_fault(program, text);
  if (!fault) return {std::move(text)};

  if (program.is_linked()) {
    const std::string pins = pinned_addresses(program);
    std::string pinned = text + pins;
    if (!find_rebuild_fault(program, pinned)) return {std::move(pinned)};
    if (program.object().find_section(".got") != nullptr) {
      pinned = write(Got::Data) + pins;
      if (!find_rebuild_fault(program, pinned)) return {std::move(pinned)};
    }
  }
  return {strformat("; caution: this does not rebuild the file exactly: {}\n", *fault) + text,
          *fault};
}

}  // namespace wavesmith::disassemble
