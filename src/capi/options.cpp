#include "capi/options.h"

#include <algorithm>
#include <new>

#include "check/output.h"
#include "runner/findings.h"

using namespace wavesmith;
using capi::BadArgument;
using capi::Settable;

struct wavesmith_include {
  const std::string& name;
  std::optional<InputFile> file;
  std::exception_ptr failure;  ///< Thrown once the callback has returned.

  template <typename Answer>
  void answer(Answer make_file) noexcept {
    try {
      file = make_file();
    } catch (...) {
      failure = std::current_exception();
    }
  }
};

namespace {

uint64_t within(uint64_t number, uint64_t least, uint64_t most, std::string_view what) {
  if (number < least || number > most) {
    fail("{} is from {} to {}, not {}", what, least, most, number);
  }
  return number;
}

assemble::IncludeReader ask_first(wavesmith_include_callback callback, void* context,
                                  const assemble::IncludeReader& otherwise) {
  return [=](const std::string& name) {
    if (name.find('\0') != std::string::npos) fail("a file's name cannot hold a NUL");
    wavesmith_include request{name};
    callback(context, name.c_str(), &request);
    if (request.failure) std::rethrow_exception(request.failure);
    return request.file || !otherwise ? request.file : otherwise(name);
  };
}

}  // namespace

void wavesmith_options::set(wavesmith_text_option which, const std::string& text) {
  switch (which) {
    case WAVESMITH_TARGET:
      target_id_ = text;
      walking.selection.targets = {Target::from_id(text).id()};
      break;
    case WAVESMITH_FEATURES:
      Target(processors().front()).apply_features(text);  // An unknown name is refused now.
      assembly.features += (assembly.features.empty() ? "" : ",") + text;
      break;
    case WAVESMITH_TRIPLE: {
      const unsigned version = assembly.format.version;
      assembly.format = object::Format::from_triple(text);
      assembly.format.version = version;
      assembly.triple_given = true;
      break;
    }
    case WAVESMITH_INCLUDE_DIRECTORY:
      assembly.c_preprocessor.directories.push_back(text.empty() ? "." : text);
      break;
    case WAVESMITH_DEBUG_DIRECTORY: assembly.debug_directory = text; break;
    case WAVESMITH_BUILD_ID: linking.build_id = link::BuildId::from_style(text); break;
    case WAVESMITH_REQUIRED_SYMBOL: linking.required.push_back(text); break;
    case WAVESMITH_ENTRY: linking.entry = text; break;
    case WAVESMITH_ALLOW_RULE: runner::allow(checking, text); break;
    case WAVESMITH_KERNEL: walking.selection.kernels.push_back(text); break;
    case WAVESMITH_LANGUAGE: assembly.language = assemble::language_named(text); break;
    case WAVESMITH_DEFINE_MACRO: assembly.c_preprocessor.define(text); break;
    case WAVESMITH_UNDEFINE_MACRO: assembly.c_preprocessor.undefine(text); break;
    case WAVESMITH_FORCED_INCLUDE: assembly.c_preprocessor.forced_includes.push_back(text); break;
    case WAVESMITH_RENAME: {
      const size_t equals = text.find('=');
      if (equals == std::string::npos) fail("expected OLD=NEW, not '{}'", text);
      renamed[text.substr(0, equals)] = text.substr(equals + 1);
      break;
    }
    case WAVESMITH_STANDARD: checking.standard = check::standard_named(text); break;
    default: capi::reject_enumerator("text option", which);
  }
  settle();
}

