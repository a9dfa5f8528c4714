#include "lower/registers/constraints.h"

#include <algorithm>

#include "codec/encoder.h"
#include "codec/registers.h"
#include "codec/rules.h"

namespace wavesmith::lower {
namespace {

using Kind = Relation::Kind;

class Collector {
 public:
  Collector(const Routine& routine, const Uses& uses)
      : declaration_(*routine.declaration),
        names_(declaration_.names),
        target_(routine.target),
        uses_(uses),
        found_{std::vector<StartConstraint>(names_.tuples().size())} {}

  void add(const Item& item, Index index) {
    for (const Use& use : uses_[index]) {
      if (is_named(use.first)) extend(element_of(use.first), use.count);
    }
    if (item.origin == Origin::Pseudo) return add_pseudo(declaration_.pseudos[item.detail]);
    if (!item.has_names()) return;
    add_operands(item, false);
    if (item.instruction.second != nullptr) {
      add_operands(item, true);
      add_dual(item, uses_[index]);
    }
    if (item.instruction.shape().is(Trait::Matrix)) add_accumulator(uses_[index]);
    if (is_input_copy(item)) relate(Kind::Alike, uses_[index][0].first, uses_[index][1].first);
  }

  Constraints take() { return std::move(found_); }

 private:
  StartConstraint& placement_of(Index element) {
    return found_.placements[names_.tuple_index(element)];
  }
  int offset_of(Index element) const {
    return static_cast<int>(element - names_.tuple_of(element).first);
  }

  void extend(Index element, int count) {
    int& length = placement_of(element).length;
    length = std::max(length, offset_of(element) + count);
  }

  /// Allows only the starts at which the element's register number passes the test.
  template <typename Test>
  void keep_remainders(Index element, Test passes) {
    for (unsigned first = 0; first < StartConstraint::kPeriod; ++first) {
      if (!passes(first + offset_of(element))) placement_of(element).remainders &= ~(1U << first);
    }
  }

  void align(const Argument& argument, unsigned alignment) {
    const Index element = element_of(argument);
    keep_remainders(element, [=](unsigned number) { return number % alignment == 0; });
    if (placement_of(element).remainders != 0) return;
    fail_at(argument.where,
            "'{}' must start at a multiple of {} here, and other uses of '{}' rule that out",
            names_.text_of(element, argument.dwords), alignment, names_.name_of(element)->text);
  }

  void keep_below(Index element, unsigned limit) {
    int& highest = placement_of(element).highest;
    highest = std::min(highest, static_cast<int>(limit) - 1 - offset_of(element));
  }

  /// True if a longer encoding of the statement reaches all the VGPRs.
  bool has_wider_form(const Item& item) const {
    Statements statements;
    declaration_.statements.load(item.detail, statements);
    const auto& [candidates, arguments] = statements.first;
    const auto is_short = [](const Operand& operand) { return operand.is(OperandFlag::Low128); };
    return std::ranges::any_of(candidates, [&](const Form* form) {
      Instruction trial;
      return std::ranges::none_of(form->shape().positional(), is_short) &&
             !Encoder(target_, trial).encode(*form, arguments);
    });
  }

  void add_vector(const Item& item, const Operand& operand, const Argument& argument) {
    const Shape& shape = item.instruction.shape();
    const Index element = element_of(argument);
    const bool is_synchronising = shape.is(Trait::GdsOnly) && target_.has(Feature::AlignedVgprs);
    if (is_misaligned(target_, operand, code::kVgpr + 1, argument.dwords) || is_synchronising) {
      align(argument, 2);
    }
    if (operand.is(OperandFlag::Low128) && !has_wider_form(item)) {
      keep_below(element, code::kLow128Limit);
    }
    // s_set_vgpr_msb has no bits for these.
    if (operand.field == Field::Scale0 || operand.field == Field::Scale1) {
      keep_below(element, code::kVectorCount);
    }
    // The shift-amount erratum: the next register could be the first unallocated one.
    if (shape.is(Trait::ReadsPastAmount) && operand.field == Field::Src0) {
      keep_remainders(element,
                      [](unsigned number) { return (number + 1) % StartConstraint::kPeriod != 0; });
    }
  }

  void add_operands(const Item& item, bool second) {
    const Shape& shape = (second ? item.instruction.second : item.instruction.form)->shape();
    const std::span<const Argument> arguments =
        declaration_.statements.operands(item.detail, second);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const bool is_list = arguments[i].kind == Argument::Kind::List;
      for (const Argument& argument :
           is_list ? declaration_.statements.list(item.detail) : arguments.subspan(i, 1)) {
        if (!argument.is_named()) continue;
        extend(element_of(argument), argument.dwords);
        if (code::is_vector(argument.code())) {
          add_vector(item, shape.positional()[i], argument);
        } else if (argument.dwords > 1) {
          align(argument, scalar_alignment(argument.dwords));
        }
      }
    }
  }

