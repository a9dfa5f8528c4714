#include "assemble/functions/module.h"

#include "assemble/functions/import.h"
#include "assemble/functions/relaxation.h"
#include "isa/register_counts.h"
#include "lower/registers/allocate.h"
#include "lower/waits/insertion.h"

namespace wavesmith::assemble::functions {
namespace {

using lower::FunctionDeclaration;

class ReporterMessages final : public lower::Messages {
 public:
  explicit ReporterMessages(Reporter& reporter) : reporter_(reporter) {}

  void error(const char* where, std::string message) override {
    reporter_.error(where, std::move(message));
  }
  void warn(const char* where, std::string message) override {
    reporter_.warn(where, std::move(message));
  }
  bool has_errors() const override { return reporter_.error_count() != 0; }

 private:
  Reporter& reporter_;
};

class ModuleBuilder {
 public:
  ModuleBuilder(Assembler& assembler, Recording& recording, const lower::ModuleDeclarations& stated,
                bool states_counts, Module& module)
      : as_(assembler),
        recording_(recording),
        stated_(stated),
        states_counts_(states_counts),
        module_(module),
        messages_(assembler.reporter()),
        context_{assembler.expressions(), messages_, assembler.options().limits.expansion} {}

  void run() {
    import_functions();
    lowered_ = lower_functions(recording_.declarations, module_.functions, stated_, context_);
    for (lower::Routine& routine : module_.functions) recording_.follow(routine);
    if (as_.options().relax_branches) {
      const auto limit = [this](const CodeRange& range) { return sgpr_limit(range); };
      relax_branches(as_, recording_, limit, context_, module_.plain);
    }
    for (lower::Routine& routine : module_.functions) settle_distances(routine, context_);
    recording_.emit();
    if (lowered_.empty()) return;
    Image image(as_, recording_);
    module_.resources = count_resources(as_, image, lowered_);
    for (size_t index = 0; index < lowered_.size(); ++index) {
      if (lowered_[index].has_failed) continue;
      as_.reporter().attempt(recording_.declarations[index].where, [&] { describe(index); });
    }
  }

 private:
  void import_functions() {
    if (recording_.declarations.empty()) return;
    Image image(as_, recording_);
    Importer importer(image, recording_, as_.reporter());
    for (const CodeRange& range : image.ranges().first(recording_.declarations.size())) {
      module_.functions.push_back(importer.routine_of(range));
    }
  }

  std::optional<unsigned> sgpr_limit(const CodeRange& range) const {
    if (range.target->has(Feature::Gfx10)) return std::nullopt;  // A wave has every SGPR.
    if (const auto& descriptor = stated_of(range.name).descriptor) {
      return static_cast<unsigned>(descriptor->get(object::Field::NextFreeSgpr));
    }
    return states_counts_ || range.code.is_kernel ? std::optional(0U) : std::nullopt;
  }

  const lower::StatedKernel& stated_of(const Symbol* name) const {
    const auto found = name != nullptr ? stated_.kernels.find(name->name) : stated_.kernels.end();
    return found != stated_.kernels.end() ? found->second : nothing_stated_;
  }

  void describe(size_t index) {
    const FunctionDeclaration& declaration = recording_.declarations[index];
    const Resources& resources = module_.resources.of_functions[index];
    if (const std::optional<lower::KernelInputs>& inputs = lowered_[index].inputs) {
      const lower::StatedKernel& stated = stated_of(declaration.symbol);
      lower::KernelPlan kernel =
          describe_kernel(declaration, stated_.version, stated, *inputs, resources);
      check_workgroup_size(declaration, stated, kernel);
      module_.kernels.emplace(declaration.symbol->name, std::move(kernel));
    }
    if (declaration.is_entry()) check_stack(declaration, resources);
    check_vgprs(module_.functions[index], resources);
  }

  static void check_stack(const FunctionDeclaration& entry, const Resources& resources) {
    const uint32_t most = abi::scratch_of(entry.target).largest_stack;
    if (resources.stack_bytes <= most) return;
    fail("with its callees '{}' needs {} bytes of stack, but a lane of {} can have only {}",
         entry.symbol->name, resources.stack_bytes, entry.target.processor->name(), most);
  }

  /// The allocator has kept the names within the limit, but they are not all.
  static void check_vgprs(const lower::Routine& routine, const Resources& resources) {
    const std::optional<lower::VgprLimit> limit = vgpr_limit(routine);
    const uint64_t count = total_vgprs(*routine.target.processor, resources.agprs, resources.vgprs);
    if (!limit || count <= limit->count) return;
    fail(
        "with its numbered registers, its frame and its callees '{}' needs {} VGPRs, and {} only "
        "{}",
        routine.declaration->symbol->name, count, limit->reason, limit->count);
  }

  void check_workgroup_size(const FunctionDeclaration& declaration,
                            const lower::StatedKernel& stated, const lower::KernelPlan& kernel) {
    if (!stated.metadata || stated.metadata->workgroup_size <= kernel.largest_workgroup) return;
    as_.reporter().warn(
        declaration.where,
        strformat("the metadata gives '{}' workgroups of {} work-items, but with its registers "
                  "only {} can be launched",
                  declaration.symbol->name, stated.metadata->workgroup_size,
                  kernel.largest_workgroup));
  }

  Assembler& as_;
  Recording& recording_;
  const lower::ModuleDeclarations& stated_;
  const lower::StatedKernel nothing_stated_;
  bool states_counts_;
  Module& module_;
  ReporterMessages messages_;
  lower::Context context_;
  std::vector<lower::LoweredFunction> lowered_;
};

}  // namespace

void lower_module(Assembler& assembler, Recording& recording,
                  const lower::ModuleDeclarations& stated, bool states_counts, Module& module) {
  ModuleBuilder(assembler, recording, stated, states_counts, module).run();
}

}  // namespace wavesmith::assemble::functions
