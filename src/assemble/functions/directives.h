// .function and its pseudo-instructions, and the relaxation of branches.
//
// A prologue depends on the body after it, and a kernel's descriptor on functions further down. So
// the instructions of a function are not emitted as they are read. They are kept in a list, and
// gaps are left for them. After the last line, lower/ rewrites the list, and the gaps are filled.
#pragma once

#include <memory>
#include <string_view>

namespace wavesmith::assemble {

class Assembler;

namespace functions {
struct Forecast;
}

/// `forecast` is null for the first reading, and lasts from one to the next.
void install_function_directives(Assembler& assembler,
                                 std::shared_ptr<functions::Forecast>& forecast);

bool is_pseudo_instruction(std::string_view word);

inline constexpr const char* kOnlyWithinFunction =
    "this is allowed only between .function and .end_function";

}  // namespace wavesmith::assemble
