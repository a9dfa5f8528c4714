#include "execute/launch/dispatch.h"

#include "execute/launch/arguments.h"
#include "execute/launch/hidden_arguments.h"
#include "execute/mode.h"
#include "isa/register_counts.h"
#include "program/preloading.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::execute {
namespace {

constexpr uint64_t kMaxGroupItems = 1024;

const program::Descriptor& descriptor_of(const program::Program& program,
                                         const program::Kernel& kernel) {
  if (!kernel.descriptor || program.format().os != object::Os::Hsa) {
    fail("cannot launch {}: only an HSA kernel with a descriptor can be run",
         printable(kernel.name));
  }
  return *kernel.descriptor;
}

}  // namespace

Dispatch::Dispatch(const program::Program& program, const program::Kernel& kernel,
                   const Launch& launch)
    : kernel_(kernel),
      descriptor_(descriptor_of(program, kernel)),
      launch_(launch),
      machine_{kernel.target, launch.host} {
  if (!kernel.entry)
    fail("cannot launch {}: its descriptor does not point at code", printable(kernel.name));
  check_grid();
  image_ = load_image(program, launch.limits.memory);
  describe_machine(program);
  entry_ = kLoadAddress + program.address_of(*kernel.entry) + second_entry_of(kernel);

  ArgumentSegment segment = place_arguments(kernel, descriptor_, launch, memory_);
  arguments_ = std::move(segment.bytes);
  requested_argument_bytes_ = segment.requested_bytes;
  allocate_lds(segment.lds_bytes);
  allocate_scratch();
  packet_ = dispatch_packet(launch, kLoadAddress + program.address_of(*kernel.descriptor_symbol),
                            segment.lds_bytes, lane_scratch_bytes_);
  const auto map = [&](AddressSpace::Index index, Bytes& bytes, uint64_t read_only) {
    memory_[index].bytes = bytes;
    memory_[index].read_only = read_only;
  };
  map(AddressSpace::CodeObject, image_.bytes, image_.read_only);
  map(AddressSpace::Arguments, arguments_, arguments_.size());
  map(AddressSpace::Dispatch, packet_, packet_.size());
}

void Dispatch::check_grid() const {
  const auto refuse = [&](const std::string& why) {
    fail("cannot launch {}: {}", printable(kernel_.name), why);
  };
  const uint64_t most_items =
      std::min(kMaxGroupItems, kernel_.metadata.max_workgroup_size.value_or(kMaxGroupItems));
  const auto& [x, y, z] = launch_.group_size;
  double groups = 1;
  for (size_t axis = 0; axis < launch_.groups.size(); ++axis) {
    const uint64_t items = uint64_t{launch_.groups[axis]} * launch_.group_size[axis];
    if (items == 0 || items > UINT32_MAX)
      refuse("each dimension of the grid must have from 1 to 2^32 - 1 work-items");
    const bool has_short_id = axis != 0 && machine_.has(Feature::ArchitectedSgprs);
    if (has_short_id && launch_.groups[axis] > 1 << 16)
      refuse("this processor has at most 65536 workgroups in y and in z");
    groups *= launch_.groups[axis];
  }
  if (groups > 0x1p63) refuse("the grid has more than 2^63 workgroups");
  if (std::max({x, y, z}) > kMaxGroupItems || group_items() > most_items) {
    refuse(strformat("its workgroups can have at most {} work-items", most_items));
  }
  const auto& required = kernel_.metadata.required_workgroup_size;
  if (required && (*required)[0] != 0 && *required != std::array<uint64_t, 3>{x, y, z}) {
    refuse(strformat("it requires workgroups of {},{},{}", (*required)[0], (*required)[1],
                     (*required)[2]));
  }
}

void Dispatch::describe_machine(const program::Program& program) {
  const program::Descriptor& stated = descriptor();
  // Halves of registers are in the bits of an instruction, whichever way its source was written.
  machine_.target.true16 = machine_.has(Feature::Gfx11);
  machine_.is_observed = launch_.checks || !launch_.observers.empty();
  const bool has_second_file = machine_.has(Feature::Agprs) && !stated.accum_offset;
  machine_.first_agpr = stated.accum_offset.value_or(stated.vgprs);
  machine_.vector_registers =
      (has_second_file ? 2 * stated.vgprs : stated.vgprs) + stated.shared_vgprs;
  for (const elf::Section& section : program.object().sections) {
    if (!program::is_code(section) || (section.flags & SHF_ALLOC) == 0) continue;
    machine_.code.push_back({kLoadAddress + section.address,
                             ByteView(image_.bytes).subspan(section.address, section.size)});
  }
}

void Dispatch::allocate_lds(uint64_t bytes) {
  const Processor& processor = *machine_.target.processor;
  if (bytes > processor.lds_bytes) {
    fail("cannot launch {}: it needs {} bytes of LDS, and {} has {}", printable(kernel_.name),
         bytes, processor.name(), processor.lds_bytes);
  }
  requested_lds_bytes_ = bytes;
  lds_bytes_ = std::min<uint64_t>(align_up(bytes, lds_granule(processor)), processor.lds_bytes);
}

void Dispatch::allocate_scratch() {
  constexpr uint64_t kMaxLaneBytes = 1 << 18;
  constexpr uint64_t kLaneGranule = 16;
  const uint64_t bytes =
      descriptor().scratch_bytes + (kernel_.uses_dynamic_stack() ? launch_.stack : 0);
  if (bytes > kMaxLaneBytes) {
    fail(
        "cannot launch {}: it needs {} bytes of scratch for each lane, and no processor has more "
        "than {}",
        printable(kernel_.name), bytes, kMaxLaneBytes);
  }
  requested_lane_scratch_bytes_ = bytes;
  lane_scratch_bytes_ = align_up(bytes, kLaneGranule);
}

uint32_t Dispatch::initial_mode() const {
  const program::FloatMode& floats = descriptor().float_mode;
  const auto field = [](BitField bits, auto value) {
    return bits.with(0, static_cast<unsigned>(value));
  };
  return field(mode::kRound32, floats.round_32) | field(mode::kRound16And64, floats.round_16_64) |
         field(mode::kDenormals32, floats.denormals_32) |
         field(mode::kDenormals16And64, floats.denormals_16_64) | field(mode::kIeee, floats.ieee) |
         field(mode::kDx10Clamp, floats.dx10_clamp) |
         field(mode::kFp16Saturates, floats.fp16_overflow);
}

uint64_t Dispatch::group_count() const {
  return uint64_t{launch_.groups[0]} * launch_.groups[1] * launch_.groups[2];
}

Extent Dispatch::group_id(uint64_t index) const {
  const auto& [x, y, z] = launch_.groups;
  return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
          static_cast<uint32_t>(index / x / y)};
}

unsigned Dispatch::group_items() const {
  return launch_.group_size[0] * launch_.group_size[1] * launch_.group_size[2];
}

}  // namespace wavesmith::execute
