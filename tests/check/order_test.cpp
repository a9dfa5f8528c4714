// The rules that need values: the order of memory, branches that agree, and waits that are
// needless.
#include "check/checking.h"

namespace wavesmith::check {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The code starts on line 1. v1 has four times the work-item's number.
std::vector<std::string> in_kernel(std::string_view processor, std::string_view code,
                                   unsigned items = 128, std::string_view rules = "wait-*") {
  const std::string source = strformat(
      ".function k, kernel, lds_size=4096\nv_lshlrev_b32 v1, 2, v0\n{}\ns_endpgm\n"
      ".end_function\n.amdgpu_metadata\namdhsa.kernels:\n- .name: k\n  .max_flat_workgroup_size: "
      "{}\n"
      "  .reqd_workgroup_size: [{}, 1, 1]\n.end_amdgpu_metadata\n",
      code, items, items);
  std::vector<std::string> lines = findings(processor, source, rules);
  for (std::string& line : lines) {
    size_t digits = 0;
    const int number = std::stoi(line, &digits);
    line = std::to_string(number - 2) + line.substr(digits);
  }
  return lines;
}

/// Each wave copies into its own quarter of a kilobyte, in two buffers.
constexpr std::string_view kTwoCopies = R"(v_readfirstlane_b32 s8, v1
  s_mov_b32 m0, s8
  global_load_lds_dword v1, s[0:1]
  s_add_u32 m0, s8, 1024
  global_load_lds_dword v1, s[0:1]
)";

TEST(MemoryOrder, APipelineMayLeaveTheOtherBufferInFlight) {
  const std::string start =
      std::string(kTwoCopies) + "s_waitcnt vmcnt(1)\ns_barrier\nv_xor_b32 v2, 256, v1\n";
  EXPECT_THAT(in_kernel("gfx950", start + "ds_read_b32 v3, v2"), IsEmpty());
  EXPECT_THAT(in_kernel("gfx950", start + "ds_read_b32 v3, v2 offset:1024"),
              ElementsAre("7 wait-before-barrier: s_waitcnt vmcnt(0)"));
  EXPECT_THAT(in_kernel("gfx950", start + "ds_read_b32 v3, v1 offset:1024"),
              ElementsAre("9 wait-lds-copy: s_waitcnt vmcnt(0)"));
  EXPECT_THAT(in_kernel("gfx950", start + "ds_read2st64_b32 v[4:5], v1 offset1:4"),
              ElementsAre("9 wait-lds-copy: s_waitcnt vmcnt(0)"));
}

TEST(MemoryOrder, AWaitAfterTheBarrierServesOnlyItsOwnWave) {
  const std::string start =
      std::string(kTwoCopies) + "s_barrier\ns_waitcnt vmcnt(0)\nv_xor_b32 v2, 256, v1\n";
  EXPECT_THAT(in_kernel("gfx950", start + "ds_read_b32 v3, v1"), IsEmpty());
  EXPECT_THAT(in_kernel("gfx950", start + "ds_read_b32 v3, v2"),
              ElementsAre("6 wait-before-barrier: s_waitcnt vmcnt(1)"));
  EXPECT_THAT(in_kernel("gfx950", start + "s_barrier\nds_read_b32 v3, v2"), IsEmpty());
}

TEST(MemoryOrder, AnUnknownAddressIsAnErrorOnlyIfNothingHasArrived) {
  const std::string read = "v_add_u32 v2, s0, v1\nds_read_b32 v3, v2";
  EXPECT_THAT(in_kernel("gfx950", std::string(kTwoCopies) + read),
              ElementsAre("7 wait-lds-copy: s_waitcnt vmcnt(0)"));
  EXPECT_THAT(in_kernel("gfx950", std::string(kTwoCopies) + "s_waitcnt vmcnt(1)\n" + read),
              ElementsAre("8 warning wait-lds-copy: s_waitcnt vmcnt(0)"));
}

TEST(MemoryOrder, ReadsAndWritesOfLdsFinishBeforeTheBarrierThatOrdersThem) {
  const std::string other = "v_xor_b32 v2, 256, v1\n";
  const auto error = ElementsAre("3 wait-before-barrier: s_waitcnt lgkmcnt(0)");
  EXPECT_THAT(in_kernel("gfx1100", other + "ds_store_b32 v1, v0\ns_barrier\nds_load_b32 v3, v2"),
              error);
  EXPECT_THAT(in_kernel("gfx1100", other + "ds_load_b32 v3, v2\ns_barrier\nds_store_b32 v1, v0"),
              error);
  EXPECT_THAT(in_kernel("gfx1100", other + "ds_load_b32 v3, v2\ns_barrier\nds_load_b32 v4, v1"),
              IsEmpty());
  EXPECT_THAT(
      in_kernel("gfx1100", other + "ds_store_b32 v1, v0\ns_barrier\nds_load_b32 v3, v2", 32),
      IsEmpty());
}

