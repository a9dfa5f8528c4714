// The descriptors and metadata of a source with functions: what it states, and what is added to
// that.
#pragma once

#include "assemble/functions/module.h"
#include "assemble/lowering.h"

namespace wavesmith::assemble::functions {

/// The part of Lowering that is not about instructions.
class Descriptions : public Lowering {
 public:
  void state_descriptor(const Symbol& entry, const object::KernelDescriptor& descriptor,
                        std::span<const LateValue> late) override;
  void state_hsa_metadata(const metadata::Document& document) override;
  void state_pal_metadata(const metadata::PalMetadata& metadata) override;
  void complete_descriptor(const Symbol& entry, object::KernelDescriptor& descriptor) override;
  void complete_hsa_metadata(metadata::Document& document) override;
  void complete_pal_metadata(metadata::PalMetadata& metadata) override;

 protected:
  Descriptions(Assembler& assembler, const Forecast& forecast)
      : as_(assembler), recording_(assembler, forecast) {}

  /// After the last line: lowers the recording into the module.
  void lower_recording();

  /// Writes the descriptors and the metadata for which the source has no block.
  void add_missing_blocks();

  Assembler& as_;
  Recording recording_;
  Module module_;

 private:
  void evaluate_late_fields();
  void add_entry_symbol(const lower::FunctionDeclaration& shader);
  void add_descriptor(const lower::FunctionDeclaration& declaration,
                      const lower::KernelPlan& kernel);

  lower::ModuleDeclarations stated_;
  std::map<std::string_view, std::vector<LateValue>> late_;  ///< By kernel.
  std::vector<size_t> pal_functions_;  ///< The declarations that PAL is told of.
  bool states_counts_ = false;
  bool states_hsa_metadata_ = false;
  bool has_added_entries_ = false;
};

}  // namespace wavesmith::assemble::functions
