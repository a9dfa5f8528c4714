// info, extract, bundle and replace, as a shell runs them.
#include <gmock/gmock.h>

#include "cli/shell.h"

namespace wavesmith {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class FatBinary : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    build("old.hsaco", "gfx900", "scale", 4);
    build("other.hsaco", "gfx906:xnack-", "scale", 4);
    succeed("wavesmith bundle old.hsaco other.hsaco --compress -o fat");
  }

  void build(std::string_view path, std::string_view target, std::string_view kernel, int vgprs) {
    write("k.s", strformat(R"(
.globl {0}
.type {0}, @function
{0}: .long 0xbf810000
.rodata
.p2align 6
.amdhsa_kernel {0}
  .amdhsa_next_free_vgpr {1}
  .amdhsa_next_free_sgpr 0
.end_amdhsa_kernel
)",
                           kernel, vgprs));
    succeed(strformat("wavesmith as -mcpu={} k.s -o {}", target, path));
  }

  std::string succeed(const std::string& command) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_EQ(outcome.err, "") << command;
    return outcome.out;
  }

  void expect_failure(const std::string& command, int status, const std::string& message) {
    const Outcome outcome = run(command + " -o out");
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_NE(run("test -e out").status, 0) << command;
  }
};

TEST_F(FatBinary, ExtractGivesBackWhatWasBundled) {
  EXPECT_EQ(succeed("wavesmith extract fat -o x"),
            "x/fat.0.gfx900.hsaco\nx/fat.0.gfx906_xnack-.hsaco\n");
  EXPECT_EQ(read("x/fat.0.gfx906_xnack-.hsaco"), read("other.hsaco"));
  EXPECT_THAT(succeed("wavesmith extract --list --target gfx900 fat"),
              EndsWith("  hipv4-amdgcn-amd-amdhsa--gfx900\n"));
}

TEST_F(FatBinary, ExtractKeepsEveryEntryAndStaysInItsFolder) {
  succeed(
      "wavesmith bundle old.hsaco other.hsaco -o odd --targets "
      "hip-amdgcn-amd-amdhsa--gfx/../../a,openmp-amdgcn-amd-amdhsa--gfx/../../a");
  EXPECT_EQ(succeed("wavesmith extract odd"),
            "odd.0.gfx_.._.._a.hsaco\nodd.0.gfx_.._.._a.1.hsaco\n");
}

TEST_F(FatBinary, ReplaceFindsTheBundleWithTheSameKernels) {
  build("sum.hsaco", "gfx900", "sum", 4);
  build("new.hsaco", "gfx900", "sum", 100);
  succeed("wavesmith bundle sum.hsaco -o second && cat fat second > both && chmod +x both");
  EXPECT_EQ(succeed("wavesmith replace both new.hsaco -o edited && test -x edited"),
            "replaced bundle 1, gfx900\n");
  EXPECT_THAT(succeed("wavesmith info edited --kernel sum"), HasSubstr("\n  100 "));
}

TEST_F(FatBinary, MistakesLeaveNoOutput) {
  succeed("cat fat fat > twice");
  expect_failure("wavesmith replace twice old.hsaco", 1, "choose with --bundle");
  expect_failure("wavesmith replace fat old.hsaco --target gfx906", 1, "cannot replace code for");
  expect_failure("wavesmith extract fat --size-limit 0", 1, "over the limit");
  expect_failure("wavesmith extract fat --target gfx1100", 1, "the file has gfx900, gfx906:xnack-");
  expect_failure("wavesmith bundle old.hsaco old.hsaco", 1, "an earlier file is also for");
  expect_failure("wavesmith bundle k.s", 1, "k.s: not a code object");
  expect_failure("wavesmith bundle old.hsaco --bundle-align 3", 2, "power of two");
}

TEST_F(FatBinary, InfoKeepsItsJsonWholeAroundADamagedMember) {
  succeed("wavesmith bundle old.hsaco other.hsaco -o plain && head -c -1 plain > cut");
  const Outcome outcome = run("wavesmith info --json cut");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cut: bundle 0, gfx906:xnack-: "));
  EXPECT_THAT(outcome.out, testing::StartsWith("{\"code_objects\":[\n{\"target\":\"gfx900\""));
  EXPECT_THAT(outcome.out, Not(HasSubstr("gfx906")));
  EXPECT_THAT(outcome.out, EndsWith("}]}\n]}\n"));
}

}  // namespace
}  // namespace wavesmith
