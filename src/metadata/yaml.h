// Documents as the YAML between two directives of an assembly source.
#pragma once

#include <functional>
#include <string>

#include "metadata/document.h"

namespace wavesmith::metadata {

/// Reads the first document of the text, which may have assembly comments in it. Nodes and
/// SourceErrors have their places in `text`. No document at all gives a nil root.
Document from_yaml(std::string_view text);

/// Turns a scalar whose text is an expression into an integer or a boolean, as `kind` says.
using Evaluator = std::function<void(Node& scalar, Kind kind)>;

/// As `from_yaml`, but an expression may follow the tags !int and !bool.
Document from_yaml_with_expressions(std::string_view text, const Evaluator& evaluate);

/// The same by libyaml alone, without first trying the scanner of compiler_yaml.h.
Document from_any_yaml(std::string_view text, const Evaluator& evaluate = {});

/// The scalar that untagged text stands for, quoted or not: an integer in C's notation, true or
/// false, anything that strtod takes whole, or else a string.
Node infer_scalar(std::string_view text);

/// True if that is a string.
bool stands_for_itself(std::string_view text);

enum class Radix : uint8_t { Decimal, Hexadecimal };

/// From "---" to "...", laid out as LLVM lays it out.
std::string to_yaml(const Node& root, Radix radix = Radix::Decimal);

/// The same, as the note of code object v2 has it: arrays of integers stand on one line, and
/// strings need no tags, since a schema gives the types.
std::string to_v2_yaml(const Node& root);

}  // namespace wavesmith::metadata
