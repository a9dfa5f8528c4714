// The functions of one code object are shared among threads.
#include "check/checking.h"
#include "check/output.h"
#include "disassemble/build.h"

namespace wavesmith::check {
namespace {

TEST(Threads, ChangeNoFinding) {
  constexpr int kKernels = 40;
  std::string source;
  for (int i = 0; i < kKernels; ++i) {
    source += kernel(strformat("k{}", i), strformat(R"(
  .fill {}, 4, 0xbf8e0001
  s_load_dword s2, s[0:1], 0
  v_mov_b32 v9, s2)",
                                                    100 * i));
  }
  const Bytes file = build(for_target("gfx900", source));
  const auto program = program::Program::read(file, program::Detail::Resources);
  const Outcome alone = check_program(program);
  const Outcome shared = check_program(program, {.threads = 3});
  EXPECT_GE(alone.faults.size(), 2 * kKernels);
  EXPECT_EQ(shared.instructions, alone.instructions);
  EXPECT_EQ(faults_text({"k.co"}, shared.faults), faults_text({"k.co"}, alone.faults));
}

}  // namespace
}  // namespace wavesmith::check
