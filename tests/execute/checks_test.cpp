// Each kernel marks with labels the instructions that a finding should name.
#include <gmock/gmock.h>

#include "execute/harness.h"
#include "execute/run.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::execute {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Use = BufferArgument::Use;

/// s[4:5] has the address of a buffer, and v1 four times the work-item's number. Before gfx12, s2
/// has the workgroup's number.
struct Trial {
  /// Such as "data-race at b after a".
  std::vector<std::string> operator()(std::string_view code) {
    const Bytes bytes = build_kernel(
        target,
        strformat("s_load_dwordx2 s[4:5], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\n"
                  "{}\n{}",
                  target.starts_with("gfx12") ? "s_wait_kmcnt 0" : "s_waitcnt lgkmcnt(0)", code),
        ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n" + descriptor);
    const auto program = program::Program::read(bytes, program::Detail::Arguments);
    const program::Kernel& kernel = program.kernels()[0];
    Bytes memory(4096);
    const Launch launch{.groups = {groups, 1, 1},
                        .group_size = {waves * kernel.target.wave_size(), 1, 1},
                        .arguments = {{BufferArgument{memory, use}}},
                        .jobs = 1};
    const auto label = [&](uint64_t address) {
      const auto symbols = program.symbols_at(program.place_of(address).value_or(program::Place{}));
      return symbols.empty() ? "?" : std::string(symbols[0]->name);
    };
    findings = run(program, kernel, launch).findings;
    std::vector<std::string> summaries;
    summaries.reserve(findings.size());
    for (const Finding& finding : findings) {
      summaries.push_back(strformat("{} at {}{}", finding.rule, label(finding.place),
                                    finding.cause ? " after " + label(*finding.cause) : ""));
    }
    return summaries;
  }

  std::string first_remedy() const {
    return instructions_text(Target::from_id(target), findings.at(0).remedy);
  }

  std::string target = "gfx942";
  unsigned waves = 1;
  uint32_t groups = 1;
  Use use = Use::InOut;
  std::string descriptor;
  std::vector<Finding> findings;
};

/// The code without the first line that has this text.
std::string without(std::string code, std::string_view text) {
  const size_t found = code.find(text);
  EXPECT_NE(found, std::string::npos) << text;
  const size_t start = code.rfind('\n', found) + 1;
  return code.erase(start, code.find('\n', found) - start);
}

TEST(RunWaits, ARegisterIsReportedOnlyOnThePathAndInTheLanesThatUseIt) {
  Trial trial{.waves = 2};
  EXPECT_THAT(trial("a: global_load_dword v2, v1, s[4:5]\nglobal_load_dword v3, v1, s[4:5]\n"
                    "b: v_mov_b32 v4, v2"),
              ElementsAre("wait-before-read at b after a"));
  EXPECT_EQ(trial.first_remedy(), "s_waitcnt vmcnt(1)");
  EXPECT_EQ(trial.findings[0].count, 2);
  EXPECT_THAT(trial("global_load_dword v2, v1, s[4:5]\ns_cbranch_execnz c\nv_mov_b32 v4, v2\nc:"),
              IsEmpty());
  EXPECT_THAT(trial("s_mov_b64 exec, 1\nglobal_load_dword v2, v1, s[4:5]\ns_mov_b64 exec, 2\n"
                    "v_mov_b32 v2, 0"),
              IsEmpty());
}

TEST(RunWaits, EachCounterOfGfx12StandsAlone) {
  Trial trial{.target = "gfx1201"};
  const std::string load = "a: s_load_b32 s6, s[4:5], 0\n";
  EXPECT_THAT(trial(load + "s_wait_dscnt 0\nb: s_mov_b32 s7, s6"),
              ElementsAre("wait-before-read at b after a"));
  EXPECT_THAT(trial(load + "s_wait_kmcnt 0\ns_mov_b32 s7, s6"), IsEmpty());
}

TEST(RunWaits, AFlatLoadNeedsTheCounterOfTheSpaceThatItReaches) {
  for (const char* target : {"gfx803", "gfx942"}) {
    Trial trial{.target = target};
    const std::string load =
        "s_mov_b32 m0, -1\nv_mov_b32 v2, 0\nv_mov_b32 v3, 0x10000\n"
        "a: flat_load_dword v4, v[2:3]\n";
    EXPECT_THAT(trial(load + "s_waitcnt vmcnt(0)\nb: v_mov_b32 v5, v4"),
                ElementsAre("wait-before-read at b after a"));
    EXPECT_THAT(trial(load + "s_waitcnt lgkmcnt(0)\nv_mov_b32 v5, v4"), IsEmpty());
  }
}

TEST(RunWaits, ABranchEndsTheReplayOfAnAccess) {
  Trial trial{.target = "gfx1250"};
  const std::string store = "a: global_store_b32 v1, v0, s[4:5]\n";
  EXPECT_THAT(trial(store + "b: v_mov_b32 v0, 0"), ElementsAre("wait-for-source at b after a"));
  EXPECT_THAT(trial(store + "s_branch c\nc: v_mov_b32 v0, 0"), IsEmpty());
}

TEST(RunWaits, OnlyTheBytesOfALoadIntoLdsThatIsInFlightAreBarred) {
  Trial trial;
  const std::string loads =
      "s_mov_b32 m0, 0\nglobal_load_lds_dword v1, s[4:5]\ns_mov_b32 m0, 256\n"
      "a: global_load_lds_dword v1, s[4:5]\ns_waitcnt vmcnt(1)\n";
  EXPECT_THAT(trial(loads + "ds_read_b32 v2, v1"), IsEmpty());
  EXPECT_THAT(trial(loads + "b: ds_read_b32 v2, v1 offset:4"),
              ElementsAre("wait-before-read at b after a"));
  EXPECT_EQ(trial.findings[0].lane, 63);
  EXPECT_EQ(trial.findings[0].address, 256);
  EXPECT_EQ(trial.first_remedy(), "s_waitcnt vmcnt(0)");
}

TEST(RunWaits, AsynchronousCopiesHaveTheirOwnCounter) {
  Trial trial{.target = "gfx1250"};
  const std::string load = "a: global_load_async_to_lds_b32 v1, v1, s[4:5]\n";
  EXPECT_THAT(trial(load + "s_wait_loadcnt 0\nb: ds_load_b32 v2, v1"),
              ElementsAre("wait-before-read at b after a"));
  EXPECT_THAT(trial(load + "s_wait_asynccnt 0\nds_load_b32 v2, v1"), IsEmpty());
}

TEST(RunWaits, AnotherUnitMayOvertakeAStore) {
  const auto race = ElementsAre("wait-before-read at b after a");
  Trial trial;
  const std::string scalar_load =
      "a: global_store_dword v1, v0, s[4:5]\ns_waitcnt vmcnt(0)\nb: s_load_dword s6, s[4:5], 8\n";
  EXPECT_THAT(trial(scalar_load), IsEmpty());
  EXPECT_THAT(trial(without(scalar_load, "vmcnt")), race);
  EXPECT_THAT(trial("a: s_store_dword s2, s[4:5], 0 glc\ns_store_dword s2, s[4:5], 1024 glc\n"
                    "b: global_load_dword v2, v1, s[4:5]"),
              race);
  EXPECT_EQ(trial.first_remedy(), "s_waitcnt lgkmcnt(0)");
  trial.target = "gfx1250";
  const std::string copy =
      "ds_store_b32 v1, v0\ns_wait_dscnt 0\na: global_store_async_from_lds_b32 v1, v1, s[4:5]\n"
      "s_wait_asynccnt 0\nb: global_load_b32 v2, v1, s[4:5]\n";
  EXPECT_THAT(trial(copy), IsEmpty());
  EXPECT_THAT(trial(without(copy, "asynccnt")), race);
}

TEST(RunWaits, AStoreOverALoadIntoLdsIsOneFindingThoughSomeLanesRepeatItsValue) {
  EXPECT_THAT(
      Trial{}("s_mov_b32 m0, 0\na: global_load_lds_dword v1, s[4:5]\nb: ds_write_b32 v1, v0"),
      ElementsAre("wait-before-write at b after a"));
}

TEST(Races, ABarrierOrdersOnlyWhatWasWaitedFor) {
  const std::string code = R"(
    v_xor_b32 v3, 0x100, v1
 a: ds_write_b32 v1, v0
    s_waitcnt lgkmcnt(0) ; 1
    s_barrier ; 2
 b: ds_read_b32 v2, v3
    s_waitcnt lgkmcnt(0) ; 3
    s_barrier ; 4
 c: ds_write_b32 v1, v3
  )";
  Trial trial{.waves = 2};
  EXPECT_THAT(trial(code), IsEmpty());
  EXPECT_THAT(trial(without(code, "; 1")), ElementsAre("data-race at b after a"));
  EXPECT_THAT(trial.findings[0].message, HasSubstr("does not wait for it on lgkmcnt"));
  EXPECT_THAT(trial(without(code, "; 2")),
              ElementsAre("data-race at a after b", "data-race at b after a"));
  EXPECT_THAT(trial(without(code, "; 3")), ElementsAre("data-race at c after b"));
  EXPECT_THAT(trial(without(code, "; 4")), testing::Contains("data-race at c after b"));
}

