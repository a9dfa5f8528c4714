// Separates the findings that an edit introduced or made worse from those that were there before.
#pragma once

#include "check/output.h"
#include "check/source.h"
#include "object/container/walk.h"

namespace wavesmith::check {

/// A function's code, reduced to what a comparison needs. Only the name if it has no findings.
struct Fingerprint {
  std::string name;
  std::vector<uint64_t> offsets;       ///< Of each instruction, as in Place.
  std::vector<uint64_t> instructions;  ///< A hash of each one's bits.
  std::vector<uint64_t> opcodes;
};

/// The findings of a code object, with no reference to its bytes.
struct CheckedObject {
  Origin origin;
  std::string processor;
  std::string target;
  std::vector<Fault> faults;
  std::vector<Fingerprint>
      functions;  ///< One for each routine, or none if it is not to be compared.
};

enum class Fingerprints : bool { No, Yes };

/// Keeps the findings of the kernels that `selection` wants. Throws Error.
CheckedObject check_member(const std::string& file, const container::Member& member,
                           const container::Selection& selection, const Options& options,
                           Fingerprints fingerprints);

/// Moves the findings out of `outcome`, and adds fingerprints if the source assembled.
CheckedObject take_for_comparison(const std::string& file, SourceOutcome& outcome,
                                  const Options& options);

/// Drops each finding of `after` that `before` has at the same instructions and at least as bad.
/// Both must have been checked with Options::lists_every_place.
void keep_regressions(std::span<const CheckedObject> before, std::span<CheckedObject> after);

/// Drops the assembler warnings of `after` whose messages are in `before`.
void keep_new_warnings(std::span<const Diagnostic> before, std::vector<Diagnostic>& after);

}  // namespace wavesmith::check
