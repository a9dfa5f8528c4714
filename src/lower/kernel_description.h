// The descriptor and the metadata of an HSA kernel.
#pragma once

#include <map>

#include "lower/frames/kernel.h"
#include "lower/resources.h"
#include "metadata/document.h"

namespace wavesmith::lower {

/// What a kernel's entry in the source's metadata says.
struct StatedMetadata {
  std::map<std::string_view, uint64_t> figures;
  uint64_t explicit_bytes = 0;               ///< Up to the end of the last argument not hidden.
  std::optional<uint64_t> hidden_arguments;  ///< The offset of the first hidden argument.
  uint64_t workgroup_size = 0;  ///< The maximum or required size; 0 if neither is given.
  std::optional<std::array<uint64_t, 3>> required_size;
  bool has_arguments = false;
};

/// What the source says of one kernel, outside its .function.
struct StatedKernel {
  std::optional<object::KernelDescriptor> descriptor;
  std::optional<StatedMetadata> metadata;
};

using StatedKernels = std::map<std::string, StatedKernel, std::less<>>;

/// What the assembler adds to the source's descriptor and metadata.
struct KernelPlan {
  std::map<object::Field, int64_t> fields;       ///< Descriptor fields that the source omits.
  std::map<std::string_view, uint64_t> figures;  ///< Metadata values that the source omits.
  std::span<const KernelArgument> arguments;
  std::optional<uint64_t> hidden_arguments;  ///< Their offset, if they are to be added.
  std::optional<uint64_t> required_width;    ///< For a one-dimensional workgroup.
  uint64_t largest_workgroup = 0;  ///< The most work-items that its register usage allows.
  bool is_in_metadata = false;     ///< The source has an entry for it.
};

using KernelPlans = std::map<std::string, KernelPlan, std::less<>>;

/// Notes what the document says of each kernel.
void read_kernel_entries(const metadata::Document& document, StatedKernels& stated);

/// Throws SourceError if the function's declarations conflict with its descriptor or metadata.
KernelInputs stated_inputs(const FunctionDeclaration& declaration, unsigned version,
                           const StatedKernel& stated);

/// The kernel in the form that the analyses need.
program::Kernel kernel_for_analyses(const FunctionDeclaration& declaration,
                                    const StatedKernel& stated,
                                    const object::KernelDescriptor& descriptor);

KernelPlan describe_kernel(const FunctionDeclaration& declaration, unsigned version,
                           const StatedKernel& stated, const KernelInputs& inputs,
                           const Resources& resources);

/// Fills in the fields that the document's entries lack, from the plans.
void complete_kernel_entries(metadata::Document& document, const KernelPlans& plans,
                             unsigned version);

/// Adds the kernels for which the source has no entry, and whatever the document itself lacks.
void add_kernel_entries(metadata::Document& document, const KernelPlans& plans,
                        const object::Format& format, const Target& target);

}  // namespace wavesmith::lower
