// Findings as text for people, and as JSON.
#pragma once

#include "check/check.h"

namespace wavesmith::check {

/// Where a code object came from.
struct Origin {
  std::string file;
  std::string member;  ///< Such as "bundle 3, gfx90a"; empty if the file is just that object.
};

inline constexpr std::string_view kCauseNote = "the earlier instruction is here";

/// "certain", "possible", "llvm" or "needless".
std::string_view basis_name(Basis basis);

/// "amd" or "llvm". Throws Error.
Standard standard_named(std::string_view name);

/// The number of characters in UTF-8 text.
uint32_t count_characters(std::string_view text);

/// The message with its remedy.
std::string full_message(const Fault& fault);

/// In a compiler's format: the victim, then notes for its macro trail and the cause.
std::string fault_text(const Origin& origin, const Fault& fault);

/// Formats all the faults. For each rule and function it shows the first few warnings, and counts
/// the rest.
std::string faults_text(const Origin& origin, std::span<const Fault> faults);

/// One object on one line.
std::string fault_json(const Origin& origin, const Fault& fault);

/// An error or warning of the assembler, under the rule "assembly".
Fault assembly_fault(const Diagnostic& diagnostic);

}  // namespace wavesmith::check
