#include <gmock/gmock.h>

#include <algorithm>

#include "assemble/function_source.h"
#include "assemble/loadable.h"

namespace wavesmith::assemble::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Functions, OfEveryShapeNeedNoFurtherWaitOrNop) {
  const std::string busy = R"(
    .outgoing_argument out, 0, 12
    .frame_object wide, 9000, 128
    .frame_object late, 16
    frame_load v[4:7], wide+8000
    frame_store late, v[5:7]
    frame_address v8, late+4
    frame_load v[8:11], v8+16
    s_mov_b32 s64, 1
    frame_alloca v41, v1, 64
    frame_alloca s45, s64
    frame_store out, v[1:3]
    call leaf
    call other, amdgpu_gfx
    call s[64:65]
    return)";
  const std::string callees =
      leaf() + function("f, c", ".incoming_argument i, 6000, 4\nframe_load v2, i" + busy) +
      function("g, amdgpu_gfx", busy);
  const std::string entry =
      "v_mov_b32 v1, 0\nv_mov_b32 v2, 0\nv_mov_b32 v3, 0\ns_mov_b32 s65, 0" + busy;
  for (const char* target : kTargets) {
    SCOPED_TRACE(target);
    for (const auto& [heading, options] :
         {std::pair("k, kernel", on(target)), std::pair("k, amdgpu_cs", on(target, kPal))}) {
      const std::string source = callees + function(heading, entry);
      EXPECT_THAT(lowered(source, options), Not(HasSubstr("frame_load")));
      EXPECT_EQ(findings(source, options), "");
    }
  }
}

TEST(Functions, OfTheExamplePassTheChecker) {
  const std::string source(InputFile::read(WAVESMITH_SOURCE_DIR "/examples/functions.s").text());
  for (const char* target : {"gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1100/64", "gfx1200"}) {
    EXPECT_EQ(findings(source, on(target)), "") << target;
    EXPECT_THAT(lowered(source, on(target)),
                has(".private_segment_fixed_size: 32;", ".kernarg_segment_size: 8;"));
  }
}

TEST(Functions, CostALeafNothing) {
  EXPECT_EQ(code(callable("v_add_f32 v0, v0, v39\ns_mov_b32 s40, 0")),
            "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_add_f32_e32 v0, v0, v39; s_mov_b32 s40, 0; "
            "s_setpc_b64 s[30:31]");
  EXPECT_EQ(code(function("f, kernel", "RETURN")), "s_endpgm");
}

TEST(Functions, AreGlobalAndProtectedUnlessStated) {
  EXPECT_THAT(lowered(callable("call g")), has(".globl f; .protected f;", ".protected g;"));
  EXPECT_THAT(lowered(".local f\n.hidden g\n" + callable("call g")),
              AllOf(Not(HasSubstr(".globl")), Not(HasSubstr(".protected"))));
  EXPECT_THAT(lowered(function("\"a b\", c", "call \"a b\"\nreturn")),
              HasSubstr("\"a b\"@rel32@lo+4"));
}

TEST(Functions, YieldToMacrosButUseNone) {
  EXPECT_EQ(lowered(".macro .function\ns_nop 1\n.endm\n.function", on("gfx900", kPal)),
            " s_nop 1; ");
  EXPECT_THAT(code(".macro call x\ns_nop \\x\n.endm\n.macro s_waitcnt all:vararg\n.err\n.endm\n" +
                   callable("call 7")),
              HasSubstr("lgkmcnt(0); s_nop 7; s_setpc_b64"));
}

TEST(Saves, AreOfKeptRegistersThatChange) {
  EXPECT_EQ(code(callable("v_mov_b32 v40, v41\ns_mov_b32 s36, s37"), on("gfx1100")),
            "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); scratch_store_b32 off, v40, s32 offset:4; "
            "s_or_saveexec_b32 s40, -1; scratch_store_b32 off, v0, s32; s_mov_b32 exec_lo, s40; "
            "v_writelane_b32 v0, s36, 0; v_mov_b32_e32 v40, v41; s_mov_b32 s36, s37; "
            "v_readlane_b32 s36, v0, 0; scratch_load_b32 v40, off, s32 offset:4; "
            "s_or_saveexec_b32 s40, -1; scratch_load_b32 v0, off, s32; s_mov_b32 exec_lo, s40; "
            "s_waitcnt vmcnt(0); s_setpc_b64 s[30:31]");
  const std::string agprs = callable("v_accvgpr_write_b32 a31, 0\nv_accvgpr_write_b32 a32, 0");
  EXPECT_THAT(code(agprs, on("gfx942")),
              AllOf(HasSubstr("off, a32, s32"), Not(HasSubstr("a31, s32"))));
  EXPECT_THAT(code(agprs, on("gfx908")), Not(HasSubstr("store")));
  EXPECT_THAT(code(callable(".clobbers v[39:40]")), HasSubstr("buffer_store_dword v40"));
}