TEST(Races, WhatLiesBetweenASignalAndItsWaitIsNotOrdered) {
  Trial trial{.target = "gfx1201", .waves = 2};
  const std::string write = "a: ds_store_b32 v1, v0\ns_wait_dscnt 0\n";
  const std::string signal = "s_barrier_signal -1\n";
  const std::string read = "s_barrier_wait -1\nv_xor_b32 v3, 0x80, v1\nb: ds_load_b32 v2, v3";
  EXPECT_THAT(trial(write + signal + read), IsEmpty());
  EXPECT_THAT(trial(signal + write + read), ElementsAre("data-race at b after a"));
}

TEST(Races, AWaveThatSignalsAndEndsIsNotOrderedByTheBarrierBefore) {
  const std::string code = R"(
    v_xor_b32 v3, 0x80, v1
    s_barrier_signal -1
    s_barrier_wait -1
 b: ds_load_b32 v2, v3
    s_wait_dscnt 0
    s_barrier_signal -1
    s_barrier_wait -1 ; last
 a: ds_store_b32 v1, v0
  )";
  Trial trial{.target = "gfx1201", .waves = 2};
  EXPECT_THAT(trial(code), IsEmpty());
  EXPECT_THAT(trial(without(code, "last")), testing::Contains("data-race at b after a"));
}

