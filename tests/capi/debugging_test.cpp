// Looking inside a run: the trace, prints, the search for NaNs, and sessions.
#include <gmock/gmock.h>

#include <array>

#include "wavesmith/wavesmith.hpp"

namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using wavesmith::Error;
using wavesmith::Launch;
using wavesmith::Options;
using wavesmith::Result;
using wavesmith::Session;

/// The code starts in line 2. v0 has the work-item's number, and s2 the workgroup's.
std::string kernel(std::string_view code) {
  return "k: .type k,@function\n" + std::string(code) + R"(
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 512
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 16
  .if .amdgcn.gfx_generation_number == 9
    .amdhsa_accum_offset 48
  .endif
.end_amdhsa_kernel
)";
}

std::string text_of(std::string_view code, Launch& launch, const char* target = "gfx942") {
  std::string text;
  launch.set(WAVESMITH_LAUNCH_CHECKS, 0).output([&](std::string_view lines) { text += lines; });
  wavesmith::run(code, launch, Options(target), "k.s");
  return text;
}

std::string trace_of(std::string_view code, unsigned items, const char* target = "gfx942") {
  return text_of(kernel(code), Launch().group_size(items).set(WAVESMITH_LAUNCH_TRACE, 1), target);
}

/// Of the headings of a trace.
std::vector<int> lines_in(const std::string& trace) {
  constexpr std::string_view kBefore = "] k.s:";
  std::vector<int> lines;
  for (size_t at = 0; (at = trace.find(kBefore, at)) != std::string::npos;)
    lines.push_back(std::stoi(trace.substr(at += kBefore.size(), 9)));
  return lines;
}

TEST(Trace, ShowsWhatEachInstructionWrote) {
  EXPECT_EQ(trace_of(R"(v_cvt_f32_u32 v1, v0
                        v_cmp_ne_u32 vcc, 1, v0
                        s_and_saveexec_b64 s[4:5], vcc
                        v_lshlrev_b32 v2, 2, v0
                        ds_write_b32 v2, v1 offset:16)",
                     4),
            R"([0,0,0 wave 0] k.s:2 k+0x0: v_cvt_f32_u32_e32 v1, v0
    v1 lanes 0-3 = 0 1 2 3
[0,0,0 wave 0] k.s:3 k+0x4: v_cmp_ne_u32_e32 vcc, 1, v0
    vcc = 0xd
[0,0,0 wave 0] k.s:4 k+0x8: s_and_saveexec_b64 s[4:5], vcc
    s[4:5] = 0xf
    scc = 1
    exec = 0xd
[0,0,0 wave 0] k.s:5 k+0xc: v_lshlrev_b32_e32 v2, 2, v0
    v2 lanes 0,2-3 = 0x0 0x8 0xc
[0,0,0 wave 0] k.s:6 k+0x10: ds_write_b32 v2, v1 offset:16
    writes 4 bytes of LDS
      offset lanes 0,2-3 = 0x10 0x18 0x1c
      data lanes 0,2-3 = 0x0 0x40000000 0x40400000
[0,0,0 wave 0] k.s:7 k+0x18: s_endpgm
)");
}

TEST(Trace, FollowsResultsThatExecDoesNotDecide) {
  EXPECT_THAT(trace_of("v_writelane_b32 v1, 7, 9", 1), HasSubstr("\n    v1 lane 9 = 0x7\n"));
  EXPECT_THAT(trace_of("v_mfma_f32_4x4x1_16b_f32 a[0:3], v1, v2, 1.0", 1),
              HasSubstr("a3 lanes 0-63 = 1\n"));
  EXPECT_THAT(trace_of("v_dual_mov_b32 v1, 2 :: v_dual_add_f32 v2, 0.5, v3", 1, "gfx1100"),
              HasSubstr("v1 lane 0 = 0x2\n    v2 lane 0 = 0.5\n"));
  EXPECT_THAT(trace_of("s_set_gpr_idx_on 2, gpr_idx(DST)\nv_mov_b32 v1, 5", 1),
              AllOf(HasSubstr("    mode = "), HasSubstr("v3 lane 0 = 0x5")));
  EXPECT_THAT(trace_of("s_mov_b64 s[8:9], 1\ns_cbranch_i_fork s[8:9], 1f\n1:", 3),
              HasSubstr("    s0 = 0x6\n"));
}

