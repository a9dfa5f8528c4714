// What each function uses, by the resource analysis of its code, and LLVM's symbols for that.
#pragma once

#include "assemble/functions/image.h"
#include "lower/lower.h"

namespace wavesmith::assemble::functions {

using lower::Resources;

struct SourceResources {
  std::vector<Resources> of_functions;
  Resources maxima;
};

/// `image` has the emitted code, and `lowered` an item for each declaration.
SourceResources count_resources(Assembler& assembler, Image& image,
                                std::span<const lower::LoweredFunction> lowered);

/// NAME.num_vgpr and the rest. They are defined where the function ends, before their values are
/// known.
class ResourceSymbols {
 public:
  ResourceSymbols(Assembler& assembler, std::string_view function, const Resources& expected);

  /// Gives them their values. False if the source has already used a wrong one.
  bool settle(Assembler& assembler, const Resources& actual);

 private:
  Resources expected_;
  std::vector<Symbol*> symbols_;
  size_t listing_gap_ = 0;
};

/// amdgpu.max_num_vgpr and the rest, unless the source has defined them.
void define_maxima(Assembler& assembler, const Resources& maxima);

}  // namespace wavesmith::assemble::functions
