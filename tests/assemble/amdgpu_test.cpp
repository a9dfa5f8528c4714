#include <gmock/gmock.h>

#include <algorithm>

#include "assemble/assemble.h"
#include "elf/relocation.h"
#include "metadata/yaml.h"
#include "object/kernel_code.h"
#include "object/notes.h"
#include "support/format.h"

namespace wavesmith::assemble {
namespace {

using testing::HasSubstr;

Options for_target(const char* id, const char* triple = "amdgcn-amd-amdhsa") {
  return {.target = Target::from_id(id),
          .format = object::Format::from_triple(triple),
          .triple_given = true};
}

Result run(const std::string& source, const Options& options) {
  return assemble(InputFile::copy_of("test.s", source), options);
}

/// "LINE:COLUMN: MESSAGE" for each diagnostic.
std::string messages(const std::string& source, const Options& options = for_target("gfx900")) {
  std::string text;
  for (const Diagnostic& each : run(source, options).diagnostics) {
    text +=
        strformat("{}{}:{}: {}", text.empty() ? "" : "\n", each.line, each.column, each.message);
  }
  return text;
}

/// Also checks that the text output gives the same contents.
elf::Object build(const std::string& source, Options options = for_target("gfx900")) {
  EXPECT_EQ(messages(source, options), "");
  elf::Object object = run(source, options).object;
  options.product = Product::Text;
  const std::string text = run(source, options).text;
  options.product = Product::Object;
  const elf::Object again = run(text, options).object;
  EXPECT_EQ(again.flags, object.flags) << text;
  EXPECT_EQ(again.sections.size(), object.sections.size()) << text;
  for (size_t i = 0; i < std::min(again.sections.size(), object.sections.size()); ++i) {
    EXPECT_EQ(as_text(again.sections[i].data), as_text(object.sections[i].data)) << text;
  }
  return object;
}

const elf::Symbol& symbol(const elf::Object& object, std::string_view name) {
  return object.symbols.at(std::ranges::find(object.symbols, name, &elf::Symbol::name) -
                           object.symbols.begin());
}

ByteView note(const elf::Object& object, object::NoteKind kind) {
  return object::find_note(object, kind).value_or(ByteView());
}

std::string kernel(const std::string& fields) {
  return ".amdhsa_kernel k\n" + fields + "\n.amdhsa_next_free_sgpr 9\n.end_amdhsa_kernel\n";
}

TEST(Target, ComesFromTheSourceIfNotGiven) {
  const elf::Object object = build(R"(.amdgcn_target "amdgcn-amd-amdpal--gfx1030")", {});
  EXPECT_EQ(object::describe(object), "amdgcn-amd-amdpal--gfx1030 (flags 0x36)");
  EXPECT_EQ(build(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900+xnack\"", {}).abi_version, 1);
}

TEST(Target, IsReadAgainWhenTheVersionChanges) {
  const std::string source = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n";
  EXPECT_EQ(build(source + ".amdhsa_code_object_version 5", {}).flags, 0x12c);
  EXPECT_EQ(build(source + ".amdhsa_code_object_version 3", {}).flags, 0x2c);
  EXPECT_EQ(build(".amdhsa_code_object_version 3").flags, 0x12c);
}

TEST(Target, MustAgreeWithTheCommandLine) {
  const std::string source = R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-")";
  EXPECT_EQ(build(source).flags, 0x22c);
  EXPECT_THAT(messages(source, for_target("gfx900:xnack+")), HasSubstr("but the target is"));
  EXPECT_THAT(messages(source, for_target("gfx906")), HasSubstr("but the target is"));
  EXPECT_THAT(messages(source, for_target("gfx900", "amdgcn-amd-amdpal")),
              HasSubstr("but the triple is amdgcn-amd-amdpal"));
  EXPECT_THAT(messages(".amdhsa_code_object_version 7"), HasSubstr("from 2 to 6"));
}

TEST(Kernel, DefinesItsSymbolAndPointsAtTheCode) {
  const elf::Object object = build(".weak k\nk:\n.rodata\n" + kernel(".amdhsa_next_free_vgpr 5"));
  EXPECT_EQ(symbol(object, "k.kd").binding, STB_WEAK);
  EXPECT_EQ(symbol(object, "k.kd").size, 64);
  EXPECT_EQ(symbol(object, "k").visibility(), STV_PROTECTED);
  const elf::Section& rodata = *object.find_section(".rodata");
  EXPECT_EQ(load<uint32_t>(&rodata.data[48]), 0x00ac0041);
  const elf::Relocation entry = rodata.relocations.at(0);
  EXPECT_EQ(entry.type, elf::reloc::kRel64);
  EXPECT_EQ(entry.offset, 16);
  EXPECT_EQ(entry.addend, 16);
}

TEST(Kernel, TakesValuesThatComeLater) {
  const std::string late = kernel(".amdhsa_next_free_vgpr n + 4\n.amdhsa_user_sgpr_queue_ptr n");
  const std::string early = kernel(".amdhsa_next_free_vgpr 5\n.amdhsa_user_sgpr_queue_ptr 1");
  EXPECT_EQ(as_text(build(late + "n = 1").sections[1].data),
            as_text(build(early).sections[1].data));
  EXPECT_EQ(messages(late + "n = 2"),
            "3:29: .amdhsa_user_sgpr_queue_ptr must be from 0 to 1, not 2");
  EXPECT_TRUE(run(late + "n = 2", for_target("gfx900")).succeeded) << "only a warning";
  EXPECT_THAT(messages(late), HasSubstr("'n'"));
}

TEST(Kernel, ReportsEachBadLineOnce) {
  EXPECT_EQ(
      messages(kernel(".amdhsa_next_fre_vgpr 1\n.amdhsa_tg_split 0\n.amdhsa_next_free_sgpr 1")),
      "2:1: unknown descriptor field '.amdhsa_next_fre_vgpr'; did you mean "
      "'.amdhsa_next_free_vgpr'?\n"
      "3:1: .amdhsa_tg_split does not exist on gfx900\n"
      "5:1: .amdhsa_next_free_sgpr is already stated for this kernel");
  EXPECT_EQ(messages(kernel("")), "1:1: .amdhsa_next_free_vgpr is missing: it has no default");
  EXPECT_EQ(messages(".amdhsa_kernel k\n"), "1:1: this block has no .end_amdhsa_kernel");
  EXPECT_THAT(messages(kernel(""), for_target("gfx900", "amdgcn-amd-amdpal")),
              HasSubstr(".amdhsa_kernel needs amdhsa code object v3 or later"));
}

TEST(Lds, IsInTheObjectOnlyIfUsed) {
  const elf::Object object = build(".amdgpu_lds used, 8, 16\n.amdgpu_lds idle, 4\n.long used");
  ASSERT_EQ(object.symbols.size(), 2);
  EXPECT_EQ(symbol(object, "used").section, elf::kLdsSection);
  EXPECT_EQ(symbol(object, "used").value, 16);
  EXPECT_EQ(messages(".amdgpu_lds x, 65537"), "1:16: the size must be from 0 to 65536, not 65537");
  EXPECT_THAT(messages(".amdgpu_lds x, 4, 3"), HasSubstr("power of two"));
}

TEST(Metadata, RunsMacrosAndPlacesErrorsInThem) {
  const std::string source = R"(.macro version minor
amdhsa.version: [1, \minor] ; a comment
.endm
.amdgpu_metadata
.if 1
version 2
.endif
amdhsa.kernels: []
.end_amdgpu_metadata
)";
  const elf::Object object = build(source);
  EXPECT_EQ(object.find_section(".note")->flags, SHF_ALLOC);
  EXPECT_EQ(
      as_text(note(object, object::kMetadataNote)),
      as_text(to_msgpack(metadata::from_yaml("amdhsa.version: [1, 2]\namdhsa.kernels: []").root)));
  std::string wrong = source;
  wrong.replace(wrong.find("version 2"), 9, "version x");
  EXPECT_THAT(messages(wrong), HasSubstr("2:21: expected a number, but symbol 'x'"));
  EXPECT_THAT(messages(".amdgpu_metadata\n.end_amdgpu_metadata"), HasSubstr("1:1: expected keys"));
}

TEST(Metadata, InTheCompilersLayoutMeansWhatItDoesInAnyOther) {
  const auto block = [](std::string_view minor) {
    return strformat(
        ".amdgpu_metadata\n---\namdhsa.version:\n- 1\n- {}\namdhsa.kernels: []\n...\n"
        "\t.end_amdgpu_metadata",
        minor);
  };
  const auto outcome = [](const std::string& source, const Options& options) {
    std::string all = messages(source, options);
    const elf::Object object = run(source, options).object;
    for (const elf::Section& section : object.sections) all += as_text(section.data);
    return all;
  };
  for (const std::string& source :
       {block("2") + " ; a comment\ns_nop 1\n" + block("3") + "\ns_nop x y",
        block("2") + "\ns_nop 1", block("later") + "\n" + block("2") + "\nlater = 1", block("true"),
        block("2") + " s_nop 1", block("2") + "_not", ".macro ...\nmore: 1\n.endm\n" + block("2"),
        ".rept 2\n" + block("2") + "\n.endr"}) {
    std::string commented = source;
    for (size_t at = 0; (at = commented.find("---\n", at)) != commented.npos;) {
      commented.insert(at + 3, " ; This takes the general way.");
    }
    for (const char* triple : {"amdgcn-amd-amdhsa", "amdgcn-amd-amdpal"}) {
      const Options options = for_target("gfx900", triple);
      EXPECT_EQ(outcome(source, options), outcome(commented, options)) << source;
    }
  }
}

TEST(Pal, GathersPairsIntoOneNote) {
  const Options pal = for_target("gfx900", "amdgcn-amd-amdpal");
  const elf::Object object = build(
      ".amd_amdgpu_pal_metadata 5, 1, 3, later\n.amd_amdgpu_pal_metadata 5, 4\nlater = 2", pal);
  using Words = std::array<uint32_t, 4>;
  ASSERT_EQ(note(object, object::kPalRegistersNote).size(), sizeof(Words));
  EXPECT_EQ(load<Words>(note(object, object::kPalRegistersNote).data()), (Words{3, 2, 5, 5}));
  EXPECT_THAT(messages(".amd_amdgpu_pal_metadata 1, 1 << 32", pal), HasSubstr("low 32 bits"));
  EXPECT_THAT(messages(".amd_amdgpu_pal_metadata 1", pal), HasSubstr("the register's value"));
  EXPECT_THAT(as_text(note(build(".amdgpu_pal_metadata\na: 1\n.end_amdgpu_pal_metadata", pal),
                           object::kMetadataNote)),
              HasSubstr(".registers"));
}

TEST(CodeObjectV2, IsSelectedByItsDirectives) {
  const std::string header = ".amd_kernel_code_t\nuser_sgpr_count = n\n.end_amd_kernel_code_t\n";
  const std::string source = ".hsa_code_object_version 2, 1\n.hsa_code_object_isa\n" +
                             (".amdgpu_hsa_kernel k\nk:\n" + header);
  const elf::Object object = build(source + "n = 6");
  EXPECT_EQ(object.abi_version, 0);
  EXPECT_EQ(object::IsaNote::decode(note(object, object::kIsaVersionNote)).stepping, 1);
  const elf::Object stated = build(R"(.hsa_code_object_isa 9, 0, 6, "AMD", "AMDGPU")");
  EXPECT_EQ(object::IsaNote::decode(note(stated, object::kIsaVersionNote)).stepping, 7);
  EXPECT_EQ(symbol(object, "k").type, elf::kSymbolTypeHsaKernel);
  const object::KernelCode code(load<object::KernelCodeBytes>(object.sections[1].data.data()));
  EXPECT_EQ(code.get("user_sgpr_count"), 6);
  EXPECT_EQ(messages(source + "n = 33"), "6:19: user_sgpr_count has 5 bits, so 33 becomes 1");
  EXPECT_THAT(messages(header), HasSubstr(".amd_kernel_code_t needs code object v2"));
}

/// A metadata block for one kernel, with these further lines in its entry.
std::string hsa_block(std::string_view lines) {
  return strformat(R"(.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- .name: N
  .symbol: k.kd
  .kernarg_segment_size: 8
  .kernarg_segment_align: 8
  .group_segment_fixed_size: 0
  .private_segment_fixed_size: 0
  .wavefront_size: 64
  .sgpr_count: 2
  .max_flat_workgroup_size: 256
  {}
.end_amdgpu_metadata
)",
                   lines);
}