TEST(Trace, ShowsAtomicsAndLanesOutOfRange) {
  EXPECT_THAT(trace_of("v_mov_b32 v1, 1.0\nds_add_f32 v2, v1", 3),
              HasSubstr("updates 4 bytes of LDS\n      offset lanes 0-2 = 0x0\n"
                        "      data lanes 0-2 = 3\n"));
  EXPECT_THAT(trace_of("v_lshlrev_b32 v1, 12, v0\nds_write_b8 v1, v0", 3),
              HasSubstr("out of range in lanes 1-2\n"));
}

constexpr std::string_view kLoop = R"(.macro twice
  s_add_u32 s5, s5, 1
  s_add_u32 s5, s5, 1
.endm
  s_mov_b64 s[4:5], 2
.Lloop:
  twice
  s_sub_u32 s4, s4, 1
.Ltest: s_cmp_eq_u32 s4, 0
  s_cbranch_scc0 .Lloop
.Ldone:)";

TEST(Trace, IsNarrowedToCode) {
  const std::pair<const char*, std::vector<int>> cases[] = {
      {"6", {6}},
      {"8", {3, 4, 3, 4}},
      {"k.s:4", {4, 4}},
      {"9-10", {9, 10, 9, 10}},
      {".Ltest", {10, 11, 10, 11}},
      {"7", {3, 4, 9, 3, 4, 9}},
      {".Ltest-.Ldone", {10, 11, 10, 11}},
      {"k+0xc", {9, 9}},
      {"k", {6, 3, 4, 9, 10, 11, 3, 4, 9, 10, 11, 13}}};
  for (const auto& [code, lines] : cases)
    EXPECT_EQ(lines_in(text_of(kernel(kLoop), Launch().trace_at(code))), lines) << code;
  for (const char* code : {"", "2", "x.s:6", ".Lnone", "k+2", "0x1", ".Ldone-.Lloop", "9-6", "-"})
    EXPECT_THROW(text_of(kernel(kLoop), Launch().trace_at(code)), Error) << code;
}

TEST(Trace, TakesLinesFromDebugInformation) {
  Options options("gfx942");
  const Result bare = wavesmith::assemble(kernel(kLoop), options, "k.s");
  EXPECT_THAT(text_of(bare.data(), Launch().trace_at("k+4")), HasSubstr("] k+0x4: s_add_u32"));
  EXPECT_THAT([&] { text_of(bare.data(), Launch().trace_at("9")); },
              ThrowsMessage<Error>(HasSubstr("no debug information")));
  const Result full = wavesmith::assemble(kernel(kLoop), options.set(WAVESMITH_DEBUG_INFO), "k.s");
  EXPECT_THAT(lines_in(text_of(full.data(), Launch().trace_at("9-10"))), ElementsAre(9, 10, 9, 10));
}

TEST(Trace, IsNarrowedToAWaveAndLanes) {
  Launch launch;
  launch.groups(3, 2).group_size(128).trace_group(2, 1).trace_at("2");
  launch.set(WAVESMITH_LAUNCH_TRACE_WAVES, 0b10).set(WAVESMITH_LAUNCH_TRACE_LANES, 0b100);
  EXPECT_EQ(text_of(kernel("v_mov_b32 v1, v0"), launch),
            "[2,1,0 wave 1] k.s:2 k+0x0: v_mov_b32_e32 v1, v0\n    v1 lane 2 = 0x42\n");
  EXPECT_THROW(text_of(kernel(""), Launch().trace_group(1)), Error);
  EXPECT_THROW(text_of(kernel(""), Launch().set(WAVESMITH_LAUNCH_TRACE_WAVES, 2)), Error);
}

TEST(Trace, IsTheSameAtAnyNumberOfJobs) {
  Launch launch;
  launch.groups(20).group_size(128).set(WAVESMITH_LAUNCH_TRACE, 1);
  const std::string alone = text_of(kernel(kLoop), launch);
  EXPECT_EQ(lines_in(alone).size(), 20 * 2 * 12);
  EXPECT_EQ(text_of(kernel(kLoop), launch.set(WAVESMITH_LAUNCH_JOBS, 4)), alone);
}

