// Binaries to source and back, unedited and edited, and the listing.
#include "disassemble/source.h"

#include <gmock/gmock.h>

#include <random>

#include "disassemble/build.h"
#include "disassemble/listing.h"
#include "disassemble/rebuild.h"
#include "elf/reader.h"

namespace wavesmith::disassemble {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;
using testing::ThrowsMessage;

std::string source_of(const Bytes& file, const SourceOptions& options = {}) {
  const Source source = make_source(Program::read(file), options);
  EXPECT_EQ(source.fault, "") << source.text;
  return source.text;
}

std::map<std::string, Bytes> loaded_bytes(const Bytes& file) {
  std::map<std::string, Bytes> sections;
  for (const elf::Section& section : elf::read_object(file).sections) {
    if ((section.flags & SHF_ALLOC) == 0 && section.type != SHT_NOTE) continue;
    append(sections[std::string(section.name)], section.data);
  }
  return sections;
}

/// The source of what `original` builds, after checking that it builds the same.
std::string round_trip(const std::string& original, Stage stage = Stage::Linked,
                       const SourceOptions& options = {}) {
  const Bytes file = build(original, stage);
  std::string text = source_of(file, options);
  EXPECT_EQ(loaded_bytes(build(text, stage)), loaded_bytes(file)) << text;
  return text;
}

/// Making the same edit in the original and in its disassembly must give the same code.
void expect_follows_edit(const std::string& original, Stage stage) {
  const auto edit = [](const std::string& text) {
    return replaced(text, "s_barrier", ".rept 1111\ns_sleep 1\n.endr\ns_barrier");
  };
  const Bytes want = build(edit(original), stage);
  const std::string edited = edit(round_trip(original, stage));
  EXPECT_EQ(loaded_bytes(build(edited, stage)), loaded_bytes(want)) << edited;
  EXPECT_EQ(find_rebuild_fault(Program::read(want), edited), std::nullopt);
}

std::string listing_of(const Bytes& file) {
  std::string text;
  write_listing(Program::read(file), "k.co", {}, [&](std::string_view part) { text += part; });
  return text;
}

std::string calls_and_data() {
  return for_target("gfx900", R"(
.type helper, @function
helper:
  s_barrier
  s_setpc_b64 s[30:31]
.size helper, .-helper
)" + kernel("first", R"(
.Lloop:
  s_barrier
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, helper@rel32@lo+4
  s_addc_u32 s1, s1, helper@rel32@hi+12
  s_getpc_b64 s[2:3]
  s_add_u32 s2, s2, table@rel32@lo+12
  s_addc_u32 s3, s3, table@rel32@hi+20
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, outside@gotpcrel32@lo+4
  s_addc_u32 s5, s5, outside@gotpcrel32@hi+12
  s_cbranch_scc1 .Lloop)") + kernel("second", ".Linside: s_barrier") +
                                  R"(
.p2alignl 6, 0xbf800000
.fill 16, 4, 0xbf800000
.data
.p2align 3
.type table, @object
table: .quad helper, .Linside, outside+8, 7
.size table, 32
.bss
.zero 100)");
}

TEST(Source, NamesWhatCodeAndDataPointTo) {
  EXPECT_THAT(round_trip(calls_and_data()),
              AllOf(HasSubstr("s_add_u32 s0, s0, helper@rel32@lo+4+(.-.L"),
                    HasSubstr("s_addc_u32 s3, s3, table@rel32@hi+12+(.-.L"),
                    HasSubstr("outside@gotpcrel32@lo"), HasSubstr("s_cbranch_scc1 .L"),
                    HasSubstr(".quad outside+8"), HasSubstr(".size first, .-first"),
                    HasSubstr(".amdhsa_kernel second"), Not(HasSubstr(".wavesmith")),
                    Not(HasSubstr("caution"))));
}

TEST(Source, FollowsEditsInLinkedAndRelocatableFiles) {
  expect_follows_edit(calls_and_data(), Stage::Linked);
  expect_follows_edit(calls_and_data(), Stage::Relocatable);
}