TEST(Saves, CoverWhatACalleeOfTheOtherConventionLoses) {
  EXPECT_THAT(code(callable("call g, amdgpu_gfx")),
              has("v_readlane_b32 s39", "v_readlane_b32 s55"));
  EXPECT_THAT(code(function("f, amdgpu_gfx", "call g, c\nreturn"), on("gfx1030")),
              has("v_writelane_b32 v40, s4, 0", "v_writelane_b32 v41, s95, 11"));
  const std::string caller = function("f, amdgpu_gfx", "call g\nreturn");
  EXPECT_THAT(code(caller), HasSubstr("v_readlane_b32 s34"));
  EXPECT_THAT(code(caller + function("g, amdgpu_gfx", "return")), Not(HasSubstr("s34")));
}

/// True if a function that writes v5 after these lines saves the inactive lanes of v5.
bool saves_inactive_lanes(const std::string& lines, const char* target = "gfx900") {
  const std::string text = code(callable(lines + "\nv_mov_b32 v5, 0") + leaf(), on(target));
  return text.find("_load_dword v5,") != text.npos || text.find("_load_b32 v5,") != text.npos;
}

TEST(Saves, CoverInactiveLanesWhereExecMayGainOne) {
  for (const char* lines : {
           "s_andn2_saveexec_b64 s[4:5], -1",
           "s_andn2_wrexec_b64 s[4:5], s[6:7]",
           "s_and_b64 exec, s[4:5], s[6:7]",
           "s_andn2_b64 exec, s[4:5], exec",
           "s_mov_b64 exec, s[4:5]",
           "s_mov_b64 s[4:5], -1\ns_mov_b64 exec, s[4:5]",
           "s_mov_b32 exec_lo, exec_hi",
           "s_mov_b32 exec_hi, s4",
           "s_mov_b32 s4, exec_lo\ns_mov_b64 exec, s[4:5]",
           "s_cselect_b64 exec, exec, s[4:5]",
           "s_lshl_b64 exec, exec, s4",
           "v_readlane_b32 exec_lo, v0, 0",
           "v_cmp_eq_u32 vcc, 0, v0\ns_mov_b64 exec, src_vccz",
           "v_cmp_eq_u32 vcc, 0, v0\ns_not_b64 vcc, vcc\ns_mov_b64 exec, vcc",
           "s_mov_b64 s[4:5], exec\ns_load_dword s5, s[6:7], 0\ns_mov_b64 exec, s[4:5]",
           "s_mov_b64 s[4:5], exec\ns_movreld_b32 s0, -1\ns_mov_b64 exec, s[4:5]",
           "s_mov_b64 s[20:21], exec\ncall leaf\ns_mov_b64 exec, s[20:21]",
           "s_cbranch_scc0 1f\ns_mov_b64 s[4:5], exec\n1: s_mov_b64 exec, s[4:5]",
           "s_mov_b64 vcc, 0\n1: s_mov_b64 exec, vcc\ns_mov_b64 vcc, -1\ns_cbranch_scc0 1b",
       }) {
    EXPECT_TRUE(saves_inactive_lanes(lines)) << lines;
  }
  EXPECT_TRUE(saves_inactive_lanes("s_and_not1_saveexec_b32 s4, -1", "gfx1100"));
  EXPECT_TRUE(saves_inactive_lanes("s_mov_b32 exec_hi, -1", "gfx1100/64"));
}

TEST(Saves, LeaveInactiveLanesAloneInStructuredControlFlow) {
  const char* if_else = R"(s_and_saveexec_b64 s[4:5], vcc
      s_xor_b64 s[4:5], exec, s[4:5]
      s_andn2_saveexec_b64 s[4:5], s[4:5]
      s_or_b64 exec, exec, s[4:5])";
  const char* loop = R"(s_mov_b64 s[4:5], 0
   1: v_cmp_eq_u32 vcc, 0, v0
      s_or_b64 s[4:5], vcc, s[4:5]
      s_andn2_b64 exec, exec, s[4:5]
      s_cbranch_execnz 1b
      s_or_b64 exec, exec, s[4:5])";
  for (const char* lines : {
           if_else,
           loop,
           "s_and_b64 exec, -1, exec",
           "s_mov_b64 exec, 0",
           "s_mov_b64 s[4:5], exec\nv_cmpx_eq_u32 vcc, 0, v0\ns_mov_b64 exec, s[4:5]",
           "s_mov_b32 s7, exec_hi\ns_mov_b32 exec_hi, 0\ns_mov_b32 exec_hi, s7",
           "s_mov_b64 s[36:37], exec\ncall leaf\ns_mov_b64 exec, s[36:37]",
       }) {
    EXPECT_FALSE(saves_inactive_lanes(lines)) << lines;
  }
  EXPECT_FALSE(saves_inactive_lanes("s_mov_b32 exec_hi, -1", "gfx1100"));
}

TEST(Saves, CoverInactiveLanesThatTheBodyReaches) {
  const char* inactive = "s_xor_saveexec_b64 s[40:41], -1; buffer_load_dword v5,";
  EXPECT_THAT(code(callable("v_writelane_b32 v5, s4, 9")), HasSubstr(inactive));
  EXPECT_THAT(code(callable("s_or_saveexec_b64 vcc, -1\nv_mov_b32 v5, 0\ns_mov_b64 exec, vcc")),
              HasSubstr(inactive));
  EXPECT_THAT(
      code(callable("s_and_saveexec_b64 vcc, s[4:5]\nv_mov_b32 v5, 0\ns_mov_b64 exec, vcc")),
      Not(HasSubstr("buffer")));
}

