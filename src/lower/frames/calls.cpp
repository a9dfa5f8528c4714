// A .function needs the special inputs that it reads or passes on. Any other callee may need all.
#include "lower/frames/calls.h"

#include <algorithm>

namespace wavesmith::lower {
namespace {

SpecialInputSet all_specials(const Target& target) {
  SpecialInputSet specials;
  for (const abi::SpecialInput& input : abi::special_inputs()) {
    specials[static_cast<size_t>(input.which)] = abi::is_passed(target, input.which);
  }
  return specials;
}

SpecialInputSet specials_read_by(const Body& body) {
  SpecialInputSet specials;
  for (const abi::SpecialInput& input : abi::special_inputs()) {
    // A VGPR write may leave inactive lanes unchanged, so any mention counts as a read.
    const RegisterSet& read = input.in_vgpr ? body.mentioned : body.read_at_entry;
    specials[static_cast<size_t>(input.which)] = read.meets(registers_of(input).first, input.count);
  }
  return specials;
}

/// Finds the .function that a call names.
class Callees {
 public:
  explicit Callees(std::span<const FunctionDeclaration> declarations) {
    for (size_t i = 0; i < declarations.size(); ++i) by_symbol_[declarations[i].symbol] = i;
  }

  std::optional<size_t> operator()(const Pseudo& call) const {
    const auto found = by_symbol_.find(call.callee);
    return found == by_symbol_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::map<const Symbol*, size_t> by_symbol_;
};

void adopt_convention(Pseudo& call, const FunctionDeclaration& callee, Messages& messages) {
  if (callee.is_entry()) {
    return messages.error(
        call.where, strformat("only the hardware can start '{}', which is {}", callee.symbol->name,
                              is_shader(callee.convention) ? "a shader" : "a kernel"));
  }
  if (call.stated_convention && call.convention != callee.convention) {
    messages.error(call.where,
                   strformat("the convention of '{}' is {}, not {}", callee.symbol->name,
                             convention_name(callee.convention), convention_name(call.convention)));
  }
  call.convention = callee.convention;
}

class CallFinder {
 public:
  CallFinder(std::span<const FunctionDeclaration> declarations, std::span<const Body> bodies)
      : declarations_(declarations),
        bodies_(bodies),
        callee_of_(declarations),
        calls_(declarations.size()),
        needs_(declarations.size()),
        callers_(declarations.size()) {}

  std::vector<Calls> run() && {
    for (size_t i = 0; i < declarations_.size(); ++i) list_calls(i);
    spread_needs();
    for (size_t i = 0; i < declarations_.size(); ++i) choose_specials(i);
    return std::move(calls_);
  }

 private:
  void list_calls(size_t caller) {
    const FunctionDeclaration& declaration = declarations_[caller];
    Calls& calls = calls_[caller];
    const auto note = [&](Convention convention) {
      if (std::ranges::count(calls.conventions, convention) == 0) {
        calls.conventions.push_back(convention);
      }
    };
    needs_[caller] = specials_read_by(bodies_[caller]);
    for (size_t i = 0; i < declaration.pseudos.size(); ++i) {
      const Pseudo& pseudo = declaration.pseudos[i];
      if (pseudo.kind != Pseudo::Kind::Call) continue;
      const Convention convention = pseudo.convention;
      calls.by_pseudo[i] = {convention};
      note(convention);
      const std::optional<size_t> callee = callee_of_(pseudo);
      if (convention != Convention::C) {
        calls.may_lose_base_pointer |= !callee;
      } else if (callee) {
        callers_[*callee].push_back(caller);
      } else {
        needs_[caller].set();
      }
    }
    // An entry function that calls by hand has also set up its stack by hand.
    const bool by_hand = bodies_[caller].calls_by_hand && !declaration.is_entry();
    if (by_hand) {
      note(usual_callee(declaration.convention));
      needs_[caller].set();
      calls.may_lose_base_pointer |= declaration.convention == Convention::Gfx;
    }
    calls.may_repeat =
        calls.by_pseudo.size() > 1 || bodies_[caller].may_repeat || bodies_[caller].calls_by_hand;
  }

  void spread_needs() {
    std::vector<size_t> stale(declarations_.size());
    for (size_t i = 0; i < stale.size(); ++i) stale[i] = i;
    while (!stale.empty()) {
      const size_t callee = stale.back();
      stale.pop_back();
      for (const size_t caller : callers_[callee]) {
        if ((needs_[callee] & ~needs_[caller]).none()) continue;
        needs_[caller] |= needs_[callee];
        stale.push_back(caller);
      }
    }
  }

  void choose_specials(size_t caller) {
    const FunctionDeclaration& declaration = declarations_[caller];
    if (usual_callee(declaration.convention) != Convention::C) return;  // It has none to pass.
    for (auto& [index, call] : calls_[caller].by_pseudo) {
      if (call.convention != Convention::C) continue;
      call.specials = all_specials(declaration.target);
      if (const auto callee = callee_of_(declaration.pseudos[index]))
        call.specials &= needs_[*callee];
      calls_[caller].specials |= call.specials;
    }
  }

  std::span<const FunctionDeclaration> declarations_;
  std::span<const Body> bodies_;
  Callees callee_of_;
  std::vector<Calls> calls_;
  std::vector<SpecialInputSet> needs_;
  std::vector<std::vector<size_t>> callers_;
};

}  // namespace

RegisterRange registers_of(const abi::SpecialInput& input) {
  return {static_cast<Register>((input.in_vgpr ? reg::kVgpr : 0) + input.first), input.count};
}

void choose_conventions(std::span<FunctionDeclaration> declarations, Messages& messages) {
  const Callees callee_of(declarations);
  for (FunctionDeclaration& caller : declarations) {
    for (Pseudo& call : caller.pseudos) {
      if (call.kind != Pseudo::Kind::Call) continue;
      call.convention = call.stated_convention.value_or(usual_callee(caller.convention));
      if (const auto callee = callee_of(call))
        adopt_convention(call, declarations[*callee], messages);
    }
  }
}

std::vector<Calls> find_calls(std::span<const FunctionDeclaration> declarations,
                              std::span<const Body> bodies) {
  return CallFinder(declarations, bodies).run();
}

}  // namespace wavesmith::lower
