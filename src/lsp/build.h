// Assembles a source from the editor's buffers, bad lines and all.
//
// The assembler makes no object from a source with an error, and without one nothing can be
// checked. So the lines that it refuses are set aside, and the rest is assembled again.
#pragma once

#include <map>
#include <set>
#include <span>
#include <stop_token>
#include <string>

#include "lsp/project.h"

namespace wavesmith::lsp {

/// All that another thread needs.
struct Job {
  SharedText source;
  Flags flags;
  Files files;
};

/// By path.
using Texts = std::map<std::string, SharedText>;

class Build {
 public:
  explicit Build(Job job);
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;

  const Job& job() const { return job_; }

  /// These two read the files without the lines that are set aside.
  const assemble::Options& options() const { return job_.flags.assembly; }
  InputFile source() const { return without_bad_lines(*job_.source); }

  /// Sets aside the lines of the errors. False if another attempt is of no use.
  bool set_aside(std::span<const Diagnostic> diagnostics);

  bool is_whole() const { return replacements_.empty(); }
  bool is_set_aside(const Remark& place) const;

  /// False once something other than an instruction is set aside, which other lines may need.
  bool lacks_only_instructions() const { return lacks_only_instructions_; }

  /// The file of a message; null if it is none that was read.
  SharedText text_of(const Remark& place) const;

  const Texts& texts() const { return texts_; }

  /// Every path that was tried, whether or not there was a file.
  const std::set<std::string>& sought() const { return sought_; }

 private:
  /// What stands in place of a line's statement, by the line's number.
  using Replacements = std::map<uint32_t, std::string_view>;

  std::optional<InputFile> open(const std::string& path);
  InputFile without_bad_lines(const Text& text) const;
  bool set_aside(const Text& text, uint32_t line, const Replacements& earlier);

  Job job_;
  Texts texts_;
  std::set<std::string> sought_;
  std::map<std::string, Replacements> replacements_;
  unsigned attempts_ = 0;
  bool lacks_only_instructions_ = true;
};

}  // namespace wavesmith::lsp
