#include <gmock/gmock.h>

#include <random>

#include "metadata/hsa.h"
#include "metadata/pal.h"
#include "metadata/yaml.h"
#include "support/error.h"

namespace wavesmith::metadata {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string packed(std::string_view yaml) {
  std::string hex;
  for (const uint8_t byte : to_msgpack(from_yaml(yaml).root)) hex += strformat("{:02x}", byte);
  return hex;
}

/// The message, then the rest of the line from the error's place.
std::string error_of(Document (*read)(std::string_view), const std::string& yaml) {
  try {
    read(yaml);
  } catch (const SourceError& error) {
    const std::string_view rest = error.where();
    return strformat("{} @{}", error.what(), rest.substr(0, rest.find('\n')));
  }
  return "accepted";
}

TEST(Yaml, TypesScalarsAsLlvmDoes) {
  const std::pair<const char*, const char*> cases[] = {
      {"0x10", "10"},
      {"010", "08"},
      {"0b11", "03"},
      {"'12'", "0c"},
      {"-129", "d1ff7f"},
      {"-0", "00"},
      {"+5", "ca40a00000"},
      {"08", "ca41000000"},
      {"1e40", "cb483d6329f1c35ca5"},
      {"inf", "cb7ff0000000000000"},
      {"''", "cb0000000000000000"},
      {"true", "c3"},
      {"True", "a454727565"},
      {"n", "a16e"},
      {"~", "a17e"},
      {"!str 12", "a23132"},
      {"!!str 7", "07"},
      {"!float 2", "ca40000000"},
      {"!nil x", "c0"},
      {"18446744073709551615", "cfffffffffffffffff"},
      {"a:", "81a16190"},
  };
  for (const auto& [yaml, hex] : cases) EXPECT_EQ(packed(yaml), hex) << yaml;
}

TEST(Yaml, SortsKeysByKindThenValue) {
  EXPECT_EQ(packed("{b: 1, 2: 1, true: 1, A: 1, -1: 1}"), "85ff010201c301a14101a16201");
}

TEST(Yaml, TakesAssemblyCommentsAndLooseFlow) {
  EXPECT_EQ(packed("a: 1 ; it's\r\n\t\r\nb: \"x;y\" // [\r\nc: x[ # caf\xe9\r\n\t"),
            packed("{a: 1, b: 'x;y', c: 'x['}"));
  EXPECT_EQ(packed("{ a: {x: 1}\n b:\n - {y: 2}\n - {y: -3}\n c: 'q'\n d:\n - 1\n }"),
            packed("{a: {x: 1}, b: [{y: 2}, {y: -3}], c: q, d: [1]}"));
}

TEST(Yaml, PlacesItsErrors) {
  EXPECT_EQ(error_of(from_yaml, "a: 1\nb: 2\na: 3\n"), "the key 'a' is already in this map @a: 3");
  EXPECT_EQ(error_of(from_yaml, "a:\n\tb: 2\n"), "bad YAML: indent with spaces, not tabs @\tb: 2");
  EXPECT_THAT(error_of(from_yaml, "a: &x 1\nb: *x\n"), HasSubstr("aliases @*x"));
  EXPECT_THAT(error_of(from_yaml, "a: 1\nb: \xff\n"), HasSubstr("UTF-8"));
  EXPECT_THAT(error_of(from_yaml, std::string(1000, '[')), HasSubstr("at most 32 levels"));
}

TEST(Yaml, GivesAnyStringBack) {
  constexpr std::string_view kLetters = "01.xe-+:;/ #'\"\\\n\t,[{}!&*?|n~";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    std::string text(random() % 5, ' ');
    for (char& letter : text) letter = kLetters[random() % kLetters.size()];
    Node root;
    root.at(text).item(1).at("value") = Node::string(text);
    root.at(Node::integer(random())) = Node::real(0.1 * round);
    const Bytes bytes = to_msgpack(root);
    const std::string yaml = to_yaml(from_msgpack(bytes).root);
    ASSERT_EQ(to_msgpack(from_yaml(yaml).root), bytes) << yaml;
  }
}

TEST(MessagePack, RefusesWhatIsCutShort) {
  const Bytes bytes = to_msgpack(from_yaml("{a: [1, 300, text]}").root);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(from_msgpack(ByteView(bytes).first(size)), Error);
  }
}

std::string kernel_with(const char* lines) {
  return strformat(R"(amdhsa.version: [1, 2]
amdhsa.kernels:
- .symbol: k.kd
  .kernarg_segment_size: 8
  .kernarg_segment_align: 8
  .group_segment_fixed_size: 0
  .private_segment_fixed_size: 0
  .wavefront_size: 64
  .sgpr_count: 2
  .vgpr_count: !str 2
  .max_flat_workgroup_size: 256
  {}
)",
                   lines);
}

