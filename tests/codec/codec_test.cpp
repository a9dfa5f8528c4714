#include <gtest/gtest.h>

#include <bit>

#include "codec/constants.h"
#include "codec/decoder.h"
#include "codec/operand_size.h"
#include "generated/opcodes.h"

namespace wavesmith {
namespace {

bool decode_words(const Target& target, std::vector<uint32_t> words, Instruction& instruction,
                  MissingLiteral missing = MissingLiteral::Refuse) {
  const ByteView bytes(reinterpret_cast<const uint8_t*>(words.data()), words.size() * 4);
  return decode(target, bytes, instruction, missing);
}

TEST(Decoder, ReadsOperandsThroughTheForm) {
  const Target target = Target::from_id("gfx942");
  Instruction load;  // buffer_load_dwordx2 a[4:5], v7, s[8:11], 0 offen offset:16
  ASSERT_TRUE(decode_words(target, {0xe0541010, 0x80820407}, load));
  EXPECT_EQ(load.form->opcode, Opcode::BufferLoadDwordx2);
  EXPECT_TRUE(load.shape().is(Trait::Load));
  EXPECT_EQ(load.get(Field::Offset), 16);
  const Operand& data = *load.shape().find(Field::Vdata);
  EXPECT_TRUE(data.is(OperandFlag::Out));
  EXPECT_EQ(load.register_code(data), code::kAgpr + 4);
  EXPECT_EQ(operand_dwords(target, load, data), 2);
  EXPECT_EQ(load.register_code(*load.shape().find(Field::Srsrc)), 8);
}

TEST(Decoder, TakesTheLiteralAndNoMore) {
  Instruction move;
  ASSERT_TRUE(decode_words(Target::from_id("gfx900"), {0x7e0002ff, 0x12345678, 0xbf810000}, move));
  EXPECT_EQ(move.size, 8);
  EXPECT_EQ(move.literal(), 0x12345678);
}

TEST(Decoder, RefusesWhatIsCutShortOrMeansNothing) {
  const Target target = Target::from_id("gfx900");
  Instruction instruction;
  EXPECT_FALSE(decode_words(target, {}, instruction));
  EXPECT_FALSE(decode_words(target, {0x7e0002ff}, instruction));              // no literal follows
  EXPECT_FALSE(decode_words(target, {0xffffffff, 0xffffffff}, instruction));  // no such opcode
  EXPECT_FALSE(decode_words(target, {0xbe810100}, instruction));              // s[1:2]
  EXPECT_FALSE(decode_words(target, {0xd1050006, 0x000208ff}, instruction));  // a VOP3 literal
  EXPECT_TRUE(decode_words(target, {0xd1050006, 0x000208ff}, instruction, MissingLiteral::Allow));
}

std::optional<Constant> real_as(const char* mnemonic, double value) {
  const Shape& shape = find_mnemonic(mnemonic)->forms()[0].shape();
  const Argument real{.kind = Argument::Kind::Real, .value = std::bit_cast<int64_t>(value)};
  return encode_constant(processor_named("gfx900"), {shape, *shape.find(Field::Src0)}, real);
}

uint64_t half_bits(double value) {
  return real_as("v_add_f16", value).value_or(Constant{}).literal;
}

TEST(Constants, RoundToNearestEven) {
  EXPECT_EQ(half_bits(1.1), 0x3c66);
  EXPECT_EQ(half_bits(1.0 + 0x1.8p-10), 0x3c02);
  EXPECT_EQ(half_bits(1.0 + 0x1.4p-9), 0x3c02);
  EXPECT_EQ(half_bits(65519.0), 0x7bff);
  EXPECT_EQ(half_bits(0x1p-16), 0x0100);
}

TEST(Constants, RefuseOverflowAndUnderflow) {
  EXPECT_FALSE(real_as("v_add_f16", 65520.0));
  EXPECT_FALSE(real_as("v_add_f16", 1e-7));
  EXPECT_FALSE(real_as("v_add_f32", 1e39));
}

TEST(Constants, InverseTwoPiIsInlineFromGfx8) {
  EXPECT_EQ(inline_code(processor_named("gfx803"), ValueType::F32, 0x3e22f983),
            code::kInverseTwoPi);
  EXPECT_FALSE(inline_code(processor_named("gfx700"), ValueType::F32, 0x3e22f983));
}

TEST(FieldBits, JoinsRunsAndFlipsBits) {
  const FieldBits field{{{{32, 8, 0}, {55, 1, 8}}}, 9, 0x100, 0x1ff};
  InstructionBits bits;
  EXPECT_EQ(field.get(bits), code::kVgpr);
  field.set(bits, 5);
  EXPECT_EQ(bits.words[0], 0x0080000500000000);
  EXPECT_EQ(field.get(bits), 5);
  EXPECT_FALSE(field.holds(code::kAgpr));
}

}  // namespace
}  // namespace wavesmith
