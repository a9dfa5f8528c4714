// The C API, mostly through its C++ wrapper.
#include <gmock/gmock.h>

#include <cfenv>
#include <thread>

#include "wavesmith/wavesmith.hpp"

namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using wavesmith::Options;
using wavesmith::Result;

constexpr std::string_view kMissingWait =
    ".macro use\nv_mov_b32 v1, s0\n.endm\n.type f,@function\nf: s_load_dword s0, s[2:3], "
    "0\nuse\ns_endpgm\n";

constexpr std::string_view kKernel = R"(
.globl k
.p2align 8
.type k,@function
k: v_mov_b32 v6, N
s_endpgm
.size k, . - k
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_group_segment_fixed_size 512
.end_amdhsa_kernel
)";

template <typename Job>
Result failure_of(Job job) {
  try {
    const Result unexpected = job();
    ADD_FAILURE() << "nothing was thrown";
    return unexpected;
  } catch (const wavesmith::Error& error) {
    EXPECT_EQ(error.what(), error.result().messages());
    EXPECT_EQ(error.result().data(), "");
    return error.result();
  }
}

Result refusal(std::string_view source, const Options& options) {
  return failure_of([&] { return wavesmith::assemble(source, options, "k.s"); });
}

Result kernel(int64_t value = 1) {
  return wavesmith::assemble(kKernel, Options("gfx900").define("N", 0).define("N", value));
}

TEST(Api, TheLibraryAndTheHeaderHaveOneVersion) {
  EXPECT_EQ(wavesmith::version(), std::to_string(WAVESMITH_VERSION_MAJOR) + '.' +
                                      std::to_string(WAVESMITH_VERSION_MINOR) + '.' +
                                      std::to_string(WAVESMITH_VERSION_PATCH));
}

TEST(Api, EveryListedProcessorIsATarget) {
  size_t count = 0;
  for (; wavesmith_processor(count) != nullptr; ++count) {
    EXPECT_EQ(wavesmith::encode("s_nop 0", Options(wavesmith_processor(count))).data().size(), 4);
  }
  EXPECT_GT(count, 40);
}

TEST(Api, DisassemblyRebuildsTheCodeObject) {
  const Result code = kernel();
  EXPECT_EQ(wavesmith::assemble(wavesmith::disassemble(code.data()).data()).data(), code.data());
  EXPECT_THAT(wavesmith::disassemble(code.data(), Options().set(WAVESMITH_LISTING)).data(),
              HasSubstr("7E0C0281"));
  EXPECT_THAT(wavesmith::disassemble("\0\0\x81\xbf"sv, Options("gfx900").set(WAVESMITH_RAW)).data(),
              HasSubstr("s_endpgm"));
}

TEST(Api, InspectionListsKernels) {
  const Result info = wavesmith::inspect(kernel().data());
  ASSERT_EQ(info.kernels().size(), 1);
  const wavesmith_kernel& found = *info.kernels()[0];
  EXPECT_STREQ(found.name, "k");
  EXPECT_STREQ(found.target, "gfx900");
  EXPECT_EQ(found.vgpr_count, 8);
  EXPECT_EQ(found.group_segment_fixed_size, 512);
  EXPECT_EQ(found.code_size, 8);
  EXPECT_THAT(info.data(), HasSubstr("\"num_vgpr\":7"));
}

TEST(Api, LinksObjectsThatLieAnywhereInMemory) {
  Options options("gfx900");
  options.set(WAVESMITH_RELOCATABLE).set(WAVESMITH_NO_UNDEFINED);
  const std::string user = 'x' + std::string(wavesmith::assemble(".data\n.quad b", options).data());
  const std::string_view unaligned = std::string_view(user).substr(1);
  const Result owner = wavesmith::assemble(".globl b\nb: .long 7", options);
  EXPECT_THAT(wavesmith::link({unaligned, owner.data()}, options).data(), StartsWith("\177ELF"));
  EXPECT_THAT(failure_of([&] { return wavesmith::link({unaligned}, options); }).messages(),
              HasSubstr("'b'"));
  EXPECT_THAT(failure_of([&] { return wavesmith::link({unaligned, "junk"}); }).messages(),
              StartsWith("<input 1>: error: "));
}

