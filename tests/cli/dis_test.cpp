// dis and diff, as a shell runs them.
#include <gmock/gmock.h>

#include "cli/shell.h"

namespace wavesmith {
namespace {

using testing::HasSubstr;

class Dis : public ShellTest {};

TEST_F(Dis, EditsAKernelInAFatBinary) {
  write("k.s", ".globl k\n.type k, @function\nk: s_sleep 1\ns_endpgm\n");
  const Outcome outcome =
      run("wavesmith as -mcpu=gfx900 k.s -o a && wavesmith as -mcpu=gfx1030 k.s -o b && "
          "wavesmith bundle a b -o fat && mkdir out && wavesmith dis fat -o out && "
          "sed 's/s_sleep 1/s_sleep 2/' out/fat.0.gfx1030.s | wavesmith as - -o c && "
          "wavesmith replace fat c -o new >/dev/null && wavesmith diff fat fat && "
          "wavesmith diff fat new");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("changed: k (gfx1030)\n"));
  EXPECT_THAT(outcome.out, HasSubstr("+      0  s_sleep 2\n"));
}

TEST_F(Dis, TakesBareCodeOnlyWithAProcessor) {
  write("code", std::string("\0\0\x81\xbf", 4));
  EXPECT_THAT(run("wavesmith dis --raw -mcpu=gfx900 code").out, HasSubstr("\ts_endpgm\n"));
  EXPECT_EQ(run("wavesmith dis --raw code").status, 2);
  EXPECT_EQ(run("wavesmith dis code -o out").status, 1);
  EXPECT_NE(run("test -e out").status, 0);
}

}  // namespace
}  // namespace wavesmith
