#include "codec/image.h"

#include <algorithm>
#include <bit>

namespace wavesmith {
namespace {

struct Dimension {
  unsigned coordinates;
  unsigned gradients;
};

/// In the order of the group image_dimension.
constexpr Dimension kDimensions[] = {{1, 2}, {2, 4}, {3, 6}, {3, 4},
                                     {2, 2}, {3, 4}, {3, 4}, {4, 4}};

constexpr unsigned kLongestExactRange = 12;  ///< The next size of a register tuple is 16.
constexpr unsigned kGfx11ListLength = 5;

unsigned count_of(const Shape& shape, std::initializer_list<Trait> traits) {
  return std::ranges::count_if(traits, [&](Trait trait) { return shape.is(trait); });
}

unsigned leading_arguments(const Shape& shape) {
  return count_of(shape, {Trait::ImageOffset, Trait::ImageBias, Trait::ImageCompare});
}

unsigned as_range(unsigned dwords) { return dwords > kLongestExactRange ? 16 : dwords; }

/// A ray is a node, an extent, an origin, a direction, and the inverse direction or a node offset.
ImageAddress ray_parts(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  ImageAddress parts;
  const auto add = [&](uint8_t dwords) { parts.add() = {0, dwords}; };
  add(shape.is(Trait::ImageRay64) ? 2 : 1);
  add(shape.is(Trait::ImageRayWide) ? 2 : 1);
  add(3);
  add(3);
  if (shape.is(Trait::ImageRayWide)) {
    add(shape.is(Trait::ImageRayDual) ? 2 : 1);
  } else if (instruction.get(Field::A16) == 0) {
    add(3);
  }
  return parts;
}

unsigned slots_in(const Operand& operand) { return operand.bits.width / 8; }

/// The sizes of the parts of the address.
ImageAddress address_parts(const Target& target, const Instruction& instruction,
                           const Operand& operand, bool as_list) {
  const bool groups_parts = target.has(Feature::Gfx11);
  if (as_list && groups_parts && instruction.shape().is(Trait::ImageRay)) {
    return ray_parts(instruction);
  }
  const unsigned dwords = image_address_dwords(target, instruction);
  const unsigned slots = !as_list                     ? 1
                         : target.has(Feature::Gfx12) ? slots_in(operand)
                         : groups_parts               ? kGfx11ListLength
                                                      : kMaxImageAddresses;
  ImageAddress parts;
  while (parts.size() + 1 < std::min(dwords, slots)) parts.add() = {0, 1};
  const auto rest = static_cast<uint8_t>(as_range(dwords - parts.size()));
  parts.add() = {0, rest};
  return parts;
}

/// The slots fill the operand's own bytes, and then those after the fixed part of the instruction.
size_t byte_of_slot(const Shape& shape, const Operand& operand, size_t slot) {
  for (const FieldBits::Run& run : operand.bits.runs) {
    if (slot < run.width / 8U) return run.low / 8 + slot;
    slot -= run.width / 8;
  }
  return shape.size + slot;
}

/// Before gfx10 any size will do that some dimension could need, or that rounds it up.
bool fits_some_dimension(const Shape& shape, unsigned least, unsigned dwords) {
  constexpr unsigned kMostUnsampled = 4;
  if (!shape.is(Trait::Sample)) return dwords <= kMostUnsampled;
  const Dimension& largest = kDimensions[2];
  const unsigned most = leading_arguments(shape) + largest.coordinates +
                        (shape.is(Trait::ImageGradients) ? largest.gradients : 0) +
                        count_of(shape, {Trait::ImageLod});
  return (dwords >= least && dwords <= most) || dwords == std::min(std::bit_ceil(most), 8U);
}

}  // namespace

unsigned image_data_dwords(const Target& target, const Instruction& instruction) {
  const unsigned mask = instruction.get(Field::Dmask);
  unsigned dwords =
      instruction.shape().is(Trait::ImageGather) ? 4 : std::max(std::popcount(mask), 1);
  if (instruction.get(Field::D16) != 0 && !target.has(Feature::UnpackedD16)) {
    dwords = (dwords + 1) / 2;
  }
  return dwords + instruction.get(Field::Tfe);
}

unsigned image_address_dwords(const Target& target, const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  if (shape.is(Trait::ImageRay)) {
    unsigned dwords = 0;
    for (const VgprRange& part : ray_parts(instruction)) dwords += part.dwords;
    return dwords;
  }
  if (!target.has(Feature::Gfx10)) {
    return leading_arguments(shape) + count_of(shape, {Trait::ImageGradients}) + 1;
  }
  const Dimension& dimension = kDimensions[instruction.get(Field::Dim)];
  unsigned coordinates = shape.is(Trait::ImageNoCoordinates) ? 0 : dimension.coordinates;
  coordinates += count_of(shape, {Trait::ImageLod});
  if (instruction.get(Field::A16) != 0) coordinates = (coordinates + 1) / 2;
  unsigned gradients = shape.is(Trait::ImageGradients) ? dimension.gradients : 0;
  if (shape.is(Trait::ImageG16)) gradients = align_up(gradients / 2, 2);
  return leading_arguments(shape) + gradients + coordinates;
}

ImageAddress read_image_address(const Target& target, const Instruction& instruction,
                                const Operand& operand) {
  const bool as_list = slots_in(operand) > 1 || instruction.get(Field::Nsa) != 0;
  ImageAddress address;
  for (const VgprRange& part : address_parts(target, instruction, operand, as_list)) {
    const size_t byte = byte_of_slot(instruction.shape(), operand, address.size());
    if (byte >= instruction.size) return {};
    address.add() = {instruction.bits.data()[byte], part.dwords};
  }
  return address;
}

bool write_image_address(const Target& target, const ImageAddress& address, const Operand& operand,
                         Instruction& instruction) {
  const Shape& shape = instruction.shape();
  const bool as_list = slots_in(operand) > 1 || address.size() > 1;
  const ImageAddress parts = address_parts(target, instruction, operand, as_list);
  if (address.size() != parts.size()) return false;
  for (size_t slot = 0; slot < address.size(); ++slot) {
    const unsigned given = address[slot].dwords;
    const unsigned needed = parts[slot].dwords;
    // Old sources round five to seven registers up to eight, since there were no such tuples.
    const bool is_rounded = given == 8 && needed > 4 && needed < 8 && !shape.is(Trait::ImageRay);
    const bool fits = target.has(Feature::Gfx10) ? given == needed || is_rounded
                                                 : fits_some_dimension(shape, needed, given);
    if (!fits) return false;
    const size_t byte = byte_of_slot(shape, operand, slot);
    instruction.bits.data()[byte] = address[slot].first;
    instruction.size = std::max<uint8_t>(instruction.size, align_up(byte + 1, 4));
  }
  if (const Operand* nsa = shape.find(Field::Nsa)) {
    nsa->bits.set(instruction.bits, (instruction.size - shape.size) / 4);
  }
  return true;
}

}  // namespace wavesmith