TEST(Trace, ArrivesInPiecesWhileTheKernelRunsAndItsWriterCanCancel) {
  Launch launch;
  launch.set(WAVESMITH_LAUNCH_TRACE, 1);
  const std::string forever = kernel("1: s_branch 1b");
  const auto status = [&] {
    return Result(wavesmith_run(Options("gfx942").get(), nullptr, forever.data(), forever.size(),
                                launch.get()))
        .status();
  };
  EXPECT_EQ(status(), WAVESMITH_BAD_ARGUMENT);
  int pieces = 0;
  launch.output([&](std::string_view lines) {
    EXPECT_LT(lines.size(), 1 << 17);
    EXPECT_EQ(lines.back(), '\n');
    if (++pieces == 3) throw std::runtime_error("enough");
  });
  EXPECT_EQ(status(), WAVESMITH_CANCELLED);
  EXPECT_EQ(pieces, 3);
}

TEST(Print, ShowsEachType) {
  const std::string code = kernel("low = 4\ns_mov_b32 s4, 0xc0003c00\ns_mov_b32 s5, 0xbff00000");
  const std::pair<std::string, std::string> cases[] = {
      {"s4", "s4 = 0xc0003c00"},
      {"s4:u32", "s4 = 3221240832"},
      {"s4:i32", "s4 = -1073726464"},
      {"s5:f32", "s5 = -1.875"},
      {"s4:f16", "s4 = (1, -2)"},
      {"s4:bf16", "s4 = (0.0078125, -2)"},
      {"s4:i8", "s4 = (0, 60, 0, -64)"},
      {"s4:fp8", "s4 = (0, 0.75, 0, -1)"},
      {"s[low:low + 1]", "s[4:5] = 0xbff00000c0003c00"},
      {"s[4:5]:hex", "s[4:5] = 0xc0003c00 0xbff00000"},
      {"s[4:5]:f64", "s[4:5] = -1.000000715259148"},
      {"v0:u32", "v0 lanes 0-9 = 0 1 ... 9"},
      {"exec", "exec = 0x3ff"}};
  for (const auto& [registers, line] : cases) {
    EXPECT_EQ(text_of(code, Launch().group_size(10).print("4=" + registers)),
              "[0,0,0 wave 0] after line 4\n    " + line + "\n");
  }
  for (const std::string registers :
       {"", "s4:f64", "s4:float", "v48", "a16", "s200", "v[1:0]", "v[x]"})
    EXPECT_THROW(text_of(code, Launch().print("4=" + registers)), Error) << registers;
}

TEST(Print, ComesAfterALineAndAtALabel) {
  EXPECT_EQ(text_of(kernel(kLoop), Launch().print("8=s5:u32").print(".Lloop=s5:u32")),
            "[0,0,0 wave 0] at .Lloop\n    s5 = 0\n[0,0,0 wave 0] after line 8\n    s5 = 2\n"
            "[0,0,0 wave 0] at .Lloop\n    s5 = 2\n[0,0,0 wave 0] after line 8\n    s5 = 4\n");
}

