#include <gmock/gmock.h>

#include <regex>

#include "assemble/function_source.h"

namespace wavesmith::assemble::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string automatic(const std::string& body, const std::string& options = "") {
  return function("f, kernel, waits=auto" + options,
                  ".argument data, buffer\n" + body + "\nreturn");
}

/// The instructions without the comments that give the names, and without the argument's load.
std::string placed(const std::string& body, std::string_view target = "gfx900") {
  const std::string source = automatic(body, ", lds_size=1024");
  EXPECT_EQ(findings(source, on(target)), "");
  return std::regex_replace(code(source, on(target)), std::regex(" ; [^;]*"), "");
}

/// The first register that a name was given.
int place_of(const std::string& name, const std::string& source, std::string_view target) {
  const std::string text = lowered(source, on(target));
  std::smatch match;
  EXPECT_TRUE(std::regex_search(text, match, std::regex(" " + name + R"( = [vsa]\[?(\d+))")))
      << text;
  return match.empty() ? -1 : std::stoi(match[1]);
}

bool share(const std::string& body, std::string_view target = "gfx900") {
  const std::string source = automatic(".vgpr x, y\n.sgpr saved[2], lane\n" + body);
  return place_of("x", source, target) == place_of("y", source, target);
}

TEST(Names, ShareARegisterUnlessTheyAreLiveTogether) {
  EXPECT_TRUE(share("v_mov_b32 x, 1\nv_not_b32 y, x\nds_write_b32 y, y"));
  EXPECT_FALSE(share("v_mov_b32 x, 1\nv_not_b32 y, x\nds_write_b32 x, y"));
  EXPECT_FALSE(share("v_mov_b32 x, 1\n0: v_not_b32 y, x\nds_write_b32 y, y\ns_cbranch_vccz 0b"));
}

TEST(Names, KeepTheLanesThatAPartialWriteLeaves) {
  const std::string before = "v_mov_b32 x, 1\nv_mov_b32 y, 2\nds_write_b32 y, y\n";
  const std::string after = "ds_write_b32 x, x";
  EXPECT_TRUE(share(before + "v_mov_b32 x, 3\n" + after));
  EXPECT_FALSE(share(before + "s_and_saveexec_b64 saved, vcc\nv_mov_b32 x, 3\n" +
                     "s_mov_b64 exec, saved\n" + after));
  EXPECT_FALSE(share(before + "v_writelane_b32 x, 3, 0\n" + after));
}

TEST(Names, KeepTheInactiveLanesThatALaterInstructionReads) {
  EXPECT_FALSE(share(R"(
    v_mov_b32 x, 1
    v_mov_b32 y, 2
    ds_write_b32 y, y
    s_mov_b64 exec, 1
    v_mov_b32 x, 3
    v_readlane_b32 lane, x, 9)"));
}

TEST(Names, LeaveARegisterAloneWhileALoadIsOnItsWay) {
  EXPECT_FALSE(share("global_load_dword x, item_id_x, data\nv_mov_b32 y, 0\nds_write_b32 y, y"));
}

TEST(Names, ElementsOfATupleDieSingly) {
  const std::string body = R"(
    .vgpr row[4], x
    ds_read_b128 row, item_id_x
    v_add_f32 x, row[0], row[1]
    ds_write_b64 x, row[2:3])";
  EXPECT_THAT(lowered(automatic(body)), HasSubstr("f.num_vgpr, 4;"));
}

TEST(Names, KeepTheConstraintsOfEachProcessor) {
  const std::string pair = automatic(".vgpr pair[2]\nds_read_b64 pair, v0\nds_write_b64 v0, pair");
  EXPECT_EQ(place_of("pair", pair, "gfx900"), 1);
  EXPECT_EQ(place_of("pair", pair, "gfx90a"), 2);
  const std::string dual = automatic(R"(
    .vgpr x, y, z
    v_mov_b32 z, 0
    v_dual_mov_b32 x, 1 :: v_dual_mov_b32 y, 2
    ds_store_2addr_b32 z, x, y offset1:1)");
  EXPECT_NE(place_of("x", dual, "gfx1100") % 2, place_of("y", dual, "gfx1100") % 2);
  const std::string early = ".vgpr wide[2]\nv_mad_u64_u32 wide, null, item_id_x, 3, 0\n";
  EXPECT_THAT(placed(early + "ds_store_b64 wide[0], wide", "gfx1100"),
              Not(HasSubstr("v[0:1], null, v0")));
}