  /// Generated code runs with s_set_vgpr_msb at 0.
  void add_pseudo(const Pseudo& pseudo) {
    for (const RegisterRange& operand : {pseudo.data, pseudo.source}) {
      if (operand.element == kNoIndex) continue;
      if (reg::is_scalar(operand.first)) {
        Argument argument = names_.argument(operand.element, operand.count);
        argument.where = pseudo.where;
        align(argument, scalar_alignment(operand.count));
      } else {
        keep_below(operand.element + operand.count - 1, code::kVectorCount);
      }
    }
  }

  /// Adds a relation. Distances within one tuple are fixed by the source, so the encoder checks
  /// those. Whether a tuple crosses into the next 256 VGPRs depends on its place.
  void relate(Kind kind, Variable first, Variable second, unsigned size = 1) {
    if (!is_named(first) && !is_named(second)) return;
    if (kind != Kind::SameHighBits && is_named(first) && is_named(second) &&
        names_.tuple_index(element_of(first)) == names_.tuple_index(element_of(second))) {
      return;
    }
    found_.relations.push_back({kind, static_cast<uint8_t>(size), first, second});
  }

  void relate_all(Kind kind, const Use* x, const Use* y, unsigned size = 1) {
    if (x == nullptr || y == nullptr) return;
    for (Variable one = x->first; one < x->end(); ++one) {
      for (Variable other = y->first; other < y->end(); ++other) relate(kind, one, other, size);
    }
  }

  static const Use* find_vector(std::span<const Use> uses, Field field, bool second = false) {
    const auto found = std::ranges::find_if(uses, [&](const Use& use) {
      return use.is(field) && use.is_second == second && !use.is_scalar;
    });
    return found == uses.end() ? nullptr : &*found;
  }

  void add_dual(const Item& item, std::span<const Use> uses) {
    const Use* first_result = find_vector(uses, Field::Vdst);
    if (item.instruction.shape().is(Trait::Banked)) {
      for (const BankedPair& pair : banked_pairs(target_, item.instruction)) {
        relate_all(Kind::OtherBank, find_vector(uses, pair.x->field),
                   find_vector(uses, pair.y->field, true), pair.banks);
      }
    }
    // VOPD stores the low bit of only one destination; the other's is its inverse.
    const Operand& second_result = *item.instruction.second->shape().find(Field::Vdst);
    if (item.instruction.shape().find(Field::Vdst)->bits.runs[0].low ==
        second_result.bits.runs[0].low) {
      relate_all(Kind::OtherBank, first_result, find_vector(uses, Field::Vdst, true), 2);
    }
    for (const Use& y : uses) {
      if (!y.is_second || y.is_scalar) continue;
      // From gfx12 the first half must not overwrite a source of the second.
      if (target_.has(Feature::Gfx12) && y.writes == 0) relate_all(Kind::Apart, first_result, &y);
      if (target_.has(Feature::Vgprs1024)) add_shared_bank(item, uses, y);
    }
  }

  /// One field of s_set_vgpr_msb serves both halves.
  void add_shared_bank(const Item& item, std::span<const Use> uses, const Use& y) {
    const unsigned position = operand_position(item.instruction.second->shape(), y.field);
    for (const Use& x : uses) {
      if (!x.is_second && !x.is_scalar &&
          operand_position(item.instruction.shape(), x.field) == position) {
        relate(Kind::SameHighBits, x.first, y.first);
      }
    }
  }

  /// Matrix instructions that accumulate in the same registers need the fewest wait states.
  void add_accumulator(std::span<const Use> uses) {
    const Use* result = find_vector(uses, Field::Vdst);
    const Use* addend = find_vector(uses, Field::Src2);
    if (result == nullptr || addend == nullptr || result->count != addend->count) return;
    relate(Kind::SameOrApart, result->first, addend->first, result->count);
    relate(Kind::Alike, result->first, addend->first);
  }

  const FunctionDeclaration& declaration_;
  const Names& names_;
  const Target& target_;
  const Uses& uses_;
  Constraints found_;
};

}  // namespace

bool Relation::holds(unsigned first_number, unsigned second_number) const {
  const unsigned distance =
      std::max(first_number, second_number) - std::min(first_number, second_number);
  switch (kind) {
    case Kind::OtherBank: return distance % size != 0;
    case Kind::SameOrApart: return distance == 0 || distance >= size;
    case Kind::Apart: return distance != 0;
    case Kind::SameHighBits:
      return first_number / code::kVectorCount == second_number / code::kVectorCount;
    default: return true;
  }
}

bool is_input_copy(const Item& item) {
  return item.origin == Origin::Generated && item.has_names() &&
         operation_of(item.opcode()).copies();
}

Constraints find_constraints(const Routine& routine, const Uses& uses) {
  Collector collector(routine, uses);
  for (Index index = 0; index < routine.items.size(); ++index) {
    collector.add(routine.items[index], index);
  }
  return collector.take();
}

}  // namespace wavesmith::lower
