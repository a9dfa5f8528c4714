// Takes the texts of documents out of a message before it is parsed.
//
// The JSON library would take as long over a large document as the checker does. It would also
// refuse one that is not valid Unicode, but editors send whatever their buffers hold.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavesmith::lsp {

struct SplitMessage {
  std::string rest;  ///< In it, each string under the key "text" is now a number in `texts`.
  std::vector<std::string> texts;
};

/// A string that is not well formed stays, for the parser to refuse.
SplitMessage split_off_texts(std::string_view message);

}  // namespace wavesmith::lsp
