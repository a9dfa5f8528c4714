// Hazards, errata and illegal encodings.
#include "check/rules/hazards.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "analysis/hazards/state.h"
#include "check/rules/encodings.h"
#include "check/rules/errata.h"
#include "check/source.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

namespace hazard = analysis::hazard;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Faults = std::vector<Fault>;

/// Statements are separated by "|". A "w" after the processor's name selects wave64.
Faults faults_in(std::string id, std::string source, const Options& options,
                 const std::vector<std::string_view>& rules) {
  const bool wave64 = id.ends_with('w');
  if (wave64) id.pop_back();
  Target target = Target::from_id(id);
  if (wave64) target.apply_features("+wavefrontsize64");
  std::ranges::replace(source, '|', '\n');
  SourceOutcome outcome = check_source(InputFile::copy_of("test.s", source + "\n.text\ns_endpgm\n"),
                                       {.target = target}, options);
  EXPECT_TRUE(outcome.assembly.succeeded) << source;
  std::erase_if(outcome.faults,
                [&](const Fault& fault) { return std::ranges::count(rules, fault.rule) == 0; });
  return std::move(outcome.faults);
}

Faults hazards_in(const std::string& id, const std::string& source, const Options& options = {}) {
  return faults_in(id, source, options, hazard_rules());
}

Options llvm_standard() { return {.standard = Standard::Llvm}; }

uint32_t line_of(const Place& place) { return place.source ? place.source->line : 0; }

/// "LINE RULE" for each, with "warning" before the rule of one that is no error.
std::vector<std::string> summary(const Faults& faults) {
  std::vector<std::string> lines;
  for (const Fault& fault : faults) {
    lines.push_back(strformat("{} {}{}", line_of(fault.victim),
                              fault.severity == Severity::Warning ? "warning " : "", fault.rule));
  }
  return lines;
}

std::vector<std::string> remedies_in(const std::string& id, const std::string& source) {
  std::vector<std::string> remedies;
  for (const Fault& finding : hazards_in(id, source)) remedies.push_back(finding.remedy);
  return remedies;
}

/// The fewest of `padding` that must stand between the two.
unsigned distance(const std::string& id, const std::string& first, const std::string& second,
                  const std::string& padding = "s_nop 0") {
  const auto is_enough = [&](unsigned count) {
    return hazards_in(id, strformat("{}|.rept {}|{}|.endr|{}", first, count, padding, second))
        .empty();
  };
  unsigned count = 0;
  while (count < 30 && !is_enough(count)) ++count;
  return count;
}

struct Example {
  std::string rule;
  std::string id;
  std::string before;
  std::string victim;
  std::string remedy;
};

