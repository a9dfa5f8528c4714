// The instructions that wait to be lowered, and the gaps that are left for them.
#pragma once

#include "assemble/assembler.h"
#include "assemble/functions/forecast.h"
#include "lower/routine.h"

namespace wavesmith::assemble::functions {

using lower::Index;
using lower::kNoIndex;

/// Instructions with no label or directive between them.
struct Run {
  uint64_t offset() const { return gap.fragment->offset; }
  uint32_t section() const { return gap.fragment->section; }

  Output::Gap gap;
  size_t listing_gap = 0;
  Target target;
  Index first_recorded = 0;

  /// Once the source has been read: in the recording, or in the routine that has taken them over.
  std::span<lower::Item> items;
  lower::Routine* routine = nullptr;
};

/// From the first byte of a function to its end.
struct Extent {
  Location start;
  Location end;
};

class Recording {
 public:
  Recording(Assembler& assembler, const Forecast& forecast) : as_(assembler), forecast_(forecast) {}

  /// At the current place.
  void add(lower::Item item);

  /// Drops the instructions from this run on, which belong to a function that never ended.
  void discard_from(size_t run);

  /// After the last line.
  void finish();

  std::span<Run> runs() { return runs_; }

  /// After a pass has changed the routine.
  void follow(lower::Routine& routine);

  /// With the size that each run has now.
  void lay_out();

  /// Fills the gaps.
  void emit();

  /// For the forecast.
  std::vector<uint64_t> run_ends() const;
  std::vector<RegisterCounts> generated_counts() const;

  std::vector<lower::FunctionDeclaration> declarations;
  std::vector<Extent> extents;  ///< For each declaration.

 private:
  bool continues_last_run() const;
  void open_run();
  void emit(const Run& run);

  Assembler& as_;
  const Forecast& forecast_;
  std::vector<Run> runs_;
  std::vector<lower::Item> items_;
};

}  // namespace wavesmith::assemble::functions
