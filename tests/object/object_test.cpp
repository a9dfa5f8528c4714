#include <gmock/gmock.h>

#include <random>

#include "object/descriptor.h"
#include "object/format.h"
#include "object/kernel_code.h"
#include "object/notes.h"
#include "object/registers.h"

namespace wavesmith::object {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Format, SpellsEachVersion) {
  const struct {
    const char* triple;
    unsigned version;
    const char* id;
    const char* text;
    uint32_t flags;
  } cases[] = {
      {"amdgcn-amd-amdhsa", 2, "gfx906", "amdgcn-amd-amdhsa--gfx907", 0x32f},
      {"amdgcn-amd-amdhsa", 2, "gfx906:xnack-", "amdgcn-amd-amdhsa--gfx906", 0x22f},
      {"amdgcn-amd-amdhsa", 3, "gfx906", "amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc", 0x32f},
      {"amdgcn--amdhsa", 4, "gfx906", "amdgcn-unknown-amdhsa--gfx906", 0x52f},
      {"amdgcn-amdhsa", 5, "gfx906:sramecc+:xnack-",
       "amdgcn-unknown-amdhsa--gfx906:sramecc+:xnack-", 0xe2f},
      {"amdgcn-amd-amdhsa", 6, "gfx11-generic", "amdgcn-amd-amdhsa--gfx11-generic", 0x1000054},
      {"amdgcn-amd-amdpal", 6, "gfx906", "amdgcn-amd-amdpal--gfx906", 0x32f},
      {"amdgcn-mesa-mesa3d", 6, "gfx1030", "amdgcn-mesa-mesa3d--gfx1030", 0x36},
      {"amdgcn", 6, "fiji", "amdgcn----gfx803", 0x2a},
  };
  for (const auto& [triple, version, id, text, flags] : cases) {
    Format format = Format::from_triple(triple);
    format.set_version(version);
    elf::Object file;
    set_header(file, format, Target::from_id(id));
    EXPECT_EQ(target_string(format, Target::from_id(id)), text);
    EXPECT_EQ(file.flags, flags) << text;
    for (const Identity& read : {identify(file), parse_target_string(text, version)}) {
      EXPECT_EQ(read.format.os, format.os);
      EXPECT_EQ(read.format.version, version);
      EXPECT_EQ(elf_flags(read.format, read.target), flags) << text;
    }
  }
}

TEST(Format, RefusesWhatItDoesNotKnow) {
  EXPECT_THAT([] { Format::from_triple("amdgcn-amd-amdhas"); },
              ThrowsMessage<Error>(HasSubstr("did you mean 'amdhsa'")));
  EXPECT_THROW(Format::from_triple("x86_64-linux-gnu"), Error);
  EXPECT_THROW(parse_target_string("gfx906"), Error);
  EXPECT_THROW(identify(64, 9, 0x2f), Error);
}

TEST(Format, FindsTheProcessorOfAnEarlyFileInItsNote) {
  const Bytes note = elf::encode_note({"AMD", kIsaVersionNote.type, IsaNote{9, 0, 1}.encode()});
  elf::Object file{.os_abi = 64};
  file.sections.push_back({.name = ".note", .type = SHT_NOTE, .data = note});
  EXPECT_EQ(identify(file).target.id(), "gfx900:xnack+");
}

TEST(Registers, CountsTheSpecialPairs) {
  EXPECT_EQ(extra_sgprs(processor_named("gfx700"), true, true, false), 4);
  EXPECT_EQ(extra_sgprs(processor_named("gfx900"), false, false, true), 4);
  EXPECT_EQ(extra_sgprs(processor_named("gfx942"), false, false, false), 6);
  EXPECT_EQ(extra_sgprs(processor_named("gfx1030"), true, true, true), 2);
  EXPECT_EQ(total_vgprs(processor_named("gfx908"), 3, 5), 5);
  EXPECT_EQ(total_vgprs(processor_named("gfx90a"), 3, 5), 11);
}

TEST(Registers, SaysWhatLimitsOccupancy) {
  EXPECT_EQ(wavesmith::occupancy({10, 4, 256, 5, 10, 90, 0}), 5);
  EXPECT_EQ(wavesmith::occupancy({16, 24, 1536, 10, 16, 40, 97}), 12);
  const auto expect = [](const char* id, KernelResources resources, unsigned waves, Limit limit) {
    const Occupancy result = occupancy(Target::from_id(id), resources);
    EXPECT_EQ(result.waves, waves) << id;
    EXPECT_EQ(result.limit, limit) << id;
  };
  expect("gfx900", {10, 10}, 10, Limit::Hardware);
  expect("gfx900", {101, 10}, 7, Limit::Sgprs);
  expect("gfx1100", {101, 97}, 12, Limit::Vgprs);
  expect("gfx942", {10, 10, 32768, 256}, 2, Limit::Lds);
}

