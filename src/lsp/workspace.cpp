#include "lsp/workspace.h"

#include <algorithm>

namespace wavesmith::lsp {
namespace {

using namespace std::chrono_literals;

/// Up to this size, a source is traced at once and a hover waits a moment for that. A larger one is
/// traced after its findings, which then have the processor to themselves.
constexpr size_t kSmallSource = size_t{64} << 10;
constexpr Clock::duration kPatienceAfterEdit = 100ms;
constexpr Clock::duration kPatienceAfterFindings = 1s;

std::string findings_key(const std::string& path) { return "findings " + path; }
std::string trace_key(const std::string& path) { return "trace " + path; }

/// The library reports bad input in its results, so this is for a lack of memory.
Findings findings_or_failure(const Job& job, const std::stop_token& stop) {
  try {
    return find_faults(job, stop);
  } catch (const std::exception& error) {
    return {.list = {{.place = {job.source, job.source->statement(0)},
                      .rule = "assembly",
                      .message = strformat("the source could not be checked: {}", error.what())}},
            .texts = {{job.source->path(), job.source}}};
  }
}

template <typename Work>
auto result_or_nothing(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception&) {
    return {};  // The findings report the same failure.
  }
}

}  // namespace

/// The file itself, or else a source that has read it, or else one that is expected to.
Workspace::Sources::const_iterator Workspace::source_of(const std::string& path) const {
  if (const auto own = sources_.find(path); own != sources_.end()) return own;
  const auto reader = std::ranges::find_if(
      sources_, [&](const auto& each) { return each.second.findings->texts.contains(path); });
  const auto includer = includers_.find(path);
  return reader != sources_.end() || includer == includers_.end() ? reader
                                                                  : sources_.find(includer->second);
}

void Workspace::invalidate(const std::string& path, Source& source) {
  source.is_stale = true;
  source.has_findings = source.has_trace = false;
  background_.cancel(findings_key(path));
  background_.cancel(trace_key(path));
}

void Workspace::touch(const std::string& path) {
  for (auto& [root, source] : sources_) {
    // What a run in progress reads is not yet known.
    if (root == path || !source.has_findings || source.findings->sought.contains(path)) {
      invalidate(root, source);
    }
  }
}

void Workspace::set_text(const SharedText& text) {
  const bool is_new = !project.files.buffers().contains(text->path());
  project.files.set_buffer(text);
  touch(text->path());
  if (is_new && source_of(text->path()) == sources_.end()) {
    if (const SharedText includer = project.find_includer(text)) {
      includers_[text->path()] = includer->path();
    }
  }
  assign_sources();
}

void Workspace::close(const std::string& path) {
  project.files.close_buffer(path);
  includers_.erase(path);
  if (const auto source = sources_.find(path); source != sources_.end()) {
    // Its includes that stay open still need it.
    for (const auto& [read, text] : source->second.findings->texts) {
      if (project.files.buffers().contains(read)) includers_[read] = path;
    }
  }
  changed_.insert(path);
  touch(path);
  assign_sources();
}

void Workspace::refresh() {
  for (auto& [path, source] : sources_) invalidate(path, source);
}

void Workspace::drop(const std::string& path) {
  Source& source = sources_.at(path);
  invalidate(path, source);
  for (const auto& [read, text] : source.findings->texts) changed_.insert(read);
  sources_.erase(path);
}

/// Gives each open document a source, and drops the sources that none needs.
void Workspace::assign_sources() {
  const auto& buffers = project.files.buffers();
  std::vector<std::string> unwanted;
  for (const auto& [path, source] : sources_) {
    const auto is_its_include = [&root = path](const auto& each) { return each.second == root; };
    if (!buffers.contains(path) && std::ranges::none_of(includers_, is_its_include)) {
      unwanted.push_back(path);
    }
  }
  for (const std::string& path : unwanted) drop(path);
  for (const auto& [path, text] : buffers) {
    if (source_of(path) != sources_.end()) continue;
    const auto includer = includers_.find(path);
    sources_.try_emplace(includer == includers_.end() ? path : includer->second);
  }
}

Job Workspace::job_for(const SharedText& source) {
  return {source, project.flags_of(*source), project.files.snapshot()};
}

void Workspace::start_trace(const Job& job) {
  const std::string& path = job.source->path();
  background_.submit(trace_key(path), [this, job, path](const std::stop_token& stop) {
    auto trace = std::make_shared<Trace>(result_or_nothing([&] { return make_trace(job, stop); }));
    return [this, path, trace] {
      Source& source = sources_.at(path);
      source.trace = trace;
      source.has_trace = true;
    };
  });
}

