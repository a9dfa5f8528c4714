// Each symbol starts a run of code that is decoded on its own, so that a bad word misleads the
// listing no further than the next symbol.
#include "disassemble/listing.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "codec/decoder.h"
#include "disassemble/listing_comments.h"
#include "disassemble/pieces.h"
#include "generated/opcodes.h"
#include "object/kernel_code.h"
#include "support/parallel.h"
#include "support/pool.h"
#include "support/printable.h"
#include "syntax/stencils.h"

namespace wavesmith::disassemble {
namespace {

constexpr size_t kShortestSkip = 8;
constexpr size_t kDataPerLine = 8;

/// Bytes of code. Each thread must learn its own stencils, so less is listed faster by one.
constexpr size_t kSmallestShared = 1 << 20;
constexpr size_t kBytesInBatch = 32 << 10;

/// The whole words of zeros that the bytes begin with, if there are enough to leave out.
size_t skippable_zeros(ByteView bytes) {
  if (bytes.size() < kShortestSkip || load<uint64_t>(bytes.data()) != 0) return 0;
  const auto end = std::ranges::find_if(bytes, [](uint8_t byte) { return byte != 0; });
  return static_cast<size_t>(end - bytes.begin()) / kWordSize * kWordSize;
}

/// From one symbol to the next.
struct Run {
  uint64_t start = 0;
  std::string name;   ///< The last of the names here.
  std::string label;  ///< The first that has no type, which branches use as their operand.
  const elf::Symbol* symbol = nullptr;
};

std::vector<Run> split_into_runs(const Program& program, uint32_t section) {
  std::vector<Run> runs{{0, printable(program.section(section).name)}};
  for (const elf::Symbol* symbol : program.symbols_in(section)) {
    if (symbol->value != runs.back().start) runs.push_back({symbol->value});
    Run& run = runs.back();
    run.name = printable(symbol->name);
    run.symbol = symbol;
    if (symbol->type == STT_NOTYPE && run.label.empty()) run.label = run.name;
  }
  return runs;
}

/// What is listed of one run.
struct Part {
  const Run* run;
  uint64_t end;
};

std::vector<Part> choose_parts(std::span<const Run> runs, uint64_t section_size,
                               const SymbolFilter& wanted) {
  std::vector<Part> parts;
  bool selected = !wanted;
  for (size_t i = 0; i < runs.size() && runs[i].start < section_size; ++i) {
    const Run& run = runs[i];
    // A plain label belongs to the function before it.
    if (wanted && run.symbol != nullptr) {
      selected = wanted(run.symbol->name) || (selected && run.symbol->type == STT_NOTYPE);
    }
    const uint64_t end = i + 1 < runs.size() ? runs[i + 1].start : UINT64_MAX;
    if (selected) parts.push_back({&run, std::min(end, section_size)});
  }
  return parts;
}

/// Each batch but the first starts at a function, since nothing carries over into one.
std::vector<std::span<const Part>> batches_of_functions(std::span<const Part> parts) {
  std::vector<std::span<const Part>> batches;
  size_t first = 0;
  for (size_t next = 1; next < parts.size(); ++next) {
    const Run& run = *parts[next].run;
    if (run.symbol->type != STT_FUNC || run.start - parts[first].run->start < kBytesInBatch)
      continue;
    batches.push_back(parts.subspan(first, next - first));
    first = next;
  }
  batches.push_back(parts.subspan(first));
  return batches;
}

/// One for each target.
using StencilSets = std::deque<Stencils>;

class SectionLister {
 public:
  SectionLister(const Program& program, uint32_t index, std::span<const Run> runs,
                StencilSets& stencils, TextStream& out)
      : program_(program),
        index_(index),
        section_(program.section(index)),
        runs_(runs),
        stencils_(stencils),
        out_(out) {}

  void list(std::span<const Part> parts) {
    for (const auto& [run, end] : parts) list_run(*run, end);
  }

 private:
  void list_run(const Run& run, uint64_t end) {
    out_.print("\n{:016x} <{}>:\n", section_.address + run.start, run.name);
    uint64_t at = run.start;
    if (run.symbol != nullptr && run.symbol->type == STT_OBJECT) return list_data(at, end);
    if (run.symbol != nullptr && program_.has_kernel_code(*run.symbol)) {
      list_data(at, std::min(at + object::kKernelCodeSize, end));
      at += object::kKernelCodeSize;
    }
    Stencils& stencils = stencils_for(program_.target_at({index_, run.start}));
    if (run.symbol == nullptr || run.symbol->type != STT_NOTYPE) banks_ = {};
    while (at < end) {
      const size_t size = block_size(at, end);
      at += size != 0 ? list_block(stencils, at, size, end) : list_one(stencils, at, end);
    }
  }

