// Who calls whom, under which convention, and which special inputs each call must pass.
#pragma once

#include <bitset>
#include <span>

#include "lower/frames/body.h"

namespace wavesmith::lower {

/// One bit for each abi::Special.
using SpecialInputSet = std::bitset<static_cast<size_t>(abi::Special::WorkitemIds) + 1>;

inline bool has(SpecialInputSet set, abi::Special which) { return set[static_cast<size_t>(which)]; }

RegisterRange registers_of(const abi::SpecialInput& input);

struct Call {
  Convention convention = Convention::C;
  SpecialInputSet specials;
};

/// All the calls of one function.
struct Calls {
  std::map<size_t, Call> by_pseudo;
  std::vector<Convention> conventions;  ///< Without duplicates.
  SpecialInputSet specials;
  bool may_lose_base_pointer = false;  ///< Some amdgpu_gfx callee is not a .function.
  bool may_repeat = false;             ///< More than one call may run, or one in a loop.

  bool empty() const { return conventions.empty(); }
};

/// Sets Pseudo::convention for each call, and reports invalid calls.
void choose_conventions(std::span<FunctionDeclaration> declarations, Messages& messages);

/// One for each declaration.
std::vector<Calls> find_calls(std::span<const FunctionDeclaration> declarations,
                              std::span<const Body> bodies);

}  // namespace wavesmith::lower