std::string metadata_of(const std::string& source, const Options& options = for_target("gfx900")) {
  return metadata::to_yaml(
      metadata::from_msgpack(note(build(source, options), object::kMetadataNote)).root);
}

TEST(MetadataValues, MayBeSymbolsAndExpressions) {
  const std::string symbolic = hsa_block(R"(.vgpr_count: N * 2 + 1
  .agpr_count: end - start
  .uses_dynamic_stack: N > 1
  .reqd_workgroup_size: [N, 'max(N, 64)', 1]
  .args: [{.size: N, .offset: N*N, .value_kind: by_value}]
  .own: [N, !int N, !bool N])");
  const std::string plain = metadata_of(hsa_block(R"(.vgpr_count: 9
  .agpr_count: 16
  .uses_dynamic_stack: true
  .reqd_workgroup_size: [4, 64, 1]
  .args: [{.size: 4, .offset: 16, .value_kind: by_value}]
  .own: [N, 4, true])"));
  const std::string labels = "start: s_nop 0\n.p2align 4\nend:\n";
  EXPECT_EQ(metadata_of("N = 4\n" + labels + symbolic + "N = 5\n"), plain);
  EXPECT_EQ(metadata_of(symbolic + "N = 4\n" + labels), plain);
}

TEST(MetadataValues, InPalAndInCodeObjectV2) {
  const auto pal = [](std::string_view value, std::string_view flag) {
    return metadata_of(strformat(R"(.amdgpu_pal_metadata
amdpal.pipelines:
- .registers: {{0x2e12: {0}}}
  .hardware_stages: {{.cs: {{.vgpr_count: {0}, .scratch_en: {1}, .entry_point_symbol: N}}}}
.end_amdgpu_pal_metadata
N = 4
)",
                                 value, flag),
                       for_target("gfx1030", "amdgcn-amd-amdpal"));
  };
  EXPECT_EQ(pal("N << 2", "N"), pal("16", "true"));

  Options v2 = for_target("gfx900");
  v2.format.version = 2;
  const elf::Object object =
      build(".amd_amdgpu_hsa_metadata\nVersion: [N, N-1]\n.end_amd_amdgpu_hsa_metadata\nN=1", v2);
  EXPECT_THAT(std::string(as_text(note(object, object::kYamlMetadataNote))), HasSubstr("[ 1, 0 ]"));
}

