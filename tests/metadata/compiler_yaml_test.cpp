// The scanner of the compilers' layout must agree with libyaml on all that it takes.
#include "metadata/compiler_yaml.h"

#include <gtest/gtest.h>

#include <random>

#include "metadata/hsa.h"
#include "metadata/yaml.h"
#include "support/format.h"

namespace wavesmith::metadata {
namespace {

constexpr std::string_view kKernel = R"(
- .symbol: 'k.kd'
  .name:           12
  .kernarg_segment_size: 0x100
  .kernarg_segment_align: 8
  .group_segment_fixed_size: 70000
  .private_segment_fixed_size: 010
  .wavefront_size: "64"

  .sgpr_count: 127
  .vgpr_count: 128
  .max_flat_workgroup_size: -1
  .language: OpenCL C
  .reqd_workgroup_size : [ 1 , 2,3 ]
  .args:
    - {.offset: 0, .size: 8, .value_kind: global_buffer, .is_const: true, more: {a: []}}
    - .value_kind: by_value
      .type_name: 'char*, and a name of more than 31 letters'
      .offset: 8
      .size: 4
  '0x1 (A)': {}
  other:
    - - 1.5
      - two words
    - ''
  .uses_dynamic_stack: false)";

std::string with_kernels(size_t count) {
  std::string text = "---\namdhsa.version: [1, 2]\namdhsa.kernels:";
  for (size_t i = 0; i < count; ++i) text += kKernel;
  return text + "\nz: 1\n...\n\t";
}

std::optional<Bytes> pack(const std::string& text) {
  const std::string padded = text + std::string(kYamlPadding, '\0');
  const std::optional<ByteBuffer> note = pack_hsa_metadata({padded.data(), text.size()});
  if (!note) return std::nullopt;
  return Bytes(note->data(), note->data() + note->size());
}

Bytes pack_through_a_tree(const std::string& text) {
  Document document = from_any_yaml(text);
  check_hsa_metadata(document.root);
  return to_msgpack(document.root);
}

/// Each node's kind, value, spelling and place.
std::string describe(const Node& node, const std::string& text) {
  std::string all = strformat("({} {} '{}' @{}", static_cast<int>(node.kind), node.bits, node.text,
                              node.where - text.data());
  for (const Node& item : node.items) all += describe(item, text);
  for (const auto& [key, value] : node.entries) all += describe(key, text) + describe(value, text);
  return all + ")";
}

/// Changes a few characters, or copies or moves a line.
std::string mutated(std::string text, std::mt19937& random) {
  constexpr std::string_view kLetters = "   \n\n--::,.'\"\\#;/a019[]{}\t!";
  const auto line_start = [&] { return text.rfind('\n', random() % text.size()) + 1; };
  for (size_t edits = 1 + random() % 2; edits > 0; --edits) {
    if (random() % 4 != 0) {
      text.replace(random() % text.size(), random() % 3, random() % 3,
                   kLetters[random() % kLetters.size()]);
      continue;
    }
    const size_t start = line_start();
    const std::string line = text.substr(start, text.find('\n', start) + 1 - start);
    if (random() % 2 == 0) text.erase(start, line.size());
    text.insert(line_start(), line);
  }
  return text;
}

TEST(CompilerYaml, GivesTheTreeThatLibyamlGives) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  int taken = 0;
  for (int round = 0; round < 10000; ++round) {
    const std::string text = mutated(with_kernels(1), random);
    const std::optional<Document> quick = read_compiler_yaml(text);
    if (!quick) continue;
    ++taken;
    std::string expected;
    ASSERT_NO_THROW(expected = describe(from_any_yaml(text).root, text)) << text;
    ASSERT_EQ(describe(quick->root, text), expected) << text;
  }
  EXPECT_GT(taken, 1000);
}

TEST(CompilerYaml, PacksWhatATreeWouldAndNothingThatTheSchemaRefuses) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  int taken = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string text = mutated(with_kernels(1), random);
    const std::optional<Bytes> quick = pack(text);
    if (!quick) continue;
    ++taken;
    Bytes expected;
    ASSERT_NO_THROW(expected = pack_through_a_tree(text)) << text;
    ASSERT_EQ(*quick, expected) << text;
  }
  EXPECT_GT(taken, 1000);
}

TEST(CompilerYaml, PacksArraysWithEachSizeOfHeader) {
  for (const size_t count : {15, 16, 65535, 65536}) {
    std::string text = with_kernels(16);
    std::string items;
    for (size_t i = 1; i < count; ++i) items += ", 1";
    text.replace(text.find("z: 1"), 4, "z: [1" + items + "]");
    EXPECT_TRUE(pack(text) == pack_through_a_tree(text)) << count;
  }
}

TEST(CompilerYaml, LeavesDeepNestingToLibyaml) {
  std::string dashes;
  for (size_t i = 0; i < 100000; ++i) dashes += "- ";
  for (const std::string& deep : {dashes + "1", "a: " + std::string(100000, '[')}) {
    EXPECT_FALSE(read_compiler_yaml("---\n" + deep + "\n...\n"));
    EXPECT_FALSE(pack("---\n" + deep + "\n...\n"));
  }
}

}  // namespace
}  // namespace wavesmith::metadata