TEST(RunWaits, AWaveWaitsForTheBarrierBeforeItSignalsAgain) {
  Trial trial{.target = "gfx1201", .waves = 2};
  const std::string code =
      "a: s_barrier_signal -1\ns_barrier_wait -1 ; first\nb: s_barrier_signal -1\ns_barrier_wait "
      "-1\n";
  EXPECT_THAT(trial(code), IsEmpty());
  EXPECT_THAT(trial(without(code, "first")), ElementsAre("barrier-signal-twice at b after a"));
}

TEST(Races, WavesMayShareADwordButNotAByte) {
  Trial trial{.waves = 2};
  const std::string address =
      "v_lshrrev_b32 v2, 6, v0\nv_and_b32 v1, 0xfc, v1\nv_add_u32 v1, v1, v2\n";
  EXPECT_THAT(trial(address + "ds_write_b8 v1, v0"), IsEmpty());
  EXPECT_THAT(trial(address + "a: ds_write_b16 v1, v0"), ElementsAre("data-race at a after a"));
}

TEST(Races, WritesOfOneValueAreAWarning) {
  Trial trial{.waves = 3};
  EXPECT_THAT(trial("v_and_b32 v1, 0xfc, v1\na: ds_write_b32 v1, v1\nb: ds_read_b32 v2, v1"),
              ElementsAre("same-value-race at a after b", "same-value-race at b after a"));
  for (const Finding& finding : trial.findings) EXPECT_EQ(finding.severity, Severity::Warning);
}

TEST(Races, AWriteThatRacesOnlyWithAReadIsAnErrorWhateverItsValue) {
  Trial trial{.waves = 2};
  for (const char* reader : {"0", "64"}) {
    EXPECT_THAT(trial(strformat(R"(
    v_mov_b32 v2, 0
    v_readfirstlane_b32 s6, v0
    s_cmp_eq_u32 s6, {}
    s_cbranch_scc1 read
    ds_write_b32 v2, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_write_b32 v2, v2
    s_endpgm
read:
    s_barrier
    ds_read_b32 v3, v2)",
                                reader)),
                ElementsAre(testing::StartsWith("data-race")));
  }
}