TEST(Source, FollowsEditsThroughEveryKindOfLongJump) {
  const std::string jumps = for_target("gfx900", kernel("k", R"(
.Lback:
  s_barrier
  s_getpc_b64 s[0:1]
1:s_barrier
  s_add_u32 s0, s0, .Lahead-1b
  s_addc_u32 s1, s1, (.Lahead-1b)>>32
  s_getpc_b64 s[0:1]
1:s_sub_u32 s0, s0, 1b-.Lback
  s_subb_u32 s1, s1, 0
  s_getpc_b64 s[0:1]
  s_add_i32 s2, .Lahead, 4
  s_add_u32 s0, s0, s2
  s_addc_u32 s1, s1, 0
  s_setpc_b64 s[0:1]
  s_barrier
.Lahead:)"));
  expect_follows_edit(jumps, Stage::Linked);
  expect_follows_edit(jumps, Stage::Relocatable);
}

TEST(Source, NamesTheTargetsOfWideLiterals) {
  const std::string text =
      round_trip(for_target("gfx1250", kernel("k", R"(
  s_get_pc_i64 s[0:1]
  s_add_nc_u64 s[0:1], s[0:1], table@rel64+4
  s_get_pc_i64 s[2:3]
  s_add_nc_u64 s[2:3], s[2:3], outside@gotpcrel+4)") +
                                           ".data\n.type table,@object\ntable: .long 1"));
  EXPECT_THAT(text, AllOf(HasSubstr("s[0:1], table@rel64+4+(.-.L"),
                          HasSubstr("s[2:3], outside@gotpcrel+4+(.-.L")));
}

TEST(Source, SaysWhereAnEditCannotBeFollowed) {
  EXPECT_THAT(
      round_trip(for_target("gfx900", "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, s9\ns_branch 500")),
      AllOf(HasSubstr("s_getpc_b64 s[0:1]  ; caution"), HasSubstr("s_branch .+2004  ; caution")));
}

TEST(Source, TakesEachKernelsWaveSizeFromItsDescriptor) {
  const std::string original = for_target(
      "gfx1100", kernel("narrow", "v_cmp_gt_u32 vcc_lo, 9, v0") + ".wavesmith_wave_size 64\n" +
                     kernel("wide", "v_cmp_eq_u32 s[4:5], 3, v0"));
  const auto both = AllOf(HasSubstr("vcc_lo, 9, v0"), HasSubstr("s[4:5], 3, v0"));
  EXPECT_THAT(round_trip(original), both);
  EXPECT_THAT(listing_of(build(original)), both);
}

TEST(Source, TakesAPalShadersWaveSizeFromItsRegisters) {
  const std::string shader = R"(.amdgcn_target "amdgcn-amd-amdpal--gfx1030"
v_cmp_gt_u32 vcc_lo, 9, v0
.amd_amdgpu_pal_metadata 0x2e12, 0, 0x2e00, )";
  EXPECT_THAT(round_trip(shader + "0x8000", Stage::Relocatable), HasSubstr("vcc_lo, 9"));
  EXPECT_THAT(round_trip(shader + "0", Stage::Relocatable), HasSubstr("vcc, 9"));
}

TEST(Source, KeepsAnIllegalInstructionWholeAsData) {
  const std::string original = for_target("gfx900", ".long 0xd1050006, 0x000208ff\ns_endpgm");
  EXPECT_THAT(round_trip(original), HasSubstr("\t.long 0xd1050006, 0x000208ff\n\ts_endpgm\n"));
  EXPECT_THAT(listing_of(build(original)),
              AllOf(HasSubstr(".long 0x000208ff"), HasSubstr("s_endpgm")));
}

TEST(Source, KeepsUnusedBitsUntilTheInstructionIsEdited) {
  const std::string original = for_target("gfx1030", ".long 0xd4d20000, 0x0002150f");
  const std::string text = round_trip(original);
  EXPECT_THAT(text, HasSubstr("encoding 0xd4d20000, 0x0002150f\n\tv_cmpx_eq_u32_e64 v15, v10\n"));
  EXPECT_THAT([&] { build(replaced(text, "v15", "v14")); },
              ThrowsMessage<Error>(HasSubstr("not the instruction that follows")));
  EXPECT_THAT(round_trip(original, Stage::Linked, {.portable = true}),
              AllOf(HasSubstr(".long 0xd4d20000, 0x0002150f  ; v_cmpx_eq_u32_e64 v15, v10"),
                    Not(HasSubstr(".wavesmith"))));
}

TEST(Source, KeepsReservedBitsOfADescriptor) {
  const std::string original =
      for_target("gfx1030", ".wavesmith_descriptor_bits 48, 0x140\n" + kernel("k", ""));
  EXPECT_EQ(load<uint32_t>(&loaded_bytes(build(original))[".rodata"][48]) & 0x3c0, 0x140U);
  EXPECT_THAT(round_trip(original), HasSubstr("bits 48, 0x00000140\n\t.amdhsa_kernel k\n"));
  EXPECT_THAT(round_trip(original, Stage::Linked, {.portable = true}),
              AllOf(HasSubstr(";   .amdhsa_next_free_vgpr 8"), HasSubstr(".quad k@rel64+16")));
}

