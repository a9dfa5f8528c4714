// The passes, in their order.
#include "lower/lower.h"

#include <algorithm>

#include "lower/frames/shader.h"
#include "lower/inputs.h"
#include "lower/registers/allocate.h"
#include "lower/registers/rewrite.h"
#include "lower/waits/insertion.h"
#include "lower/waits/padding.h"

namespace wavesmith::lower {
namespace {

class Passes {
 public:
  Passes(std::span<FunctionDeclaration> declarations, std::span<Routine> routines,
         const ModuleDeclarations& stated, Context& context)
      : declarations_(declarations),
        routines_(routines),
        stated_(stated),
        context_(context),
        lowered_(declarations.size()),
        bodies_(declarations.size()) {}

  std::vector<LoweredFunction> run() && {
    choose_conventions(declarations_, context_.messages);
    for_each(&Passes::add_inputs);
    for_each(&Passes::allocate);
    for_each(&Passes::study);
    calls_ = find_calls(declarations_, bodies_);
    for_each(&Passes::add_frame);
    for_each(&Passes::pad);
    for (size_t i = 0; i < lowered_.size(); ++i) lowered_[i].body = std::move(bodies_[i]);
    return std::move(lowered_);
  }

 private:
  /// Runs a pass on each function that has had no error.
  void for_each(void (Passes::*pass)(size_t)) {
    for (size_t i = 0; i < declarations_.size(); ++i) {
      if (lowered_[i].has_failed) continue;
      lowered_[i].has_failed = true;
      try {
        (this->*pass)(i);
        lowered_[i].has_failed = false;
      } catch (const FatalError&) {
        throw;
      } catch (const SourceError& error) {
        context_.messages.error(error.where(), error.what());
      } catch (const Error& error) {
        context_.messages.error(declarations_[i].where, error.what());
      }
    }
  }

  void add_inputs(size_t i) {
    const FunctionDeclaration& declaration = declarations_[i];
    if (declaration.is_managed()) note_counted_distances(routines_[i]);
    if (declaration.convention != Convention::Kernel) return add_input_code(routines_[i], nullptr);
    const auto found = stated_.kernels.find(declaration.symbol->name);
    const StatedKernel kernel = found != stated_.kernels.end() ? found->second : StatedKernel();
    const KernelInputs& inputs =
        lowered_[i].inputs.emplace(stated_inputs(declaration, stated_.version, kernel));
    routines_[i].kernel = kernel_for_analyses(declaration, kernel, inputs.stated);
    add_input_code(routines_[i], &inputs.stated);
  }

  void allocate(size_t i) {
    if (declarations_[i].names.empty()) return;
    allocate_registers(routines_[i], context_);
    rewrite_names(routines_[i], context_);
  }

  void study(size_t i) {
    const FunctionDeclaration& declaration = declarations_[i];
    bodies_[i] = study_body(routines_[i], context_);
    // A line with an error may have been the return. Older sources may end a kernel outside it.
    if (bodies_[i].runs_off_end && (!declaration.is_entry() || declaration.is_managed()) &&
        !context_.messages.has_errors()) {
      context_.messages.warn(declaration.end_where,
                             strformat("a path runs off the end of '{}'; end it with 'return'",
                                       declaration.symbol->name));
    }
  }

  FrameCode frame_code(size_t i) {
    const FunctionDeclaration& declaration = declarations_[i];
    const FrameContext subject{declaration, bodies_[i], calls_[i], i, context_};
    std::optional<KernelInputs>& inputs = lowered_[i].inputs;
    if (!inputs) {
      const unsigned input_sgprs = stated_.input_sgprs[static_cast<size_t>(declaration.convention)];
      return declaration.is_entry() ? lower_shader(subject, input_sgprs) : lower_callable(subject);
    }
    FrameCode frame = lower_kernel(subject, *inputs);
    if (std::optional<program::Kernel>& kernel = routines_[i].kernel;
        kernel && kernel->descriptor) {
      kernel->descriptor->entry_state =
          program::entry_state(inputs->actual, *declaration.target.processor);
    }
    return frame;
  }

  void add_frame(size_t i) {
    const FrameCode frame = frame_code(i);
    LoweredFunction& lowered = lowered_[i];
    lowered.frame_bytes = frame.frame_bytes;
    lowered.outgoing_bytes = frame.outgoing_bytes;
    lowered.is_dynamic = frame.is_dynamic;
    Edits edits;
    for (Index index = 0; index < routines_[i].items.size(); ++index) {
      const Item& item = routines_[i].items[index];
      if (item.origin == Origin::Pseudo) edits.replace(index, frame.code[item.detail]);
    }
    edits.apply(routines_[i]);
  }

  void pad(size_t i) {
    if (routines_[i].is_managed() || std::ranges::any_of(routines_[i].items, &Item::is_generated)) {
      add_waits_and_nops(routines_[i], context_);
    }
  }

  std::span<FunctionDeclaration> declarations_;
  std::span<Routine> routines_;
  const ModuleDeclarations& stated_;
  Context& context_;
  std::vector<LoweredFunction> lowered_;
  std::vector<Body> bodies_;
  std::vector<Calls> calls_;
};

}  // namespace

Instruction stand_in_for(const FunctionDeclaration& declaration, Pseudo::Kind kind) {
  const Target& target = declaration.target;
  const Argument address = register_argument(abi::kReturnAddress, 2);
  if (kind == Pseudo::Kind::Call) return build(target, Opcode::SSwappcB64, {address, address});
  if (kind != Pseudo::Kind::Return) return build(target, Opcode::SNop, 0U);
  return declaration.is_entry() ? build(target, Opcode::SEndpgm)
                                : build(target, Opcode::SSetpcB64, {address});
}

std::vector<LoweredFunction> lower_functions(std::span<FunctionDeclaration> declarations,
                                             std::span<Routine> routines,
                                             const ModuleDeclarations& stated, Context& context) {
  return Passes(declarations, routines, stated, context).run();
}

}  // namespace wavesmith::lower