TEST(Races, AtomicsDoNotRaceWithEachOtherButWithTheStoreThatClearsThem) {
  const std::string code = R"(
    v_mov_b32 v2, 0
    v_cmpx_eq_u32 vcc, 0, v0
 a: ds_write_b32 v2, v2
    s_mov_b64 exec, -1
    s_waitcnt lgkmcnt(0)
    s_barrier
 b: ds_add_u32 v2, v0
    global_atomic_add v2, v0, s[4:5]
  )";
  Trial trial{.waves = 2, .groups = 9};
  EXPECT_THAT(trial(code), IsEmpty());
  EXPECT_THAT(trial(without(code, "s_barrier")), ElementsAre("data-race at b after a"));
}

TEST(Races, GlobalStoresNeedAWaitOnlyWhereAWorkgroupSpansComputeUnits) {
  const std::string code =
      "a: global_store_dword v1, v0, s[4:5]\ns_barrier\n"
      "v_xor_b32 v3, 0x100, v1\nb: global_load_dword v2, v3, s[4:5]";
  const auto race = ElementsAre("data-race at b after a");
  EXPECT_THAT(Trial{.waves = 2}(code), IsEmpty());
  EXPECT_THAT((Trial{.waves = 2, .descriptor = ".amdhsa_tg_split 1"}(code)), race);
  EXPECT_THAT((Trial{.target = "gfx1100/64", .waves = 2}(code)), race);
  EXPECT_THAT(Trial{.waves = 2}("v_cmpx_eq_u32 vcc, 0, v0\na: global_store_dword v1, v0, s[4:5]\n"
                                "s_barrier\ns_cbranch_execnz c\nb: s_load_dword s6, s[4:5], 0\nc:"),
              race);
}

/// Each workgroup waits for its turn, adds to the data, and passes the turn on.
constexpr std::string_view kRelay = R"(
    v_mov_b32 v2, 0
poll:
    global_load_dword v3, v2, s[4:5] offset:2048 sc1
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc, s2, v3
    s_cbranch_vccnz poll
    buffer_inv sc1
 b: global_load_dword v4, v1, s[4:5]
    s_waitcnt vmcnt(0)
    v_add_u32 v4, 1, v4
 a: global_store_dword v1, v4, s[4:5]
    buffer_wbl2 sc1
    s_waitcnt vmcnt(0) ; release
    v_add_u32 v3, 1, v3
    global_store_dword v2, v3, s[4:5] offset:2048 sc1
)";

TEST(Races, WorkgroupsNeedEveryPartOfAReleaseAndAnAcquire) {
  Trial trial{.groups = 12};
  EXPECT_THAT(trial(kRelay), IsEmpty());
  for (const auto& [cut, reason] : {std::pair("buffer_inv", "not invalidated"),
                                    {"buffer_wbl2", "not written back"},
                                    {"; release", "does not wait for it on vmcnt"}}) {
    EXPECT_THAT(trial(without(std::string(kRelay), cut)),
                testing::Contains("data-race at b after a"))
        << cut;
    EXPECT_THAT(trial.findings.at(0).message, HasSubstr(reason));
  }
}

TEST(Races, AChainOfAcquiresLeadsBackToTheFirstWorkgroup) {
  const std::string write =
      "s_cmp_eq_u32 s2, 0\ns_cbranch_scc0 c\nd: global_store_dword v1, v1, s[4:5] offset:512\nc: "
      "s_nop 0";
  const std::string read = "\ne: global_load_dword v5, v1, s[4:5] offset:512\n";
  Trial trial{.groups = 100};
  EXPECT_THAT(trial(write + std::string(kRelay) + read), IsEmpty());
  EXPECT_THAT(trial(std::string(kRelay) + write + read), ElementsAre("data-race at e after d"));
  EXPECT_EQ(trial.findings[0].count, 99);
}