TEST(Frames, HaveTheRightBase) {
  const std::string store = ".frame_object x, 8\nframe_store x+4, v0\n";
  EXPECT_THAT(code(kernel(store)), HasSubstr("v0, off, s[0:3], 0 offset:4"));
  EXPECT_THAT(code(kernel(store), on("gfx1100")), HasSubstr("off, v0, off offset:4"));
  EXPECT_THAT(code(kernel(store + "call leaf") + leaf()),
              has("s_mov_b32 s33, 0; s_mov_b32 s32, 0x400;", "s[0:3], s33 offset:4"));
  EXPECT_THAT(code(kernel(store + "frame_alloca v1, 4"), on("gfx1030")),
              has("s_mov_b32 s32, 0x200;", "s[0:3], s33 offset:4"));
  EXPECT_THAT(code(callable(store)),
              AllOf(HasSubstr("s[0:3], s32 offset:4"), Not(HasSubstr("s33"))));
}

TEST(Frames, ReachBeyondTheOffsetField) {
  const std::string far =
      callable(".frame_object x, 9000\nframe_store x+4092, v[0:1]\nframe_load v2, x+8000");
  EXPECT_THAT(code(far, on("gfx1030")),
              has("v_mov_b32_e32 v32, 0xffc;", "v1, v32, s[0:3], s32 offen offset:4;",
                  "v_mov_b32_e32 v2, 0x1f40; buffer_load_dword v2, v2, s[0:3], s32 offen;"));
  EXPECT_THAT(code(far, on("gfx1200")), HasSubstr("scratch_load_b32 v2, off, s32 offset:8000"));
  EXPECT_THAT(code(callable(".incoming_argument i, 5000, 4\nv_mov_b32 v40, 0"), on("gfx942")),
              HasSubstr("s_add_i32 s42, s32, 0x138c; scratch_store_dword off, v40, s42;"));
}

TEST(Frames, AreRealignedWithArgumentsStillInReach) {
  const std::string body = ".incoming_argument i, 0, 4\n.frame_object x, 4, 64\nframe_load v0, i\n";
  EXPECT_THAT(code(callable(body), on("gfx1100")),
              has("s_add_i32 s33, s32, 0x47; s_and_b32 s33, s33, 0xffffffc0;", "v0, off, s32;"));
  EXPECT_THAT(code(callable(body + "call leaf") + leaf(), on("gfx1100")),
              has("s_mov_b32 s34, s32;", "v0, off, s34;", "s_mov_b32 s32, s34;"));
  EXPECT_THAT(code(callable(body + "call g, amdgpu_gfx"), on("gfx1100")),
              HasSubstr("v0, off, s64;"));
}

TEST(Frames, SplitWhatOneInstructionCannotMove) {
  const std::string load = callable("frame_load v[1:2], v1+8");
  EXPECT_THAT(code(load, on("gfx1100")), HasSubstr("scratch_load_b64 v[1:2], v1, off offset:8"));
  EXPECT_THAT(code(".set n, 1\n" + callable("frame_load v[n:n+1], v1+8"), on("gfx942:xnack-")),
              HasSubstr("dword v2, v1, off offset:12; scratch_load_dword v1, v1, off offset:8"));
}

TEST(Frames, GiveAddressesInBytesOfALane) {
  const std::string address = callable(".frame_object x, 99\nframe_address v1, x+80");
  EXPECT_THAT(code(address, on("gfx1030")),
              HasSubstr("v_lshrrev_b32_e64 v1, 5, s32; v_add_nc_u32_e32 v1, 0x50, v1"));
  EXPECT_THAT(code(address, on("gfx803")),
              HasSubstr("v1, 0x1400; v_mad_u32_u24 v1, v1, 1, s32; v_lshrrev_b32_e32 v1, 6, v1"));
  EXPECT_THAT(code(callable("frame_alloca v1, 20")),
              HasSubstr("v_lshrrev_b32_e64 v1, 6, s32; s_add_i32 s32, s32, 0x800"));
}

TEST(Calls, CountTheirDistanceFromTheProgramCounter) {
  EXPECT_THAT(code(callable("call g")), has("g@rel32@lo+4;", "g@rel32@hi+12;"));
  EXPECT_THAT(code(callable("call g"), on("gfx1200")),
              has("s_sext_i32_i16 s31, s31", "g@rel32@lo+16;", "g@rel32@hi+24;"));
  EXPECT_THAT(code(callable("call g"), on("gfx900", kPal)), has("g@abs32@lo", "g@abs32@hi"));
  EXPECT_TRUE(is_loadable_as_it_is(assemble(file(callable("call g")), on("gfx900", kPal)).object));
  EXPECT_FALSE(is_loadable_as_it_is(assemble(file(leaf()), on("gfx900", kPal)).object));
}

