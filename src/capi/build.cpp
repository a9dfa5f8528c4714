// The jobs that start from source or objects: assembling, linking and repairing.
#include "capi/build.h"

#include "assemble/link_errors.h"
#include "assemble/load_warnings.h"
#include "assemble/loadable.h"
#include "check/source.h"
#include "elf/writer.h"
#include "link/input_list.h"

namespace wavesmith::capi {
namespace {

InputFile source_argument(const char* name, const void* text, size_t size) {
  return InputFile::copy_of(input_name(name), as_text(data_argument(text, size)));
}

void add_outcome(const Options& options, const InputFile& source, check::SourceOutcome& outcome,
                 Result& result) {
  result.add(outcome.assembly);
  apply_warning_mode(options.assembly.warnings, outcome.faults);
  result.add({source.name()}, outcome.faults);
}

elf::Object assemble_object(const Options& options, const InputFile& source, Result& result) {
  if (options.check) return check_source(options, source, result);
  assemble::Result assembly = assemble_for_loading(source, options.assembly);
  result.add(assembly);
  return std::move(assembly.object);
}

void make_text(const Options& options, assemble::Product product, const InputFile& source,
               Result& result) {
  assemble::Options chosen = options.assembly;
  chosen.product = product;
  assemble::Result made = assemble::assemble(source, chosen);
  result.add(made);
  result.data = std::move(made.text);
}

void link_objects(const Options& options, std::span<const wavesmith_input> given, Result& result) {
  link::InputList list;
  for (size_t i = 0; i < given.size(); ++i) {
    const std::string name = given[i].name != nullptr ? given[i].name : strformat("<input {}>", i);
    try {
      list.add({name, data_argument(given[i].data, given[i].size)}, options.members);
    } catch (const link::InputError& error) {
      result.add_failure({WAVESMITH_BAD_INPUT, error.reason().c_str()}, error.file());
    }
  }
  if (result.status != WAVESMITH_OK) return;
  result.data = as_text(link::link(list.inputs(), options.linking));
}

void repair_source(const Options& options, const InputFile& source, Result& result) {
  check::Repair repair = (options.expand ? check::fix_expanded : check::fix_source)(
      source, options.assembly, options.checking);
  add_outcome(options, source, repair.outcome, result);
  result.data = std::move(repair.text);
}

}  // namespace

elf::Object check_source(const Options& options, const InputFile& source, Result& result) {
  check::SourceOutcome outcome = check::check_source(source, options.assembly, options.checking);
  add_outcome(options, source, outcome, result);
  return std::move(outcome.assembly.object);
}

Bytes build_code_object(const Options& options, const InputFile& source, Result& result) {
  const elf::Object object = assemble_object(options, source, result);
  if (result.status != WAVESMITH_OK) return {};
  const bool is_final = options.relocatable || assemble::is_loadable_as_it_is(object);
  const link::Input input{source.name(), &object};
  try {
    return is_final ? elf::write_object(object) : link::link({&input, 1}, options.linking);
  } catch (const elf::RelocationError& error) {
    result.add(assemble::place_in_source(error, source, options.assembly));
    return {};
  }
}

}  // namespace wavesmith::capi

using namespace wavesmith::capi;

wavesmith_result* wavesmith_assemble(const wavesmith_options* options, const char* name,
                                     const char* source, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    const wavesmith::InputFile file = source_argument(name, source, size);
    if (chosen.preprocess_only)
      return make_text(chosen, wavesmith::assemble::Product::Preprocessed, file, result);
    result.data = wavesmith::as_text(build_code_object(chosen, file, result));
  });
}

wavesmith_result* wavesmith_expand(const wavesmith_options* options, const char* name,
                                   const char* source, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    make_text(chosen, wavesmith::assemble::Product::Text, source_argument(name, source, size),
              result);
  });
}

wavesmith_result* wavesmith_link(const wavesmith_options* options, const wavesmith_input* objects,
                                 size_t count) {
  return run(options, "wavesmith", [&](const Options& chosen, Result& result) {
    if (objects == nullptr || count == 0) throw BadArgument("linking needs at least one object");
    link_objects(chosen, {objects, count}, result);
  });
}

wavesmith_result* wavesmith_fix(const wavesmith_options* options, const char* name,
                                const char* source, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    repair_source(chosen, source_argument(name, source, size), result);
  });
}
