#include "analysis/function.h"

#include <algorithm>

#include "analysis/block_order.h"
#include "analysis/scalar_values.h"
#include "codec/decoder.h"
#include "generated/opcodes.h"

namespace wavesmith::analysis {
namespace {

constexpr uint32_t kWord = 4;

bool stops(const DecodedInstruction& step) {
  return step.shape().is(Trait::Jumps, Trait::EndsProgram) || step.opcode() == Opcode::SCodeEnd;
}

bool branches(const DecodedInstruction& step) {
  return step.target != kNoIndex && !step.shape().is(Trait::Calls);
}

class GraphBuilder {
 public:
  explicit GraphBuilder(Function& function) : function_(function), steps_(function.steps) {}

  void build_from_bytes() {
    decode_steps();
    find_targets();
    connect_blocks();
  }

  void build_from_steps() {
    number_words();
    read_accesses();
    mark_targets();
    connect_blocks();
  }

  /// Only a computed jump needs to know what the instructions read and write.
  void find_targets_of_steps() {
    number_words();
    const auto is_computed = [this](const DecodedInstruction& step) {
      return step.shape().is(Trait::Jumps, Trait::Calls) && !branch_destination(function_, step);
    };
    if (std::ranges::any_of(steps_, is_computed)) read_accesses();
    find_targets();
  }

 private:
  void find_targets() {
    starts_block_.resize(steps_.size() + 1);
    second_entry_ = find_second_entry();
    find_branch_targets();
    if (has_computed_jumps_) find_computed_targets();
  }

  void connect_blocks() {
    if (steps_.empty()) return;
    cut_blocks();
    order_blocks(second_entry_);
  }

  void number_words() {
    if (!steps_.empty()) step_of_word_.resize(steps_.back().end_offset() / kWord, kNoIndex);
    for (Index index = 0; index < steps_.size(); ++index) {
      step_of_word_[steps_[index].offset / kWord] = index;
    }
  }

  void read_accesses() {
    constexpr size_t kUsualAccesses = 5;
    function_.all_accesses.reserve(steps_.size() * kUsualAccesses);
    AccessReader reader(function_.target);
    for (DecodedInstruction& step : steps_) read_accesses(step, reader);
  }

  void read_accesses(DecodedInstruction& step, AccessReader& reader) {
    std::vector<Access>& accesses = function_.all_accesses;
    step.first_access = accesses.size();
    reader.append(step.instruction, accesses);
    step.access_count = accesses.size() - step.first_access;
  }

  void decode_steps() {
    const ByteView bytes = function_.code.bytes;
    steps_.reserve(bytes.size() / kWord);
    function_.all_accesses.reserve(bytes.size());
    step_of_word_.resize(bytes.size() / kWord, kNoIndex);
    AccessReader reader(function_.target);
    for (uint32_t offset = 0; offset + kWord <= bytes.size();) {
      DecodedInstruction& step = steps_.emplace_back();
      if (!decode(function_.target, bytes.subspan(offset), step.instruction)) {
        steps_.pop_back();
        offset += kWord;
        continue;
      }
      step.offset = offset;
      step_of_word_[offset / kWord] = steps_.size() - 1;
      read_accesses(step, reader);
      offset = step.end_offset();
    }
  }

  void mark_targets() {
    starts_block_.resize(steps_.size() + 1);
    second_entry_ = find_second_entry();
    for (const DecodedInstruction& step : steps_) {
      if (step.target != kNoIndex) starts_block_[step.target] = true;
    }
  }

  /// As Function::step_at, but without a search.
  Index step_at(uint32_t offset) const {
    const bool is_word = offset % kWord == 0 && offset / kWord < step_of_word_.size();
    return is_word ? step_of_word_[offset / kWord] : kNoIndex;
  }

  Index find_second_entry() {
    const uint32_t offset = function_.code.second_entry;
    const Index step = offset != 0 ? step_at(offset) : kNoIndex;
    if (step != kNoIndex) starts_block_[step] = true;
    return step;
  }

  void aim(DecodedInstruction& step, Address destination) {
    step.target = step_at(destination - function_.code.address);
    if (step.target != kNoIndex) starts_block_[step.target] = true;
  }

  void find_branch_targets() {
    for (DecodedInstruction& step : steps_) {
      if (!step.shape().is(Trait::Salu)) continue;
      if (const auto destination = branch_destination(function_, step)) {
        aim(step, *destination);
      } else if (step.shape().is(Trait::Jumps, Trait::Calls)) {
        has_computed_jumps_ = true;
      }
    }
  }