TEST(MemoryOrder, OnlyTheWavesAndLanesThatRunAnAccessCount) {
  const std::string access =
      "v_mov_b32 v2, 0\nds_write_b32 v2, v0\ns_barrier\nds_read_b32 v3, v2\nend:";
  EXPECT_THAT(in_kernel("gfx942", access),
              ElementsAre("3 wait-before-barrier: s_waitcnt lgkmcnt(0)"));
  EXPECT_THAT(
      in_kernel("gfx942", "v_cmp_gt_u32 vcc, 5, v0\ns_and_saveexec_b64 s[8:9], vcc\n" + access),
      IsEmpty());
  EXPECT_THAT(
      in_kernel("gfx942",
                "v_readfirstlane_b32 s8, v0\ns_cmp_eq_u32 s8, 64\ns_cbranch_scc1 end\n" + access),
      IsEmpty());
}

TEST(MemoryOrder, AsynchronousAndTensorCopiesHaveTheirCounters) {
  const std::string read = "\nds_load_b32 v3, v1";
  const std::string copy = "global_load_async_to_lds_b32 v1, v1, s[0:1]";
  EXPECT_THAT(in_kernel("gfx1250", copy + read),
              ElementsAre("2 wait-lds-copy: s_wait_asynccnt 0x0"));
  EXPECT_THAT(in_kernel("gfx1250", copy + "\ns_wait_asynccnt 0" + read), IsEmpty());
  EXPECT_THAT(
      in_kernel("gfx1250", "global_store_async_from_lds_b32 v1, v1, s[0:1]\nds_store_b32 v1, v0"),
      ElementsAre("2 wait-lds-copy: s_wait_asynccnt 0x0"));
  EXPECT_THAT(in_kernel("gfx1250", "tensor_load_to_lds s[0:3], s[4:11]" + read),
              ElementsAre("2 wait-lds-copy: s_wait_tensorcnt 0x0"));
}

TEST(MemoryOrder, EachSignalHasOneWait) {
  const std::string signal = "s_barrier_signal -1\n";
  const std::string wait = "s_barrier_wait -1\n";
  const auto barriers = [](const std::string& code) {
    return in_kernel("gfx1201", code, 128, "barrier-*");
  };
  EXPECT_THAT(barriers("again: " + signal + wait + "s_cbranch_scc1 again"), IsEmpty());
  EXPECT_THAT(barriers(signal + signal + wait), ElementsAre("2 barrier-signal-twice"));
  EXPECT_THAT(barriers(signal + wait + wait), ElementsAre("3 barrier-no-signal"));
  EXPECT_THAT(barriers("s_cbranch_scc1 a\n" + signal + "a: s_cbranch_scc1 b\n" + wait + "b:"),
              IsEmpty());
}

TEST(MemoryOrder, FencesWaitForWhatTheyOrder) {
  EXPECT_THAT(in_kernel("gfx942", "buffer_wbl2 sc1\nglobal_store_dword v1, v0, s[0:1] sc1"),
              ElementsAre("2 warning wait-before-release: s_waitcnt vmcnt(0)"));
  EXPECT_THAT(
      in_kernel("gfx1100", "global_store_b32 v1, v0, s[0:1]\nglobal_atomic_add_u32 v1, v0, s[0:1]"),
      ElementsAre("2 warning wait-before-release: s_waitcnt_vscnt null, 0"));
  EXPECT_THAT(in_kernel("gfx942", "global_load_dword v2, v1, s[0:1] sc1\nbuffer_inv sc1"),
              ElementsAre("2 warning wait-before-acquire: s_waitcnt vmcnt(0)"));
  EXPECT_THAT(
      in_kernel("gfx1201", "scratch_store_b32 off, v0, off\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"),
      ElementsAre("2 warning wait-before-deallocation: s_wait_storecnt 0x0"));
  const std::string exchange =
      "global_store_dword v1, v0, s[0:1]\ns_barrier\nglobal_load_dword v2, v1, s[0:1]";
  EXPECT_THAT(in_kernel("gfx942", exchange), IsEmpty());
  EXPECT_THAT(in_kernel("gfx1030", exchange),
              ElementsAre("2 warning wait-before-barrier: s_waitcnt_vscnt null, 0"));
}

