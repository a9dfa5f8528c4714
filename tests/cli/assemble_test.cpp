#include <gmock/gmock.h>

#include "cli/shell.h"

namespace wavesmith {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using As = ShellTest;
using Mc = ShellTest;

TEST_F(As, TakesClangsCommandLineSilently) {
  write("k.s", ".include \"n.inc\"\n.globl f\nf: .long N, M\n");
  write("flags", "-target amdgcn--amdhsa '-mcpu=gfx906:xnack-'\r\n-Wa,-defsym,N=0x10 -Iinc");
  run("mkdir inc && echo 'M = 2' > inc/n.inc");
  const Outcome built =
      run("wavesmith-as -x assembler @flags -mcode-object-version=5 -mno-xnack -fPIC -Xlinker "
          "--build-id - -o k.hsaco < k.s");
  EXPECT_EQ(built.status, 0);
  EXPECT_EQ(built.out + built.err, "");
  EXPECT_THAT(read("k.hsaco"), HasSubstr(std::string("\x10\0\0\0\2\0\0\0", 8)));
  EXPECT_THAT(read("k.hsaco"), HasSubstr(".note.gnu.build-id"));
}

TEST_F(As, AnEmptyInputPassesAsAProbe) {
  const Outcome probe = run("wavesmith as -x assembler -mcpu=gfx900 -c - -o /dev/null");
  EXPECT_EQ(probe.status, 0);
  EXPECT_EQ(probe.err, "");
}

TEST_F(As, LinksSourcesAndObjectsAlike) {
  write("a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n.data\n.quad b\n");
  write("b.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n.globl b\nb: .long 7\n");
  EXPECT_EQ(run("wavesmith as a.s b.s -o one && wavesmith as -c b.s && wavesmith as a.s b.o -o two "
                "&& cmp one two")
                .status,
            0);
}

TEST_F(As, AFailureLeavesTheOutputAlone) {
  write("k.s", ".byte x\nx = 256\n");
  write("out", "old");
  EXPECT_EQ(run("wavesmith as -mcpu=gfx900 -Werror k.s -o out").status, 1);
  EXPECT_EQ(read("out"), "old");
  EXPECT_EQ(run("ls").out, "k.s\nout\n");
}

TEST_F(As, WritesThroughALinkAndReportsAFullDisk) {
  write("real", "old");
  EXPECT_EQ(run("ln -s real link && wavesmith as -mcpu=gfx900 -c - -o link && test -L link").status,
            0);
  EXPECT_THAT(read("real"), StartsWith("\177ELF"));
  const Outcome full = run("wavesmith as -mcpu=gfx900 -c - -o - > /dev/full");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write"));
}

TEST_F(As, ReadsALargeFileThatEndsAtAPageBoundary) {
  const std::string last = "\n.print \"end\"";
  write("k.s", ";" + std::string(size_t{128} * 1024 - 1 - last.size(), 'x') + last);
  EXPECT_EQ(run("wavesmith as -mcpu=gfx900 -c k.s").out, "end\n");
}

TEST_F(As, BadUsageNamesTheNearestMatch) {
  for (const auto& [command, hint] : {std::pair{"wavesmith as -mcpu=gfx1100x -", "'gfx1100'"},
                                      {"wavesmith as -mwavefrontsize46 -", "'-mwavefrontsize64'"},
                                      {"wavesmith mc -show-encodng", "'-show-encoding'"},
                                      {"wavesmith mc -mattr=+xnak", "'xnack'"},
                                      {"wavesmith mc -o", "needs a value"},
                                      {"wavesmith lnk", "'link'"}}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(hint));
  }
  EXPECT_EQ(run("wavesmith as missing.s").status, 1);
  EXPECT_THAT(run("wavesmith-as --help").out, StartsWith("Usage: wavesmith as"));
  EXPECT_THAT(run("wavesmith-mc --version").out, StartsWith("wavesmith "));
}

TEST_F(Mc, ReportsEveryBadLineAndGoesOn) {
  write("k.s", "a:\n.byte 256\nb:\n.bite\n.byte 1+1\n");
  const Outcome outcome = run("wavesmith mc -triple amdgcn-amd-amdhsa --mcpu=gfx900 < k.s");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("a:\nb:\n\t.byte\t2\n"));
  EXPECT_THAT(outcome.err, StartsWith("<stdin>:2:7: error: "));
  EXPECT_THAT(outcome.err, HasSubstr("\n<stdin>:4:1: error: "));
}

TEST_F(Mc, ShowsEncodingsAndFixups) {
  EXPECT_THAT(run("echo 's_branch x' | wavesmith-mc -mcpu=gfx900 -show-encoding").out,
              HasSubstr("\ts_branch x                              ; encoding: [A,A,0x82,0xbf]\n"
                        "                                        ;   fixup A - offset: 0, value: "
                        "x, kind: fixup_si_sopp_br\n"));
}

TEST_F(Mc, DisassemblesListsOfBytes) {
  write("bytes", "0x00 0x00 0x81 0xbf, 255 255 255 255 # note\n[0x01,0,0x80,0xbf]\n");
  const Outcome outcome = run("wavesmith mc -mcpu=gfx900 -disassemble bytes");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "\ts_endpgm\n\ts_nop 1\n");
  EXPECT_THAT(outcome.err, StartsWith("bytes:1:22: warning: invalid instruction encoding"));
  EXPECT_EQ(run("echo 000081bf | wavesmith mc -mcpu=gfx900 -disassemble --hex").out,
            "\ts_endpgm\n");
  EXPECT_EQ(run("echo '[0 0 0x81]' | wavesmith mc -mcpu=gfx900 -disassemble").status, 1);
}

}  // namespace
}  // namespace wavesmith
