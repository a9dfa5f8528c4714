#include "assemble/assemble.h"

#include "assemble/amdgpu/directives.h"
#include "assemble/assembler.h"
#include "assemble/c_preprocessor.h"
#include "assemble/debug/directives.h"
#include "assemble/directives.h"
#include "assemble/functions/directives.h"

namespace wavesmith::assemble {
namespace {

bool is_refused_as_empty(const InputFile& source, EmptySource policy) {
  const bool is_probe = source.name() == "<stdin>" || source.name() == "/dev/null";
  if (policy == EmptySource::Allowed || (policy == EmptySource::AllowedAsProbe && is_probe)) {
    return false;
  }
  std::string_view text = source.text();
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  constexpr std::string_view kBlanks(" \t\r\n\0", 5);
  return text.find_first_not_of(kBlanks) == std::string_view::npos;
}

Result read_until_settled(const InputFile& source, const cpp::Output* preprocessed,
                          const Options& options, const std::function<void(Assembler&)>& extend) {
  std::shared_ptr<functions::Forecast> forecast;
  for (;;) {
    Assembler assembler(options);
    assembler.sources().set_preprocessed(preprocessed);
    install_data_directives(assembler);
    install_message_directives(assembler);
    install_padding_directives(assembler);
    install_section_directives(assembler);
    install_symbol_directives(assembler);
    install_target_directives(assembler);
    install_kernel_directives(assembler);
    install_kernel_code_directives(assembler);
    install_metadata_directives(assembler);
    install_exact_directives(assembler);
    install_function_directives(assembler, forecast);
    install_frame_directives(assembler);
    install_line_directives(assembler, source);
    extend(assembler);
    if (std::optional<Result> result = assembler.run(source)) return std::move(*result);
  }
}

}  // namespace

IncludeReader search_directories(std::vector<std::string> directories,
                                 InputFile (*read)(const std::string& path)) {
  return [directories = std::move(directories), read](const std::string& name) {
    std::string path = name;
    for (size_t next = 0; !is_regular_file(path); ++next) {
      if (next == directories.size() || name.starts_with('/')) return std::optional<InputFile>();
      path = directories[next] + (directories[next].ends_with('/') ? "" : "/") + name;
    }
    return std::optional(read(path == "-" ? "./-" : path));
  };
}

Result assemble(const InputFile& source, const Options& options) {
  return assemble(source, options, [](Assembler&) {});
}

Result assemble(const InputFile& source, const Options& options,
                const std::function<void(Assembler&)>& extend) {
  if (!stops_after_preprocessing(options) && is_refused_as_empty(source, options.empty_source)) {
    const bool has_zeros = source.text().find('\0') != std::string_view::npos;
    return {.diagnostics = {{{.file = source.name(),
                              .message = has_zeros ? "the file holds only zero bytes, not source"
                                                   : "the file is empty"}}}};
  }
  if (!needs_c_preprocessor(source, options)) {
    return read_until_settled(source, nullptr, options, extend);
  }
  return with_c_preprocessor(source, options, [&](const cpp::Output& preprocessed) {
    return read_until_settled(source, &preprocessed, options, extend);
  });
}

}  // namespace wavesmith::assemble