  /// Zero where stencils cannot be used. They have no room for the comments that banks call for.
  size_t block_size(uint64_t at, uint64_t end) const {
    static_assert(BlockComments::kBytesRead >= Stencils::kBytesRead &&
                  BlockComments::kBlockSize <= Stencils::Block::kMostWords * kWordSize);
    const size_t left = section_.data.size() - at;
    if (banks_.bits != 0 || left <= BlockComments::kBytesRead) return 0;
    return std::min({end - at, left - BlockComments::kBytesRead,
                     BlockComments::room_at(section_.address + at)});
  }

  /// Lists what starts within `size` bytes, and returns how many it has passed.
  [[gnu::noinline]] size_t list_block(Stencils& stencils, uint64_t at, size_t size, uint64_t end) {
    constexpr size_t kRoom =
        Stencils::Block::kMostWords * (Stencils::kLongestText + kLongestComment);
    const uint8_t* const code = &section_.data[at];
    const Stencils::Block block = stencils.look_up(code, size);
    comments_.start(section_.address + at, code, size);
    size_t offset = 0;
    while (offset < size && banks_.bits == 0) {
      TextWriter& out = out_.room(kRoom);
      offset = list_by_stencils(stencils, block, code, offset, out);
      if (offset < size) offset += list_one(stencils, at + offset, end);
    }
    return offset;
  }

  /// Goes on for as long as they fit, and returns the offset at which it stopped.
  [[gnu::always_inline]] size_t list_by_stencils(Stencils& stencils, const Stencils::Block& block,
                                                 const uint8_t* code, size_t offset,
                                                 TextWriter& writer) const {
    char* line = writer.end();  // A local copy stays in a register while characters are stored.
    while (offset < block.size() && load<uint64_t>(code + offset) != 0) {
      TextWriter out(line);
      out.put('\t');
      const size_t size = stencils.print(block, offset, out).size;
      if (size == 0) break;
      comments_.put(out, line, offset, size);
      out.put('\n');
      line = out.end();
      offset += size;
    }
    writer.rewind(line);
    return offset;
  }

  /// An instruction or a run of zeros. Returns its size.
  [[gnu::noinline]] size_t list_one(Stencils& stencils, uint64_t at, uint64_t end) {
    const size_t zeros = skippable_zeros(section_.data.subspan(at, end - at));
    if (zeros == 0) return list_instruction(stencils, at);
    out_.put("\t\t...\n");
    return zeros;
  }

  Stencils& stencils_for(const Target& target) {
    for (Stencils& known : stencils_) {
      if (known.target() == target) return known;
    }
    return stencils_.emplace_back(target);
  }

  /// They hold for as long as control can fall through.
  VgprBanks banks_after(const Instruction& instruction) const {
    if (instruction.form->opcode == Opcode::SSetVgprMsb) {
      return {static_cast<uint8_t>(instruction.get(Field::Simm16))};
    }
    return instruction.shape().is(Trait::Jumps, Trait::EndsProgram) ? VgprBanks{} : banks_;
  }

  /// Returns its size.
  size_t list_instruction(Stencils& stencils, uint64_t at) {
    Instruction instruction;
    if (!decode(stencils.target(), section_.data.subspan(at), instruction)) {
      return list_undecoded(instruction, at);
    }
    const VgprBanks banks = std::exchange(banks_, banks_after(instruction));
    if (branch_distance(instruction)) return list_branch(stencils.target(), instruction, at);
    TextWriter& out = out_.room(kMaxInstructionText + kLongestComment);
    char* const line = out.end();
    out.put('\t');
    if (banks.bits != 0 || banks_.bits != 0) {
      print_with_banks(stencils.target(), instruction, banks, out);
    } else {
      stencils.print_and_learn(instruction, out);
    }
    put_comment(out, line, section_.address + at, instruction.bytes());
    out.put('\n');
    return instruction.size;
  }