TEST(Source, SplitsAnInstructionThatIsJumpedInto) {
  EXPECT_THAT(
      round_trip(for_target("gfx900", "s_branch 1\ns_mov_b32 s0, 0xbf810000"), Stage::Relocatable),
      HasSubstr("\t.long 0xbe8000ff\n.L8:\n\t.long 0xbf810000\n"));
}

TEST(Source, KeepsHostileNamesAsText) {
  const std::string text = round_trip(for_target("gfx900", R"(
.globl a, "vcc"
.wavesmith_symbol_name a, "x\"\n.error \"out\""
.wavesmith_symbol_name b, "twin"
a: b: s_nop 0
"vcc": s_nop 1
twin: s_branch twin
"v1": s_branch "v1"
.section other,"a"
.wavesmith_section_name "s\n.error"
.byte 1)"));
  EXPECT_THAT(text, AllOf(Not(HasSubstr("\n.error")), HasSubstr("s_branch \"v1\""),
                          HasSubstr(".wavesmith_symbol_name .wavesmith.symbol")));
}

TEST(Source, PinsTheAddressesThatAnotherLinkerChose) {
  const std::string original = calls_and_data() + ".set .wavesmith.address.text, 0x9000\n";
  EXPECT_EQ(elf::read_object(build(original)).find_section(".text")->address, 0x9000U);
  EXPECT_THAT(round_trip(original), HasSubstr(".set .wavesmith.address.text, 0x9000"));
}

TEST(Source, KeepsEveryKindOfSymbolAndRelocation) {
  const std::string text = round_trip(for_target("gfx900", R"(
.section .text.f,"axG",@progbits,f,comdat
.weak f
f: s_mov_b32 s0, shared@abs32@lo
   s_branch f
.reloc .+4, R_AMDGPU_ABS32, f+3
   s_mov_b32 s1, lit(0)
.globl shared
.amdgpu_lds shared, 64, 16
.comm pool, 24, 3
.set constant, -5
.data
.long f-., f)"),
                                      Stage::Relocatable);
  EXPECT_THAT(text, AllOf(HasSubstr(",f,comdat"), HasSubstr(".amdgpu_lds shared, 64, 16"),
                          HasSubstr(".reloc .+4, R_AMDGPU_ABS32, f+3"), HasSubstr("s_branch f"),
                          HasSubstr(".set constant, -5")));
}

TEST(Source, WritesTheNotesOfEachRuntime) {
  EXPECT_THAT(round_trip(for_target("gfx900", R"(
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
.end_amdgpu_metadata
.section .note
.long 4, 4, 99, 0x414243, 7)")),
              AllOf(HasSubstr("amdhsa.version:\n  - 1\n"), HasSubstr("type 99 from \"CBA\"")));
  EXPECT_THAT(round_trip(R"(.amdgcn_target "amdgcn-amd-amdpal--gfx900"
.amd_amdgpu_pal_metadata 0x2e12, 5)",
                         Stage::Relocatable),
              HasSubstr(".amd_amdgpu_pal_metadata 0x2e12,0x5"));
  EXPECT_THAT(
      round_trip(".hsa_code_object_version 2, 1\n" + for_target("gfx803", R"(
.hsa_code_object_isa
.globl k
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  workitem_vgpr_count = 9
.end_amd_kernel_code_t
s_endpgm)")),
      AllOf(HasSubstr(".hsa_code_object_isa 8, 0, 3"), HasSubstr("\t\tworkitem_vgpr_count = 9")));
}

TEST(Source, OfOneKernelHasWhatItUsesAndAssembles) {
  const std::string text =
      source_of(build(for_target("gfx900", ".type f,@function\nf: s_setpc_b64 s[0:1]\n" +
                                               kernel("a", "s_call_b64 s[0:1], f") +
                                               kernel("b", "s_sleep 2"))),
                {.wanted = [](std::string_view name) { return name == "a"; }});
  EXPECT_THAT(listing_of(build(text)),
              AllOf(HasSubstr("<a>:"), HasSubstr("<f>:"), Not(HasSubstr("s_sleep"))));
}

TEST(Source, IsTheSameOnAnyNumberOfThreads) {
  std::string kernels;
  for (const char* name : {"a", "b", "c", "d"})
    kernels += kernel(name, ".fill 17000, 4, 0xbf8e0001");
  const Bytes file = build(for_target("gfx900", kernels));
  EXPECT_TRUE(source_of(file, {.threads = 1}) == source_of(file, {.threads = 3}));
}

TEST(Listing, IsTheSameOnAnyNumberOfThreads) {
  std::string kernels;
  for (int i = 0; i < 8; ++i) {
    kernels += kernel(strformat("k{}", i),
                      strformat("top{0}: .fill 30000, 4, 0xbf8e0001\ns_branch top{0}\n"
                                "inner{0}: .fill 5000, 4, 0x7e00020{0}",
                                i));
  }
  const Bytes file = build(for_target("gfx900", kernels));
  std::string shared;
  write_listing(Program::read(file), "k.co", {}, [&](std::string_view part) { shared += part; }, 3);
  EXPECT_TRUE(shared == listing_of(file));
}

TEST(Source, OfArbitraryBytesGivesThemBackOnEveryProcessor) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same bytes each run
  for (const Processor& processor : processors()) {
    Bytes code;
    for (int i = 0; i < 600; ++i) {
      // Sparse words are valid instructions far more often than uniform ones.
      const uint32_t mask = i % 3 == 0 ? ~0U : random() | 0xff800000;
      append_value(code, static_cast<uint32_t>(random() & mask));
    }
    code.resize(code.size() - random() % 4);
    const Source source = make_source(Program::from_code(code, Target(processor)));
    ASSERT_EQ(source.fault, "") << processor.name();
    ASSERT_EQ(loaded_bytes(build(source.text))[".text"], code) << processor.name();
  }
}

TEST(Source, OfBareCodeNamesTheFeatureThatItsSpellingNeeds) {
  Target target = Target::from_id("gfx1200");
  target.apply_features("+real-true16");
  Bytes code;
  append_value(code, 0x65020501U);  // v_add_f16 v1.h, v1.l, v2.l
  const Source source = make_source(Program::from_code(code, target));
  EXPECT_EQ(source.fault, "");
  EXPECT_THAT(source.text, HasSubstr("v1.h"));
  EXPECT_THAT(source.text, HasSubstr("wavesmith as -c -mattr=+real-true16 FILE"));
}

TEST(Source, IsNotProvedAtTheCostOfGigabytesOfPadding) {
  const Bytes file = build(for_target("gfx900", "s_endpgm"), Stage::Relocatable);
  const elf::File tables(file);
  const auto index = tables.find_section(".text") - tables.sections().data();
  Bytes aligned = file;
  store(&aligned[tables.header().e_shoff + index * sizeof(Elf64_Shdr) +
                 offsetof(Elf64_Shdr, sh_addralign)],
        uint64_t{1} << 30);
  EXPECT_THAT(make_source(Program::read(aligned)).fault, HasSubstr("alignments are too large"));
}

TEST(Rebuild, NamesTheFirstDifference) {
  const std::string original = for_target("gfx900", kernel("k", "s_nop 0\ns_nop 1"));
  const Bytes file = build(original);
  const auto fault = [&](std::string_view from, std::string_view to) {
    return find_rebuild_fault(Program::read(file), replaced(original, from, to));
  };
  EXPECT_THAT(fault("s_nop 1", "s_nop 2"), Optional(HasSubstr(".text+0x4")));
  EXPECT_THAT(fault("gfx900", "gfx906"), Optional(HasSubstr("header")));
  EXPECT_THAT(fault(".-k", "4"), Optional(HasSubstr("symbols")));
}

TEST(Listing, HasTheLayoutOfLlvmObjdump) {
  EXPECT_EQ(listing_of(build(for_target("gfx900", R"(
.type f, @function
f:   s_mov_b32 s0, 0x12345
     s_branch out
     s_branch -3
     .long 0xffffffff, 0, 0
out: s_endpgm)"),
                             Stage::Relocatable)),
            "\nk.co:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n"
            "\n0000000000000000 <f>:\n"
            "\ts_mov_b32 s0, 0x12345                                      "
            "// 000000000000: BE8000FF 00012345\n"
            "\ts_branch out                                               "
            "// 000000000008: BF820004\n"
            "\ts_branch 65533                                             "
            "// 00000000000C: BF82FFFD <f+0x4>\n"
            "\t.long 0xffffffff                                           "
            "// 000000000010: FFFFFFFF\n"
            "\t\t...\n"
            "\n000000000000001c <out>:\n"
            "\ts_endpgm                                                   "
            "// 00000000001C: BF810000\n");
}

}  // namespace
}  // namespace wavesmith::disassemble