TEST(Calls, PassOnTheSpecialInputsThatAreRead) {
  const std::string reader = function("g, c", "v_mov_b32 v0, s13\nreturn");
  EXPECT_THAT(code(callable("call g") + reader), Not(HasSubstr("s13")));
  EXPECT_THAT(code(callable("call g\ncall g") + reader),
              AllOf(HasSubstr("v_readlane_b32 s13"), Not(HasSubstr("s12"))));
  EXPECT_THAT(code(callable("1: call g\ns_cbranch_scc0 1b") + reader),
              HasSubstr("v_readlane_b32 s13"));
  EXPECT_THAT(code(callable("s_getpc_b64 s[4:5]\ncall s[4:5]")),
              HasSubstr("s_mov_b64 s[30:31], s[4:5]; v_readlane_b32 s4,"));
  EXPECT_THAT(lowered(kernel("call h") + function("h, c", "call g\nreturn") + reader),
              has("workgroup_id_y 1", "workgroup_id_z 0", "dispatch_ptr 0", "s_mov_b32 s13, s34"));
}

TEST(Padding, IsForGeneratedCodeAlone) {
  EXPECT_THAT(code(callable(".frame_object x, 4\nds_read_b32 v1, v0\nframe_store x, v1")),
              HasSubstr("s_waitcnt lgkmcnt(0); buffer_store_dword v1"));
  EXPECT_THAT(
      code(callable(".frame_object x, 16\nframe_store x, v[0:3]\nv_mov_b32 v0, 0"), on("gfx942")),
      HasSubstr("s_nop 1; v_mov_b32_e32 v0, 0"));
  EXPECT_THAT(code(callable("ds_write_b32 v0, v1")),
              HasSubstr("s_waitcnt lgkmcnt(0); s_setpc_b64"));
  const std::string reuse = "s_mov_b32 s36, 0\ns_mov_b32 s40, s36";
  EXPECT_THAT(code(callable(reuse), on("gfx1200")), HasSubstr("sa_sdst(0); s_mov_b32 s40, s36"));
  EXPECT_THAT(code(callable("s_branch 1\n" + reuse), on("gfx1200")),
              HasSubstr("s_mov_b32 s36, 0; s_mov_b32 s40, s36"));
  EXPECT_EQ(
      findings(callable(".frame_object x, 4\nframe_load v40, x\nv_mov_b32 v0, v40"), on("gfx900")),
      "4: wait-before-read");
}

TEST(Kernels, KeepTheirInputsWhereTheSourceExpectsThem) {
  const std::string source = kernel(".frame_object x, 4\nv_mov_b32 v1, s2\nframe_store x, v1") +
                             descriptor(".amdhsa_user_sgpr_kernarg_segment_ptr 1");
  EXPECT_EQ(
      code(source),
      "s_add_u32 s8, s0, s7; s_addc_u32 s9, s1, 0; s_mov_b64 s[10:11], s[2:3]; s_mov_b32 s2, s6; "
      "v_mov_b32_e32 v1, s2; buffer_store_dword v1, off, s[8:11], 0; s_endpgm");
  EXPECT_THAT(lowered(source), has("private_segment_buffer 1", "wavefront_offset 1"));
  EXPECT_THAT(lowered(kernel("call g"), on("gfx1100")),
              has("v_mov_b32_e32 v31, v0; v_and_b32_e32 v0, 0x3ff, v0", "user_sgpr_count 13"));
}

TEST(Kernels, KeepSpecialInputsInLanesIfNoSgprIsFree) {
  const std::string source = kernel(".clobbers s[36:67], s[68:99], s[100:101]\ncall g") +
                             descriptor(".amdhsa_kernarg_size 8");
  EXPECT_THAT(code(source, on("gfx942")),
              has("s_mov_b64 s[4:5], s[34:35]", "s_add_u32 vcc_lo, s4, 8;",
                  "v_writelane_b32 v40, vcc_lo, 8;", "v_readlane_b32 s8, v40, 8;"));
}

TEST(Kernels, SetUpFlatScratchForTheirCallees) {
  const std::string source = kernel("call leaf") + leaf();
  EXPECT_THAT(code(source, on("gfx803")),
              HasSubstr("s_lshr_b32 flat_scratch_hi, flat_scratch_hi, 8"));
  EXPECT_THAT(code(source), HasSubstr("s_add_u32 flat_scratch_lo, s6, s9"));
  EXPECT_THAT(code(source, on("gfx1030")), HasSubstr("s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI)"));
  EXPECT_THAT(code(source + descriptor(".amdhsa_user_sgpr_flat_scratch_init 0")),
              Not(HasSubstr("flat")));
}

TEST(Kernels, TakeTheirCountsFromTheCodeUnlessStated) {
  const std::string source = kernel("call g") + function("g, c, lds_size=64", R"(
    .frame_object x, 40
    v_accvgpr_write_b32 a2, v8
    return)");
  EXPECT_THAT(lowered(source, on("gfx942")),
              has("next_free_vgpr 15;", "accum_offset 12;", "next_free_sgpr 33;", "reserve_vcc 0;",
                  "amdhsa_private_segment_fixed_size 40;", "enable_private_segment 1;",
                  "amdhsa_group_segment_fixed_size 64;", ".vgpr_count: 15;", ".agpr_count: 3;",
                  ".sgpr_count: 39;", ".uses_dynamic_stack: false;"));
  // The block may come first, and may use later symbols.
  EXPECT_THAT(lowered(descriptor(".amdhsa_private_segment_fixed_size g.private_seg_size + 60\n"
                                 ".amdhsa_next_free_vgpr 64") +
                          ".text\n" + source,
                      on("gfx942")),
              has(".private_segment_fixed_size: 100;", ".vgpr_count: 64;"));
  EXPECT_THAT(lowered(source + ".amdgpu_metadata\namdhsa.kernels:\n- {.name: f, .sgpr_count: 77, "
                               ".group_segment_fixed_size: 512}\n.end_amdgpu_metadata",
                      on("gfx942")),
              has(".sgpr_count: 77;", "amdhsa_group_segment_fixed_size 512;"));
}