TEST(Races, AScalarStoreWithGlcMaySetAFlag) {
  const std::string code = R"(
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc0 b
    s_mov_b32 s6, 1
 a: s_store_dword s6, s[4:5], 0 glc
    s_endpgm
 b: s_load_dword s6, s[4:5], 0 glc
    s_waitcnt lgkmcnt(0)
    s_cmp_eq_u32 s6, 0
    s_cbranch_scc1 b
  )";
  EXPECT_THAT(Trial{.groups = 2}(code), IsEmpty());
}

TEST(Races, TheLastWorkgroupToCountComesAfterAllTheOthers) {
  const std::string code = R"(
    v_mov_b32 v2, 0
    v_mov_b32 v3, 1
    s_mov_b64 exec, 1
    v_lshlrev_b32 v4, 2, s2
 a: global_store_dword v4, v3, s[4:5]
    buffer_wbl2 sc1
    s_waitcnt vmcnt(0)
    global_atomic_add v3, v2, v3, s[4:5] offset:2048 sc0
    s_waitcnt vmcnt(0)
    buffer_inv sc1
    v_cmp_eq_u32 vcc, 63, v3
    s_cbranch_vccz done
    global_store_dword v2, v2, s[4:5] offset:2048
    s_mov_b64 exec, -1
 b: global_load_dword v4, v1, s[4:5]
done:
  )";
  Trial trial{.groups = 64};
  EXPECT_THAT(trial(code), IsEmpty());
  EXPECT_THAT(trial(without(code, "buffer_wbl2")), ElementsAre("data-race at b after a"));
}

TEST(Races, OneArrayThatIsPassedTwiceIsOneMemory) {
  const Bytes bytes =
      build_kernel("gfx942", R"(
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v2, v1, s[4:5]
    global_store_dword v1, v1, s[6:7])",
                   ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 16");
  const auto program = program::Program::read(bytes, program::Detail::Arguments);
  Bytes memory(1024);
  const auto findings_at = [&](size_t distance) {
    const Launch launch{
        .group_size = {128, 1, 1},
        .arguments = {{BufferArgument{memory, Use::In}},
                      {BufferArgument{std::span(memory).subspan(distance), Use::Out}}}};
    return run(program, program.kernels()[0], launch).findings.size();
  };
  EXPECT_EQ(findings_at(0), 0);
  EXPECT_EQ(findings_at(4), 1);
}

TEST(Bounds, LdsEndsWhereTheKernelSaysThoughHardwareRoundsUp) {
  Trial trial{.descriptor = ".amdhsa_group_segment_fixed_size 256"};
  EXPECT_THAT(trial("ds_write_b32 v1, v0"), IsEmpty());
  EXPECT_THAT(trial("a: ds_write_b32 v1, v0 offset:4\nb: ds_read_b32 v2, v1 offset:60000"),
              ElementsAre("out-of-bounds at a", "out-of-bounds at b"));
  EXPECT_EQ(trial.findings[0].lane, 63);
}

TEST(Bounds, SoDoesScratch) {
  Trial trial{.descriptor =
                  ".amdhsa_private_segment_fixed_size 8\n.amdhsa_enable_private_segment 1"};
  EXPECT_THAT(trial("s_mov_b32 s6, 4\nscratch_store_dword off, v0, s6\n"
                    "a: scratch_store_dword off, v0, s6 offset:4"),
              ElementsAre("out-of-bounds at a"));
  EXPECT_THAT(trial.findings[0].message, HasSubstr("offset 8 of the lane's scratch, which has 8"));
}

TEST(Bounds, SgprsAreAllocatedBeforeGfx10) {
  const std::string few = ".amdhsa_next_free_sgpr 8";
  EXPECT_THAT(Trial{.descriptor = few}("a: s_mov_b32 s40, 0"),
              ElementsAre("register-not-allocated at a"));
  EXPECT_THAT((Trial{.target = "gfx1030", .descriptor = few}("s_mov_b32 s40, 0")), IsEmpty());
}

TEST(Bounds, AVgprPastAccumOffsetMayNotMeetAnAgpr) {
  Trial trial{.descriptor = ".amdhsa_next_free_vgpr 32\n.amdhsa_accum_offset 8"};
  EXPECT_THAT(trial("v_mov_b32 v9, 0\nv_accvgpr_write_b32 a2, 0"), IsEmpty());
  EXPECT_THAT(trial("v_mov_b32 v9, 0\na: v_accvgpr_write_b32 a1, 0"),
              ElementsAre("register-not-allocated at a"));
}