TEST(Names, OfOneDualInstructionStayOnOneSideOfV256) {
  const std::string source = automatic(R"(
    .vgpr ballast[254], row[4], x, y
    .rept 254
      v_mov_b32 ballast[\+], 0
    .endr
    ds_load_b128 row, ballast[0]
    v_dual_mov_b32 x, row[1] :: v_dual_mov_b32 y, row[2]
    ds_store_b32 x, y
    .rept 254
      ds_store_b32 ballast[0], ballast[\+]
    .endr)");
  const int row = place_of("row", source, "gfx1250");
  EXPECT_EQ((row + 1) / 256, (row + 2) / 256);
}

TEST(Names, LiveAcrossACallInRegistersThatItKeeps) {
  const std::string body = ".vgpr x\nv_mov_b32 x, 1\ncall elsewhere\nds_write_b32 x, x";
  EXPECT_EQ(place_of("x", automatic(body), "gfx900"), 40);
}

TEST(Names, ThatAMacroDeclaresAreItsOwn) {
  EXPECT_THAT(placed(R"(
    .macro clear
      .vgpr x
      v_mov_b32 x, 0
      ds_write_b32 x, x
    .endm
    .vgpr x
    v_mov_b32 x, 4
    clear
    ds_write_b32 x, x)"),
              has("v0, 4; v_mov_b32_e32 v1, 0; ds_write_b32 v1, v1; ds_write_b32 v0, v0"));
}

TEST(Names, GiveWayToTheSourcesSymbols) {
  EXPECT_THAT(code("item_id_x = 7\n" + kernel("v_mov_b32 v1, item_id_x")), has("v1, 7"));
  EXPECT_THAT(code(kernel("s_mov_b32 s1, group_id_x") + "group_id_x:\n"), has("s1, group_id"));
}

TEST(Names, AreRefusedWithTheirPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {".vgpr x, x", "3: this function already has a register called 'x'"},
      {".vgpr v3", "3: 'v3' already means a register"},
      {".agpr x", "3: gfx900 has no AGPRs"},
      {".vgpr row[2]\nv_mov_b32 row[2], 0", "4: 'row' has only row[0] to row[1]"},
      {"v_mov_b32 x, 0\n.vgpr x", "3: "},
      {".vgpr index\nv_mov_b32 index, indx", "'index'"},
      {"v_mov_b32 item_id_x, 0", "3: item_id_x can only be read"},
      {".vgpr x\nv_mov_b32 v1, x", "4: 'x' is read here, but nothing has written it"},
      {".argument scale, float", "3: expected the argument's type"},
      {".lds one, 40000\n.lds two, 40000", "4: with this, 'f' needs 80000 bytes of LDS"},
      {".sgpr to[2]\ns_mov_b64 to, 0\ns_setpc_b64 to", "5: the register allocator cannot follow"},
  };
  for (const auto& [body, message] : cases) EXPECT_THAT(messages(automatic(body)), has(message));
}

TEST(Names, OverTheLimitAreListedAtTheLineOfHighestPressure) {
  const std::string body = R"(.vgpr row[4], x
    ds_read_b128 row, item_id_x
    v_not_b32 x, row[0]
    ds_write_b128 x, row)";
  EXPECT_EQ(messages(automatic(body, ", max_vgprs=5")), "");
  EXPECT_THAT(messages(automatic(body, ", max_vgprs=4")),
              has("5: 5 VGPRs are live here, and max_vgprs allows only 4", "row", "x"));
  const std::string many = R"(.vgpr all[65]
    .rept 65
      v_mov_b32 all[\+], 0
    .endr
    .rept 65
      ds_write_b32 all[\+], all[\+]
    .endr)";
  EXPECT_THAT(messages(automatic(many, ", group_size=1024")),
              has("group_size=1024 allows only 64"));
}

