// Each symbol starts a run of code that is decoded on its own, so that a bad word misleads the
// listing no further than the next symbol.
#include "disassemble/listing.h"

#include <algorithm>
#include <utility>

#include "codec/decoder.h"
#include "disassemble/pieces.h"
#include "object/kernel_code.h"
#include "support/printable.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::disassemble {
namespace {

constexpr size_t kCommentColumn = 60;
constexpr size_t kLongestComment = 128;
constexpr size_t kShortestSkip = 8;
constexpr size_t kDataPerLine = 8;

constexpr auto kBlanks = [] {
  std::array<char, kCommentColumn> blanks{};
  blanks.fill(' ');
  return blanks;
}();

constexpr auto kHexPairs = [] {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::array<std::array<char, 2>, 256> pairs{};
  for (size_t byte = 0; byte < pairs.size(); ++byte) {
    pairs[byte] = {kDigits[byte / 16], kDigits[byte % 16]};
  }
  return pairs;
}();

/// Two digits for each of the low bytes of the value.
template <size_t Bytes>
void put_digits(TextWriter& out, uint64_t value) {
  char* const digits = out.end();
#pragma GCC unroll 8
  for (size_t i = 0; i < Bytes; ++i) {
    store(digits + 2 * i, kHexPairs[static_cast<uint8_t>(value >> 8 * (Bytes - 1 - i))]);
  }
  out.rewind(digits + 2 * Bytes);
}

[[gnu::always_inline]] inline void put_word(TextWriter& out, ByteView word) {
  out.put(' ');
  put_digits<kWordSize>(out, load<uint32_t>(word.data()));
}

/// Which of the two it is cannot be predicted, so two are written and one may be taken back.
void put_one_or_two_words(TextWriter& out, ByteView bytes) {
  constexpr size_t kWordColumns = 1 + 2 * kWordSize;
  char* const start = out.end();
  put_word(out, bytes);
  put_word(out, bytes.last(kWordSize));
  out.rewind(start + bytes.size() / kWordSize * kWordColumns);
}

/// Pads the line that began at `line`, and adds the address and the bytes.
void put_comment(TextWriter& writer, char* line, uint64_t address, ByteView bytes) {
  constexpr size_t kAddressBytes = 6;
  TextWriter out = writer;  // A local copy stays in a register while characters are stored.
  store(out.end(), kBlanks);
  out.rewind(std::max(out.end(), line + kCommentColumn));
  out.put("// ");
  if (address >> 8 * kAddressBytes != 0) put_digits<2>(out, address >> 8 * kAddressBytes);
  put_digits<kAddressBytes>(out, address);
  out.put(':');
  if (bytes.size() == kWordSize || bytes.size() == 2 * kWordSize) [[likely]] {
    put_one_or_two_words(out, std::exchange(bytes, {}));
  }
  for (; bytes.size() >= kWordSize; bytes = bytes.subspan(kWordSize)) put_word(out, bytes);
  for (const uint8_t byte : bytes) {
    out.put(' ');
    put_digits<1>(out, byte);
  }
  writer = out;
}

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

class SectionLister {
 public:
  SectionLister(const Program& program, uint32_t index, TextStream& out)
      : program_(program), index_(index), section_(program.section(index)), out_(out) {
    runs_.push_back({0, printable(section_.name)});
    for (const elf::Symbol* symbol : program.symbols_in(index)) {
      if (symbol->value != runs_.back().start) runs_.push_back({symbol->value});
      Run& run = runs_.back();
      run.name = printable(symbol->name);
      run.symbol = symbol;
      if (symbol->type == STT_NOTYPE && run.label.empty()) run.label = run.name;
    }
  }

  void list(const SymbolFilter& wanted) {
    bool titled = false;
    bool selected = !wanted;
    for (size_t i = 0; i < runs_.size() && runs_[i].start < section_.size; ++i) {
      const Run& run = runs_[i];
      // A plain label belongs to the function before it.
      if (wanted && run.symbol != nullptr) {
        selected = wanted(run.symbol->name) || (selected && run.symbol->type == STT_NOTYPE);
      }
      if (!selected) continue;
      if (!std::exchange(titled, true)) {
        out_.print("\nDisassembly of section {}:\n", printable(section_.name));
      }
      list_run(run,
               std::min(i + 1 < runs_.size() ? runs_[i + 1].start : UINT64_MAX, section_.size));
    }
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
    const Target target = program_.target_at({index_, run.start});
    while (at < end) {
      if (const size_t zeros = skippable_zeros(section_.data.subspan(at, end - at))) {
        out_.put("\t\t...\n");
        at += zeros;
      } else {
        at += list_instruction(target, at);
      }
    }
  }

  /// Returns its size.
  size_t list_instruction(const Target& target, uint64_t at) {
    Instruction instruction;
    if (!decode(target, section_.data.subspan(at), instruction)) {
      const size_t size = undecoded_size(instruction, section_.size - at);
      for (size_t word = 0; word < size; word += kWordSize) list_unknown(at + word);
      return size;
    }
    if (const std::optional<int64_t> distance = branch_distance(instruction)) {
      list_branch(target, instruction, at, at + *distance);
    } else {
      put_line(target, instruction, at, {}).put('\n');
    }
    return instruction.size;
  }

  TextWriter& put_line(const Target& target, const Instruction& instruction, uint64_t at,
                       std::string_view label) {
    TextWriter& out = out_.room(kMaxInstructionText + label.size() + kLongestComment);
    char* const line = out.end();
    out.put('\t');
    print_instruction(target, instruction, out, label, Spelling::Llvm);
    put_comment(out, line, section_.address + at, instruction.bytes());
    return out;
  }

  void list_branch(const Target& target, const Instruction& instruction, uint64_t at, uint64_t to) {
    const Run& run = std::ranges::upper_bound(runs_, to, {}, &Run::start)[-1];
    const bool labelled = run.start == to && !run.label.empty();
    put_line(target, instruction, at, labelled ? run.label : std::string_view());
    TextWriter& out = out_.room(run.name.size() + kLongestComment);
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
  TextStream& out_;
  std::vector<Run> runs_;
};

}  // namespace

void write_listing(const Program& program, std::string_view title, const SymbolFilter& wanted,
                   const Sink& sink) {
  TextStream out(sink);
  out.print("\n{}:\tfile format elf64-amdgpu\n", printable(title));
  for (uint32_t index = 1; index < program.object().sections.size(); ++index) {
    if (is_code(program.section(index))) SectionLister(program, index, out).list(wanted);
  }
  out.flush();
}

}  // namespace wavesmith::disassemble