  size_t list_undecoded(const Instruction& instruction, uint64_t at) {
    const size_t size = undecoded_size(instruction, section_.size - at);
    for (size_t word = 0; word < size; word += kWordSize) list_unknown(at + word);
    return size;
  }

  size_t list_branch(const Target& target, const Instruction& instruction, uint64_t at) {
    const uint64_t to = at + branch_distance(instruction).value_or(0);
    const Run& run = std::ranges::upper_bound(runs_, to, {}, &Run::start)[-1];
    const bool labelled = run.start == to && !run.label.empty();
    TextWriter& out =
        out_.room(kMaxInstructionText + run.label.size() + run.name.size() + kLongestComment);
    char* const line = out.end();
    out.put('\t');
    print_instruction(target, instruction, out, labelled ? run.label : std::string_view(),
                      Spelling::Llvm);
    put_comment(out, line, section_.address + at, instruction.bytes());
    if (!labelled && static_cast<int64_t>(to) >= 0 && !instruction.shape().is(Trait::Calls)) {
      out.put(" <");
      out.put(std::string_view(run.name));
      if (to != run.start) {
        out.put('+');
        out.put_hex(to - run.start);
      }
      out.put('>');
    }
    out.put('\n');
    return instruction.size;
  }

  void list_unknown(uint64_t at) {
    const ByteView bytes = section_.data.subspan(at, std::min(kWordSize, section_.size - at));
    std::string text;
    if (bytes.size() == kWordSize) {
      text = strformat("\t.long {:#010x}", load<uint32_t>(bytes.data()));
    } else {
      for (const uint8_t byte : bytes) {
        text += strformat("{} {:#04x}", text.empty() ? "\t.byte" : ",", byte);
      }
    }
    TextWriter& out = out_.room(kCommentColumn + kLongestComment);
    char* const line = out.end();
    out.put(std::string_view(text));
    put_comment(out, line, section_.address + at, bytes);
    out.put('\n');
  }

  void list_data(uint64_t at, uint64_t end) {
    for (; at < end; at += kDataPerLine) {
      std::string numbers;
      std::string letters;
      for (const uint8_t byte : section_.data.subspan(at, std::min(kDataPerLine, end - at))) {
        numbers += strformat(" {:02x}", byte);
        letters += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '.';
      }
      out_.print("{:8x}:{:<33}{}\n", section_.address + at, numbers, letters);
    }
  }

  const Program& program_;
  uint32_t index_;
  const elf::Section& section_;
  std::span<const Run> runs_;
  StencilSets& stencils_;
  TextStream& out_;
  VgprBanks banks_;
  BlockComments comments_;
};

void list_on_threads(const Program& program, uint32_t section, std::span<const Run> runs,
                     std::span<const Part> parts, unsigned threads, const Sink& sink) {
  const std::vector<std::span<const Part>> batches = batches_of_functions(parts);
  Pool<StencilSets> pool;
  run_in_order(batches.size(), threads, [&](size_t index) -> Delivery {
    std::vector<std::string> texts = pool.with_one([&](StencilSets& stencils) {
      std::vector<std::string> written;
      TextStream out([&](std::string_view text) { written.emplace_back(text); });
      SectionLister(program, section, runs, stencils, out).list(batches[index]);
      out.flush();
      return written;
    });
    return [&sink, texts = std::move(texts)] { std::ranges::for_each(texts, sink); };
  });
}

}  // namespace

void write_listing(const Program& program, std::string_view title, const SymbolFilter& wanted,
                   const Sink& sink, unsigned threads) {
  TextStream out(sink);
  StencilSets stencils;
  out.print("\n{}:\tfile format elf64-amdgpu\n", printable(title));
  for (uint32_t index = 1; index < program.object().sections.size(); ++index) {
    const elf::Section& section = program.section(index);
    if (!is_code(section)) continue;
    const std::vector<Run> runs = split_into_runs(program, index);
    const std::vector<Part> parts = choose_parts(runs, section.size, wanted);
    if (parts.empty()) continue;
    out.print("\nDisassembly of section {}:\n", printable(section.name));
    if (threads == 1 || section.size < kSmallestShared) {
      SectionLister(program, index, runs, stencils, out).list(parts);
    } else {
      out.flush();
      list_on_threads(program, index, runs, parts, threads, sink);
    }
  }
  out.flush();
}

}  // namespace wavesmith::disassemble
