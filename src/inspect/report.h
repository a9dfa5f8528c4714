// A code object's summary as a table for people, or as JSON for programs.
#pragma once

#include "inspect/summary.h"
#include "object/container/walk.h"

namespace wavesmith::inspect {

using KernelOrder = std::function<bool(const KernelSummary&, const KernelSummary&)>;

/// By a column's name, with the most costly kernels first. Throws Error if there is no such column.
KernelOrder kernel_order(std::string_view column);

/// "hardware", "vgprs", "sgprs" or "lds".
std::string_view limit_name(object::Limit limit);

std::string table_report(std::string_view file, const container::Member& member,
                         const CodeObjectSummary& summary);

/// One item of "code_objects", with a line for each kernel.
std::string json_report(std::string_view file, const container::Member& member,
                        const CodeObjectSummary& summary, bool arguments);

}  // namespace wavesmith::inspect