TEST(Kernels, AskForWhatAnUnknownCalleeMayNeed) {
  const std::string source =
      kernel("call g") +
      ".amdgpu_metadata\namdhsa.kernels:\n- {.name: f, .args: "
      "[{.offset: 0, .size: 12, .value_kind: by_value}]}\n.end_amdgpu_metadata";
  EXPECT_THAT(lowered(source, on("gfx942")),
              has("uses_dynamic_stack 1;", "kernarg_size 272;", ", s4, 16;",
                  ".offset: 16; .size: 4; .value_kind: hidden_block_count_x"));
  EXPECT_THAT(lowered(".amdhsa_code_object_version 4\n" + source, on("gfx942")),
              has("fixed_size 16384;", "kernarg_size 72;", "amdhsa.version:; - 1; - 1;"));
}

TEST(Resources, AddUpOverTheCallGraph) {
  const std::string source =
      function("k, kernel", "v_mov_b32 v99, 0\ncall a\ns_endpgm") +
      function("a, c", ".frame_object x, 20\n.outgoing_argument y, 0, 8\ncall b\nreturn") +
      function("b, c", ".frame_object x, 100\nv_cmp_eq_u32 vcc, v0, v50\nreturn") +
      function("r, c", "call r\nreturn") + function("d, c", "frame_alloca v0, 4\nreturn") +
      function("i, c", "call s[16:17]\nreturn");
  EXPECT_THAT(lowered(source),
              has("k.num_vgpr, 100;", "a.num_vgpr, 51;", "a.private_seg_size, 132;",
                  "k.uses_vcc, 1;", "k.has_recursion, 0;", "r.has_recursion, 1;",
                  "r.private_seg_size, 16;", "d.has_dyn_sized_stack, 1;", "i.has_indirect_call, 1;",
                  "i.num_vgpr, 51;", "amdgpu.max_num_vgpr, 51;"));
}

TEST(Resources, IncludePlainAndStatedCallees) {
  EXPECT_THAT(lowered(callable("call g") + "g: v_mov_b32 v70, 0\ns_setpc_b64 s[30:31]"),
              has("f.num_vgpr, 71;", "f.has_indirect_call, 0;"));
  EXPECT_THAT(lowered(callable("call g") + "g.num_vgpr = 90\ng.private_seg_size = 64"),
              has("f.num_vgpr, 90;", "f.private_seg_size, 80;", "f.has_dyn_sized_stack, 0;"));
}

TEST(Resources, CanBeTestedAfterTheirFunction) {
  const std::string source = callable("call g") +
                             ".if f.num_vgpr != 81\n.err\n.endif\n.print \"once\"\n" +
                             function("g, c", "v_mov_b32 v80, 0\nreturn");
  const Result result = assemble(file(source), on("gfx900"));
  EXPECT_TRUE(result.succeeded);
  EXPECT_EQ(result.printed, "once\n");
  EXPECT_THAT(messages(callable("call g") +
                       function("g, c", ".if f.num_vgpr < 81\nv_mov_b32 v80, 0\n.endif\nreturn")),
              HasSubstr("never settles"));
}

std::string pal_metadata(const std::string& yaml) {
  return ".amdgpu_pal_metadata\n" + yaml + "\n.end_amdgpu_pal_metadata\n";
}

TEST(Shaders, LoadTheScratchDescriptor) {
  const std::string body = ".frame_object x, 4\nframe_store x, v0\ns_endpgm";
  EXPECT_THAT(
      code(function("f, amdgpu_cs, input_sgprs=6", body), on("gfx1030", kPal)),
      HasSubstr("s_getpc_b64 s[2:3]; s_mov_b32 s2, s0; s_load_dwordx4 s[0:3], s[2:3], 0x10; "
                "s_waitcnt lgkmcnt(0); s_bitset0_b32 s3, 21; s_add_u32 s0, s0, s6;"));
  EXPECT_THAT(code(function("f, amdgpu_vs", "v_mov_b32 v0, s2\n" + body), on("gfx900", kPal)),
              has("s[4:7], s[6:7], 0x0;", "s_add_u32 s4, s4, s3;"));
  EXPECT_THAT(code(function("f, amdgpu_gs", body), on("gfx900", kPal)),
              has("s_mov_b32 s2, s8;", "s_add_u32 s0, s0, s5;"));
  EXPECT_THAT(code(function("f, amdgpu_cs", body) +
                       pal_metadata("amdpal.pipelines: [{.registers: {0x2e13: 0x188}}]"),
                   on("gfx900", kPal)),
              HasSubstr("s_add_u32 s0, s0, s6;"));
}

