// The open documents, the sources that they belong to, and the work in the background that keeps
// each source's findings and trace up to date.
//
// An included file is checked as part of its source, where it has a processor and its macros.
#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>

#include "lsp/background.h"
#include "lsp/findings.h"
#include "lsp/view.h"

namespace wavesmith::lsp {

using Clock = std::chrono::steady_clock;

class Workspace {
 public:
  Workspace(Project project, std::function<void()> wake)
      : project(std::move(project)), background_(std::move(wake)) {}

  /// Opens a document, or gives it a new text.
  void set_text(const SharedText& text);
  void close(const std::string& path);

  /// After a change of settings, or of files on disk.
  void refresh();

  /// Takes in what has been finished, and starts what the changes so far call for. Returns the
  /// files whose findings are new.
  std::set<std::string> advance();

  bool is_busy() const;

  /// Those of this file, from every source that is up to date.
  std::vector<const Finding*> findings_in(const std::string& path) const;

  // These four take the path of an open document.

  View view_of(const std::string& path);
  bool has_findings(const std::string& path) const;
  bool has_trace(const std::string& path) const;

  /// Until when a hover may wait for the trace, which makes it more complete.
  Clock::time_point patience(const std::string& path) const;

  /// Calls `take` from a later `advance`.
  void fix_all(const std::string& path, const std::function<void(std::optional<Fix>)>& take);

  Project project;

 private:
  struct Source {
    bool is_stale = true;
    bool has_findings = false;  ///< These two say whether the next two are of the present texts.
    bool has_trace = false;
    std::shared_ptr<const Findings> findings = std::make_shared<Findings>();
    std::shared_ptr<const Trace> trace = std::make_shared<Trace>();
    Clock::time_point patience;
  };
  using Sources = std::map<std::string, Source>;

  Sources::const_iterator source_of(const std::string& path) const;
  void invalidate(const std::string& path, Source& source);
  void touch(const std::string& path);
  void drop(const std::string& path);
  void assign_sources();
  Job job_for(const SharedText& source);
  void start(const std::string& path, Source& source);
  void start_trace(const Job& job);
  void take_findings(const std::string& path, std::shared_ptr<const Findings> findings);

  Sources sources_;
  std::map<std::string, std::string> includers_;  ///< For open includes, a source that names each.
  std::set<std::string> changed_;
  uint64_t fixes_started_ = 0;
  Background background_;
};

}  // namespace wavesmith::lsp