TEST(Api, DiagnosticsHaveTheirPlacesAndTrails) {
  const Result result =
      refusal(".macro m\n  .byte 256\n.endm\n.warning \"w\"\n.print \"p\"\nm", Options("gfx900"));
  EXPECT_EQ(result.status(), WAVESMITH_BAD_INPUT);
  EXPECT_EQ(result.printed(), "p\n");
  ASSERT_EQ(result.diagnostics().size(), 2);
  EXPECT_EQ(result.diagnostics()[0]->severity, WAVESMITH_WARNING);
  const wavesmith_diagnostic& error = *result.diagnostics()[1];
  EXPECT_EQ(std::tuple(error.severity, std::string(error.file), error.line, error.column),
            std::tuple(WAVESMITH_ERROR, "k.s", 2, 9));
  EXPECT_STREQ(error.excerpt, "  .byte 256");
  EXPECT_STREQ(error.rule, "");
  ASSERT_EQ(error.note_count, 1);
  EXPECT_EQ(error.notes[0]->line, 6);
}

TEST(Api, WarningsCanBeErrorsOrDropped) {
  Options options("gfx900");
  EXPECT_THAT(wavesmith::assemble(".warning \"w\"", options).messages(), HasSubstr("warning: w"));
  EXPECT_THAT(refusal(".warning \"w\"", options.set(WAVESMITH_WARNINGS_ARE_ERRORS)).messages(),
              HasSubstr("error: w"));
  EXPECT_EQ(wavesmith::assemble(".warning \"w\"", options.set(WAVESMITH_NO_WARNINGS)).messages(),
            "");
}

TEST(Api, FindingsComeFromSourceAndBinaries) {
  Options options("gfx900");
  const Result source = wavesmith::check(kMissingWait, options);
  EXPECT_EQ(source.status(), WAVESMITH_CHECK_FAILED);
  ASSERT_EQ(source.diagnostics().size(), 1);
  const wavesmith_diagnostic& finding = *source.diagnostics()[0];
  EXPECT_EQ(finding.line, 2);
  EXPECT_STREQ(finding.remedy, "s_waitcnt lgkmcnt(0)");
  ASSERT_EQ(finding.note_count, 2);
  EXPECT_EQ(std::pair(finding.notes[0]->line, finding.notes[1]->line), std::pair(6U, 5U));

  const Result binary = wavesmith::check(wavesmith::assemble(kMissingWait, options).data());
  ASSERT_EQ(binary.diagnostics().size(), 1);
  EXPECT_STREQ(binary.diagnostics()[0]->symbol, "f");
  EXPECT_EQ(binary.diagnostics()[0]->offset, 8);
  EXPECT_STREQ(binary.diagnostics()[0]->excerpt, "v_mov_b32_e32 v1, s0");

  options.set(WAVESMITH_CHECK);
  EXPECT_EQ(refusal(kMissingWait, options).status(), WAVESMITH_CHECK_FAILED);
  EXPECT_TRUE(wavesmith::assemble(wavesmith::fix(kMissingWait, options).data(), options).ok());
  EXPECT_TRUE(wavesmith::check(kMissingWait, options.set(WAVESMITH_ALLOW_RULE, finding.rule)).ok());
}

TEST(Api, FindingsCanBeHeldAgainstABaseline) {
  Options options("gfx900");
  const Result old = wavesmith::assemble(kMissingWait, options);
  EXPECT_TRUE(wavesmith::check_against(old.data(), kMissingWait, options).ok());
  const Result worse =
      wavesmith::check_against("s_endpgm", kMissingWait, options.set(WAVESMITH_SARIF));
  ASSERT_EQ(worse.diagnostics().size(), 1);
  EXPECT_STREQ(worse.diagnostics()[0]->basis, "certain");
  EXPECT_THAT(std::string(worse.data()), HasSubstr(R"("ruleId":"wait-before-read")"));
}

TEST(Api, ExpandsListsAndComparesNamedSource) {
  const std::string named = R"(
    .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .function k, kernel
      .vgpr x
      v_not_b32 x, item_id_x
      return
    .end_function)";
  const std::string plain(wavesmith::expand(named).data());
  EXPECT_THAT(plain, HasSubstr("v_not_b32_e32 v0, v0"));
  EXPECT_THAT(std::string(wavesmith::list_instructions(named).data()), HasSubstr(R"("name":"x")"));
  EXPECT_EQ(wavesmith::diff(named, plain).data(), "");
}

TEST(Api, NoFileIsReadUnlessAskedFor) {
  const std::string path = WAVESMITH_SOURCE_DIR "/examples/saxpy.s";
  EXPECT_THAT(refusal(".include \"" + path + '"', {}).messages(), HasSubstr("cannot find"));

  Options options;
  options.include_with([](std::string_view name) -> std::optional<std::string> {
    if (name == "secret") throw std::runtime_error("not for you");
    if (name == "empty") return "";
    if (name != "outer") return std::nullopt;
    // A callback may start jobs of its own.
    return ".include \"saxpy.s\"\n.incbin \"empty\"\n.long " +
           std::to_string(kernel().data().size());
  });
  options.set(WAVESMITH_INCLUDE_DIRECTORY, WAVESMITH_SOURCE_DIR "/examples");
  EXPECT_THAT(wavesmith::assemble(".include \"outer\"", options).included(),
              ElementsAre("outer", path, "empty"));
  EXPECT_THAT(refusal("\n.include \"secret\"", options).messages(),
              StartsWith("k.s:2:1: error: cannot include 'secret': not for you"));
}