TEST(Shaders, FillInEachFormOfMetadata) {
  const std::string source =
      function("g, amdgpu_gfx, lds_size=256", ".frame_object x, 24\nv_mov_b32 v20, 0\nreturn") +
      function("f, amdgpu_cs", "call g\ns_endpgm");
  const Options options = on("gfx1100", kPal);
  EXPECT_THAT(
      lowered(source, options),
      has(".shader_functions:; g:; .backend_stack_size: 0x18; .lds_size: 0x100; .sgpr_count: "
          "0x20; .stack_frame_size_in_bytes: 0x18; .vgpr_count: 0x15;",
          ".scratch_memory_size: 0x20;", "0x2e00: 0x8000; 0x2e12: 0xe02f0002; 0x2e13: 0x8001;"));
  EXPECT_THAT(lowered(source + pal_metadata("amdpal.version: [3, 0]"), options),
              has(".entry_point: _amdgpu_cs_main;", ".scratch_en: true;", ".registers: {};"));
  EXPECT_THAT(lowered(source + pal_metadata("amdpal.version: [3, 6]"), options),
              AllOf(HasSubstr(".entry_point_symbol: f;"), Not(HasSubstr(".entry_point:"))));
  EXPECT_THAT(lowered(source + pal_metadata("amdpal.pipelines: [{.registers: {0x2e12: 0x9}, "
                                            ".hardware_stages: {.cs: {.vgpr_count: 80}}}]"),
                      options),
              has("0x2e12: 0x9;", ".vgpr_count: 0x50;"));
}

TEST(Misuse, IsReportedAtItsLine) {
  const std::string object = ".frame_object x, 8\n";
  const std::pair<std::string, const char*> cases[] = {
      {"s_nop 0\nframe_load v0, x", "2: this is allowed only between .function and"},
      {leaf() + "return", "4: this is allowed only between"},
      {object, "1: this is allowed only between"},
      {".end_function", "1: there is no .function to end"},
      {"\n.function f, c\nreturn", "2: 'f' has no .end_function"},
      {callable(".function g, c"), "2: functions cannot nest"},
      {leaf() + leaf(), "4: symbol 'leaf' is already defined"},
      {function("f, amdgpu_gxf", object + "return"), "did you mean 'amdgpu_gfx'?"},
      {function("f, amdgpu_ps", ""), "1: a shader stage needs the amdpal triple"},
      {function("f, c, stack=1", ""), "1: expected lds_size=BYTES or"},
      {".data\n" + leaf(), "2: a function must be in a section of code"},
      {callable(".pushsection .rodata\nreturn\n.popsection"), "3: 'f' began in another section"},
      {function("f, c", "s_nop 0"), "3: a path runs off the end of 'f'"},
      {callable(".frame_object v1, 4"), "2: a register's name cannot be"},
      {callable(object + object), "3: this function's frame already has 'x'"},
      {callable(".frame_object x, 0"), "2: the size must be from 1 to 131056, not 0"},
      {callable(".frame_object x, 4, 12"), "2: the alignment must be a power of two"},
      {callable(".frame_object x, 99999\n.frame_object y, 99999"),
       "1: the frame of 'f' takes 200000"},
      {kernel(".frame_object x, 99999\ncall g") +
           function("g, c", ".frame_object x, 99999\nreturn"),
       "1: with its callees 'f' needs 200000 bytes"},
      {kernel(".incoming_argument x, 0, 4"), "2: nothing calls a kernel"},
      {callable(".outgoing_argument x, 2, 4"), "2: the offset must be a multiple of 4"},
      {callable("frame_load v0, y"), "2: this function has declared no 'y'"},
      {callable(object + "frame_load v[0:1], x+4"),
       "3: this reaches 12 bytes into an object that has 8"},
      {callable(object + "frame_load v0, x-4"), "3: the offset must be from 0"},
      {callable(object + "frame_store x+2, v0"), "3: the offset must be a multiple of 4"},
      {callable(object + "frame_store x, s0"), "3: expected 1 to 4 vector registers"},
      {callable("frame_load v[0:4], v0"), "2: expected 1 to 4 vector registers"},
      {callable("frame_load v0, v1+4096"), "2: an access can end at most 4096 bytes"},
      {callable("frame_load v[255:256], v0"), "2: gfx900 has only v0 to v255"},
      {callable(".long 0xbe8400ff\nv_mov_b32 v40, 0"), "3: data before this runs into it"},
      {callable("call v[0:1]"), "2: expected a function's name, or a pair of SGPRs"},
      {callable("call leaf, amdgpu_gfx") + leaf(),
       "2: the convention of 'leaf' is c, not amdgpu_gfx"},
      {kernel("call f"), "2: only the hardware can start 'f'"},
      {callable("call g\ns_mov_b32 s32, 0"), "3: s32 cannot be changed in 'f'"},
      {callable("frame_alloca s33, 4"), "2: s33 cannot be changed"},
      {callable("s_mov_b32 s1, 0\ncall g"), "2: s1 cannot be changed"},
      {callable(".irp n, 0,32,64,96,128,160,192,224\n.clobbers v[\\n:\\n+31]\n.endr\ncall leaf") +
           leaf(),
       "1: no VGPR is free to save SGPRs in"},
      {kernel("call g") + descriptor(".amdhsa_user_sgpr_private_segment_buffer 0"),
       "1: 'f' has a stack, so its descriptor cannot have"},
      {kernel("call g") + descriptor(".amdhsa_user_sgpr_count 2"),
       "needs 14 user SGPRs, but has room for 2"},
  };
  for (const auto& [source, message] : cases) {
    EXPECT_THAT(messages(source), AllOf(HasSubstr(message), Not(HasSubstr("\n")))) << source;
  }
}