  /// Finds the targets of long branches, which compute their address just before the jump.
  void find_computed_targets() {
    if (std::ranges::none_of(steps_, [](const DecodedInstruction& step) {
          return step.opcode() == Opcode::SGetpcB64 || step.opcode() == Opcode::SAddPcI64;
        })) {
      return;
    }
    ScalarValues values;
    for (Index i = 0; i < steps_.size(); ++i) {
      DecodedInstruction& step = steps_[i];
      if (starts_block_[i]) values = {};
      if (step.shape().is(Trait::Jumps, Trait::Calls)) {
        if (const auto destination = values.destination(function_, step)) aim(step, *destination);
      }
      values.advance(function_, step);
    }
  }

  bool falls_through(Index step) const {
    return !stops(steps_[step]) && step + 1 < steps_.size() &&
           steps_[step].end_offset() == steps_[step + 1].offset;
  }

  void cut_blocks() {
    std::vector<Block>& blocks = function_.blocks;
    for (Index i = 0, first = 0; i < steps_.size(); ++i) {
      if (falls_through(i) && !branches(steps_[i]) && !starts_block_[i + 1]) continue;
      const auto next = static_cast<Index>(blocks.size() + 1);
      blocks.push_back({.first = first, .end = i + 1, .next = falls_through(i) ? next : kNoIndex});
      first = i + 1;
    }
    for (Block& block : blocks) {
      const DecodedInstruction& last = steps_[block.end - 1];
      if (branches(last)) block.taken = function_.block_of(last.target);
    }
  }

  /// If false, code that no branch reaches is padding, data or dead.
  bool may_enter_anywhere() const {
    return !function_.code.is_kernel ||
           std::ranges::any_of(steps_, [](const DecodedInstruction& step) {
             return step.target == kNoIndex ? step.shape().is(Trait::Jumps)
                                            : step.shape().is(Trait::Calls);
           });
  }

  bool is_all_padding(const Block& block) const {
    return std::all_of(steps_.begin() + block.first, steps_.begin() + block.end, is_padding);
  }

  void order_blocks(Index second_entry) {
    std::vector<Block>& blocks = function_.blocks;
    if (steps_[0].offset == 0) visit_blocks_from(function_, 0);
    if (second_entry != kNoIndex) {
      const Index entry = function_.block_of(second_entry);
      blocks[entry].is_root = blocks[entry].is_entry = true;
      if (blocks[entry].rank == kNoIndex) visit_blocks_from(function_, entry);
    }
    if (function_.order.size() < blocks.size() && may_enter_anywhere()) {
      for (Index i = 0; i < blocks.size(); ++i) {
        if (blocks[i].rank != kNoIndex || is_all_padding(blocks[i])) continue;
        blocks[i].is_root = true;
        visit_blocks_from(function_, i);
      }
    }
    finish_block_order(function_);
  }

  Function& function_;
  std::vector<DecodedInstruction>& steps_;
  std::vector<Index> step_of_word_;
  std::vector<bool> starts_block_;
  Index second_entry_ = kNoIndex;
  bool has_computed_jumps_ = false;
};

}  // namespace

Function::Function(const Target& target, const Code& code) : target(target), code(code) {
  GraphBuilder(*this).build_from_bytes();
}

Function::Function(const Target& target, const Code& code, std::vector<DecodedInstruction> steps)
    : target(target), code(code), steps(std::move(steps)) {
  GraphBuilder(*this).build_from_steps();
}

void find_targets(const Target& target, const Code& code, std::vector<DecodedInstruction>& steps) {
  Function function(target, code, {});
  function.steps = std::move(steps);
  GraphBuilder(function).find_targets_of_steps();
  steps = std::move(function.steps);
}

bool Function::returns(const DecodedInstruction& step) const {
  constexpr unsigned kReturnAddress = 30;
  return step.opcode() == Opcode::SSetpcB64 && !code.is_kernel && step.target == kNoIndex &&
         step.instruction.get(Field::Src0) == kReturnAddress;
}

Index Function::step_at(uint64_t offset) const {
  const auto found = std::ranges::lower_bound(steps, offset, {}, &DecodedInstruction::offset);
  return found == steps.end() || found->offset != offset ? kNoIndex : found - steps.begin();
}

Index Function::block_of(Index step) const {
  return std::ranges::upper_bound(blocks, step, {}, &Block::first) - blocks.begin() - 1;
}

bool is_padding(const DecodedInstruction& step) {
  return step.opcode() == Opcode::SNop || step.opcode() == Opcode::SCodeEnd ||
         step.instruction.bits.words[0] == 0;
}

std::optional<Address> branch_destination(const Function& function,
                                          const DecodedInstruction& step) {
  for (const Operand& operand : step.shape().positional()) {
    if (operand.kind != OperandKind::Branch) continue;
    const Code& code = function.code;
    const auto words = static_cast<int16_t>(operand.bits.get(step.instruction.bits));
    const Address encoded = code.address + step.end_offset() + words * kWord;
    if (code.resolver == nullptr) return encoded;
    return code.resolver->branch_target(code.address + step.offset, encoded);
  }
  return std::nullopt;
}

}  // namespace wavesmith::analysis