/// The load runs unless `first` skips it, and the read unless `second` does.
bool is_reported(std::string_view first, std::string_view second) {
  const std::string source =
      strformat("{} a\nglobal_load_dword v1, v0, s[0:1]\na: {} b\nv_mov_b32 v2, v1\nb: s_endpgm",
                first, second);
  return !findings("gfx942", source, "wait-*").empty();
}

TEST(Paths, BranchesThatAgreeRuleOutAPath) {
  const std::string_view equal = "s_cmp_eq_u32 s4, 3\ns_cbranch_scc0";
  for (const char* second :
       {"s_cbranch_scc1", "s_cmp_eq_u32 s4, 3\ns_cbranch_scc1",
        "s_cmp_lg_u32 s4, 3\ns_cbranch_scc0", "s_cmp_lt_i32 s4, 9\ns_cbranch_scc1",
        "s_bitcmp1_b32 s4, 1\ns_cbranch_scc1"}) {
    EXPECT_FALSE(is_reported(equal, second)) << second;
  }
  for (const char* second :
       {"s_cbranch_scc0", "s_cmp_eq_u32 s5, 3\ns_cbranch_scc1",
        "s_cmp_lt_i32 s4, 3\ns_cbranch_scc1",
        "s_load_dword s4, s[0:1]\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s4, 3\ns_cbranch_scc1"}) {
    EXPECT_TRUE(is_reported(equal, second)) << second;
  }
  EXPECT_FALSE(
      is_reported("s_cmp_lt_u32 s4, s5\ns_cbranch_scc1", "s_cmp_ge_u32 s4, s5\ns_cbranch_scc1"));
  EXPECT_TRUE(
      is_reported("s_cmp_lt_u32 s4, s5\ns_cbranch_scc1", "s_cmp_ge_i32 s4, s5\ns_cbranch_scc1"));
  EXPECT_FALSE(is_reported("s_cbranch_execz", "s_cbranch_execnz"));
}

TEST(Paths, AFlagInScalarRegistersIsFollowed) {
  const std::string source = R"(s_mov_b64 s[8:9], -1
    s_cbranch_scc1 a
    global_load_dword v1, v0, s[0:1]
    s_mov_b64 s[8:9], 0
 a: s_andn2_b64 vcc, exec, s[8:9]
    s_cbranch_{} b
    v_mov_b32 v2, v1
 b: s_endpgm)";
  EXPECT_THAT(findings("gfx942", fmt::format(fmt::runtime(source), "vccnz"), "wait-*"), IsEmpty());
  EXPECT_THAT(findings("gfx942", fmt::format(fmt::runtime(source), "vccz"), "wait-*"),
              ElementsAre("7 wait-before-read: s_waitcnt vmcnt(0)"));
}

std::vector<Fault> faults_of(std::string_view source, const Options& options = {}) {
  return check_source(InputFile::copy_of("k.s", source), options_for("gfx942"), options).faults;
}

TEST(Cycles, AMissingWaitSaysHowMuchTimeHidesIt) {
  const std::vector<Fault> faults = faults_of(R"(ds_read_b32 v1, v0
    s_nop 7
    s_cbranch_scc1 a
    s_nop 15
 a: v_mov_b32 v2, v1)");
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].cycles, 4 * 9);
  EXPECT_THAT(faults[0].message, HasSubstr("36 issue cycles"));
}

TEST(NeedlessWaits, AreThoseThatCanAllBeWeakenedTogether) {
  const auto needless = [](std::string_view rest) {
    const std::string loads =
        "global_load_dword v1, v0, s[0:1]\nglobal_load_dword v2, v0, s[0:1]\n";
    std::vector<std::string> lines;
    for (const Fault& fault : faults_of(loads + std::string(rest), {.finds_needless = true}))
      lines.push_back(
          strformat("{} {}", fault.victim.source ? fault.victim.source->line : 0, fault.message));
    return lines;
  };
  EXPECT_THAT(needless("s_waitcnt vmcnt(0)\nv_add_f32 v3, v1, v2"), IsEmpty());
  EXPECT_THAT(
      needless("s_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v3, v1"),
      ElementsAre("3 this wait is stronger than it must be: 's_waitcnt vmcnt(1)' is enough"));
  EXPECT_THAT(needless("s_waitcnt vmcnt(0)\ns_waitcnt vmcnt(0)\nv_mov_b32 v3, v2"),
              ElementsAre("3 no register depends on this wait"));
  EXPECT_THAT(needless("s_waitcnt vmcnt(0)\ns_barrier"), IsEmpty());
}

}  // namespace
}  // namespace wavesmith::check
