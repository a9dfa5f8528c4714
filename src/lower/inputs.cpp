#include "lower/inputs.h"

#include <algorithm>

#include "lower/code.h"
#include "program/entry_state.h"

namespace wavesmith::lower {
namespace {

using enum Opcode;
using object::KernelDescriptor;
using program::EntryValue;
using program::Input;

constexpr unsigned kWord = 4;

constexpr ArgumentType kArgumentTypes[] = {{"buffer", 8, false, true},
                                           {"u8", 1},
                                           {"i8", 1, true},
                                           {"u16", 2},
                                           {"i16", 2, true},
                                           {"f16", 2},
                                           {"bf16", 2},
                                           {"u32", 4},
                                           {"i32", 4, true},
                                           {"f32", 4},
                                           {"u64", 8},
                                           {"i64", 8, true},
                                           {"f64", 8}};

/// Arguments are grouped in tuples of this many SGPRs, so that one load can fill several. No run of
/// callee-saved SGPRs is longer.
constexpr unsigned kWordsOfTuple = 8;

/// Indexed by log2 of the number of dwords.
constexpr Opcode kScalarLoads[] = {SLoadDword, SLoadDwordx2, SLoadDwordx4, SLoadDwordx8};

/// In the order of BuiltIn.
constexpr struct {
  Input input;
  abi::Special special;
} kBuiltIns[] = {{Input::WorkitemIdX, abi::Special::WorkitemIds},
                 {Input::WorkitemIdY, abi::Special::WorkitemIds},
                 {Input::WorkitemIdZ, abi::Special::WorkitemIds},
                 {Input::WorkgroupIdX, abi::Special::WorkgroupX},
                 {Input::WorkgroupIdY, abi::Special::WorkgroupY},
                 {Input::WorkgroupIdZ, abi::Special::WorkgroupZ}};

constexpr bool is_item_id(BuiltIn which) { return which <= BuiltIn::ItemZ; }

/// Where a `c` function finds the IDs.
program::EntryState state_of_callee(const Target& target) {
  constexpr unsigned kAnyVersion = 5;
  KernelDescriptor all(target, kAnyVersion);
  for (const object::Field field : {object::Field::WorkgroupIdY, object::Field::WorkgroupIdZ}) {
    all.set(field, 1);
  }
  const program::EntryState of_kernel = program::entry_state(all, *target.processor);
  program::EntryState state;
  uint8_t axis = 0;
  for (const auto& [input, special] : kBuiltIns) {
    const abi::SpecialInput& place = abi::special_inputs()[static_cast<size_t>(special)];
    if (place.in_vgpr) {
      const BitField bits{static_cast<uint8_t>(abi::kWorkitemIdBits * axis++),
                          abi::kWorkitemIdBits};
      state.push_back({input, program::RegisterFile::Vgpr, place.first, 1, bits});
    } else if (abi::is_passed(target, special)) {
      state.push_back({input, program::RegisterFile::Sgpr, place.first});
    } else {
      state.push_back(*find_input(of_kernel, input));
    }
  }
  return state;
}

class InputWriter {
 public:
  InputWriter(Routine& routine, program::EntryState state)
      : routine_(routine),
        declaration_(*routine.declaration),
        names_(declaration_.names),
        state_(std::move(state)),
        code_(routine.target) {
    code_.use_names(declaration_);
  }

  Sequence run() {
    if (!declaration_.arguments.empty()) load_arguments();
    // From z down, so that x can stay in the register in which all three arrive.
    std::for_each(declaration_.built_ins.rbegin(), declaration_.built_ins.rend(), [&](auto id) {
      unpack(*find_input(state_, kBuiltIns[static_cast<size_t>(id.first)].input), id.second);
    });
    extract_small_arguments();
    return code_.take();
  }

 private:
  void find_used_elements() {
    is_used_.resize(names_.element_count());
    const auto mark = [&](Index first, unsigned count) {
      std::fill_n(is_used_.begin() + first, count, true);
    };
    for (const Item& item : routine_.items) {
      if (!item.has_names()) continue;
      for (const bool second : {false, true}) {
        for (const Argument& argument : declaration_.statements.operands(item.detail, second)) {
          if (argument.is_named()) mark(element_of(argument), argument.dwords);
        }
      }
    }
    for (const Pseudo& pseudo : declaration_.pseudos) {
      if (pseudo.source.element != kNoIndex) mark(pseudo.source.element, pseudo.source.count);
    }
    for (const KernelArgument& argument : declaration_.arguments) {
      if (is_used_[argument.element]) mark(declaration_.argument_words[argument.offset / kWord], 1);
    }
  }

  void load_arguments() {
    find_used_elements();
    for (unsigned word = 0; word < declaration_.argument_words.size(); word += kWordsOfTuple) {
      load_words(word, kWordsOfTuple);
    }
  }

  bool is_any_used(unsigned first, unsigned count) const {
    return std::ranges::any_of(std::span(declaration_.argument_words).subspan(first, count),
                               [this](Index element) { return is_used_[element]; });
  }

  /// Uses one load if both halves are needed and it stays within the arguments; otherwise splits.
  void load_words(unsigned first, unsigned count) {
    if (!is_any_used(first, count)) return;
    const unsigned half = count / 2;
    const bool is_within = (first + count - 1) * kWord < argument_bytes(declaration_);
    if (count > 1 && !(is_within && is_any_used(first, half) && is_any_used(first + half, half))) {
      load_words(first, half);
      return load_words(first + half, half);
    }
    code_.add(kScalarLoads[std::countr_zero(count)],
              {names_.argument(declaration_.argument_words[first], count),
               code_.regs(find_input(state_, Input::KernargPointer)->first, 2),
               imm(int64_t{first} * kWord)});
  }