TEST(Print, CommentsPrintAndLeaveTheCodeAsItIs) {
  const std::string commented = kernel(R"(s_mov_b32 s4, 1  // wavesmith: print s4:u32
    ; wavesmith: print s4, scc
    s_mov_b32 s4, 2
    /* wavesmith: print s4:i32 */
    .if 0
      s_nop 0  // wavesmith: print nothing
    .endif
    here:  // wavesmith: print exec_lo)");
  EXPECT_EQ(text_of(commented, Launch().group_size(1)),
            "[0,0,0 wave 0] after k.s:2\n    s4 = 1\n"
            "[0,0,0 wave 0] at k.s:3\n    s4 = 0x1\n    scc = 0\n"
            "[0,0,0 wave 0] after k.s:5\n    s4 = 2\n"
            "[0,0,0 wave 0] at k.s:9\n    exec_lo = 0x1\n");
  EXPECT_EQ(
      wavesmith::assemble(commented, Options("gfx942")).data(),
      wavesmith::assemble(kernel("s_mov_b32 s4, 1\ns_mov_b32 s4, 2\nhere:"), Options("gfx942"))
          .data());
  EXPECT_THAT([] { text_of(kernel("s_nop 0 // wavesmith: print w0"), Launch().groups(1)); },
              ThrowsMessage<Error>(HasSubstr("k.s:2: 'w0' is not a register")));
}

/// Each finding as "LINE, LANE: MESSAGE", for one full wave.
std::vector<std::string> non_finite(const std::string& code, const char* target = "gfx942") {
  Launch launch;
  launch.group_size(target[3] == '9' ? 64 : 32);
  launch.set(WAVESMITH_LAUNCH_CHECKS, 0).set(WAVESMITH_LAUNCH_NON_FINITE, 1);
  const std::string source = kernel(code);
  const Result result(
      wavesmith_run(Options(target).get(), "k.s", source.data(), source.size(), launch.get()));
  std::vector<std::string> found;
  for (const wavesmith_diagnostic* each : result.diagnostics()) {
    EXPECT_STREQ(each->rule, "non-finite") << each->message;
    const int lane = each->occurrence != nullptr ? each->occurrence->lane : -1;
    found.push_back(std::to_string(each->line) + ", " + std::to_string(lane) + ": " +
                    each->message);
  }
  return found;
}

TEST(NonFinite, IsReportedWhereItIsMadeAndNotWhereItSpreads) {
  EXPECT_THAT(non_finite(R"(v_subrev_u32 v1, 5, v0
                            v_cvt_f32_i32 v1, v1
                            v_rcp_f32 v1, v1
                            v_add_f32 v2, 1.0, v1
                            v_sub_f32 v2, v2, v1
                            v_mul_f32 v2, v2, v2)"),
              ElementsAre("4, 5: this produces inf in v1, from 0",
                          "6, 5: this produces nan in v2, from inf and inf"));
}

TEST(NonFinite, AMaskIsNotMade) {
  EXPECT_THAT(non_finite(R"(v_mov_b32 v1, 0xff800000
                            v_cndmask_b32 v2, v1, v0, vcc
                            v_add_f32 v3, 0xff800000, v0
                            v_max_f32 v3, v3, v2
                            v_cvt_f16_f32 v4, v3
                            v_exp_f32 v3, v3
                            v_cmp_lt_f32 vcc, v1, v3
                            s_mov_b64 exec, 0
                            v_rcp_f32 v5, 0)"),
              IsEmpty());
}

TEST(NonFinite, DividingZeroIsFineAndDividingByZeroIsNot) {
  const auto divide = [](const std::string& top, const std::string& bottom) {
    return non_finite("v_mov_b32 v1, " + top + "\nv_mov_b32 v2, " + bottom + R"(
        v_div_scale_f32 v3, vcc, v2, v2, v1
        v_rcp_f32 v3, v3
        v_div_fixup_f32 v3, v3, v2, v1)");
  };
  EXPECT_THAT(divide("0", "2.0"), IsEmpty());
  EXPECT_THAT(divide("2.0", "0"), ElementsAre("6, 0: this produces inf in v3, from 0 and 2"));
}

TEST(NonFinite, FollowsTypesAndModifiers) {
  // v1 has the f16 values 65504 and NaN. v2 is 2^127, but for a NaN in lane 1.
  const std::string set_up =
      "v_mov_b32 v1, 0x7e007bff\nv_mov_b32 v2, 0x7f000000\nv_writelane_b32 v2, -1, 1\n";
  const std::array<const char*, 3> cases[] = {
      {"gfx942", "v_pk_add_f16 v3, v1, v1", "0: this produces inf in v3, from 65504 and 65504"},
      {"gfx942", "v_pk_add_f16 v3, v1, v1 op_sel:[1,1]", nullptr},
      {"gfx942", "v_pk_mul_f16 v1, v1, v1 op_sel:[1,1] op_sel_hi:[0,0] neg_hi:[1,0]",
       "0: this produces -inf in v1, from -65504 and 65504"},
      {"gfx942", "v_add_f16_sdwa v3, v1, v1 dst_sel:WORD_1 src0_sel:WORD_0 src1_sel:WORD_0",
       "0: this produces inf in v3, from 65504 and 65504"},
      {"gfx942", "v_add_f32_dpp v3, v2, v4 row_shr:1", nullptr},
      {"gfx942", "v_add_f32_dpp v3, v2, v2 row_shr:1",
       "3: this produces inf in v3, from 1.7014118e+38 and 1.7014118e+38"},
      {"gfx942", "v_add_f32 v3, v2, v2 clamp", nullptr},
      {"gfx942", "v_fmac_f32 v2, 1.0, v2",
       "0: this produces inf in v2, from 1, 1.7014118e+38 and 1.7014118e+38"},
      {"gfx942", "v_pk_mul_f32 v[4:5], v[2:3], v[2:3] op_sel:[1,1] op_sel_hi:[0,0]",
       "0: this produces inf in v5, from 1.7014118e+38 and 1.7014118e+38"},
      {"gfx942", "v_sqrt_f64 v[4:5], -1.0", "0: this produces nan in v4, from -1"},
      {"gfx942", "v_ldexp_f32 v3, v2, 3", "0: this produces inf in v3, from 1.7014118e+38 and 3"},
      {"gfx942", "v_cvt_f16_u16 v3, -1", "0: this produces inf in v3, from 65535"},
      {"gfx942", "v_cvt_pk_fp8_f32 v3, 1.0, v2 op_sel:[0,0,1]",
       "0: this produces nan in v3, from 1.7014118e+38"},
      {"gfx942", "v_cvt_pk_fp8_f32 v3, 1.0, 2.0", nullptr},
      {"gfx942", "v_dot2_f32_f16 v3, v1, v1, 0", nullptr},
      {"gfx950", "v_dot2_f32_bf16 v3, v1, v1, 0",
       "0: this produces inf in v3, from 2.6481e+36, 4.2535e+37, 2.6481e+36, 4.2535e+37 and 0"},
      {"gfx942", "ds_add_f32 v4, v2", nullptr},
      {"gfx942", "ds_add_f32 v4, v1",
       "7: this produces inf in LDS, from 2.9887378e+38 and 4.269625e+37"},
      {"gfx1100", "v_dual_mov_b32 v4, v2 :: v_dual_add_f32 v3, v1, v1", nullptr},
      {"gfx1100", "v_dual_mov_b32 v4, v1 :: v_dual_mul_f32 v3, 4.0, v2",
       "0: this produces inf in v3, from 4 and 1.7014118e+38"},
      {"gfx1201", "v_s_rcp_f32 s4, 0", "-1: this produces inf in s4, from 0"},
      {"gfx1201", "s_cvt_hi_f32_f16 s4, -1", nullptr}};
  for (const auto& [target, instruction, message] : cases) {
    std::vector<std::string> expected;
    if (message != nullptr) expected.push_back(std::string("5, ") + message);
    EXPECT_EQ(non_finite(set_up + instruction, target), expected) << instruction;
  }
}

TEST(NonFinite, JudgesEachElementOfAMatrixByItsOwnRowAndColumn) {
  // Row 1 of A has a NaN, which spreads. Row 6 of A and column 3 of B overflow.
  const std::string spreads = "v_writelane_b32 v1, -1, 1\ns_mov_b32 s4, 0x7f000000\n";
  const std::string overflows = "v_writelane_b32 v1, s4, 6\nv_writelane_b32 v2, s4, 3\n";
  const std::string product = "v_mfma_f32_16x16x4_f32 v[4:7], v1, v2, v[4:7]";
  EXPECT_THAT(non_finite(spreads + product), IsEmpty());
  EXPECT_THAT(non_finite(spreads + overflows + product),
              ElementsAre("6, 19: this produces inf in v6, from the addend 0 and products of which "
                          "the largest is 1.7014118e+38 times 1.7014118e+38"));
  EXPECT_THAT(
      non_finite("v_mov_b32 v1, 0x7c00\nv_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0",
                 "gfx1100"),
      ElementsAre(HasSubstr("produces nan in v16, from the addend 0 and products of which the "
                            "largest is inf times 0")));
}

TEST(NonFinite, CanBeAllowed) {
  EXPECT_THAT(non_finite("v_rcp_f32 v1, 0  // wavesmith: allow non-finite"), IsEmpty());
}

// Each work-item reads what the one 64 away has written.
constexpr std::string_view kExchange = R"(v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
.Lmet:
  v_xor_b32 v1, 256, v1
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0))";

