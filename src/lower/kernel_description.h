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
  std::optional<uint64_t> hidden_arguments;  ///< Where the first of them is.
  uint64_t workgroup_size = 0;  ///< The most work-items, or those required; 0 if it says neither.
  std::optional<std::array<uint64_t, 3>> required_size;
  bool has_arguments = false;
};

/// What the source says of one kernel, outside its .function.
struct StatedKernel {
  std::optional<object::KernelDescriptor> descriptor;
  std::optional<StatedMetadata> metadata;
};

using StatedKernels = std::map<std::string, StatedKernel, std::less<>>;

/// What is to be added to that.
struct KernelPlan {
  std::map<object::Field, int64_t> fields;       ///< Of the descriptor, where it states none.
  std::map<std::string_view, uint64_t> figures;  ///< Of the metadata, likewise.
  std::span<const KernelArgument> arguments;
  std::optional<uint64_t> hidden_arguments;  ///< Where they start, if they are to be added.
  std::optional<uint64_t> required_width;    ///< Of a workgroup with one dimension.
  uint64_t largest_workgroup = 0;            ///< The work-items that its registers leave room for.
  bool is_in_metadata = false;               ///< The source has an entry for it.
};

using KernelPlans = std::map<std::string, KernelPlan, std::less<>>;

/// Notes what the document says of each kernel.
void read_kernel_entries(const metadata::Document& document, StatedKernels& stated);

/// Throws SourceError if the function's own declarations are at odds with what else is stated.
KernelInputs stated_inputs(const Outline& outline, unsigned version, const StatedKernel& stated);

/// The kernel as the analyses of its body take it.
program::Kernel kernel_for_analyses(const Outline& outline, const StatedKernel& stated,
                                    const object::KernelDescriptor& descriptor);

KernelPlan describe_kernel(const Outline& outline, unsigned version, const StatedKernel& stated,
                           const KernelInputs& inputs, const Resources& resources);

/// Fills in what the plans have and the document's entries lack.
void complete_kernel_entries(metadata::Document& document, const KernelPlans& plans,
                             unsigned version);

/// Adds the kernels for which the source has no entry, and whatever the document itself lacks.
void add_kernel_entries(metadata::Document& document, const KernelPlans& plans,
                        const object::Format& format, const Target& target);

}  // namespace wavesmith::lower
