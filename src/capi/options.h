// The options handle, which keeps each tool's own options ready for use.
#pragma once

#include <map>

#include "assemble/assemble.h"
#include "capi/result.h"
#include "check/check.h"
#include "disassemble/source.h"
#include "link/input_list.h"
#include "object/container/walk.h"

struct wavesmith_options : wavesmith::capi::Settable {
 public:
  void set(wavesmith_text_option which, const std::string& text);
  void set(wavesmith_number_option which, uint64_t number);
  void set(wavesmith_flag which, bool on);
  void define(std::string_view symbol, int64_t value);
  void set_include_callback(wavesmith_include_callback callback, void* context);

  /// Throws BadArgument if there is none.
  const wavesmith::Target& target() const;

  wavesmith::assemble::Options assembly;
  wavesmith::link::Options linking;
  wavesmith::link::Members members = wavesmith::link::Members::Needed;
  wavesmith::check::Options checking;
  wavesmith::container::WalkOptions walking{.threads = 1};
  wavesmith::disassemble::SourceOptions source;
  bool relocatable = false;
  bool preprocess_only = false;
  bool check = false;
  bool sarif = false;
  bool expand = false;
  bool listing = false;
  bool raw = false;
  bool brief = false;
  std::map<std::string, std::string> renamed;

 private:
  void settle();

  std::string target_id_;
  wavesmith_include_callback include_callback_ = nullptr;
  void* include_context_ = nullptr;
  unsigned dwarf_version_ = 0;
  bool warnings_are_errors_ = false;
  bool no_warnings_ = false;
  bool strip_debug_ = false;
  bool strip_all_ = false;
};

namespace wavesmith::capi {

using Options = wavesmith_options;

/// As the `run` of result.h, for a job that also takes the options: the defaults if they are null.
template <typename Job>
Result* run(const Options* options, const char* name, Job job) noexcept {
  return run(name, [&](Result& result) {
    if (options == nullptr) return job(Options(), result);
    options->throw_if_spoilt();
    job(*options, result);
  });
}

}  // namespace wavesmith::capi