TEST(Api, LimitsStopRunawayInput) {
  Options options("gfx900");
  options.set(WAVESMITH_MAX_MACRO_DEPTH, 7);
  EXPECT_THAT(refusal(".macro m\nm\n.endm\nm", options).messages(), HasSubstr("deeper than 7"));
}

TEST(Api, ABadOptionSpoilsItsHandle) {
  Options options;
  EXPECT_EQ(wavesmith_options_set_text(options.get(), WAVESMITH_TARGET, "gfx9422"),
            WAVESMITH_BAD_ARGUMENT);
  const Result result = refusal("", options.set(WAVESMITH_TARGET, "gfx942"));
  EXPECT_EQ(result.status(), WAVESMITH_BAD_ARGUMENT);
  EXPECT_THAT(result.messages(), HasSubstr("did you mean 'gfx942'"));

  // As from a program built with a later header.
  EXPECT_THAT(refusal("", Options().set(wavesmith_flag{999})).messages(), HasSubstr("no flag 999"));
  EXPECT_THAT(refusal("", Options().set(WAVESMITH_MAX_MACRO_DEPTH, UINT64_MAX)).messages(),
              HasSubstr("from 0 to"));
}

TEST(Api, NullPointersAreRefusedOrReadAsEmpty) {
  for (const auto job : {wavesmith_disassemble, wavesmith_inspect, wavesmith_check}) {
    EXPECT_EQ(Result(job(nullptr, nullptr, nullptr, 1)).status(), WAVESMITH_BAD_ARGUMENT);
  }
  EXPECT_EQ(Result(wavesmith_inspect(nullptr, nullptr, nullptr, 0)).status(), WAVESMITH_BAD_INPUT);
  EXPECT_EQ(Result(wavesmith_link(nullptr, nullptr, 0)).status(), WAVESMITH_BAD_ARGUMENT);
  EXPECT_EQ(Result(wavesmith_decode(nullptr, "", 0, nullptr)).status(), WAVESMITH_BAD_ARGUMENT);
  EXPECT_EQ(Result(wavesmith_pal_write(nullptr, WAVESMITH_PAL_NOTE)).status(),
            WAVESMITH_BAD_ARGUMENT);
  EXPECT_EQ(wavesmith_options_set_flag(nullptr, WAVESMITH_RAW, 1), WAVESMITH_BAD_ARGUMENT);
  EXPECT_EQ(wavesmith_options_define(Options().get(), nullptr, 1), WAVESMITH_BAD_ARGUMENT);

  const Result none(nullptr);
  EXPECT_EQ(none.status(), WAVESMITH_OUT_OF_MEMORY);
  EXPECT_THAT(none.messages(), HasSubstr("out of memory"));
  EXPECT_TRUE(none.data().empty() && none.diagnostics().empty() && none.kernels().empty());
}

TEST(Api, EveryTruncationOfABinaryIsBadInput) {
  const Result code = kernel();
  for (size_t size = 4; size < code.data().size(); size += 29) {
    const std::vector<char> part(code.data().begin(), code.data().begin() + size);
    for (const auto job : {wavesmith_disassemble, wavesmith_inspect, wavesmith_check}) {
      const Result result(job(nullptr, "cut", part.data(), size));
      EXPECT_EQ(result.status(), WAVESMITH_BAD_INPUT);
      EXPECT_THAT(result.messages(), StartsWith("cut: error: "));
    }
  }
}