TEST(HsaSchema, GivesScalarsTheKindOfTheirKey) {
  const Document document = read_hsa_metadata(kernel_with(".name: inf"));
  const Node& kernel = document.root.items_of("amdhsa.kernels")[0];
  EXPECT_EQ(kernel.string_or(".name", ""), "inf");
  EXPECT_EQ(kernel.integer_or(".vgpr_count", 0), 2);
}

TEST(HsaSchema, NamesTheKeyAndThePlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "the required key .name is missing from amdhsa.kernels @.symbol: k.kd"},
      {".nme: k", "unknown key '.nme' in amdhsa.kernels; did you mean '.name'? @.nme: k"},
      {".sgpr_spill_count: x", ".sgpr_spill_count must be an integer @x"},
      {".reqd_workgroup_size: [1, 2]", ".reqd_workgroup_size must have 3 items, not 2 @[1, 2]"},
      {".args: [{.value_kind: by_valu}]",
       "'by_valu' is not a value of .value_kind; did you mean 'by_value'? @by_valu}]"},
  };
  for (const auto& [lines, error] : cases) {
    EXPECT_EQ(error_of(read_hsa_metadata, kernel_with(lines)), error);
  }
}

TEST(HsaV2, WritesTheNoteInSchemaOrder) {
  const Document document = read_hsa_v2_metadata(R"({ Version: [ 1, 0 ], Kernels:
    - { SymbolName: 'k@kd', Name: 12, Attrs: {}
        Args:
        - { Size: 0x8, Align: 8, ValueKind: ByValue, ValueType: F32, IsConst: false } } })");
  EXPECT_EQ(write_hsa_v2_metadata(document.root), R"(---
Version:         [ 1, 0 ]
Kernels:
  - Name:            '12'
    SymbolName:      'k@kd'
    Args:
      - Size:            8
        Align:           8
        ValueKind:       ByValue
    CodeProps:
      KernargSegmentSize: 0
      GroupSegmentFixedSize: 0
      PrivateSegmentFixedSize: 0
      KernargSegmentAlign: 0
      WavefrontSize:   0
...
)");
  EXPECT_THAT(error_of(read_hsa_v2_metadata, "Version: [1, 0]\nKernel: []"),
              HasSubstr("did you mean 'Kernels'"));
}

TEST(Pal, LegacyPairsAreSortedAndAccumulate) {
  PalMetadata pal;
  pal.set_legacy();
  pal.set_resource(Stage::Cs, Resource::Vgprs, 3);
  pal.set_register(rsrc1_register(Stage::Cs), 1);
  pal.set_register(rsrc1_register(Stage::Cs), 4);
  EXPECT_EQ(PalMetadata::from_legacy_note(pal.write_note()).write_directive(),
            "\t.amd_amdgpu_pal_metadata 0x2e12,0x5,0x10000027,0x3\n");
}

TEST(Pal, LeavesOutTheEntryPointFrom36) {
  const auto with_version = [](const char* version) {
    PalMetadata pal;
    pal.set_entry_point(Stage::Ps, "shade");
    pal.read_yaml(strformat("amdpal.version: [{}]", version));
    return pal.write_directive();
  };
  EXPECT_THAT(with_version("3, 0"), HasSubstr(".entry_point:    _amdgpu_ps_main"));
  EXPECT_THAT(with_version("3, 6"), Not(HasSubstr(".entry_point:")));
  EXPECT_THAT(with_version("3, 6"), HasSubstr(".entry_point_symbol: shade"));
}

TEST(Pal, ResolvesLateAndYieldsToTheSource) {
  uint64_t frame = 0;
  PalMetadata pal;
  pal.set_function_resource("f", Resource::ScratchBytes, Deferred([&] { return frame; }));
  pal.set_resource(Stage::Cs, Resource::Agprs, 4);
  pal.set_resource(Stage::Cs, Resource::Vgprs, 4);
  pal.set_flag(Stage::Cs, ".scratch_en", 1);
  pal.set_register(0x2e12, 1);
  pal.read_yaml("amdpal.pipelines: [{.registers: {0x2e12 (COMPUTE_PGM_RSRC1): 2}}]");
  pal.read_yaml("amdpal.pipelines: [{.hardware_stages: {.cs: {.vgpr_count: 9}}}]");
  frame = 32;
  EXPECT_EQ(pal.write_note(), to_msgpack(from_yaml(R"(amdpal.pipelines:
- .hardware_stages: {.cs: {.agpr_count: 4, .scratch_en: true, .vgpr_count: 9}}
  .registers: {0x2e12: 3}
  .shader_functions: {f: {.backend_stack_size: 32, .stack_frame_size_in_bytes: 32}})")
                                             .root));
}

}  // namespace
}  // namespace wavesmith::metadata
