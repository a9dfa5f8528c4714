// What must hold for every form of the tables, and for instructions near them.
#include <gtest/gtest.h>

#include <memory>
#include <random>

#include "codec/image.h"
#include "codec/rules.h"
#include "isa/named_value.h"
#include "syntax/one_instruction.h"
#include "syntax/specimens.h"
#include "syntax/stencils.h"

namespace wavesmith {
namespace {

class EveryForm : public testing::TestWithParam<const char*> {};

TEST_P(EveryForm, DecodesAsItselfAndItsTextAssemblesBack) {
  const Target target = target_of(GetParam());
  const std::vector<Instruction> all = specimens(target);
  ASSERT_GT(all.size(), 1000);
  for (const Instruction& specimen : all) {
    const std::string text = instruction_text(target, specimen);
    Instruction decoded;
    ASSERT_TRUE(decode(target, specimen.bytes(), decoded)) << text;
    EXPECT_EQ(decoded.form->opcode, specimen.form->opcode) << text;
    EXPECT_EQ(decoded.size, specimen.size) << text;
    const OneInstruction again(target, text);
    ASSERT_EQ(again.error, "") << text;
    // Some forms are spelt alike, as v_nop's are, and then the text stands for the first.
    if (again.parsed.instruction.form == specimen.form) {
      EXPECT_EQ(again.hex, hex_of(specimen.bytes())) << text;
    }
  }
}

/// Flips a few bits. Text cannot say all that bits can, but if it is accepted it must mean the same
/// instruction, and from there on text and bits must give each other exactly.
TEST_P(EveryForm, TextOfItsNeighboursIsAFixedPoint) {
  const Target target = target_of(GetParam());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  size_t accepted = 0;
  for (Instruction mutant : specimens(target)) {
    for (int flip = 0; flip < 3; ++flip) {
      const size_t bit = random() % (mutant.size * 8U);
      mutant.bits.words[bit / 64] ^= uint64_t{1} << bit % 64;
    }
    Instruction decoded;
    if (!decode(target, {mutant.bits.data(), sizeof mutant.bits}, decoded)) continue;
    const std::string text = instruction_text(target, decoded);
    ASSERT_LT(text.size() + TextWriter::kSlack, kMaxInstructionText);
    const OneInstruction again(target, text);
    if (!again.error.empty()) continue;
    EXPECT_FALSE(check_rules(target, again.parsed.instruction)) << text;
    EXPECT_EQ(again.parsed.instruction.form->opcode, decoded.form->opcode) << text;
    if (again.warning.empty()) {
      EXPECT_EQ(OneInstruction(target, text_of(target, again.hex)).hex, again.hex) << text;
    }
    ++accepted;
  }
  EXPECT_GT(accepted, 500);
}

TEST_P(EveryForm, StencilsGiveThePrintersText) {
  const Target target = target_of(GetParam());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::unique_ptr<Stencils> stencils;
  size_t filled = 0;
  size_t forms = 0;
  for (Instruction specimen : specimens(target)) {
    if (forms++ % 200 == 0) stencils = std::make_unique<Stencils>(target);  // Before they are full.
    for (int turn = 0; turn < 24; ++turn) {
      if (turn == 16) specimen.bits.words[0] ^= uint64_t{1} << random() % 64;
      const InstructionBits bits = relative_of(specimen, random);
      const ByteView code(bits.data(), sizeof bits);
      std::array<char, kMaxInstructionText> room;
      TextWriter out(room.data());
      const size_t size = stencils->print(code.data(), out).size;
      const std::string text(room.data(), out.end());
      Instruction decoded;
      const bool is_known = decode(target, code, decoded);
      if (size != 0) {
        ASSERT_TRUE(is_known) << text;
        ASSERT_EQ(text, instruction_text(target, decoded, {}, Spelling::Llvm));
        ASSERT_EQ(size, decoded.size) << text;
        ++filled;
      } else if (is_known) {
        stencils->print_and_learn(decoded, out);
      }
    }
  }
  EXPECT_GT(filled, 5000);
}

INSTANTIATE_TEST_SUITE_P(Processors, EveryForm,
                         testing::Values("gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a",
                                         "gfx942", "gfx950", "gfx1013", "gfx1030+wavefrontsize64",
                                         "gfx1100", "gfx1150", "gfx1200",
                                         "gfx1200+wavefrontsize64+real-true16", "gfx1251"));

}  // namespace
}  // namespace wavesmith