void Workspace::start(const std::string& path, Source& source) {
  const SharedText text = project.files.find(path);
  const Job job = job_for(text ? text : std::make_shared<Text>(path, ""));
  size_t size = job.source->contents().size();
  for (const auto& [read, included] : source.findings->texts) {
    if (read != path) size += included->contents().size();
  }
  const bool is_small = size <= kSmallSource;
  source.is_stale = false;
  source.patience = Clock::now() + (is_small ? kPatienceAfterEdit : 0s);
  background_.submit(findings_key(path), [this, job, is_small](const std::stop_token& stop) {
    auto findings = std::make_shared<Findings>(findings_or_failure(job, stop));
    return [this, job, is_small, findings] {
      if (!is_small) start_trace(job);
      take_findings(job.source->path(), findings);
    };
  });
  if (is_small) start_trace(job);
}

void Workspace::take_findings(const std::string& path, std::shared_ptr<const Findings> findings) {
  Source& source = sources_.at(path);
  for (const auto& [read, text] : source.findings->texts) changed_.insert(read);
  source.findings = std::move(findings);
  source.has_findings = true;
  source.patience = Clock::now() + kPatienceAfterFindings;
  for (const auto& [read, text] : source.findings->texts) {
    changed_.insert(read);
    if (read != path && sources_.contains(read)) drop(read);
  }
  // An include in a branch that is not taken is left to itself.
  std::erase_if(includers_, [&](const auto& each) {
    return each.second == path && !source.findings->texts.contains(each.first);
  });
  assign_sources();
}

std::set<std::string> Workspace::advance() {
  background_.deliver();
  for (auto& [path, source] : sources_) {
    if (source.is_stale) start(path, source);
  }
  // A file that several sources read is announced once, when all of them are done.
  std::set<std::string> ready;
  std::erase_if(changed_, [&](const std::string& path) {
    const bool is_pending = std::ranges::any_of(sources_, [&](const auto& each) {
      return !each.second.has_findings &&
             (each.first == path || each.second.findings->texts.contains(path));
    });
    return !is_pending && ready.insert(path).second;
  });
  return ready;
}

bool Workspace::is_busy() const {
  return std::ranges::any_of(sources_, [](const auto& each) {
    return !each.second.has_findings || !each.second.has_trace;
  });
}

std::vector<const Finding*> Workspace::findings_in(const std::string& path) const {
  std::vector<const Finding*> found;
  std::set<std::pair<Range, std::string_view>> seen;
  for (const auto& [root, source] : sources_) {
    // A source that is not open is checked only for the sake of its open includes.
    const auto& buffers = project.files.buffers();
    if (!source.has_findings || (!buffers.contains(root) && !buffers.contains(path))) continue;
    for (const Finding& finding : source.findings->list) {
      if (finding.place.text->path() == path &&
          seen.emplace(finding.place.range, finding.message).second) {
        found.push_back(&finding);
      }
    }
  }
  return found;
}

View Workspace::view_of(const std::string& path) {
  const auto& [root, source] = *source_of(path);
  View view{.text = project.files.find(path), .trace = source.trace};
  const SharedText found = project.files.find(root);
  const SharedText text = found ? found : view.text;
  view.unit = project.unit_of(text);
  // A macro may have made the name of an include.
  for (const auto& [read, old_text] : source.findings->texts) {
    const bool is_binary = old_text->contents().find('\0') != std::string_view::npos;
    const SharedText included = is_binary ? nullptr : project.files.find(read);
    if (included && source.has_findings && std::ranges::count(view.unit, included) == 0) {
      view.unit.push_back(included);
    }
  }
  if (std::ranges::count(view.unit, view.text) == 0) view.unit.push_back(view.text);
  if (source.has_trace) view.target = source.trace->target;
  if (!view.target) view.target = stated_target(project.flags_of(*text), view.unit);
  if (!view.target) view.target = source.trace->target;
  return view;
}

bool Workspace::has_findings(const std::string& path) const {
  return source_of(path)->second.has_findings;
}

bool Workspace::has_trace(const std::string& path) const {
  return source_of(path)->second.has_trace;
}

Clock::time_point Workspace::patience(const std::string& path) const {
  return source_of(path)->second.patience;
}

void Workspace::fix_all(const std::string& path,
                        const std::function<void(std::optional<Fix>)>& take) {
  const auto& [root, source] = *source_of(path);
  if (root != path || !source.findings->has_assembled) return take(std::nullopt);
  background_.submit(strformat("fix {}", ++fixes_started_),
                     [job = job_for(project.files.find(path)), take](const std::stop_token&) {
                       return [take, fix = result_or_nothing([&] { return lsp::fix_all(job); })] {
                         take(fix);
                       };
                     });
}

}  // namespace wavesmith::lsp
