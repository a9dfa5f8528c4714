// What is shown for the word under the pointer.
#pragma once

#include <string_view>

#include "help/page.h"
#include "lsp/view.h"

namespace wavesmith::lsp {

/// Empty if there is nothing to say.
help::Page hover(const View& view, const Token& token);

/// Of an instruction, a directive or the like, as `wavesmith help` has it; otherwise empty.
help::Page manual_page(std::string_view word, const std::optional<Target>& target);

}  // namespace wavesmith::lsp