TEST(MetadataValues, FaultsHaveTheirPlace) {
  const auto fault = [](std::string_view value) {
    return messages("COUNT = 4\nlabel:\n" + hsa_block(strformat(".vgpr_count: {}", value)));
  };
  EXPECT_THAT(fault("COUTN"), testing::MatchesRegex("15:16: .*'COUTN'.*did you mean 'COUNT'.*"));
  EXPECT_THAT(fault("COUNT +"), HasSubstr("15:16: 'COUNT +' is neither an integer nor"));
  EXPECT_THAT(fault("1 - COUNT"), HasSubstr("15:16: '1 - COUNT' comes to -3"));
  EXPECT_THAT(fault("label"), HasSubstr("15:16: expected a number, but 'label' is an address"));
}

TEST(Metadata, RefusesCharactersThatOnlyLookRight) {
  const auto fault = [](std::string_view line) {
    return messages(hsa_block(strformat(".vgpr_count: 2\n  {}", line)));
  };
  EXPECT_THAT(fault("\u00a0.args: []"), HasSubstr("14:3: this is a non-breaking space"));
  EXPECT_THAT(fault(".args:\u00a0[]"), HasSubstr("14:9: this is a non-breaking space"));
  EXPECT_THAT(fault(".vec_type_hint: a\u200b"), HasSubstr("a character of no width"));
  EXPECT_THAT(fault(".vec_type_hint: \u201ca\u201d"), HasSubstr("a typographic quote"));
  EXPECT_THAT(fault(".\u0430rgs: []"), HasSubstr("has a character outside ASCII"));
  EXPECT_EQ(fault(".vec_type_hint: 'a\u00a0b' ; c\u00a0d"), "");
  EXPECT_EQ(fault(".vec_type_hint: caf\u00e9"), "");
}

}  // namespace
}  // namespace wavesmith::assemble