TEST(Api, EncodesAndDecodesOneInstruction) {
  Options options;
  options.set(WAVESMITH_FEATURES, "+wavefrontsize64").set(WAVESMITH_TARGET, "gfx1100");
  options.define("N", 3);
  for (const auto& [text, canonical] :
       {std::pair{"\n V_MOV_B32 v[N], 0x12345678 ; note\r\n", "v_mov_b32_e32 v3, 0x12345678"},
        {"v_cmp_eq_u32 vcc, 0, v0", "v_cmp_eq_u32_e32 vcc, 0, v0"},
        {"s_version UC_VERSION_GFX11", "s_version UC_VERSION_GFX11"}}) {
    const std::string bytes(wavesmith::encode(text, options).data());
    const wavesmith::Decoded decoded = wavesmith::decode(bytes + "more", options);
    EXPECT_EQ(decoded.text, canonical);
    EXPECT_EQ(decoded.size, bytes.size());
    size_t length = 1;
    EXPECT_FALSE(
        Result(wavesmith_decode(options.get(), bytes.data(), bytes.size() - 1, &length)).ok());
    EXPECT_EQ(length, 0);
  }
  for (const auto& row : {std::pair{"", "1:1: error: expected an instruction"},
                          {"s_nop 0\ns_nop 0", "2:1: error: expected one instruction"},
                          {"s_branch far", "1:10: error: an instruction on its own"},
                          {"v_mov_b32 s0, v0", "1:11: error: "}}) {
    EXPECT_THAT(failure_of([&] { return wavesmith::encode(row.first, options); }).messages(),
                HasSubstr(row.second));
  }
}

TEST(Api, ThreadsShareOptions) {
  Options options("gfx900");
  options.set(WAVESMITH_CHECK).include_with([](std::string_view) { return std::string(kKernel); });
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int value = 0; value < 4; ++value) {
    threads.emplace_back([&options, value, expected = kernel(value)] {
      const std::string source = "N = " + std::to_string(value) + "\n.include \"k\"";
      for (int i = 0; i < 30; ++i) {
        EXPECT_EQ(wavesmith::assemble(source, options).data(), expected.data());
      }
    });
  }
}

TEST(Api, TheHostsRoundingModeChangesNothingAndIsKept) {
  const std::string source = ".float 0.7\n.double 0.3\nv_mov_b32 v0, 0.7";
  const Result expected = wavesmith::assemble(source, Options("gfx900"));
  std::fesetround(FE_UPWARD);
  const Result result = wavesmith::assemble(source, Options("gfx900"));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(result.data(), expected.data());
}

wavesmith::Pal compute_shader(uint32_t major, uint32_t minor) {
  wavesmith::Pal pal(major, minor);
  pal.add_register_bits(0x2e12, 1).add_register_bits(0x2e12, 0x40);
  pal.set_entry_point(WAVESMITH_PAL_CS, "main: #1");
  pal.set_resource(WAVESMITH_PAL_CS, WAVESMITH_PAL_VGPRS, 1);
  pal.set_resource(WAVESMITH_PAL_CS, WAVESMITH_PAL_VGPRS, 24);
  pal.set_function_resource("callee", WAVESMITH_PAL_SCRATCH_BYTES, 16);
  pal.set_field(WAVESMITH_PAL_CS, ".wavefront_size", 32).set_flag(WAVESMITH_PAL_CS, ".scratch_en");
  return pal;
}

TEST(Pal, TheDirectiveAssemblesToTheNote) {
  Options options("gfx1030");
  options.set(WAVESMITH_TRIPLE, "amdgcn-amd-amdpal").set(WAVESMITH_RELOCATABLE);
  for (const auto& [major, minor] : {std::pair{0U, 0U}, {2, 6}, {3, 0}, {3, 6}}) {
    const wavesmith::Pal pal = compute_shader(major, minor);
    const Result object = wavesmith::assemble(pal.write().data(), options);
    EXPECT_THAT(object.data(), HasSubstr(std::string(pal.write(WAVESMITH_PAL_NOTE).data())));
  }
  EXPECT_EQ(compute_shader(0, 0).write().data(),
            "\t.amd_amdgpu_pal_metadata 0x2e12,0x41,0x10000027,0x18\n");
  EXPECT_THAT(compute_shader(3, 0).write().data(),
              testing::ContainsRegex("entry_point: +_amdgpu_cs_main.*scratch_en: +true.*"
                                     "vgpr_count: +0x18.*stack_frame_size_in_bytes: +0x10"));
}

TEST(Pal, YamlOutranksTheSettersAndHasPlaces) {
  wavesmith::Pal pal = compute_shader(3, 6);
  pal.add_yaml("amdpal.pipelines:\n  - .hardware_stages: {.cs: {.vgpr_count: 48}}");
  EXPECT_THAT(pal.write().data(), testing::ContainsRegex("vgpr_count: +0x30"));
  EXPECT_THAT(failure_of([&] { return pal.add_yaml("a: 1\na: 2").write(); }).messages(),
              StartsWith("<metadata>:2:1: error: "));
  EXPECT_EQ(failure_of([] { return wavesmith::Pal(0, 0).add_yaml("a: 1").write(); }).status(),
            WAVESMITH_BAD_ARGUMENT);
}

}  // namespace
