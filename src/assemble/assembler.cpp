// The passes of one run. Statements are read in statement.cpp.
#include "assemble/assembler.h"

#include <algorithm>

#include "assemble/lowering.h"
#include "assemble/object_builder.h"

namespace wavesmith::assemble {

Assembler::Assembler(const Options& options)
    : options_(options),
      format_(options.format),
      reporter_(sources_, options.warnings),
      input_(options, sources_, keywords_, expressions_),
      output_(options.limits, sources_, expressions_, reporter_) {
  expressions_.max_depth =
      static_cast<uint32_t>(std::min<uint64_t>(options.limits.expression_depth, UINT32_MAX - 1));
  expressions_.current_location = [this] { return output_.here(); };
  if (options.product == Product::Text) listing_.emplace(options.show_encoding, sources_.budget());
  if (options.target) set_target(*options.target);
}

void Assembler::add_directive(std::string_view name, Handler handler, Echo echo) {
  Keyword& keyword = keywords_.entry(name);
  keyword.handler = std::move(handler);
  keyword.echo = echo;
}

const Target& Assembler::target() const {
  if (!target_) {
    throw FatalError(statement(), "no processor is chosen: pass -mcpu, or use .amdgcn_target");
  }
  return *target_;
}

void Assembler::set_target(const Target& target) {
  target_ = target;
  expressions_.processor = target.processor;
  define_target_symbols();
}

void Assembler::run_step(void (Extension::*step)()) {
  for (const auto& extension : extensions_) {
    reporter_.attempt(nullptr, [&] { (*extension.*step)(); });
  }
}

/// False if the source must be read again.
bool Assembler::read(const InputFile& source) {
  input_.start(source);
  run_step(&Extension::begin);
  for (const Definition& definition : options_.definitions) {
    assign(definition.name, {definition.value});
  }
  read_source();
  reporter_.attempt(nullptr, [&] { input_.check_balance(); });
  run_step(&Extension::end_of_source);
  return lowering_ == nullptr || !lowering_->needs_another_reading();
}

void Assembler::finish(Result& result) {
  // What a bad line failed to define would only be reported again from here on.
  if (reporter_.error_count() != 0) return;
  resolve_section_names(output_, expressions_);
  output_.lay_out();
  if (reporter_.error_count() != 0) return;
  run_step(&Extension::after_layout);
  output_.lay_out();

  if (options_.product == Product::Text) return check_branches(output_, expressions_, reporter_);
  result.object = build_object(output_, expressions_, reporter_);
  object::set_header(result.object, format_, target_.value_or(Target(processor_named("generic"))));
  if (reporter_.error_count() != 0) return;
  for (const auto& extension : extensions_) extension->finish(result.object);
}

std::optional<Result> Assembler::run(const InputFile& source) {
  Result result;
  try {
    if (!read(source)) return std::nullopt;
    finish(result);
  } catch (const SourceError& error) {
    reporter_.last_error(error.where(), error.what());
  } catch (const Error& error) {
    reporter_.last_error(nullptr, error.what());
  }
  result.succeeded = reporter_.error_count() == 0;
  result.diagnostics = reporter_.take_diagnostics();
  for (Diagnostic& diagnostic : result.diagnostics) {
    if (diagnostic.file.empty()) diagnostic.file = source.name();
  }
  if (!result.succeeded) result.object = {};
  if (listing_) result.text = listing_->take_text();
  result.printed = std::move(printed_);
  result.included = input_.files_read();
  return result;
}

}  // namespace wavesmith::assemble
