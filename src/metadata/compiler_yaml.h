// Reads metadata in the one rigid layout that compilers print. A library of kernels has megabytes
// of it, on which libyaml would spend more time than the assembler spends on the code.
#pragma once

#include <optional>

#include "metadata/document.h"

namespace wavesmith::metadata {

/// What from_yaml gives; or nothing, for text in any other layout and for text with an error.
std::optional<Document> read_compiler_yaml(std::string_view text);

}  // namespace wavesmith::metadata
