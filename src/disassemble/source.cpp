// The plain source leaves addresses and the global offset table to the linker. Only if that gives
// another file, as it can when another linker made the first, are they spelt out.
#include "disassemble/source.h"

#include "disassemble/link_hints.h"
#include "disassemble/rebuild.h"
#include "disassemble/source_writer.h"
#include "support/format.h"

namespace wavesmith::disassemble {
namespace {

Source finished(Draft draft, const std::string& ending, const Proof& proof) {
  draft.text += ending + hints_text(proof.hints);
  return {std::move(draft.text), proof.fault.value_or("")};
}

/// Nothing unless the draft rebuilds the file with this ending.
std::optional<Source> try_ending(const Program& program, const Draft& draft,
                                 const std::string& ending) {
  const Proof proof = prove(program, draft, ending);
  if (proof.fault) return std::nullopt;
  return finished(draft, ending, proof);
}

}  // namespace

Source make_source(const Program& program, const SourceOptions& options) {
  const auto write = [&](Got got) {
    return write_source(Outline(program, {options.wanted, options.keep_debug, options.portable, got,
                                          options.threads}),
                        options.threads);
  };
  Draft plain = write(Got::Generated);
  if (options.wanted) return {std::move(plain.text)};
  const Proof proof = prove(program, plain, {});
  if (!proof.fault) return finished(std::move(plain), {}, proof);

  if (program.is_linked()) {
    const std::string pins = pinned_addresses(program);
    if (auto pinned = try_ending(program, plain, pins)) return std::move(*pinned);
    if (program.object().find_section(".got") != nullptr) {
      const Draft with_got = write(Got::Data);
      for (const std::string& ending : {std::string(), pins}) {
        if (auto spelt = try_ending(program, with_got, ending)) return std::move(*spelt);
      }
    }
  }
  plain.text.insert(
      0, strformat("; caution: this does not rebuild the file exactly: {}\n", *proof.fault));
  return finished(std::move(plain), {}, proof);
}

}  // namespace wavesmith::disassemble