std::vector<Example> examples_before_gfx10() {
  const std::string to_s0 = "v_readfirstlane_b32 s0, v9";
  const std::string to_v0 = "v_mov_b32 v0, 0";
  const std::string from_v0 = "v_mov_b32 v9, v0";
  const std::string cmp = "v_cmp_eq_u32 vcc, v8, v9";
  const std::string cmpx = "v_cmpx_eq_u32 vcc, v8, v9";
  const std::string dpp = "v_mov_b32 v9, v0 row_shl:1";
  const std::string mfma = "v_mfma_f32_16x16x16f16 v[0:3], v[8:9], v[8:9], v[4:7]";
  const std::string load = "global_load_dword v9, v8, s[0:1]";
  return {
      {"sgpr-to-smem", "gfx600", to_s0, "s_load_dword s9, s[0:1], 0", "s_nop 3"},
      {"sgpr-to-vmem", "gfx900", to_s0, load, "s_nop 4"},
      {"sgpr-to-lane-select", "gfx700", to_s0, "v_readlane_b32 s9, v8, s0", "s_nop 3"},
      {"sgpr-to-valu", "gfx942", to_s0, "v_mov_b32 v0, s0", "s_nop 1"},
      {"sgpr-to-mask", "gfx942", cmp, "v_cndmask_b32 v0, v1, v2, vcc", "s_nop 1"},
      {"vcc-to-div-fmas", "gfx803", cmp, "v_div_fmas_f32 v0, v1, v2, v3", "s_nop 3"},
      {"mask-to-zero-flag", "gfx900", cmp, "v_mov_b32 v0, src_vccz", "s_nop 4"},
      {"exec-to-dpp", "gfx900", cmpx, dpp, "s_nop 4"},
      {"exec-to-lane", "gfx942", cmpx, to_s0, "s_nop 3"},
      {"m0-write", "gfx803", "s_mov_b32 m0, 0", "s_sendmsg 1", "s_nop 0"},
      {"m0-write", "gfx942", "s_mov_b32 m0, 0", "global_load_lds_dword v[0:1], off", "s_nop 0"},
      {"vgpr-beside-dpp", "gfx900", "v_mov_b32 v9, 0", dpp, "s_nop 1"},
      {"m0-to-buffer-load", "gfx942", "s_mov_b32 m0, 0", "buffer_load_dword off, s[0:3], 0 lds",
       "s_nop 0"},
      {"setreg", "gfx900", "s_setreg_b32 hwreg(1), s0|s_setreg_b32 hwreg(3), s0",
       "s_getreg_b32 s0, hwreg(1)", "s_nop 0"},
      {"vgpr-to-dpp", "gfx803", to_v0, dpp, "s_nop 1"},
      {"vgpr-to-lane", "gfx942", to_v0, "v_readlane_b32 s0, v0, 1", "s_nop 0"},
      {"vgpr-to-lane", "gfx950", to_v0, "v_permlane32_swap_b32 v0, v1", "s_nop 1"},
      {"store-data", "gfx700", "flat_store_dwordx3 v[8:9], v[0:2]", to_v0, "s_nop 0"},
      {"store-data", "gfx950", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4", to_v0, "s_nop 0"},
      {"store-data", "gfx942", "flat_store_dwordx3 v[8:9], v[0:2]", to_v0, "s_nop 1"},
      {"trans-result", "gfx942", "v_rcp_f32 v0, v1", from_v0, "s_nop 0"},
      {"trans-result", "gfx1100", "v_rcp_f32 v0, v1", from_v0,
       "s_waitcnt_depctr depctr_va_vdst(0)"},
      {"trans-result", "gfx1250", "v_rcp_f32 v0, v1|s_nop 7", from_v0, "v_nop"},
      {"trans-source-overwrite", "gfx1250", "v_rcp_f32 v1, v0", to_v0, "v_nop"},
      {"partial-result", "gfx942", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1", from_v0, "s_nop 0"},
      {"partial-result", "gfx942", "v_cvt_pk_fp8_f32 v0, v1, v1 op_sel:[0,0,1]", from_v0,
       "s_nop 0"},
      {"dot-result", "gfx90a", "v_dot2_f32_f16 v0, v1, v1, v0|v_dot2_f32_f16 v0, v1, v1, v0",
       from_v0, "s_nop 2"},
      {"xnack-clause", "gfx900", "s_load_dword s9, s[0:1], 0", "s_load_dword s0, s[2:3], 0",
       "s_nop 0"},
      {"xnack-clause", "gfx900", load, "global_store_dword v1, v2, s[0:1]", "s_nop 0"},
      {"exec-to-mfma", "gfx90a", cmpx, mfma, "s_nop 3"},
      {"valu-to-mfma", "gfx90a", "v_mov_b32 v8, 0", mfma, "s_nop 1"},
      {"accvgpr-write", "gfx908", "v_accvgpr_write_b32 a0, v1", "v_accvgpr_read_b32 v1, a0",
       "s_nop 2"},
      {"accvgpr-to-memory", "gfx908", "v_accvgpr_read_b32 v8, a0", load, "s_nop 1"},
      {"mfma-result-read", "gfx90a", "v_mfma_f32_32x32x2f32 v[0:15], v20, v20, 0",
       "v_mov_b32 v20, v0", "s_nop 15\ns_nop 2"},
      {"mfma-result-overwrite", "gfx942", mfma, to_v0, "s_nop 6"},
      {"mfma-to-mfma", "gfx942", mfma, "v_mfma_f32_4x4x1f32 v[12:15], v0, v0, 0", "s_nop 6"},
      {"mfma-source-overwrite", "gfx942", mfma, "v_mov_b32 v4, 0", "s_nop 2"},
      {"mfma-f64", "gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[2:3], 0",
       "v_fma_f64 v[8:9], 0, 0, 0", "s_nop 1"},
  };
}

std::vector<Example> examples_from_gfx10() {
  const std::string to_s0 = "v_readfirstlane_b32 s0, v9";
  const std::string to_v0 = "v_mov_b32 v0, 0";
  const std::string from_v0 = "v_mov_b32 v9, v0";
  const std::string wmma = "v_wmma_f32_16x16x32_f16 v[0:7], v[16:23], v[16:23], v[0:7]";
  const std::string load = "global_load_dword v9, v8, s[0:1]";
  return {
      {"memory-sgpr-overwrite", "gfx1010", load + "|s_nop 7", "s_mov_b32 s0, 0",
       "s_waitcnt_depctr depctr_vm_vsrc(0)"},
      {"smem-sgpr-overwrite", "gfx1010", "s_load_dword s9, s[0:1], 0", to_s0, "s_mov_b32 null, 0"},
      {"exec-overwrite", "gfx1010", "s_mov_b32 s0, exec_lo", "v_cmpx_eq_u32 v0, v1",
       "s_waitcnt_depctr depctr_sa_sdst(0)"},
      {"lds-branch-vmem", "gfx1010", "ds_read_b32 v0, v1|s_branch next|next:", load,
       "s_waitcnt_vscnt null, 0"},
      {"image-to-buffer", "gfx1010",
       "image_sample_d v0, [v1,v3,v5,v7,v9,v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D",
       "buffer_load_dword v20, off, s[0:3], 0 offset:4", "s_nop 0"},
      {"atomic-to-denorm-mode", "gfx1030", "global_atomic_fmax v[0:1], v2, off", "s_denorm_mode 0",
       "s_nop 2"},
      {"cmpx-to-permlane", "gfx1100", "v_cmpx_eq_u32 v0, v1|v_nop",
       "v_permlane16_b32 v0, v1, s0, s0", "v_cmp_eq_u32_e64 null, 0, 0"},
      {"partial-forwarding", "gfx1100w", to_v0 + "|s_mov_b64 exec, -1|v_mov_b32 v1, 0",
       "v_add_f32 v2, v0, v1", "s_waitcnt_depctr depctr_va_vdst(0)"},
      {"lds-direct", "gfx1100", from_v0, "lds_direct_load v0 wait_vdst:1",
       "s_waitcnt_depctr depctr_va_vdst(0)"},
      {"mask-overwrite", "gfx1100w", "v_cndmask_b32 v0, v1, v2, s[0:1]|s_mov_b32 s0, 0",
       "s_mov_b32 s9, s0", "s_waitcnt_depctr depctr_sa_sdst(0)"},
      {"sgpr-reuse", "gfx1200", "v_mov_b32 v0, s1|s_mov_b32 s0, 0", "s_mov_b32 s9, s0",
       "s_wait_alu depctr_sa_sdst(0)"},
      {"sgpr-reuse", "gfx1200", "v_mov_b32 v0, s1|" + to_s0, "v_mov_b32 v0, s0",
       "s_wait_alu depctr_va_sdst(0)"},
      {"wmma-to-wmma", "gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]",
       "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]", "v_nop"},
      {"wmma-to-valu", "gfx1250", wmma, from_v0, "v_nop\nv_nop\nv_nop\nv_nop"},
  };
}

std::vector<Example> examples() {
  std::vector<Example> all = examples_before_gfx10();
  std::ranges::copy(examples_from_gfx10(), std::back_inserter(all));
  return all;
}

TEST(Hazards, EachExampleBreaksItsRuleAndItsRemedyMendsIt) {
  for (const Example& example : examples()) {
    SCOPED_TRACE(example.rule + " on " + example.id);
    const Faults findings = hazards_in(example.id, example.before + "|" + example.victim);
    EXPECT_EQ(findings.size(), 1);
    if (findings.empty()) continue;
    EXPECT_EQ(findings[0].rule, example.rule);
    EXPECT_EQ(findings[0].remedy, example.remedy);
    EXPECT_THAT(
        remedies_in(example.id, example.before + "|" + example.remedy + "|" + example.victim),
        IsEmpty());
  }
}

TEST(Hazards, EveryRuleHasAnExampleAndADocumentedRow) {
  std::set<std::string> shown;
  for (const Example& example : examples()) shown.insert(example.rule);
  const InputFile manual = InputFile::read(WAVESMITH_SOURCE_DIR "/docs/hazards.md");
  for (const std::string_view name : hazard_rules()) {
    EXPECT_TRUE(shown.contains(std::string(name)) || name == "needless-nop") << name;
    EXPECT_NE(manual.text().find("| `" + std::string(name) + "` |"), std::string::npos) << name;
  }
}

TEST(Hazards, EveryTargetsRulesFitTheState) {
  for (const Processor& processor : processors()) {
    Target target(processor);
    target.wave32 = false;
    size_t count = 0;
    std::set<const hazard::Precondition*> preconditions;
    for (const hazard::Rule& rule : hazard::rules()) {
      if (!rule.scope.includes(target)) continue;
      ++count;
      if (rule.precondition != nullptr) preconditions.insert(rule.precondition);
    }
    EXPECT_LE(count, 8 * sizeof(hazard::RuleSet)) << processor.name();
    EXPECT_LE(preconditions.size(), hazard::State::kPreconditions) << processor.name();
  }
}

TEST(Hazards, AFindingNamesBothInstructionsAndTheRegister) {
  const Faults findings =
      hazards_in("gfx900", "v_readfirstlane_b32 s1, v9|s_nop 1|global_load_dword v9, v8, s[0:1]");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(line_of(findings[0].cause.value_or(Place())), 1);
  EXPECT_EQ(line_of(findings[0].victim), 3);
  EXPECT_EQ(findings[0].subject, "s1");
  EXPECT_EQ(findings[0].message,
            "global_load_dword reads s1 too soon after v_readfirstlane_b32 wrote it: "
            "2 of 5 wait states between them");
}

TEST(Hazards, TheRemedyOfAWarningNeverHidesAnError) {
  EXPECT_THAT(summary(hazards_in("gfx900",
                                 "v_mov_b32 v0, 0|v_mov_b32 v1, 0|v_add_f32 v9, v0, v1 row_shl:1")),
              ElementsAre("3 vgpr-to-dpp", "3 warning vgpr-beside-dpp"));
  EXPECT_THAT(
      summary(hazards_in(
          "gfx942",
          "v_readfirstlane_b32 s0, v9|v_cmp_eq_u32 vcc, v8, v9|v_cndmask_b32 v0, v1, v2, vcc|"
          "s_nop 0|global_load_dword v9, v8, s[0:1]")),
      ElementsAre("3 warning sgpr-to-mask", "5 sgpr-to-vmem"));
}

TEST(Hazards, LookAlikesAreSafe) {
  const std::pair<const char*, const char*> cases[] = {
      {"gfx900", "v_readfirstlane_b32 s2, v9|global_load_dword v9, v8, s[0:1]"},
      {"gfx1030", "v_readfirstlane_b32 s0, v9|global_load_dword v9, v8, s[0:1]"},
      {"gfx900", "v_cmpx_eq_u32 vcc, v8, v9|global_load_dword v9, v8, s[0:1]"},
      {"gfx90a", "v_cmp_eq_u32 vcc, v8, v9|v_cndmask_b32 v0, v1, v2, vcc"},
      {"gfx900", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4|v_mov_b32 v0, 0"},
      {"gfx1030", "flat_store_dwordx3 v[8:9], v[0:2]|v_mov_b32 v0, 0"},
      {"gfx1010", "ds_read_b32 v0, v1|s_and_saveexec_b32 s0, s0"},
      {"gfx942", "v_readlane_b32 s0, v3, 0|s_and_b32 s0, s0, 63|v_mul_lo_u32 v6, v5, s0"},
      {"gfx90a",
       "v_cmpx_eq_u32 vcc, v8, v9|s_mov_b64 exec, -1|v_mfma_f32_4x4x1f32 a[0:3], v8, v9, 0"},
      {"gfx942", "buffer_load_dword v0, off, s[0:3], 0|buffer_load_dword off, s[0:3], 0 lds"},
      {"gfx900:xnack-", "s_load_dword s9, s[0:1], 0|s_load_dword s0, s[2:3], 0"},
      {"gfx942", "v_rcp_f32 v0, v1|v_sqrt_f32 v0, v0"},
      {"gfx942", "v_pk_add_f32 v[0:1], v[2:3], v[2:3]|v_mov_b32 v9, v0"},
      {"gfx1010", "global_load_dword v9, v8, s[0:1]|v_nop|s_mov_b32 s0, 0"},
      {"gfx1100", "v_rcp_f32 v0, v1|v_rcp_f32 v2, v1|v_rcp_f32 v3, v1|v_mov_b32 v9, v0"},
      {"gfx1100", "v_mov_b32 v9, v0|v_nop|lds_direct_load v0 wait_vdst:1"},
      {"gfx1200", "s_mov_b32 s0, 0|s_mov_b32 s9, s0"},
      {"gfx1200", "v_mov_b32 v0, s0|v_readfirstlane_b32 s0, v0|s_mov_b32 s9, s8|v_mov_b32 v0, s0"},
  };
  for (const auto& [id, source] : cases) EXPECT_THAT(remedies_in(id, source), IsEmpty()) << source;
}

TEST(Hazards, OverwritingOneRegisterLeavesTheOthersUnsafe) {
  EXPECT_THAT(remedies_in("gfx942", "v_cmp_eq_u32 s[0:1], v8, v9|s_mov_b32 s0, 0|v_mov_b32 v0, s1"),
              ElementsAre("s_nop 0"));
}

TEST(Hazards, WhatOnlyLlvmPadsIsOneWarningOrAnErrorAtEachPlace) {
  const std::string source = ".rept 4|v_cmp_eq_u32 vcc, v8, v9|v_cndmask_b32 v0, v1, v2, vcc|.endr";
  const Faults folded = hazards_in("gfx942", source);
  ASSERT_EQ(folded.size(), 1);
  EXPECT_EQ(folded[0].severity, Severity::Warning);
  EXPECT_THAT(folded[0].message, HasSubstr("the first of 4 places"));
  const Faults each = hazards_in("gfx942", source, llvm_standard());
  EXPECT_EQ(std::ranges::count(each, Severity::Error, &Fault::severity), 4);
}

TEST(Hazards, FixMendsEveryPlaceOfAFoldedWarning) {
  const std::string pair = "v_cmp_eq_u32 vcc, v8, v9\nv_cndmask_b32 v0, v1, v2, vcc\n";
  const Repair repair = fix_source(InputFile::copy_of("test.s", pair + pair + pair + "s_endpgm\n"),
                                   {.target = Target::from_id("gfx942")});
  EXPECT_EQ(repair.inserted, 3);
  EXPECT_THAT(summary(repair.outcome.faults), IsEmpty());
}

TEST(Hazards, TheVictimsOfOneTriggerAreOneFinding) {
  const std::string source =
      "v_readfirstlane_b32 s0, v9|s_cbranch_scc0 other|global_load_dword v9, v8, s[0:1]|s_endpgm|"
      "other: global_load_dword v7, v8, s[0:1]";
  EXPECT_THAT(summary(hazards_in("gfx900", source)), ElementsAre("3 sgpr-to-vmem"));
  EXPECT_EQ(hazards_in("gfx900", source, {.lists_every_place = true}).size(), 2);
}

TEST(Hazards, OnAPathThatCannotRunOnlyLlvmAsksForPadding) {
  const auto source = [](const char* second_branch) {
    return strformat(
        "s_cbranch_scc1 one|v_readfirstlane_b32 s0, v9|one: {} two|global_load_dword v9, v8, "
        "s[0:1]|two:",
        second_branch);
  };
  EXPECT_THAT(summary(hazards_in("gfx900", source("s_cbranch_scc0"))), IsEmpty());
  EXPECT_TRUE(has_errors(hazards_in("gfx900", source("s_cbranch_scc0"), llvm_standard())));
  EXPECT_THAT(summary(hazards_in("gfx900", source("s_cbranch_scc1"))),
              ElementsAre("4 sgpr-to-vmem"));
}

TEST(Hazards, AReplayIsCertainOnlyWithXnackOn) {
  const std::string clause = "s_load_dword s9, s[0:1], 0|s_load_dword s0, s[2:3], 0";
  EXPECT_THAT(summary(hazards_in("gfx900", clause)), ElementsAre("2 warning xnack-clause"));
  EXPECT_THAT(summary(hazards_in("gfx900:xnack+", clause)), ElementsAre("2 xnack-clause"));
  EXPECT_THAT(summary(hazards_in("gfx900", clause, llvm_standard())),
              ElementsAre("2 xnack-clause"));
}

TEST(Hazards, PrecautionsOfLlcShowOnlyUnderItsStandard) {
  const std::pair<const char*, const char*> cases[] = {
      {"gfx900", "v_cmpx_eq_u32 vcc, v8, v9|global_load_dword v9, v8, s[0:1]"},
      {"gfx900", "ds_read_b32 v0, v1|s_waitcnt 0|v_mov_b32 v9, v0 row_shl:1"},
      {"gfx942", "v_readlane_b32 s0, v3, 0|s_and_b32 s0, s0, 63|v_mul_lo_u32 v6, v5, s0"},
      {"gfx942", "buffer_load_dword v0, off, s[0:3], 0|buffer_load_dword off, s[0:3], 0 lds"},
      {"gfx942", "v_pk_add_f32 v[0:1], v[2:3], v[2:3]|v_mov_b32 v9, v0"},
      {"gfx1100", "v_rcp_f32 v0, v1|v_mov_b32 v0, v8 row_shl:1"},
  };
  for (const auto& [id, source] : cases) {
    EXPECT_THAT(summary(hazards_in(id, source)), IsEmpty()) << source;
    const Faults strict = hazards_in(id, source, llvm_standard());
    EXPECT_TRUE(strict.size() == 1 && has_errors(strict)) << source;
  }
}

/// The gravest severity on each line that has a finding.
std::map<uint32_t, Severity> severities(const std::vector<std::string>& lines, Standard standard) {
  std::string source;
  for (const std::string& line : lines) source += line + "|";
  std::map<uint32_t, Severity> found;
  for (const Fault& fault :
       hazards_in("gfx942:xnack-", source, {.standard = standard, .lists_every_place = true})) {
    Severity& worst = found.try_emplace(line_of(fault.victim), fault.severity).first->second;
    worst = std::max(worst, fault.severity);
  }
  return found;
}

/// A fault is added by giving a harmless instruction operands that break a rule, so that nothing
/// moves. A finding may then give way to one within its gap, but only to one that is as grave.
TEST(Hazards, AddingAFaultNeverLowersASeverity) {
  const std::pair<std::string, std::string> harmless_and_not[] = {
      {"v_cndmask_b32 v40, v1, v2, s[20:21]", "v_cndmask_b32 v40, v1, v2, vcc"},
      {"v_addc_co_u32 v41, s[22:23], v1, v2, s[20:21]", "v_addc_co_u32 v41, s[22:23], v1, v2, vcc"},
      {"v_add_f32 v42, v1, v2 row_shl:1", "v_add_f32 v42, v1, v0 row_shl:1"},
      {"v_mov_b32 v43, s20", "v_mov_b32 v43, s0"},
      {"global_load_dword v44, v1, s[20:21]", "global_load_dword v44, v1, s[0:1]"},
      {"v_mov_b32 v45, v1", "v_mov_b32 v45, v4"},
  };
  const std::string triggers[] = {"v_cmp_eq_u32 vcc, v8, v9", "v_readfirstlane_b32 s0, v9",
                                  "v_mov_b32 v0, 0",
                                  "v_mfma_f32_4x4x4f16 v[4:7], v[8:9], v[8:9], 0"};
  constexpr uint32_t kLongestGap = 4;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  unsigned compared = 0;
  for (unsigned trial = 0; trial < 24; ++trial) {
    std::vector<std::string> lines;
    std::vector<std::pair<size_t, std::string>> faults;
    while (lines.size() < 24) {
      if (random() % 2 == 0) lines.push_back(triggers[random() % std::size(triggers)]);
      const auto& [harmless, faulty] = harmless_and_not[random() % std::size(harmless_and_not)];
      faults.emplace_back(lines.size(), faulty);
      lines.push_back(harmless);
    }
    std::shuffle(faults.begin(), faults.end(), random);
    std::map<uint32_t, Severity> before;
    for (const auto& [index, faulty] : faults) {
      lines[index] = faulty;
      const auto after = severities(lines, trial % 3 == 0 ? Standard::Llvm : Standard::Amd);
      for (const auto& earlier : before) {
        const auto is_as_grave = [&](const auto& found) { return found.second >= earlier.second; };
        const auto first = after.lower_bound(earlier.first - std::min(earlier.first, kLongestGap));
        EXPECT_TRUE(std::any_of(first, after.upper_bound(earlier.first), is_as_grave))
            << "line " << earlier.first << " of " << testing::PrintToString(lines);
        ++compared;
      }
      before = after;
    }
  }
  EXPECT_GT(compared, 200);
}

TEST(Hazards, AnMfmaThatStallsCountsForItsPasses) {
  const std::string first = "v_mfma_f32_16x16x16f16 v[0:3], a[0:1], a[2:3], 0";
  const std::string other = "|v_mfma_f32_16x16x16f16 v[4:7], a[0:1], a[2:3], v[4:7]";
  const std::string read = "v_mov_b32 v9, v0";
  EXPECT_EQ(distance("gfx942", first, read), 7);
  EXPECT_EQ(distance("gfx942", first + other, read), 3);
  EXPECT_EQ(distance("gfx942", first + "|s_nop 1" + other, read), 3);
  EXPECT_EQ(distance("gfx942", first + other + other, read), 0);
  EXPECT_EQ(distance("gfx942", first + "|v_mfma_f32_4x4x1f32 v[4:7], v8, v8, 0", read), 6);
  EXPECT_THAT(summary(hazards_in("gfx942", first + other + other + "|" + read, llvm_standard())),
              ElementsAre("4 mfma-result-read"));
  const Faults partly = hazards_in("gfx942", first + other + "|" + read, llvm_standard());
  ASSERT_EQ(partly.size(), 1);
  EXPECT_EQ(partly[0].remedy, "s_nop 5");
}

TEST(Hazards, AStallProvesNothingOfALaterTriggerOrOfAnotherPath) {
  const std::string mfma = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[0:1], a[0:15]";
  EXPECT_EQ(distance("gfx942", mfma + "|v_readfirstlane_b32 s0, v9|" + mfma,
                     "global_load_dword v9, v8, s[0:1]"),
            4);
  EXPECT_EQ(
      distance(
          "gfx942",
          mfma + "|s_cbranch_scc0 join|v_mfma_f32_32x32x8f16 a[16:31], v[0:1], v[0:1], 0|join:",
          "v_accvgpr_read_b32 v9, a0"),
      10);
}

TEST(Hazards, PartialForwardingGoesByTheLastWriteOfEachOperand) {
  const std::string change = "|s_or_b64 exec, exec, s[2:3]|";
  const auto count = [](const std::string& source) {
    return hazards_in("gfx1100w", source).size();
  };
  EXPECT_EQ(
      count("v_mov_b16 v9.l, 0" + change +
            "v_mov_b16 v9.h, 0|v_mov_b16 v10.l, 0|v_mad_u64_u32 v[11:12], null, v6, 33, v[9:10]"),
      0);
  EXPECT_EQ(count("v_add_f64 v[10:11], 0, 0" + change + "v_mov_b32 v11, 0|v_cvt_f32_u32 v17, v11"),
            0);
  EXPECT_EQ(count("v_mov_b16 v9.l, 0" + change + "v_mov_b16 v9.h, 0|v_mul_f16 v1.l, v9.l, v9.h"),
            1);
  EXPECT_EQ(count("v_mov_b32 v0, 0" + change + "s_cbranch_execz done|v_mov_b32 v1, 0" + change +
                  "v_add_f32 v2, v0, v1|done:"),
            1);
}

TEST(Hazards, NeedlessNopsAreThoseThatCanAllGoTogether) {
  const auto advice = [](const std::string& id, const std::string& source) {
    std::vector<std::string> messages;
    for (const Fault& fault : hazards_in(id, source, {.finds_needless = true})) {
      messages.push_back(strformat("{} {}", line_of(fault.victim), fault.message));
    }
    return messages;
  };
  const std::string write = "v_readfirstlane_b32 s0, v9|";
  const std::string load = "|global_load_dword v9, v8, s[0:1]";
  EXPECT_THAT(advice("gfx900", write + "s_nop 4" + load), IsEmpty());
  EXPECT_THAT(advice("gfx900", write + "s_nop 7" + load),
              ElementsAre("2 3 of these 8 wait states can go: 's_nop 4' is enough"));
  EXPECT_THAT(advice("gfx900", write + "s_nop 3|s_nop 3" + load),
              ElementsAre(HasSubstr("2 3 of these 4")));
  EXPECT_THAT(advice("gfx1030", write + "s_nop 0" + load),
              ElementsAre("2 no hazard needs this s_nop: 1 wait state can go"));
  EXPECT_THAT(advice("gfx900", "top: s_nop 7" + load + "|" + write + "s_cbranch_scc0 top"),
              ElementsAre(HasSubstr("'s_nop 3' is enough")));
  EXPECT_THAT(advice("gfx900", "s_load_dword s9, s[0:1], 0|s_nop 0|s_load_dword s0, s[2:3], 0"),
              IsEmpty());
  EXPECT_THAT(advice("gfx1100", "v_nop|s_nop 0|s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"), IsEmpty());
  EXPECT_THAT(advice("gfx900", "top: v_nop|.p2align 4|next: s_cbranch_scc0 next"), IsEmpty());
  EXPECT_THAT(hazards_in("gfx900", write + "s_nop 7" + load), IsEmpty());
}

TEST(Hazards, TheShortestPathDecides) {
  EXPECT_THAT(remedies_in("gfx900",
                          "v_readfirstlane_b32 s0, v9|s_cbranch_scc0 join|s_nop 7|"
                          "join: global_load_dword v9, v8, s[0:1]"),
              ElementsAre("s_nop 3"));
}

TEST(Hazards, ReachAroundALoop) {
  EXPECT_THAT(remedies_in("gfx900",
                          "top: global_load_dword v9, v8, s[0:1]|v_readfirstlane_b32 s0, v9|"
                          "s_cbranch_scc0 top"),
              ElementsAre("s_nop 3"));
}

TEST(Hazards, DoNotPassOverAJump) {
  EXPECT_THAT(remedies_in("gfx900",
                          "s_cbranch_scc0 other|v_readfirstlane_b32 s0, v9|s_branch done|"
                          "other: global_load_dword v9, v8, s[0:1]|done:"),
              IsEmpty());
}

TEST(Hazards, OneRemedyServesLaterVictims) {
  EXPECT_THAT(remedies_in("gfx942",
                          "v_readfirstlane_b32 s0, v9|v_mov_b32 v0, s0|v_mov_b32 v1, s0|"
                          "global_load_dword v9, v8, s[0:1]"),
              ElementsAre("s_nop 1", "s_nop 0"));
}

TEST(Hazards, MfmaDistancesFollowThePasses) {
  struct Row {
    const char* id;
    const char* mfma;                   // Writes from a0, and adds from a32.
    std::array<unsigned, 5> distances;  // Read, overwrite, overwrite C, use as A, use as C.
  };
  const char* const f16_32 = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[0:1], a[32:47]";
  const char* const f16_4 = "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[0:1], a[32:35]";
  const char* const f32 = "v_mfma_f32_16x16x4f32 a[0:3], v0, v0, a[32:35]";
  const char* const f64 = "v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[0:1], a[32:39]";
  const Row rows[] = {
      {"gfx908", f16_32, {18, 15, 13, 4, 2}},
      {"gfx908", f16_4, {4, 1, 0, 4, 2}},
      {"gfx90a", f16_32, {19, 19, 15, 19, 16}},
      {"gfx90a", f64, {11, 11, 0, 11, 0}},
      {"gfx942", f16_32, {11, 11, 7, 11, 9}},
      {"gfx942", f32, {10, 10, 0, 10, 8}},
      {"gfx942", f64, {11, 11, 0, 11, 9}},
      {"gfx950", f16_32, {12, 12, 7, 12, 10}},
      {"gfx950", f16_4, {5, 5, 1, 5, 3}},
      {"gfx950", f64, {19, 11, 0, 19, 17}},
      {"gfx950",
       "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[0:7], a[32:35]",
       {12, 12, 7, 12, 10}},
      {"gfx950",
       "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[0:3], a[32:35] cbsz:4 blgp:4",
       {8, 8, 3, 8, 6}},
  };
  const std::array victims = {"v_accvgpr_read_b32 v9, a0", "v_accvgpr_write_b32 a0, v9",
                              "v_accvgpr_write_b32 a32, v9",
                              "v_mfma_f32_4x4x1f32 a[64:67], a0, v9, a[64:67]",
                              "v_mfma_f32_4x4x1f32 a[64:67], v9, v9, a[2:5]"};
  for (const Row& row : rows) {
    for (size_t i = 0; i < victims.size(); ++i) {
      EXPECT_EQ(distance(row.id, row.mfma, victims[i]), row.distances[i])
          << row.id << ": " << row.mfma << ", then " << victims[i];
    }
  }
}

TEST(Hazards, AnMfmaMayAccumulateBackToBackUnlessItIsTheShortest) {
  const std::string longer = "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[0:1], a[0:3]";
  const std::string shortest = "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[0:1], a[0:3]";
  EXPECT_EQ(distance("gfx942", longer, longer), 0);
  EXPECT_EQ(distance("gfx942", shortest, shortest), 2);
  EXPECT_EQ(distance("gfx90a", shortest, shortest), 0);
}

TEST(Hazards, SomeDistancesCountOnlyVectorInstructions) {
  EXPECT_EQ(distance("gfx1100", "v_rcp_f32 v0, v1", "v_mov_b32 v9, v0", "v_nop|s_nop 7"), 6);
  EXPECT_EQ(distance("gfx1250", "v_wmma_i32_16x16x64_iu8 v[0:7], v[16:23], v[16:23], v[0:7]",
                     "v_mov_b32 v16, 0", "v_nop"),
            8);
}

/// A kernel with this much in its descriptor.
std::string kernel(const std::string& code, const std::string& directives) {
  return ".globl k|.p2align 8|.type k,@function|k:" + code +
         "|s_endpgm|.rodata|.p2align 6|.amdhsa_kernel k|.amdhsa_next_free_sgpr 16|" + directives +
         "|.end_amdhsa_kernel";
}

struct Bug {
  std::string rule;
  std::string id;
  std::string faulty;
  std::string sound;  ///< If empty, the remedy must mend it from before the last statement.
};

std::vector<Bug> bugs() {
  const std::string shift = "v_lshlrev_b64 v[0:1], v7, v[2:3]";
  const std::string list = "image_sample v0, [v1,v3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D";
  const std::string gather = "image_gather4 v[2:3], v0, s[0:7], s[8:11] dmask:1 d16";
  const std::string arrive = "ds_atomic_async_barrier_arrive_b64 v0";
  const std::string wait = "s_wait_alu depctr_vm_vsrc(0)";
  const std::string one_vgpr = ".amdhsa_next_free_vgpr 1|.amdhsa_wavefront_size32 1";
  return {
      {"branch-offset-3f", "gfx1010", "s_cbranch_scc0 0x3f", "s_cbranch_scc0 0x40"},
      {"instruction-prefetch", "gfx1010", "s_inst_prefetch 1", "s_nop 1"},
      {"flat-offset", "gfx1010", "flat_load_dword v0, v[0:1] offset:8",
       "global_load_dword v0, v[0:1], off offset:8"},
      {"scratch-offset", "gfx942", "scratch_load_dword v0, off, s2 offset:-4",
       "scratch_load_dword v0, v1, off offset:-4"},
      {"scratch-offset", "gfx1010", "scratch_load_ubyte v0, v1, off offset:-1",
       "scratch_load_ubyte v0, v1, off offset:-4"},
      {"result-overlap", "gfx1100", "v_mad_u64_u32 v[0:1], null, v1, v2, 0",
       "v_mad_u64_u32 v[1:2], null, v3, 33, v[0:1]"},
      {"result-overlap", "gfx900", "v_mqsad_pk_u16_u8 v[0:1], v[0:1], v2, 0",
       "v_mqsad_pk_u16_u8 v[4:5], v[0:1], v2, 0"},
      {"result-overlap", "gfx703", "v_interp_p1_f32 v0, v0, attr0.x",
       "v_interp_p1_f32 v1, v0, attr0.x"},
      {"shift-amount", "gfx90a", kernel(shift, ".amdhsa_next_free_vgpr 8|.amdhsa_accum_offset 8"),
       kernel(shift, ".amdhsa_next_free_vgpr 12|.amdhsa_accum_offset 12")},
      {"fp8-conversion", "gfx942", "v_cvt_f32_fp8 v0, v1",
       "v_cvt_f32_fp8_sdwa v0, v1 src0_sel:BYTE_0"},
      {"inline-constant", "gfx1200", "v_s_exp_f16 s0, 1.0", "v_s_exp_f32 s0, 1.0"},
      {"scratch-base", "gfx1250", "s_lshl_b64 s[0:1], s[2:3], src_flat_scratch_base_hi",
       "s_mov_b32 s0, src_flat_scratch_base_hi"},
      {"scratch-base", "gfx1250",
       "s_mov_b32 s102, 0|s_cbranch_scc0 0|s_mov_b32 s0, src_flat_scratch_base_lo"},
      {"scratch-base", "gfx1250",
       "s_mov_b32 s103, 0|.rept 9|s_mov_b32 s0, 0|.endr|s_getreg_b32 s0, hwreg(21)",
       "s_mov_b32 s103, 0|.rept 10|s_mov_b32 s0, 0|.endr|s_getreg_b32 s0, hwreg(21)"},
      {"hard-clause", "gfx1010", "s_clause 1|v_nop|" + list, "s_clause 0|v_nop|" + list},
      {"hard-clause", "gfx1100", "s_clause 32", "s_clause 31"},
      {"image-addresses", "gfx1010",
       "image_sample_d v0, [v1,v3,v5,v7,v9,v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D", list},
      {"image-d16", "gfx900", kernel(gather, ".amdhsa_next_free_vgpr 4"),
       kernel(gather, ".amdhsa_next_free_vgpr 6")},
      {"ignored-trap", "gfx1100", "s_trap 2",
       "s_trap 2|s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)"},
      {"export-priority", "gfx1150", "exp mrt0 v0, v0, v0, v0",
       "exp mrt0 v0, v0, v0, v0|exp mrt1 v0, v0, v0, v0|s_setprio 0"},
      {"dealloc-nop", "gfx1100", "v_nop|s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"},
      {"gws-wait", "gfx900", "ds_gws_barrier v0 gds", "ds_gws_barrier v0 gds|s_waitcnt 0"},
      {"getreg-wait", "gfx1250", "v_nop|s_getreg_b32 s0, hwreg(2)"},
      {"setreg-mode", "gfx1250", "v_nop|s_setreg_b32 hwreg(1, 0, 1), s0"},
      {"barrier-arrive-wait", "gfx1250", arrive + "|" + wait, wait + "|" + arrive + "|" + wait},
      {"barrier-arrive-wait", "gfx1250", wait + "|" + arrive + "|v_nop"},
      {"stale-vccz", "gfx700",
       "s_load_dword s0, s[2:3], 0|v_cmp_eq_u32 vcc, v0, v1|s_cbranch_vccz 0"},
      {"stale-vccz", "gfx900", "s_mov_b32 vcc_lo, 0|s_cbranch_vccnz 0"},
      {"sgpr-init", "gfx1100", kernel("", one_vgpr),
       kernel("", one_vgpr + "|.amdhsa_user_sgpr_count 15")},
  };
}

TEST(Errata, EachIsFoundAndItsLookAlikeIsNot) {
  for (const Bug& bug : bugs()) {
    SCOPED_TRACE(bug.faulty);
    const Faults found = faults_in(bug.id, bug.faulty, llvm_standard(), errata_rules());
    EXPECT_EQ(found.size(), 1);
    if (found.empty()) continue;
    EXPECT_EQ(found[0].rule, bug.rule);
    std::string sound = bug.sound;
    if (sound.empty())
      sound = std::string(bug.faulty).insert(bug.faulty.rfind('|'), "|" + found[0].remedy);
    EXPECT_THAT(summary(faults_in(bug.id, sound, llvm_standard(), errata_rules())), IsEmpty());
  }
}

TEST(Errata, SpareTheProcessorsThatLackThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"gfx1030", "s_inst_prefetch 1|s_cbranch_scc0 0x3f|flat_load_dword v0, v[0:1] offset:8"},
      {"gfx1030", "s_mov_b32 vcc_lo, 0|s_cbranch_vccz 0|scratch_load_dword v0, off, s2 offset:-4"},
      {"gfx803", "s_load_dword s0, s[2:3], 0|v_cmp_eq_u32 vcc, v0, v1|s_cbranch_vccz 0"},
      {"gfx950", "v_cvt_f32_fp8 v0, v1|v_lshlrev_b64 v[0:1], v255, v[2:3]"},
      {"gfx1150", "s_trap 2|v_mad_u64_u32 v[0:1], null, v1, v2, 0"},
      {"gfx1250", "s_clause 62|s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"},
  };
  for (const auto& [id, source] : cases)
    EXPECT_THAT(summary(faults_in(id, source, llvm_standard(), errata_rules())), IsEmpty())
        << source;
}

TEST(Errata, EveryRuleHasAnExampleAndIsDocumented) {
  const InputFile manual = InputFile::read(WAVESMITH_SOURCE_DIR "/docs/errata.md");
  const std::vector<Bug> examples = bugs();
  for (const std::string_view name : errata_rules()) {
    EXPECT_GT(std::ranges::count(examples, name, &Bug::rule), 0) << name;
    EXPECT_NE(manual.text().find("`" + std::string(name) + "`"), std::string::npos) << name;
  }
}

TEST(Encodings, WordsThatCanRunMustBeLegalInstructions) {
  const auto found = [](const std::string& source) {
    return summary(faults_in("gfx950", source, {}, encoding_rules()));
  };
  const std::string mfma_of_sgprs = ".long 0xd3c10004, 0x00110203";
  EXPECT_THAT(found(mfma_of_sgprs), ElementsAre("0 warning illegal-encoding"));
  EXPECT_THAT(found("v_nop|" + mfma_of_sgprs), ElementsAre("1 warning illegal-encoding"));
  EXPECT_THAT(found("s_branch there|s_endpgm|there: .long -1"),
              ElementsAre("1 warning illegal-encoding"));
  EXPECT_THAT(found("s_branch past|.long -1|past: s_endpgm|.long -1"), IsEmpty());
  const std::string add_of_two_sgprs = ".long 0xd1010000, 0x00000401";
  EXPECT_THAT(found(add_of_two_sgprs), ElementsAre("0 illegal-operands"));
  EXPECT_THAT(found("s_endpgm|" + add_of_two_sgprs), IsEmpty());
}

}  // namespace
}  // namespace wavesmith::check
