// What `diff` reports, and what it ignores.
#include "inspect/diff.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "disassemble/build.h"
#include "inspect/diff_lines.h"

namespace wavesmith::inspect {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string report(const std::string& before, const std::string& after, unsigned threads = 1) {
  const Bytes files[] = {build(for_target("gfx900", before)), build(for_target("gfx900", after))};
  const container::Member left{.target = "gfx900", .bytes = files[0]};
  const container::Member right{.target = "gfx900", .bytes = files[1]};
  std::string text;
  const bool differ = write_diff({&left, 1}, {&right, 1}, {.threads = threads},
                                 [&](std::string_view part) { text += part; });
  EXPECT_EQ(differ, !text.empty());
  return text;
}

std::string with_table() {
  return kernel("reader", R"(
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, table@rel32@lo+4
  s_addc_u32 s1, s1, table@rel32@hi+12)") +
         ".data\n.type table, @object\ntable: .long 1\n";
}

TEST(Diff, IgnoresCodeThatOnlyMoved) {
  EXPECT_EQ(report(with_table() + kernel("k", ""), kernel("k", "") + with_table()), "");
}

TEST(Diff, IsTheSameOnAnyNumberOfThreads) {
  std::string before;
  for (int i = 0; i < 200; ++i) before += kernel(strformat("k{}", i), "s_sleep 1");
  const std::string after = replaced(before, "s_sleep 1", "s_sleep 2");
  EXPECT_THAT(report(before, after), HasSubstr("200 changed"));
  EXPECT_EQ(report(before, after, 3), report(before, after));
}

TEST(Diff, ShowsAnInsertedInstructionAndNotTheBranchOverIt) {
  const std::string before = kernel("k", "s_branch 1f\ns_sleep 1\n1:") + with_table();
  EXPECT_EQ(report(before, replaced(before, "s_sleep 1", "s_sleep 1\ns_barrier")),
            "changed: k (gfx900)\n"
            "  Instructions: 3 -> 4\n"
            "       0  s_branch <+0xc>\n"
            "       4  s_sleep 1\n"
            "+      8  s_barrier\n"
            "       c  s_endpgm\n"
            "1 changed, 0 added, 0 removed\n");
}

TEST(Diff, NoticesABranchThatLeadsElsewhere) {
  EXPECT_THAT(report(kernel("k", "s_branch 0\ns_sleep 1"), kernel("k", "s_branch 1\ns_sleep 1")),
              HasSubstr("-      0  s_branch <+0x4>\n+      0  s_branch <+0x8>\n"));
}

TEST(Diff, ReportsResourcesDataAndMissingKernels) {
  EXPECT_THAT(
      report(kernel("gone", "") + kernel("k", "") + with_table(),
             kernel("k", "", ".amdhsa_ieee_mode 0") + kernel("new", "s_sleep 1") +
                 kernel("newer", "s_sleep 2") + replaced(with_table(), ".long 1", ".long 2")),
      AllOf(HasSubstr("  .amdhsa_ieee_mode: 1 -> 0\n"), HasSubstr("added: new"),
            HasSubstr("removed: gone"), HasSubstr("changed: table"), Not(HasSubstr("reader"))));
}

TEST(DiffLines, AccountsForEveryLineOfUnrelatedFunctions) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same lines each run
  for (const auto& [old_size, new_size] : {std::pair(0, 9), {7, 1}, {40, 45}, {3000, 1500}}) {
    std::vector<disassemble::TextLine> sides[2];
    for (int i = 0; i < old_size + new_size; ++i) {
      std::vector<disassemble::TextLine>& side = sides[i < old_size ? 0 : 1];
      side.push_back({4 * side.size(), std::to_string(random() % 8)});
    }
    const std::string text = diff_lines(sides[0], sides[1]);
    const auto without = [&](char sign, std::vector<disassemble::TextLine> lines) {
      std::erase_if(lines, [&](const disassemble::TextLine& line) {
        return text.find(strformat("{} {:6x}  ", sign, line.offset)) != text.npos;
      });
      return lines;
    };
    EXPECT_TRUE(std::ranges::equal(without('-', sides[0]), without('+', sides[1]), {},
                                   &disassemble::TextLine::text, &disassemble::TextLine::text));
  }
}

}  // namespace
}  // namespace wavesmith::inspect
