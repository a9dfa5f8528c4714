// The metadata that the HSA runtime reads. Each function throws SourceError.
#pragma once

#include <optional>
#include <string>

#include "metadata/document.h"
#include "metadata/yaml.h"

namespace wavesmith::metadata {

/// The text of an .amdgpu_metadata block, checked against the schema of code object v3 and later.
Document read_hsa_metadata(std::string_view yaml);

/// The note for such a text, made much faster and without a tree. Nothing if it has an error, an
/// expression or an unusual layout. kYamlPadding bytes must be readable after it.
std::optional<ByteBuffer> pack_hsa_metadata(std::string_view yaml);

/// The text of an .amd_amdgpu_hsa_metadata block, or of a v2 note, checked likewise.
Document read_hsa_v2_metadata(std::string_view yaml);

/// Each of those in two steps, for a source: reading with expressions, and the check.
Document read_unchecked_hsa_metadata(std::string_view yaml, const Evaluator& evaluate);
Document read_unchecked_hsa_v2_metadata(std::string_view yaml, const Evaluator& evaluate);
void check_hsa_metadata(Node& root);
void check_hsa_v2_metadata(Node& root);

/// The text of the v2 note: keys in the schema's order, and defaults left out.
std::string write_hsa_v2_metadata(const Node& root);

}  // namespace wavesmith::metadata