constexpr std::string_view kStoreV2 = "\nb: global_store_dword v1, v2, s[4:5]";

TEST(Unwritten, BitsMayBeCopiedMaskedAndSelectedAway) {
  for (const char* code :
       {"v_mov_b32 v3, v9\nv_add_f32 v4, v3, v9\nv_mov_b32 v2, 0", "v_and_b32 v2, 0, v9",
        "v_sub_u32 v2, v9, v9", "v_lshl_or_b32 v3, v9, 16, v0\nv_and_b32 v2, 0xffff, v3",
        "s_mov_b64 vcc, -1\nv_cndmask_b32 v2, v9, v0, vcc",
        "v_writelane_b32 v9, 7, 3\nv_readlane_b32 s6, v9, 3\nv_mov_b32 v2, s6",
        "s_mov_b64 exec, 15\nv_mov_b32 v9, 1\nv_mov_b32_dpp v2, v9 quad_perm:[3,2,1,0]",
        "ds_write_b16 v1, v0\nds_read_b32 v3, v1\ns_waitcnt lgkmcnt(0)\nv_add_u16 v2, v3, v3",
        "s_or_b64 vcc, s[20:21], 1\ns_cbranch_vccz c\nc: v_mov_b32 v2, 0"}) {
    EXPECT_THAT(Trial{}(code + std::string(kStoreV2)), IsEmpty()) << code;
  }
}

TEST(Unwritten, AStoreNamesTheFirstInstructionThatReadThem) {
  for (const char* code :
       {"a: v_and_b32 v2, 0x100, v9", "v_mov_b32 v3, 0\na: v_mul_f32 v2, v3, v9",
        "a: v_cmp_eq_u32 vcc, 1234, v9\nv_cndmask_b32 v2, 0, 1, vcc",
        "a: v_cmp_eq_f16 vcc, 0x4321, v9\nv_cndmask_b32 v2, 0, 1, vcc",
        "a: s_cmp_eq_u32 s20, 77\ns_cselect_b32 s6, 1, 2\nv_mov_b32 v2, s6",
        "v_writelane_b32 v9, 7, 3\na: v_readlane_b32 s6, v9, 4\nv_mov_b32 v2, s6",
        "a: ds_write_b32 v1, v9\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)",
        "ds_write_b16 v1, v0\na: ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)",
        "a: s_load_dwordx4 s[8:11], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, s10",
        "a: v_mfma_f32_16x16x4_f32 v[2:5], v0, v0, v[8:11]"}) {
    EXPECT_THAT(Trial{.target = "gfx950"}(std::string(code) + std::string(kStoreV2)),
                ElementsAre("unwritten-value at b after a"))
        << code;
  }
}

TEST(Unwritten, AComparisonIsTriedWithTheValuesThatItSinglesOut) {
  for (const char* compare :
       {"v_cmp_class_f16_e64 vcc, v9, 4", "v_cmp_class_f32_e64 vcc, v9, 4",
        "v_cmp_class_f64_e64 vcc, v[8:9], 16", "v_cmp_eq_f32_e64 vcc, -v9, 2.0",
        "v_cmp_eq_f64 vcc, 4.0, v[8:9]", "v_cmp_eq_i64 vcc, -7, v[8:9]",
        "v_cmp_eq_u32_sdwa vcc, v9, v3 src0_sel:BYTE_2"}) {
    EXPECT_THAT(Trial{}(strformat("v_mov_b32 v3, 77\na: {}\nb: s_cbranch_vccz c\nc:", compare)),
                ElementsAre("unwritten-value at b after a"))
        << compare;
  }
}

TEST(Unwritten, ArithmeticMayReadThemStraightFromLds) {
  EXPECT_THAT(Trial{.target = "gfx900"}("s_mov_b32 m0, 0x20000\na: v_mov_b32 v2, lds_direct" +
                                        std::string(kStoreV2)),
              ElementsAre("unwritten-value at b after a"));
}

