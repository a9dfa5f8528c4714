// Whole launches: entry state, arguments, limits and threads.
#include <gmock/gmock.h>

#include <numeric>

#include "execute/harness.h"
#include "execute/run.h"

namespace wavesmith::execute {
namespace {

using testing::HasSubstr;
using Words = std::vector<uint32_t>;

constexpr std::string_view kWithArguments = ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n";

Argument buffer(Words& words) {
  return {BufferArgument{{reinterpret_cast<uint8_t*>(words.data()), 4 * words.size()}}};
}

Outcome launch_kernel(const Bytes& code, const Launch& launch) {
  const auto program = program::Program::read(code, program::Detail::Arguments);
  return run(program, program.kernels()[0], launch);
}

std::string refusal(const Bytes& code, const Launch& launch) {
  try {
    launch_kernel(code, launch);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// Its arguments are a buffer and a 32-bit value, and a hidden one after them.
Bytes with_metadata(std::string_view code) {
  return build_kernel("gfx942",
                      strformat(R"({}
    .amdgpu_metadata
    amdhsa.version: [1, 2]
    amdhsa.kernels:
      - {{.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8,
         .group_segment_fixed_size: 4096, .private_segment_fixed_size: 0, .wavefront_size: 64,
         .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 256, .args: [
          {{.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}},
          {{.name: n, .offset: 8, .size: 4, .value_kind: by_value}},
          {{.offset: 12, .size: 4, .value_kind: hidden_block_count_y}}]}}
    .end_amdgpu_metadata)",
                                code),
                      kWithArguments);
}

TEST(Launch, GivesEachWorkItemItsPlaceInThreeDimensions) {
  // Workgroups of 5,3,2 are partial waves. Each item marks the word that its six IDs name.
  const Bytes code =
      build_kernel("gfx900", R"(
      s_load_dwordx2 s[8:9], s[0:1], 0
      s_lshl1_add_u32 s3, s4, s3
      s_lshl1_add_u32 s2, s3, s2
      v_mad_u32_u24 v1, v2, 3, v1
      v_mad_u32_u24 v0, v1, 5, v0
      v_mad_u32_u24 v0, s2, 30, v0
      v_lshlrev_b32 v1, 2, v0
      global_atomic_add v1, v0, s[8:9])",
                   std::string(kWithArguments) +
                       ".amdhsa_system_sgpr_workgroup_id_y 1\n.amdhsa_system_sgpr_workgroup_id_z "
                       "1\n.amdhsa_system_vgpr_workitem_id 2");
  Words wanted(2 * 2 * 3 * 30);
  std::iota(wanted.begin(), wanted.end(), 0);
  for (const unsigned jobs : {1, 5}) {
    Words words(wanted.size());
    EXPECT_TRUE(launch_kernel(code, {.groups = {2, 2, 3},
                                     .group_size = {5, 3, 2},
                                     .arguments = {buffer(words)},
                                     .jobs = jobs})
                    .is_complete);
    EXPECT_EQ(words, wanted);
  }
}

TEST(Launch, PreloadsArgumentsAndFillsTheDispatchPacket) {
  const Bytes code = build_kernel(
      "gfx942", R"(
      s_trap 2
      .p2align 8
      s_load_dword s8, s[0:1], 12
      v_mov_b32 v1, s8
      v_add_u32 v1, s6, v1
      global_store_dword v2, v1, s[4:5])",
      std::string(kWithArguments) +
          ".amdhsa_user_sgpr_dispatch_ptr 1\n.amdhsa_user_sgpr_kernarg_preload_length 3");
  Words words(1);
  EXPECT_TRUE(launch_kernel(code, {.groups = {3, 1, 1},
                                   .group_size = {7, 1, 1},
                                   .arguments = {buffer(words), {int64_t{1000}}}})
                  .is_complete);
  EXPECT_EQ(words[0], 1021U);
}

TEST(Launch, PlacesArgumentsByOrderNameOrOffset) {
  const Bytes code = with_metadata(
      "s_load_dwordx4 s[4:7], s[0:1], 0\nv_mov_b64 v[2:3], s[6:7]\nglobal_store_dwordx2 v1, "
      "v[2:3], s[4:5]");
  Words words(2);
  Argument named = buffer(words);
  named.name = "out";
  const auto result = [&](std::vector<Argument> arguments) {
    launch_kernel(code, {.groups = {1, 9, 1}, .arguments = std::move(arguments)});
    return words;
  };
  EXPECT_EQ(result({buffer(words), {int64_t{-2}}}), (Words{0xfffffffe, 9}));
  EXPECT_EQ(result({{.value = 1.0, .offset = 8}, named}), (Words{0x3f800000, 9}));
  EXPECT_EQ(result({named}), (Words{0, 9}));
}

TEST(Launch, RefusesWhatDoesNotFitWithTheListThatIsExpected) {
  const Bytes code = with_metadata("");
  Words words(1);
  const Argument number{int64_t{1}};
  EXPECT_EQ(refusal(code, {.arguments = {buffer(words)}}),
            "cannot launch k: it was given 1 argument; it expects:\n  at 0: out, a buffer\n  at 8: "
            "n, a value of 4 bytes");
  EXPECT_THAT(refusal(code, {.arguments = {number, number}}),
              HasSubstr("argument 1 is not a buffer"));
  EXPECT_THAT(refusal(code, {.arguments = {buffer(words), buffer(words)}}),
              HasSubstr("argument 2 is a buffer"));
  EXPECT_THAT(refusal(code, {.arguments = {buffer(words), {int64_t{1} << 40}}}),
              HasSubstr("cannot be passed in 4 bytes"));
  EXPECT_THAT(refusal(code, {.arguments = {{.value = 1.0, .name = "m"}}}),
              HasSubstr("no argument 'm'"));
  EXPECT_THAT(refusal(code, {.arguments = {{.value = 1.0, .offset = 16}}}),
              HasSubstr("extends past"));
  EXPECT_THAT(refusal(code, {.group_size = {257, 1, 1}}), HasSubstr("at most 256 work-items"));
  EXPECT_THAT(refusal(code, {.groups = {0, 1, 1}}), HasSubstr("each dimension"));
  EXPECT_THAT(refusal(code, {.dynamic_lds = 65536, .arguments = {buffer(words), number}}),
              HasSubstr("bytes of LDS"));
  EXPECT_THAT(refusal(code, {.arguments = {buffer(words), number}, .limits = {.memory = 1 << 16}}),
              HasSubstr("--memory-limit"));
}

TEST(Launch, LetsAWorkgroupWaitForALaterOne) {
  const Bytes code = build_kernel("gfx942", R"(
      s_load_dwordx2 s[4:5], s[0:1], 0
      v_mov_b32 v2, 1
      global_atomic_add v1, v2, s[4:5]
  1:  global_load_dword v2, v1, s[4:5] sc1
      v_cmp_gt_u32 vcc, 6, v2
      s_cbranch_vccnz 1b)",
                                  kWithArguments);
  for (const unsigned jobs : {1, 2}) {
    Words words(1);
    EXPECT_TRUE(
        launch_kernel(code, {.groups = {6, 1, 1}, .arguments = {buffer(words)}, .jobs = jobs})
            .is_complete);
  }
}

