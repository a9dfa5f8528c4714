// The shortcuts on the way to a source must agree with the long ways.
#include <gmock/gmock.h>

#include <memory>
#include <random>

#include "codec/decoder.h"
#include "disassemble/build.h"
#include "disassemble/code_scan.h"
#include "disassemble/proofreader.h"
#include "disassemble/proven_stencils.h"
#include "disassemble/rebuild.h"
#include "disassemble/source_writer.h"
#include "syntax/one_instruction.h"
#include "syntax/specimens.h"

namespace wavesmith::disassemble {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::Optional;

class EveryKind : public testing::TestWithParam<const char*> {};

TEST_P(EveryKind, WhatIsPrintedUnreadWouldPassTheProofreader) {
  const Target target = target_of(GetParam());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::string text;
  TextStream out([&](std::string_view part) { text = part; });
  Proofreader proofreader;
  size_t unread = 0;
  size_t forms = 0;
  std::unique_ptr<ProvenStencils> stencils;
  for (Instruction relative : specimens(target)) {
    if (forms++ % 100 == 0) stencils = std::make_unique<ProvenStencils>(target);
    const Instruction specimen = relative;
    for (int turn = 0; turn < 64; ++turn) {
      if (turn % 8 == 0) relative.bits = relative_of(specimen, random);
      renumber(relative, random);
      const ByteView code(relative.bits.data(), sizeof relative.bits);
      Instruction decoded;
      const bool passes = decode(target, code, decoded) && proofreader.rebuilds(target, decoded);
      const size_t size = stencils->write_lines(code, passes ? decoded.size : 12, out).size;
      out.flush();
      if (size == 0) {
        if (passes) stencils->learn(decoded);
        continue;
      }
      ASSERT_TRUE(passes) << text;
      ASSERT_EQ(text, strformat("\t{}\n", proofreader.text()));
      ASSERT_EQ(size, decoded.size) << text;
      ++unread;
    }
  }
  EXPECT_GT(unread, 5000);
}

INSTANTIATE_TEST_SUITE_P(Processors, EveryKind,
                         testing::Values("gfx600", "gfx803", "gfx908", "gfx90a", "gfx950",
                                         "gfx1030+wavefrontsize64", "gfx1100", "gfx1200",
                                         "gfx1200+real-true16", "gfx1251"));

TEST(Stencils, AKnownKindIsNotLearntTwice) {
  const Target target = Target::from_id("gfx900");
  Stencils stencils(target);
  std::array<char, kMaxInstructionText> room;
  const auto learn = [&](uint32_t word) {
    Instruction instruction;
    EXPECT_TRUE(
        decode(target, {reinterpret_cast<const uint8_t*>(&word), sizeof word}, instruction));
    TextWriter out(room.data());
    stencils.print_and_learn(instruction, out);
    return stencils.print(instruction.bits.data(), out).stencil;
  };
  constexpr uint32_t kMove = 0x7e000301;  // v_mov_b32 v0, v1
  const uint16_t first = learn(kMove);
  EXPECT_NE(first, 0);
  EXPECT_EQ(learn(kMove + 1), first);
}

TEST(CodeScan, FindsTheBranchesThatAFullSweepFinds) {
  constexpr uint32_t kBranch = 0xbf820000;
  constexpr uint32_t kLaterBranch = 0xbfa00000;  // From gfx11.
  constexpr uint32_t kMoveOfLiteral = 0x7e0002ff;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (const char* processor : {"gfx803", "gfx950", "gfx1030", "gfx1200", "gfx1251"}) {
    const std::vector<Instruction> all = specimens(target_of(processor));
    Bytes code;
    for (int i = 0; i < 10000; ++i) {
      const uint32_t words[] = {kBranch, kLaterBranch, kMoveOfLiteral,
                                static_cast<uint32_t>(random())};
      append_value(code, words[random() % std::size(words)]);
      // Some are cut short, so that the next word is taken for their rest.
      const ByteView bytes = all[random() % all.size()].bytes();
      append(code, bytes.first(kWordSize * (random() % (bytes.size() / kWordSize + 1))));
    }
    const Program program = Program::from_code(code, target_of(processor));
    const std::vector<Piece> pieces = split_into_pieces(program);
    std::vector<uint64_t> swept;
    Sweep sweep(program, pieces[0]);
    for (Item item; sweep.next(item);) {
      if (item.decoded && branch_target(item, program.section(1))) swept.push_back(item.offset);
    }
    std::vector<uint64_t> scanned;
    const std::vector<CodeScan> scans = scan_code(program, pieces);
    for (const Branch& branch : scans[0].branches) scanned.push_back(branch.from.offset);
    EXPECT_GT(swept.size(), 1000) << processor;
    EXPECT_TRUE(scanned == swept) << processor;
  }
}

class Abridged : public testing::Test {
 protected:
  const Bytes file_ = build(for_target("gfx1030", kernel("k", R"(
.Lloop:
  v_cmp_eq_u32 vcc_lo, v1, v2
  v_cmp_eq_u32 vcc_lo, v3, v4
  s_cbranch_vccnz .Lloop)") + ".rodata\n.long 0x12345678\n"));
  const Program program_ = Program::read(file_);
  Draft draft_ = write_source(Outline(program_, {}), 1);
};

TEST_F(Abridged, KeepsWhatDependsOnItsPlace) {
  EXPECT_THAT(draft_.text, HasSubstr("v_cmp_eq_u32"));
  EXPECT_THAT(draft_.abridged, Not(HasSubstr("v_cmp_eq_u32")));
  EXPECT_THAT(draft_.abridged, Not(HasSubstr("0x12345678")));
  EXPECT_EQ(prove(program_, draft_, {}).fault, std::nullopt);

  draft_.abridged = replaced(draft_.abridged, "s_cbranch_vccnz", "s_cbranch_vccz");
  EXPECT_THAT(prove(program_, draft_, {}).fault, Optional(HasSubstr("the byte at .text")));
}

TEST_F(Abridged, DoesNotHideAWrongWaveSize) {
  for (std::string* text : {&draft_.text, &draft_.abridged}) {
    *text = replaced(*text, "\nk:\n", "\nk:\n.wavesmith_wave_size 64\n");
  }
  EXPECT_NE(prove(program_, draft_, {}).fault, std::nullopt);
}

}  // namespace
}  // namespace wavesmith::disassemble
