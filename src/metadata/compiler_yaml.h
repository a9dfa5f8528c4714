// Reads metadata in the plain layout that compilers and generators print. A library of kernels has
// megabytes of it, on which libyaml would spend more time than the assembler spends on the code.
#pragma once

#include <optional>

#include "metadata/document.h"
#include "support/byte_buffer.h"

namespace wavesmith::metadata {

struct Key;

/// How many bytes must be readable after text that is scanned where it lies.
inline constexpr size_t kYamlPadding = 32;

/// What from_yaml gives; or nothing, for text in any other layout and for text with an error.
std::optional<Document> read_compiler_yaml(std::string_view text);

/// What from_yaml, apply_schema and to_msgpack give, made without a tree; or nothing, likewise.
/// The text is followed by kYamlPadding bytes. Unknown keys are allowed.
std::optional<ByteBuffer> pack_compiler_yaml(std::string_view text, std::span<const Key> keys);

}  // namespace wavesmith::metadata