TEST(Misuse, DependsOnTheTarget) {
  EXPECT_EQ(messages(leaf(), on("gfx700")), "1: .function needs gfx8 or later, not gfx700");
  EXPECT_THAT(messages(kernel(""), on("gfx900", kPal)), HasSubstr("1: a kernel needs the amdhsa"));
  EXPECT_THAT(messages(kernel("") + descriptor(".amdhsa_wavefront_size32 0"), on("gfx1100")),
              HasSubstr("1: 'f' is assembled for wave32"));
  EXPECT_THAT(messages(callable("frame_load a0, v0"), on("gfx908")),
              HasSubstr("2: gfx908 cannot move"));
  EXPECT_THAT(messages(callable("s_set_vgpr_msb 1"), on("gfx1250")),
              HasSubstr("3: this needs 's_set_vgpr_msb 0'"));
  EXPECT_THAT(messages(kernel("call leaf") + leaf() +
                           descriptor(".amdhsa_user_sgpr_kernarg_preload_length 1"),
                       on("gfx942")),
              HasSubstr("1: 'f' cannot both preload arguments and have a stack"));
  Options tight = on("gfx900");
  tight.limits.expansion = 2000;
  EXPECT_THAT(messages(callable("call g"), tight), HasSubstr("--max-expansion"));
  EXPECT_THAT(messages(callable(".fill 100, 4, 0"), tight),
              HasSubstr("1: a function of over 125 bytes"));
}

/// Too far for a branch, and never run.
constexpr const char* kGap = "\ns_endpgm\n.fill 33000, 4, 0xbf800000\n";

TEST(LongJumps, GoThroughDeadRegisters) {
  const std::string source =
      std::string("s_cbranch_vccz 1f") + kGap + "1: s_mov_b32 s3, s0\ns_endpgm";
  EXPECT_THAT(messages(source), HasSubstr("a branch reaches only"));
  EXPECT_THAT(
      lowered(source, relaxing(on("gfx900"))),
      HasSubstr("s_cbranch_vccnz .Llong_jump.0.past; s_getpc_b64 s[2:3]; .Llong_jump.0.pc:; "
                "s_add_u32 s2, s2, (1f-.Llong_jump.0.pc)&4294967295; s_addc_u32 s3, s3, "
                "(1f-.Llong_jump.0.pc)>>32; s_setpc_b64 s[2:3]; .Llong_jump.0.past:;"));
  for (const char* target : kTargets)
    EXPECT_EQ(findings(source, relaxing(on(target))), "") << target;
}

TEST(LongJumps, KeepSccAndWaitForLoadsIntoTheirRegisters) {
  const std::string source = std::string("s_load_dword s0, s[8:9], 0\ns_branch far") + kGap +
                             "far: s_cselect_b32 s9, 1, 2\ns_endpgm";
  EXPECT_THAT(lowered(source, relaxing(on("gfx1100"))),
              has("s_cselect_b32 s2, 1, 0; s_waitcnt lgkmcnt(0); s_getpc_b64 s[0:1];",
                  "s_cmp_lg_u32 s2, 0; s_setpc_b64 s[0:1];"));
}

TEST(LongJumps, AreOnlyForBranchesThatNeedThem) {
  const auto with_gap = [](int words) {
    return lowered(
        strformat("s_branch a\ns_branch b\n.fill {}, 4, 0xbf800000\na: s_nop 0\n.fill 40000, 4, "
                  "0xbf800000\nb: s_endpgm",
                  words),
        relaxing(on("gfx900")));
  };
  // The second branch grows to six words, and so may push the first out of range.
  EXPECT_THAT(with_gap(32761), HasSubstr("s_branch a;"));
  EXPECT_THAT(with_gap(32762), Not(HasSubstr("s_branch")));
}

TEST(LongJumps, LeaveAFunctionsArgumentsAndKeptRegistersAlone) {
  const std::string loop = "1: call g\n.fill 33000, 4, 0xbf800000\ns_cbranch_execnz 1b";
  EXPECT_THAT(code(callable(loop), relaxing(on("gfx900"))),
              has("s_getpc_b64 s[4:5]", "v_readlane_b32 s4,"));
  EXPECT_THAT(code(callable(std::string("s_branch 1f") + kGap + "1:"), relaxing(on("gfx900"))),
              HasSubstr("s_getpc_b64 s[40:41]"));
}

