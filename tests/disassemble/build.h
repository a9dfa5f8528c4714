// Source text to the bytes of a code object, for tests that take binaries apart.
#pragma once

#include "assemble/assemble.h"
#include "elf/writer.h"
#include "link/linker.h"
#include "support/error.h"

namespace wavesmith {

enum class Stage : uint8_t { Relocatable, Linked };

/// A warning counts as an error. Throws Error.
inline Bytes build(std::string_view source, Stage stage = Stage::Linked) {
  assemble::Options options;
  options.warnings = assemble::Warnings::AreErrors;
  const assemble::Result result = assemble::assemble(InputFile::copy_of("test", source), options);
  if (!result.succeeded) fail("{}\n{}", result.diagnostics.at(0).message, source);
  const link::Input input{"test", &result.object};
  return stage == Stage::Linked ? link::link({&input, 1}) : elf::write_object(result.object);
}

inline std::string for_target(std::string_view target, std::string_view body) {
  return strformat(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n{}\n", target, body);
}

inline std::string kernel(std::string_view name, std::string_view code,
                          std::string_view fields = "") {
  return strformat(R"(
.text
.globl {0}
.p2align 8
.type {0}, @function
{0}:
{1}
  s_endpgm
.size {0}, .-{0}
.rodata
.p2align 6
.amdhsa_kernel {0}
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 41
  {2}
.end_amdhsa_kernel
.text
)",
                   name, code, fields);
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  if (text.find(from) == text.npos) fail("there is no '{}' in:\n{}", from, text);
  for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace wavesmith