KernelDescriptor smallest(const char* id) {
  KernelDescriptor descriptor(Target::from_id(id), kNewestVersion);
  descriptor.set(Field::NextFreeVgpr, 5);
  descriptor.set(Field::NextFreeSgpr, 9);
  return descriptor;
}

TEST(Descriptor, HasLlvmsDefaults) {
  const auto rsrc1 = [](const char* id) { return load<uint32_t>(&smallest(id).encode()[48]); };
  EXPECT_EQ(rsrc1("gfx900"), 0x00ac0041);
  EXPECT_EQ(rsrc1("gfx802"), 0x00ac02c1);
  EXPECT_EQ(rsrc1("gfx1100"), 0xe0ac0000);
  EXPECT_EQ(rsrc1("gfx1250"), 0xc00c0000);
}

TEST(Descriptor, AllocatesTheRegistersOfPreloadedArguments) {
  KernelDescriptor descriptor = smallest("gfx942");
  descriptor.set(Field::AccumOffset, 4);
  descriptor.set(Field::UserSgprCount, 15);
  EXPECT_EQ(load<uint32_t>(&descriptor.encode()[48]), 0x00ac0040);
  descriptor.set(Field::KernargPreloadLength, 2);
  EXPECT_EQ(load<uint32_t>(&descriptor.encode()[48]), 0x00ac0080);
}

TEST(Descriptor, CountsNamedBarriersInBlocks) {
  KernelDescriptor descriptor = smallest("gfx1250");
  descriptor.set(Field::NamedBarrierCount, 3);
  EXPECT_EQ(load<uint32_t>(&descriptor.encode()[44]), 3 << 14);
}

TEST(Descriptor, NamesTheFieldThatIsWrong) {
  const auto expect = [](const char* id, Field field, int64_t value, const char* message) {
    KernelDescriptor descriptor = smallest(id);
    descriptor.set(field, value);
    EXPECT_THAT([&] { descriptor.encode(); }, ThrowsMessage<FieldError>(HasSubstr(message)));
  };
  expect("gfx900", Field::NextFreeVgpr, 257, "next_free_vgpr must be from 0 to 256, not 257");
  expect("gfx900", Field::TgSplit, 1, "tg_split does not exist on gfx900");
  expect("gfx700", Field::NextFreeSgpr, 101, "come to 105");
  expect("gfx90a", Field::KernargSize, 8, "accum_offset is missing");
  expect("gfx90a", Field::AccumOffset, 12, "past the kernel's 5 VGPRs");
  expect("gfx900:xnack-", Field::ReserveXnackMask, 1, "must be 0");
}

TEST(Descriptor, DecodesToDirectivesThatGiveTheSameBytes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const Processor& processor : processors()) {
    const Target target(processor);
    KernelDescriptor descriptor(target, kNewestVersion);
    descriptor.set(Field::NextFreeVgpr, 5);
    descriptor.set(Field::NextFreeSgpr, 9);
    if (has_field(processor, Field::AccumOffset)) descriptor.set(Field::AccumOffset, 4);
    for (int step = 0; step < 200; ++step) {
      KernelDescriptor changed = descriptor;
      const auto field = step % 4 == 0 ? Field::NextFreeSgpr : Field(random() % kFieldCount);
      changed.set(field, static_cast<int64_t>(random() % (step % 2 == 0 ? 110 : 2)));
      DescriptorBytes bytes;
      try {
        bytes = changed.encode();
      } catch (const FieldError&) {
        continue;
      }
      if (changed.get(Field::WavefrontSize32) != 0 && changed.get(Field::SharedVgprCount) != 0) {
        continue;
      }
      descriptor = changed;
      ASSERT_TRUE(KernelDescriptor::decode(bytes, target, 6).reproduces(bytes)) << processor.name();
      bytes[12] = 1;
      ASSERT_FALSE(KernelDescriptor::decode(bytes, target, 6).reproduces(bytes));
    }
  }
}

TEST(KernelCode, SetsFieldsByEitherName) {
  const Format format{.version = 2};
  const Target target = Target::from_id("gfx900");
  KernelCode code(format, target);
  EXPECT_TRUE(code.set(*find_kernel_code_field("compute_pgm_rsrc2_user_sgpr"), 6));
  EXPECT_EQ(code.bytes()[52], 12);
  EXPECT_FALSE(code.set(*find_kernel_code_field("user_sgpr_count"), 33));
  EXPECT_EQ(code.get("user_sgpr_count"), 1);
  EXPECT_EQ(code.get("call_convention"), -1);
  EXPECT_TRUE(code.is_printable(format, target));

  KernelCodeBytes reserved = code.bytes();
  reserved.back() = 1;
  EXPECT_FALSE(KernelCode(reserved).is_printable(format, target));
}

}  // namespace
}  // namespace wavesmith::object