Session start(std::string_view code, const Launch& launch) {
  return {kernel(code), launch, Options("gfx942"), "k.s"};
}

TEST(Stepping, AWaveAtABarrierBringsTheOthersUpToItAndNoFurther) {
  Session session = start(kExchange, Launch().group_size(128));
  EXPECT_STREQ(session.wave().instruction, "v_lshlrev_b32_e32 v1, 2, v0");
  session.step(4);
  EXPECT_EQ(session.wave().state, WAVESMITH_WAVE_WAITING);
  EXPECT_EQ(session.select(1).wave().instruction_count, 0);
  session.select(0).step();
  EXPECT_EQ(session.wave().line, 8);
  EXPECT_EQ(session.select(1).wave().line, 7);
  EXPECT_EQ(session.wave().state, WAVESMITH_WAVE_READY);
  EXPECT_FALSE(session.step(100));
  EXPECT_EQ(session.read("v2")[5], 5);
  EXPECT_TRUE(session.finish().ok());
  EXPECT_EQ(session.select(0).read("v2")[5], 69);
}

TEST(Stepping, EveryWaveStopsAtALabelPastABarrier) {
  Session session = start(kExchange, Launch().group_size(128));
  for (const unsigned wave : {0, 1}) {
    EXPECT_TRUE(session.select(wave).run_to(".Lmet"));
    EXPECT_EQ(session.wave().instruction_count, 4);
    EXPECT_THAT(session.read_lds(252, 2), ElementsAre(63, 64));
  }
}

