// All that a request about one document is answered from.
#pragma once

#include <memory>
#include <optional>

#include "lsp/project.h"
#include "lsp/trace.h"

namespace wavesmith::lsp {

struct View {
  const Index& index() const { return text->index(); }

  SharedText text;
  Unit unit;                           ///< Of the source that it belongs to, which may be itself.
  std::optional<Target> target;        ///< Nothing if no processor is chosen.
  std::shared_ptr<const Trace> trace;  ///< The latest, which may be of older texts. Never null.
};

}  // namespace wavesmith::lsp