  void extract_scalar(Index to, Argument from, BitField bits, bool is_signed) {
    constexpr BitField kWidth{16, 7};
    code_.add(
        is_signed ? SBfeI32 : SBfeU32,
        {names_.argument(to), from, imm(static_cast<int64_t>(kWidth.with(bits.low, bits.width)))});
  }

  void extract_small_arguments() {
    for (const auto& [name, type, offset, element] : declaration_.arguments) {
      if (type->size >= kWord || !is_used_[element]) continue;
      extract_scalar(
          element, names_.argument(declaration_.argument_words[offset / kWord]),
          {static_cast<uint8_t>(8 * (offset % kWord)), static_cast<uint8_t>(8 * type->size)},
          type->is_signed);
    }
  }

  void unpack(const EntryValue& id, Index element) {
    const Argument to = names_.argument(element);
    if (id.file == program::RegisterFile::Vgpr) {
      const Argument from = code_.regs(reg::kVgpr + id.first);
      const bool is_alone = id.bits.width == 32 || !find_input(state_, Input::WorkitemIdY);
      if (is_alone) code_.add(VMovB32, {to, from});
      if (!is_alone) code_.add(VBfeU32, {to, from, imm(id.bits.low), imm(id.bits.width)});
      return;
    }
    const bool is_trap = id.file == program::RegisterFile::Ttmp;
    const Argument from =
        code_.regs(id.first + (is_trap ? code::first_ttmp(*routine_.target.processor) : 0));
    if (id.bits.width == 32) code_.add(SMovB32, {to, from});
    if (id.bits.width != 32) extract_scalar(element, from, id.bits, false);
  }

  const Routine& routine_;
  FunctionDeclaration& declaration_;
  const Names& names_;
  program::EntryState state_;
  CodeBuilder code_;
  std::vector<bool> is_used_;  ///< Indexed by element.
};

}  // namespace

std::span<const ArgumentType> argument_types() { return kArgumentTypes; }

const ArgumentType* find_argument_type(std::string_view name) {
  const auto* found = std::ranges::find(kArgumentTypes, name, &ArgumentType::name);
  return found == std::end(kArgumentTypes) ? nullptr : found;
}

uint32_t argument_bytes(const FunctionDeclaration& declaration) {
  if (declaration.arguments.empty()) return 0;
  return declaration.arguments.back().offset + declaration.arguments.back().type->size;
}

Index add_argument(FunctionDeclaration& declaration, std::string_view name,
                   const ArgumentType& type) {
  const auto offset = static_cast<uint32_t>(align_up(argument_bytes(declaration), type.size));
  std::vector<Index>& words = declaration.argument_words;
  if (offset / kWord >= words.size()) {
    const Index first = declaration.names.add_tuple(RegisterFile::Sgpr, kWordsOfTuple);
    for (Index element = first; element < first + kWordsOfTuple; ++element)
      words.push_back(element);
  }
  const Index element = type.size >= kWord ? words[offset / kWord]
                                           : declaration.names.add_tuple(RegisterFile::Sgpr, 1);
  declaration.arguments.push_back({name, &type, offset, element});
  return declaration.names.add_name({name, name.data(), element, (type.size + kWord - 1) / kWord});
}

void enable_inputs(const FunctionDeclaration& declaration, KernelDescriptor& descriptor) {
  constexpr int64_t kAllItemIds = 2;
  const KernelDescriptor stated = descriptor;
  const auto require = [&](object::Field field, int64_t least, int64_t value, Index element) {
    if (descriptor.get(field) >= least) return;
    const Name& name = *declaration.names.name_of(element);
    if (stated.is_stated(field)) {
      fail_at(name.where, "'{}' needs an input that {}{} {} turns off", name.text,
              object::kFieldPrefix, field_name(field), stated.get(field));
    }
    descriptor.set(field, value);
  };
  if (!declaration.arguments.empty()) {
    require(object::Field::KernargSegmentPtr, 1, 1, declaration.arguments.front().element);
  }
  for (const auto& [which, element] : declaration.built_ins) {
    if (!is_item_id(which)) {
      require(field_of(kBuiltIns[static_cast<size_t>(which)].input), 1, 1, element);
      continue;
    }
    // A callee may read the other axes too.
    const auto axis = static_cast<int64_t>(which);
    require(object::Field::WorkitemId, axis,
            declaration.has(Pseudo::Kind::Call) ? kAllItemIds : axis, element);
  }
}

void add_input_code(Routine& routine, const KernelDescriptor* descriptor) {
  const FunctionDeclaration& declaration = *routine.declaration;
  if (declaration.arguments.empty() && declaration.built_ins.empty()) return;
  if (descriptor != nullptr && descriptor->get(object::Field::KernargPreloadLength) != 0 &&
      !routine.target.has(Feature::Gfx12_5)) {
    fail_at(declaration.where,
            "'{}' cannot both preload arguments and have named inputs: the hardware would skip the "
            "code that fills them, with the rest of its first 256 bytes",
            declaration.symbol->name);
  }
  Edits edits;
  edits.insert_after(
      0, InputWriter(routine, descriptor != nullptr
                                  ? program::entry_state(*descriptor, *routine.target.processor)
                                  : state_of_callee(routine.target))
             .run());
  edits.apply(routine);
}

}  // namespace wavesmith::lower