TEST(Launch, ReportsTheFirstWorkgroupThatStopsOnAnyNumberOfThreads) {
  const Bytes code = build_kernel("gfx942", "s_cmp_lt_u32 s0, 37\ns_cbranch_scc1 1f\ns_trap 2\n1:");
  for (const unsigned jobs : {1, 4}) {
    const Outcome outcome = launch_kernel(code, {.groups = {500, 1, 1}, .jobs = jobs});
    ASSERT_EQ(outcome.findings.size(), 1U);
    EXPECT_EQ(outcome.findings[0].workgroup, (Extent{37, 0, 0}));
  }
}

TEST(Launch, CanBeCancelledWhicheverThreadIsStillAtWork) {
  const Bytes code = build_kernel("gfx942", "1: s_cmp_eq_u32 s0, 63\ns_cbranch_scc1 1b");
  const auto until_the_last = [](uint64_t done, uint64_t total) { return done + 1 < total; };
  EXPECT_EQ(refusal(code, {.groups = {64, 1, 1},
                           .jobs = 8,
                           .limits = {.instructions = UINT64_MAX},
                           .progress = until_the_last}),
            "the run was cancelled");
}

TEST(Launch, AppliesRelocationsAndLetsGlobalsBeWritten) {
  const Bytes code = build_kernel("gfx942", R"(
      s_load_dwordx2 s[4:5], s[0:1], 0
      s_getpc_b64 s[6:7]
      s_add_u32 s6, s6, counter@gotpcrel32@lo+4
      s_addc_u32 s7, s7, counter@gotpcrel32@hi+12
      s_load_dwordx2 s[6:7], s[6:7], 0
      v_mov_b32 v2, 1
      global_atomic_add v2, v1, v2, s[6:7] sc0
      global_atomic_umax v1, v2, s[4:5]
      .pushsection .data
      .p2align 2
      .globl counter
      counter: .long 40
      .popsection)",
                                  kWithArguments);
  Words words(1);
  launch_kernel(code, {.groups = {3, 1, 1}, .arguments = {buffer(words)}});
  EXPECT_EQ(words[0], 42U);
}

}  // namespace
}  // namespace wavesmith::execute