void wavesmith_options::set(wavesmith_number_option which, uint64_t number) {
  constexpr uint64_t kMostThreads = 1024;
  const auto depth = [number] { return within(number, 0, 10'000, "a limit on depth"); };
  const auto size = [number] { return within(number, 0, uint64_t{1} << 48, "a limit on size"); };
  switch (which) {
    case WAVESMITH_CODE_OBJECT_VERSION:
      assembly.format.set_version(static_cast<int64_t>(number));
      assembly.version_given = true;
      break;
    case WAVESMITH_DWARF_VERSION: dwarf_version_ = within(number, 2, 5, "the DWARF version"); break;
    case WAVESMITH_THREADS:
      walking.threads = within(number, 0, kMostThreads, "the number of threads");
      break;
    case WAVESMITH_MAX_MACRO_DEPTH: assembly.limits.macro_depth = depth(); break;
    case WAVESMITH_MAX_INCLUDE_DEPTH: assembly.limits.include_depth = depth(); break;
    case WAVESMITH_MAX_EXPRESSION_DEPTH: assembly.limits.expression_depth = depth(); break;
    case WAVESMITH_MAX_EXPANSION: assembly.limits.expansion = size(); break;
    case WAVESMITH_MAX_SECTION_SIZE: assembly.limits.section_size = size(); break;
    case WAVESMITH_MAX_UNPACKED_SIZE: walking.size_limit = size(); break;
    case WAVESMITH_MAX_PADDING: linking.max_padding = size(); break;
    case WAVESMITH_MAX_CODE_SIZE: checking.max_code_size = size(); break;
    default: capi::reject_enumerator("number option", which);
  }
  settle();
}

void wavesmith_options::set(wavesmith_flag which, bool on) {
  switch (which) {
    case WAVESMITH_WARNINGS_ARE_ERRORS: warnings_are_errors_ = on; break;
    case WAVESMITH_NO_WARNINGS: no_warnings_ = on; break;
    case WAVESMITH_RELOCATABLE: relocatable = on; break;
    case WAVESMITH_CHECK: check = on; break;
    case WAVESMITH_DEBUG_INFO: assembly.debug_source = on; break;
    case WAVESMITH_RELAX_BRANCHES: assembly.relax_branches = on; break;
    case WAVESMITH_NO_UNDEFINED: linking.no_undefined = on; break;
    case WAVESMITH_SYMBOLIC: linking.symbolic = on; break;
    case WAVESMITH_STRIP_DEBUG: strip_debug_ = on; break;
    case WAVESMITH_STRIP_ALL: strip_all_ = on; break;
    case WAVESMITH_GC_SECTIONS: linking.gc_sections = on; break;
    case WAVESMITH_WHOLE_ARCHIVE: members = on ? link::Members::All : link::Members::Needed; break;
    case WAVESMITH_PARTIAL_LINK: linking.relocatable = on; break;
    case WAVESMITH_BIND_NOW: linking.bind_now = on; break;
    case WAVESMITH_LISTING: listing = on; break;
    case WAVESMITH_RAW: raw = on; break;
    case WAVESMITH_KEEP_DEBUG: source.keep_debug = on; break;
    case WAVESMITH_PORTABLE: source.portable = on; break;
    case WAVESMITH_PREPROCESS_ONLY: preprocess_only = on; break;
    case WAVESMITH_NEEDLESS: checking.finds_needless = on; break;
    case WAVESMITH_SARIF: sarif = on; break;
    case WAVESMITH_EXPAND: expand = on; break;
    case WAVESMITH_BRIEF: brief = on; break;
    default: capi::reject_enumerator("flag", which);
  }
  settle();
}

void wavesmith_options::define(std::string_view symbol, int64_t value) {
  if (symbol.empty()) fail("a symbol needs a name");
  std::vector<assemble::Definition>& known = assembly.definitions;
  const auto found = std::ranges::find(known, symbol, &assemble::Definition::name);
  if (found == known.end()) return known.push_back({std::string(symbol), value});
  found->value = value;
}

void wavesmith_options::set_include_callback(wavesmith_include_callback callback, void* context) {
  include_callback_ = callback;
  include_context_ = context;
  settle();
}

/// Works out what depends on more than one option, so that their order does not matter.
void wavesmith_options::settle() {
  using assemble::Warnings;
  if (!target_id_.empty()) {
    assembly.target.emplace(Target::from_id(target_id_)).apply_features(assembly.features);
  }
  assembly.warnings = warnings_are_errors_ ? Warnings::AreErrors : Warnings::Report;
  if (no_warnings_) assembly.warnings = Warnings::Ignore;
  linking.strip = strip_debug_ ? link::Strip::DebugSections : link::Strip::Nothing;
  if (strip_all_) linking.strip = link::Strip::DebugSectionsAndSymbols;
  // With -g, `as` has clang's default.
  assembly.dwarf_version = dwarf_version_ == 0 && assembly.debug_source ? 5 : dwarf_version_;

  assemble::IncludeReader files;
  cpp::Options& headers = assembly.c_preprocessor;
  if (!headers.directories.empty()) {
    files = assemble::search_directories(headers.directories);
    headers.open = cpp::disk_reader();
  }
  headers.provide =
      include_callback_ != nullptr ? ask_first(include_callback_, include_context_, {}) : nullptr;
  assembly.read_include =
      include_callback_ != nullptr ? ask_first(include_callback_, include_context_, files) : files;
}

const Target& wavesmith_options::target() const {
  if (!assembly.target) throw BadArgument("bare code needs a target");
  return *assembly.target;
}

wavesmith_options* wavesmith_options_new() {
  try {
    return new wavesmith_options;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void wavesmith_options_free(wavesmith_options* options) { delete options; }

wavesmith_status wavesmith_options_set_text(wavesmith_options* options, wavesmith_text_option which,
                                            const char* text) {
  return Settable::set(options,
                       [&] { options->set(which, std::string(capi::text_argument(text))); });
}

wavesmith_status wavesmith_options_set_number(wavesmith_options* options,
                                              wavesmith_number_option which, uint64_t number) {
  return Settable::set(options, [&] { options->set(which, number); });
}

wavesmith_status wavesmith_options_set_flag(wavesmith_options* options, wavesmith_flag which,
                                            int on) {
  return Settable::set(options, [&] { options->set(which, on != 0); });
}

wavesmith_status wavesmith_options_define(wavesmith_options* options, const char* symbol,
                                          int64_t value) {
  return Settable::set(options, [&] { options->define(capi::text_argument(symbol), value); });
}

wavesmith_status wavesmith_options_set_include_callback(wavesmith_options* options,
                                                        wavesmith_include_callback callback,
                                                        void* context) {
  return Settable::set(options, [&] { options->set_include_callback(callback, context); });
}

void wavesmith_include_provide(wavesmith_include* request, const char* path, const void* data,
                               size_t size) {
  if (request == nullptr) return;
  request->answer([&] {
    return InputFile::copy_of(path != nullptr ? path : request->name,
                              as_text(capi::data_argument(data, size)));
  });
}

void wavesmith_include_refuse(wavesmith_include* request, const char* message) {
  if (request == nullptr) return;
  request->answer([&]() -> InputFile {
    fail("cannot include '{}': {}", request->name, capi::text_argument(message));
  });
}