TEST(LongJumps, SayWhyTheyCannotBeMade) {
  const auto why = [](const std::string& branch, const std::string& rest) {
    return messages("f: " + branch + kGap + rest, relaxing(on("gfx900")));
  };
  EXPECT_THAT(why("s_branch a", "a: s_setpc_b64 s[0:1]"),
              HasSubstr("1: the branch is out of range, and cannot be relaxed: no aligned pair"));
  EXPECT_THAT(why("s_branch a", ".type a, @function\na: s_endpgm"),
              HasSubstr("outside this function"));
  EXPECT_THAT(why("s_call_b64 s[0:1], a", "a: s_endpgm"), HasSubstr("s_call_b64 has no long form"));
  EXPECT_THAT(why("s_branch .+132008", "s_endpgm"), HasSubstr("not a plain label"));
  const auto with_count = [&](const std::string& count) {
    return why("s_branch a",
               "a: s_cmp_eq_u64 s[0:1], s[2:3]\ns_endpgm\n" +
                   descriptor(".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr " + count));
  };
  EXPECT_THAT(with_count("4"), HasSubstr("too few of the 4 SGPRs"));
  EXPECT_EQ(with_count("6"), "");
  EXPECT_EQ(with_count(".amdgcn.next_free_sgpr"), "");
}

std::string kernel_using(std::string_view instruction, std::string_view entry = "") {
  const std::string metadata = strformat(
      ".amdgpu_metadata\namdhsa.kernels: [{{.name: k, {}}}]\n.end_amdgpu_metadata\n", entry);
  return strformat(".function k, kernel\n{}\nreturn\n.end_function\n{}", instruction,
                   entry.empty() ? "" : metadata);
}

TEST(Kernels, AllowNoLargerWorkgroupThanTheirRegistersDo) {
  const std::tuple<const char*, const char*, int> cases[] = {
      {"gfx900", "v_mov_b32 v63, 0", 1024},   {"gfx900", "v_mov_b32 v64, 0", 768},
      {"gfx900", "v_mov_b32 v127, 0", 512},   {"gfx900", "v_mov_b32 v128, 0", 256},
      {"gfx942", "v_mov_b32 v255, 0", 512},   {"gfx942", "v_accvgpr_write_b32 a3, v255", 256},
      {"gfx1030", "v_mov_b32 v127, 0", 1024}, {"gfx1030", "v_mov_b32 v255, 0", 512},
      {"gfx1100", "v_mov_b32 v255, 0", 640}};
  for (const auto& [processor, instruction, size] : cases) {
    EXPECT_THAT(lowered(kernel_using(instruction), on(processor)),
                HasSubstr(strformat(".max_flat_workgroup_size: {};", size)))
        << processor << ": " << instruction;
  }
  Options one_unit = on("gfx1030");
  one_unit.target = Target::from_id("gfx1030");
  one_unit.target->apply_features("+cumode");
  EXPECT_THAT(lowered(kernel_using("v_mov_b32 v255, 0"), one_unit),
              HasSubstr(".max_flat_workgroup_size: 256;"));
}

TEST(Kernels, KeepAStatedWorkgroupSizeAndWarnIfItCannotLaunch) {
  EXPECT_THAT(lowered(kernel_using("s_nop 0", ".reqd_workgroup_size: [16, 4, 1]")),
              HasSubstr(".max_flat_workgroup_size: 64;"));
  EXPECT_THAT(messages(kernel_using("v_mov_b32 v127, 0", ".max_flat_workgroup_size: 1024")),
              HasSubstr("1024 work-items, but with its registers only 512"));
}

TEST(Kernels, TakeALateMetadataValueIntoTheirDescriptor) {
  EXPECT_THAT(lowered(kernel_using("s_nop 0", ".group_segment_fixed_size: TILE * 4") + "TILE = 8"),
              HasSubstr(".amdhsa_group_segment_fixed_size 32;"));
}

TEST(Shaders, HaveAVersionAndTheSymbolThatPalLooksFor) {
  const std::string shader = ".function main, amdgpu_cs\nreturn\n.end_function\n";
  const auto version = [](std::string_view numbers) {
    return strformat(".amdgpu_pal_metadata\namdpal.version: [{}]\n.end_amdgpu_pal_metadata\n",
                     numbers);
  };
  const auto entry_size = [](const std::string& source) -> std::optional<uint64_t> {
    const Result result = assemble(file("s_nop 0\n" + source), on("gfx1030", kPal));
    EXPECT_TRUE(result.succeeded);
    for (const elf::Symbol& symbol : result.object.symbols) {
      if (symbol.name != "_amdgpu_cs_main") continue;
      EXPECT_EQ(symbol.value, 256);
      EXPECT_EQ(symbol.type, STT_FUNC);
      return symbol.size;
    }
    return std::nullopt;
  };
  EXPECT_THAT(lowered(shader, on("gfx1030", kPal)), HasSubstr("amdpal.version:; - 0x2; - 0x6;"));
  EXPECT_EQ(entry_size(shader), 4);
  EXPECT_EQ(entry_size(shader + version("3, 0")), 4);
  EXPECT_EQ(entry_size(shader + version("3, 6")), std::nullopt);
  EXPECT_EQ(entry_size(".function _amdgpu_cs_main, amdgpu_cs\nreturn\n.end_function\n"), 4);
}

}  // namespace
}  // namespace wavesmith::assemble::test
