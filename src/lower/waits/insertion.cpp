#include "lower/waits/insertion.h"

#include <algorithm>

#include "analysis/program_counter.h"
#include "generated/opcodes.h"
#include "support/bits.h"

namespace wavesmith::lower {
namespace {

constexpr int64_t kWord = 4;

bool reads_pc(const Item& item) { return item.opcode() == Opcode::SGetpcB64; }

/// True for a PC-relative expression such as NAME@rel32@lo+4.
bool is_relative_to_pc(const Expr& tree) {
  using enum Specifier;
  if (tree.op == Operator::Symbol) {
    const Specifier specifier = tree.specifier;
    return specifier != None && specifier != Abs32Lo && specifier != Abs32Hi && specifier != Abs64;
  }
  for (const Expr* operand = tree.first; operand != nullptr; operand = operand->next) {
    if (is_relative_to_pc(*operand)) return true;
  }
  return false;
}

/// The operand of a branch whose distance the source has written as a number, or with `.`.
const Operand* counted_branch(const Item& item) {
  if (item.target == kNoIndex || item.is_symbolic() || item.origin != Origin::Source)
    return nullptr;
  const Operand* operand = item.instruction.shape().find(Field::Simm16);
  return operand != nullptr && operand->kind == OperandKind::Branch ? operand : nullptr;
}

void aim_counted_branches(Routine& routine, Context& context) {
  std::vector<int64_t> offsets{0};
  std::vector<Index> data_before{0};
  for (const Item& item : routine.items) {
    offsets.push_back(offsets.back() + item.instruction.size);
    data_before.push_back(data_before.back() +
                          (item.origin == Origin::Data || item.is_before_data ? 1 : 0));
  }
  for (Index index = 0; index < routine.items.size(); ++index) {
    Item& item = routine.items[index];
    const Operand* operand = counted_branch(item);
    if (operand == nullptr) continue;
    const int64_t words = (offsets[item.target] - offsets[index + 1]) / kWord;
    if (data_before[item.target] != data_before[index] || !fits_signed(words, 16)) {
      context.messages.error(
          item.where, "this branch needs a label, since instructions are inserted around it");
    }
    operand->bits.set(item.instruction.bits, static_cast<uint32_t>(words));
    item.fixup = {};
  }
}

}  // namespace

void require_room(const Routine& routine, Index item) {
  if (routine.items[item].origin != Origin::Data) return;
  fail_at(routine.items[item].where,
          "an instruction after this is written as data, so the wait or nop that it needs cannot "
          "be put before it");
}

std::vector<bool> find_rigid_items(const Routine& routine, const analysis::Function& function) {
  const std::vector<Item>& items = routine.items;
  if (routine.is_managed()) return std::vector<bool>(items.size());
  std::vector<bool> is_rigid = find_counted_steps(function, [&](Index index) {
    return items[index].is_symbolic() && !items[index].is_generated();
  });
  for (Index index = 0; index < items.size(); ++index) {
    const Item& item = items[index];
    if (item.target == kNoIndex || item.is_generated() || item.is_symbolic() ||
        item.opcode() == Opcode::SSetpcB64) {
      continue;
    }
    const auto [first, last] = std::minmax(index, item.target);
    std::fill(is_rigid.begin() + first + 1, is_rigid.begin() + last + 1, true);
  }
  return is_rigid;
}

void note_counted_distances(Routine& routine) {
  bool follows_pc_read = false;
  int bytes = 0;
  for (Item& item : routine.items) {
    if (item.origin != Origin::Source || bytes > INT16_MAX) follows_pc_read = false;
    if (follows_pc_read && item.fixup.kind == FixupKind::Literal32 &&
        is_relative_to_pc(*item.fixup.value)) {
      item.bytes_from_pc = static_cast<int16_t>(bytes);
    }
    bytes = follows_pc_read ? bytes + item.instruction.size : 0;
    if (reads_pc(item)) {
      follows_pc_read = true;
      bytes = 0;
    }
  }
}

void repair_clauses(Routine& routine) {
  constexpr BitField kLengthLessOne{0, 6};
  std::vector<Item>& items = routine.items;
  Edits edits;
  for (Index index = 0; index < items.size(); ++index) {
    if (items[index].opcode() != Opcode::SClause || items[index].origin != Origin::Source) continue;
    Instruction& clause = items[index].instruction;
    const uint32_t immediate = clause.get(Field::Simm16);
    const Index stated = kLengthLessOne.get(immediate) + 1;
    Index length = 0;
    while (length < stated && index + 1 + length < items.size() &&
           !items[index + 1 + length].is_generated()) {
      ++length;
    }
    if (length == stated) continue;
    if (length < 2) edits.remove(index);
    clause.shape()
        .find(Field::Simm16)
        ->bits.set(clause.bits, kLengthLessOne.with(immediate, length - 1));
  }
  edits.apply(routine);
}

void settle_distances(Routine& routine, Context& context) {
  int64_t bytes = 0;
  bool has_counted_branch = false;
  for (Item& item : routine.items) {
    if (item.bytes_from_pc && *item.bytes_from_pc != bytes) {
      item.fixup.value =
          context.expressions
              .binary(Operator::Add, {0, item.fixup.value}, {bytes - *item.bytes_from_pc})
              .pending;
    }
    bytes = reads_pc(item) ? 0 : bytes + item.instruction.size;
    has_counted_branch |= counted_branch(item) != nullptr;
  }
  if (has_counted_branch && routine.is_managed()) aim_counted_branches(routine, context);
}

}  // namespace wavesmith::lower
