// Does a little of the usual work, so that the compiler can see which paths are hot. The build runs
// it, as `train FOLDER EXAMPLES`; see cmake/profile.cmake.
#include <cstdio>
#include <random>
#include <sstream>

#include "assemble/assemble.h"
#include "check/source.h"
#include "disassemble/listing.h"
#include "disassemble/source.h"
#include "elf/writer.h"
#include "link/linker.h"
#include "support/error.h"

namespace wavesmith {
namespace {

/// The patterns of compiled.txt for one processor, each as often as it says.
std::vector<std::string> read_patterns(const InputFile& file, std::string_view processor) {
  constexpr size_t kTextColumn = 9;
  std::vector<std::string> patterns;
  std::istringstream lines{std::string(file.text())};
  for (std::string line; std::getline(lines, line);) {
    size_t count = 0;
    std::string family;
    if (std::istringstream(line) >> count >> family && processor.starts_with(family)) {
      patterns.insert(patterns.end(), count, line.substr(kTextColumn));
    }
  }
  return patterns;
}

class CompilerOutput {
 public:
  std::string text(const std::vector<std::string>& patterns, size_t lines) {
    std::string text = "a_constant = 1\n";
    for (size_t i = 0; i < lines; ++i) {
      const std::string& pattern = patterns[random_() % patterns.size()];
      for (const char* next = pattern.c_str(); *next != '\0'; ++next) {
        text += *next == '%' ? blank(*++next) : std::string(1, *next);
      }
      text += '\n';
      if (pattern.starts_with(".L")) ++label_;
    }
    return text + strformat(".L{}:\n", label_);
  }

 private:
  /// Low numbers are the likelier, so that lines repeat about as often as a compiler's.
  unsigned below(unsigned limit) { return random_() % (1 + random_() % limit); }

  std::string blank(char kind) {
    const unsigned first = 4 * below(6);
    switch (kind) {
      case 'v': return std::to_string(below(20));
      case 's':
      case 'n': return std::to_string(below(14));
      case 'p': return strformat("[{}:{}]", first, first + 1);
      case 'q': return strformat("[{}:{}]", first, first + 3);
      case 'x': return strformat("{:#x}", 0x3fa1b7c5U >> below(20));
      case 'l': return std::to_string(label_);
      default: return {'%', kind};
    }
  }

  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): builds must repeat.
  unsigned label_ = 0;
};

/// Returns the source that the disassembler gives.
std::string build_and_disassemble(const InputFile& source, const assemble::Options& options,
                                  bool links) {
  const assemble::Result result = assemble::assemble(source, options);
  if (!result.succeeded) fail("{}", render(result.diagnostics.front()));
  const link::Input input{source.name(), &result.object};
  const auto bytes = links ? link::link({&input, 1}, {}) : elf::write_object(result.object);
  const auto program = disassemble::Program::read(bytes);
  disassemble::write_listing(program, source.name(), {}, [](std::string_view) {});
  return disassemble::make_source(program).text;
}

/// Real code has few findings, so the waits and nops that this lacks are inserted first.
void repair_and_check(const InputFile& source, const assemble::Options& options) {
  constexpr int kRuns = 5;
  const auto bytes = elf::write_object(check::fix_source(source, options).outcome.assembly.object);
  for (int run = 0; run < kRuns; ++run) check::check_program(program::Program::read(bytes));
}

void allocate_and_pad(const std::string& examples) {
  constexpr int kRuns = 100;
  const std::pair<const char*, const char*> kernels[] = {
      {"/softmax.s", "gfx942"}, {"/mfma_gemm.s", "gfx942"}, {"/wmma_gemm.s", "gfx1100"}};
  for (const auto& [name, processor] : kernels) {
    const InputFile source = InputFile::read(examples + name);
    for (int run = 0; run < kRuns; ++run) {
      assemble::assemble(source, {.target = Target::from_id(processor)});
    }
  }
}

void train(const std::string& folder, const std::string& examples) {
  constexpr size_t kLines = 40'000;
  constexpr size_t kCheckedLines = 4'000;
  constexpr int kShortRuns = 300;
  const InputFile patterns = InputFile::read(folder + "/compiled.txt");
  const InputFile handwritten = InputFile::read(folder + "/handwritten.s");
  for (const char* processor : {"gfx942", "gfx1100"}) {
    const assemble::Options options{.target = Target::from_id(processor)};
    const auto compiled = [&](size_t lines) {
      return InputFile::copy_of(processor,
                                CompilerOutput().text(read_patterns(patterns, processor), lines));
    };
    build_and_disassemble(compiled(kLines), options, false);
    build_and_disassemble(handwritten, options, false);
    repair_and_check(compiled(kCheckedLines), options);
    repair_and_check(handwritten, options);
  }
  for (int run = 0; run < kShortRuns; ++run)
    build_and_disassemble(InputFile::read(examples + "/saxpy_plain.s"), {}, true);
  const std::string library =
      build_and_disassemble(InputFile::read(folder + "/library.s"), {}, true);
  build_and_disassemble(InputFile::copy_of("library", library), {}, false);
  allocate_and_pad(examples);
}

}  // namespace
}  // namespace wavesmith

int main(int argc, char** argv) {
  try {
    if (argc != 3) wavesmith::fail("usage: train FOLDER EXAMPLES");
    wavesmith::train(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "train: %s\n", error.what());
    return 1;
  }
}