TEST(Stepping, RunToGoesRoundALoop) {
  Session session = start(kLoop, Launch());
  std::vector<uint32_t> counts;
  while (session.run_to("8")) counts.push_back(session.read("s5")[0]);
  EXPECT_THAT(counts, ElementsAre(0, 2));
  EXPECT_EQ(session.wave().state, WAVESMITH_WAVE_ENDED);
}

constexpr std::string_view kStoreSum = R"(s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v0, 2, s2
  ds_read_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  v_add_u32 v1, s9, v1
  global_store_dword v0, v1, s[4:5])";

TEST(Stepping, WhatIsWrittenCountsAsWritten) {
  std::array<uint32_t, 2> words{};
  Session session = start(kStoreSum, Launch().groups(2).buffer(words.data(), words.size()));
  const uint32_t value = 21;
  session.select(0, 1).write("s9", &value, 1);
  session.write_lds(4, &value, 1);
  session.step(100);
  EXPECT_THAT(words, ElementsAre(0, 42));
  EXPECT_THAT(session.findings().diagnostics(), IsEmpty());
  session.select(0, 0).step(100);
  EXPECT_THAT(std::string(session.findings().messages()), HasSubstr("[unwritten-value]"));
}

TEST(Stepping, AFaultLeavesTheWaveToBeRead) {
  Session session = start("v_mov_b32 v1, 8\nglobal_store_dword v[0:1], v0, off", Launch());
  for (int times = 0; times < 2; ++times) {
    EXPECT_THAT([&] { session.step(5); }, ThrowsMessage<Error>(HasSubstr("[out-of-bounds]")));
    EXPECT_EQ(session.wave().line, 3);
    EXPECT_EQ(session.read("v1")[0], 8);
  }
}

TEST(Stepping, ABarrierThatCannotCompleteIsAFinding) {
  Session session(kernel("s_barrier_wait -1"), Launch().group_size(64), Options("gfx1201"));
  session.step();
  EXPECT_THAT([&] { session.step(); }, ThrowsMessage<Error>(HasSubstr("[barrier-deadlock]")));
}

TEST(Stepping, FinishRunsWorkgroupsThatWaitForLaterOnes) {
  uint32_t arrivals = 0;
  Launch launch;
  launch.groups(3).buffer(&arrivals, 1).set(WAVESMITH_LAUNCH_CHECKS, 0);
  start(R"(s_load_dwordx2 s[4:5], s[0:1], 0
           v_mov_b32 v1, 1
           global_atomic_add v0, v1, s[4:5]
           1: s_sleep 1
           global_load_dword v1, v0, s[4:5]
           v_cmp_ne_u32 vcc, 3, v1
           s_cbranch_vccnz 1b)",
        launch)
      .select(0, 1)
      .finish();
  EXPECT_EQ(arrivals, 3);
}

TEST(Stepping, ABadCallLeavesTheSessionAsItWas) {
  Session session = start(kLoop, Launch());
  wavesmith_session* const handle = session.get();
  const uint32_t word = 0;
  std::vector<wavesmith_status> statuses;
  for (wavesmith_result* const result :
       {wavesmith_session_select(handle, 1, 0, 0, 0), wavesmith_session_select(handle, 0, 0, 0, 1),
        wavesmith_session_run_to(handle, ".Lnone"), wavesmith_session_run_to(handle, nullptr),
        wavesmith_session_read(handle, "v48"), wavesmith_session_write(handle, "v1", &word, 4),
        wavesmith_session_read_lds(handle, UINT64_MAX, 2),
        wavesmith_session_write_lds(handle, 510, &word, 4), wavesmith_session_step(nullptr, 1)}) {
    statuses.push_back(Result(result).status());
  }
  EXPECT_THAT(statuses, Each(WAVESMITH_BAD_ARGUMENT));
  EXPECT_TRUE(session.run_to(".Ldone"));
  EXPECT_THROW(start("s_nonsense", Launch()), Error);
}

}  // namespace