TEST(Declarations, FillInTheDescriptorAndTheMetadata) {
  const std::string body = R"(
    .argument flag, u8
    .argument scale, f64
    .lds first, 6
    .lds second, 8, 4
    .vgpr x
    v_add3_u32 x, item_id_y, group_id_z, second
    ds_write_b32 x, x)";
  EXPECT_THAT(lowered(automatic(body, ", group_size=128")),
              has("group_segment_fixed_size 16", "kernarg_size 24", "workgroup_id_z 1",
                  "workitem_id 1", ".name: scale; .offset: 16; .size: 8", ".set second, 8",
                  ".max_flat_workgroup_size: 128"));
}

TEST(Declarations, PadTheInputSgprsOfGfx1100AsLlvmDoes) {
  EXPECT_THAT(lowered(automatic("v_mov_b32 v0, group_id_x"), on("gfx1100")),
              has("user_sgpr_count 15", "s_mov_b32 s2, s15", "v0, s2"));
}

constexpr const char* kTwoLoads = R"(
  .vgpr x, y
  global_load_dword x, item_id_x, data
  global_load_dword y, item_id_x, data offset:4
)";

TEST(AutomaticWaits, AreTheWeakestThatServe) {
  EXPECT_THAT(placed(std::string(kTwoLoads) + "v_not_b32 x, x\nv_not_b32 y, y"),
              testing::ContainsRegex(R"(vmcnt\(1\); v_not[^;]*; s_waitcnt vmcnt\(0\); v_not)"));
}

TEST(AutomaticWaits, CountTheSourcesOwn) {
  EXPECT_THAT(placed(std::string(kTwoLoads) + "s_waitcnt vmcnt(1)\ns_nop 0\nv_not_b32 x, x"),
              has("vmcnt(1); s_nop 0; v_not"));
}

TEST(AutomaticWaits, ForALoadBeforeALoopStayOutOfIt) {
  EXPECT_THAT(placed(std::string(kTwoLoads) + "again: v_not_b32 x, x\ns_cbranch_execz again"),
              has("s_waitcnt vmcnt(1); again:; v_not"));
}

TEST(AutomaticWaits, AtABarrierAreForLdsAndNotForAPrefetch) {
  EXPECT_THAT(placed(std::string(kTwoLoads) + "ds_write_b32 item_id_x, item_id_x\ns_barrier"),
              has("s_waitcnt lgkmcnt(0); s_barrier"));
}

TEST(AutomaticWaits, AtABarrierWithAnInvalidationAreForMemoryToo) {
  EXPECT_THAT(placed(std::string(kTwoLoads) + "s_barrier\nbuffer_gl0_inv", "gfx1030"),
              has("s_waitcnt vmcnt(0); s_barrier"));
}

TEST(AutomaticWaits, ComeWithNopsAndDelays) {
  const std::string body = ".vgpr x\nv_mov_b32 x, 1\nv_mov_b32 x, x row_shr:1";
  EXPECT_THAT(placed(body), has("1; s_nop 1; v_mov_b32_dpp"));
  EXPECT_THAT(placed(body, "gfx1100"), has("1; s_delay_alu instid0(VALU_DEP_1); v_mov_b32_dpp"));
}

TEST(AutomaticWaits, KeepOffsetsFromTheProgramCounterRight) {
  for (const char* offset : {"table@rel32@lo+8", "table@rel32@lo+12-4", "8+table@rel32@lo"}) {
    const std::string body = std::string(kTwoLoads) + R"(
      .sgpr pc[2]
      s_getpc_b64 pc
      v_not_b32 x, x
      s_add_u32 pc[0], pc[0], )" +
                             offset;
    const Result result = assemble(file(automatic(body)), on("gfx900"));
    const auto text = std::ranges::find(result.object.sections, ".text", &elf::Section::name);
    ASSERT_EQ(text->relocations.size(), 1U);
    EXPECT_EQ(text->relocations[0].addend, 12) << offset;
  }
}

TEST(ManualWaits, AreLeftToTheSourceAndReportedInItsNames) {
  const std::string source =
      kernel(".argument data, buffer" + std::string(kTwoLoads) + "v_not_b32 v9, y");
  const check::SourceOutcome outcome = check::check_source(file(source), on("gfx900"));
  ASSERT_FALSE(outcome.faults.empty());
  EXPECT_EQ(outcome.faults[0].rule, "wait-before-read");
  EXPECT_THAT(outcome.faults[0].message, testing::ContainsRegex("\\by\\b"));
}

}  // namespace
}  // namespace wavesmith::assemble::test