TEST(Unwritten, AFormatMayConvertBothZeroAndAllOnesToZero) {
  EXPECT_THAT(
      Trial{}("s_mov_b32 s6, 4096\ns_mov_b32 s7, 0x27000\nb: tbuffer_store_format_x v9, v1, "
              "s[4:7], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_UNORM] offen"),
      ElementsAre("unwritten-value at b"));
}

TEST(Unwritten, ATensorCopyOfThemArrivesAtItsBarrierOnce) {
  std::array<uint32_t, 2> barriers{};
  for (const bool checks : {false, true}) {
    Snippet snippet(
        "gfx1250",
        "tensor_store_from_lds s[8:11], s[12:19]\ns_wait_tensorcnt 0\nds_load_b32 v2, v1", "", 1,
        best_host_code(), checks);
    const uint32_t words[] = {
        1, 16, snippet.s(0), snippet.s(1), 2 << 16 | 1 << 18, 5 << 16, 3 << 16, 2 << 16, 2, 10};
    std::ranges::copy(words, &snippet.s(8));
    barriers[checks ? 1 : 0] = snippet.run().v(2)[0];
  }
  EXPECT_NE(barriers[0], 0);
  EXPECT_EQ(barriers[1], barriers[0]);
}

TEST(Unwritten, LanesAndHalvesAreApart) {
  Trial trial;
  EXPECT_THAT(
      trial("s_bitset0_b64 exec, 37\nv_mov_b32 v2, 0\ns_mov_b64 exec, -1" + std::string(kStoreV2)),
      ElementsAre("unwritten-value at b"));
  EXPECT_EQ(trial.findings[0].lane, 37);
  EXPECT_EQ(trial.findings[0].subject, "v2");
  trial.target = "gfx900";
  const std::string load = "a: global_load_short_d16_hi v2, v1, s[4:5]\ns_waitcnt vmcnt(0)\n";
  EXPECT_THAT(trial(load + "global_store_short_d16_hi v1, v2, s[4:5]"), IsEmpty());
  EXPECT_THAT(trial(load + "b: global_store_short v1, v2, s[4:5]"),
              ElementsAre("unwritten-value at b after a"));
}

TEST(Unwritten, AddressesAndBranchesMayNotDependOnThem) {
  EXPECT_THAT(Trial{}("a: v_and_b32 v3, 4, v9\nb: ds_write_b32 v3, v0"),
              ElementsAre("unwritten-value at b after a"));
  EXPECT_THAT(Trial{}("a: s_cmp_lt_u32 s20, 5\nb: s_cbranch_scc1 c\nc:"),
              ElementsAre("unwritten-value at b after a"));
  EXPECT_THAT(Trial{}("a: v_cmp_lt_f32 vcc, 0, v9\nb: s_and_saveexec_b64 s[6:7], vcc"),
              ElementsAre("unwritten-value at b after a"));
  for (const char* code : {"b: s_set_gpr_idx_on s20, 1", "b: s_setreg_b32 hwreg(1, 0, 4), s20"})
    EXPECT_THAT(Trial{}(code), ElementsAre("unwritten-value at b")) << code;
  EXPECT_THAT(Trial{.target = "gfx803"}("b: ds_write_b32 v1, v0"),
              testing::Contains("unwritten-value at b"));
}

TEST(Unwritten, AnOutputBufferStartsSo) {
  Trial trial{.use = Use::Out};
  const std::string load = "a: global_load_dword v2, v1, s[4:5] offset:256\ns_waitcnt vmcnt(0)";
  EXPECT_THAT(trial(load + std::string(kStoreV2)), ElementsAre("unwritten-value at b after a"));
  EXPECT_THAT(trial.findings[0].message, HasSubstr("offset 256 of argument 1"));
  EXPECT_THAT(
      trial("global_store_dword v1, v0, s[4:5] offset:256\n" + load + std::string(kStoreV2)),
      IsEmpty());
  EXPECT_THAT(trial("b: global_atomic_add v1, v0, s[4:5]"), ElementsAre("unwritten-value at b"));
  EXPECT_THAT(trial("global_atomic_swap v1, v0, s[4:5]"), IsEmpty());
}

}  // namespace
}  // namespace wavesmith::execute
