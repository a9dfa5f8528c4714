// The table of descriptor fields, and the rules that tie fields to each other.
#include "object/descriptor.h"

#include <algorithm>

#include "object/registers.h"
#include "object/sgpr_init_bug.h"
#include "support/bits.h"
#include "support/text_writer.h"

namespace wavesmith::object {
namespace {

/// The 32-bit words of the descriptor, by their offset. A field in `Nowhere` only feeds another.
enum Word : uint8_t {
  GroupSize = 0,
  PrivateSize = 4,
  ArgumentSize = 8,
  Rsrc3 = 44,
  Rsrc1 = 48,
  Rsrc2 = 52,
  Properties = 56,
  Nowhere = kDescriptorSize,
};

constexpr int8_t kRequired = -1;

struct Row {
  std::string_view name;
  Word word;
  BitField bits;
  int8_t initial = 0;  ///< Those that follow the target's modes are in KernelDescriptor::get.
  Feature with = Feature::Gfx6;
  std::optional<Feature> without;
  uint8_t user_sgprs = 0;  ///< How many each unit of its value fills.
};

using enum Feature;
constexpr Feature kFlat = ArchitectedFlatScratch;

// In the order of Field.
// clang-format off
constexpr Row kRows[] = {
  // name                                          word          bits   initial  with  without  user SGPRs
  {"group_segment_fixed_size",                     GroupSize,    {0, 32}},
  {"private_segment_fixed_size",                   PrivateSize,  {0, 32}},
  {"kernarg_size",                                 ArgumentSize, {0, 32}},
  {"user_sgpr_count",                              Rsrc2,        {1, 5}},
  {"user_sgpr_private_segment_buffer",             Properties,   {0, 1},  0, Gfx6, kFlat, 4},
  {"user_sgpr_dispatch_ptr",                       Properties,   {1, 1},  0, Gfx6, {}, 2},
  {"user_sgpr_queue_ptr",                          Properties,   {2, 1},  0, Gfx6, {}, 2},
  {"user_sgpr_kernarg_segment_ptr",                Properties,   {3, 1},  0, Gfx6, {}, 2},
  {"user_sgpr_dispatch_id",                        Properties,   {4, 1},  0, Gfx6, {}, 2},
  {"user_sgpr_flat_scratch_init",                  Properties,   {5, 1},  0, Gfx6, kFlat, 2},
  {"user_sgpr_kernarg_preload_length",             Properties,   {16, 7}, 0, KernargPreload, {}, 1},
  {"user_sgpr_kernarg_preload_offset",             Properties,   {23, 9}, 0, KernargPreload},
  {"user_sgpr_private_segment_size",               Properties,   {6, 1},  0, Gfx6, {}, 1},
  {"wavefront_size32",                             Properties,   {10, 1}, 0, Gfx10},
  {"uses_dynamic_stack",                           Properties,   {11, 1}},
  {"system_sgpr_private_segment_wavefront_offset", Rsrc2,        {0, 1},  0, Gfx6, kFlat},
  {"enable_private_segment",                       Rsrc2,        {0, 1},  0, kFlat},
  {"system_sgpr_workgroup_id_x",                   Rsrc2,        {7, 1},  1},
  {"system_sgpr_workgroup_id_y",                   Rsrc2,        {8, 1}},
  {"system_sgpr_workgroup_id_z",                   Rsrc2,        {9, 1}},
  {"system_sgpr_workgroup_info",                   Rsrc2,        {10, 1}},
  {"system_vgpr_workitem_id",                      Rsrc2,        {11, 2}},
  {"next_free_vgpr",                               Rsrc1,        {0, 6},  kRequired},
  {"next_free_sgpr",                               Rsrc1,        {6, 4},  kRequired},
  {"accum_offset",                                 Rsrc3,        {0, 6},  kRequired, Gfx90a},
  {"named_barrier_count",                          Rsrc3,        {14, 3}, 0, Gfx12_5},
  {"reserve_vcc",                                  Nowhere,      {0, 1},  1},
  {"reserve_flat_scratch",                         Nowhere,      {0, 1},  1, Gfx7, kFlat},
  {"reserve_xnack_mask",                           Nowhere,      {0, 1},  0, Gfx8},
  {"float_round_mode_32",                          Rsrc1,        {12, 2}},
  {"float_round_mode_16_64",                       Rsrc1,        {14, 2}},
  {"float_denorm_mode_32",                         Rsrc1,        {16, 2}},
  {"float_denorm_mode_16_64",                      Rsrc1,        {18, 2}, 3},
  {"dx10_clamp",                                   Rsrc1,        {21, 1}, 1, Gfx6, Gfx12},
  {"ieee_mode",                                    Rsrc1,        {23, 1}, 1, Gfx6, Gfx12},
  {"fp16_overflow",                                Rsrc1,        {26, 1}, 0, Gfx9},
  {"tg_split",                                     Rsrc3,        {16, 1}, 0, Gfx90a},
  {"workgroup_processor_mode",                     Rsrc1,        {29, 1}, 0, WgpMode},
  {"memory_ordered",                               Rsrc1,        {30, 1}, 1, Gfx10},
  {"forward_progress",                             Rsrc1,        {31, 1}, 1, Gfx10},
  {"shared_vgpr_count",                            Rsrc3,        {0, 4},  0, Gfx10, Gfx12},
  {"inst_pref_size",                               Rsrc3,        {4, 6},  0, Gfx11},
  {"round_robin_scheduling",                       Rsrc1,        {21, 1}, 0, Gfx12},
  {"exception_fp_ieee_invalid_op",                 Rsrc2,        {24, 1}},
  {"exception_fp_denorm_src",                      Rsrc2,        {25, 1}},
  {"exception_fp_ieee_div_zero",                   Rsrc2,        {26, 1}},
  {"exception_fp_ieee_overflow",                   Rsrc2,        {27, 1}},
  {"exception_fp_ieee_underflow",                  Rsrc2,        {28, 1}},
  {"exception_fp_ieee_inexact",                    Rsrc2,        {29, 1}},
  {"exception_int_div_zero",                       Rsrc2,        {30, 1}},
};
// clang-format on
static_assert(std::size(kRows) == kFieldCount);

/// Fields that later processors made wider.
constexpr struct {
  Field field;
  Feature from;
  uint8_t width;
} kWidened[] = {{Field::UserSgprCount, Gfx12_5, 6}, {Field::InstPrefSize, Gfx12, 8}};

constexpr auto kFields = [] {
  std::array<Field, kFieldCount> fields{};
  for (size_t i = 0; i < kFieldCount; ++i) fields[i] = static_cast<Field>(i);
  return fields;
}();

constexpr size_t kNameSlots = 256;

/// The length and two letters tell nearly all the names apart.
constexpr size_t first_slot(std::string_view name) {
  return (name.size() * 29 + name[name.size() / 2] * size_t{7} + name.back()) % kNameSlots;
}

/// On a collision, a field is in the next free slot.
constexpr auto kFieldsByName = [] {
  std::array<std::optional<Field>, kNameSlots> slots{};
  for (size_t i = 0; i < kFieldCount; ++i) {
    size_t slot = first_slot(kRows[i].name);
    while (slots[slot]) slot = (slot + 1) % kNameSlots;
    slots[slot] = kFields[i];
  }
  return slots;
}();

constexpr int64_t kSgprGranule = 8;
constexpr int64_t kAccumGranule = 4;

const Row& row(Field field) { return kRows[static_cast<size_t>(field)]; }

BitField bits_of(const Processor& processor, Field field) {
  for (const auto& wider : kWidened) {
    if (wider.field == field && processor.has(wider.from))
      return {row(field).bits.low, wider.width};
  }
  return row(field).bits;
}

/// The blocks that hold a count, less one: even a kernel that needs none gets a block.
int64_t extra_blocks(int64_t count, int64_t granule) {
  return (std::max<int64_t>(count, 1) - 1) / granule;
}

template <typename... Args>
[[noreturn]] void refuse(Field field, fmt::format_string<Args...> pattern,
                         const Args&... arguments) {
  throw FieldError(field, strformat("{}{} {}", kFieldPrefix, row(field).name,
                                    strformat<Args...>(pattern, arguments...)));
}

}  // namespace

std::string_view field_name(Field field) { return row(field).name; }

std::optional<Field> find_field(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (size_t slot = first_slot(name);; slot = (slot + 1) % kNameSlots) {
    const std::optional<Field> field = kFieldsByName[slot];
    if (!field || row(*field).name == name) return field;
  }
}

bool has_field(const Processor& processor, Field field) {
  const Row& facts = row(field);
  return processor.has(facts.with) && !(facts.without && processor.has(*facts.without));
}

void KernelDescriptor::set(Field field, int64_t value) {
  values_[static_cast<size_t>(field)] = value;
  stated_[static_cast<size_t>(field)] = true;
}

int64_t KernelDescriptor::get(Field field) const {
  if (is_stated(field)) return values_[static_cast<size_t>(field)];
  if (!has_field(*target_.processor, field)) return 0;
  switch (field) {
    case Field::UserSgprCount: return implied_user_sgprs();
    case Field::WavefrontSize32: return target_.wave32;
    case Field::WorkgroupProcessorMode: return !target_.cu_mode;
    case Field::TgSplit: return target_.tg_split;
    case Field::ReserveXnackMask:
      return target_.xnack == Setting::On || target_.xnack == Setting::Any;
    case Field::ForwardProgress: return version_ > 3;  // v3 was gone before it became the default
    default: return std::max<int64_t>(row(field).initial, 0);
  }
}

int64_t KernelDescriptor::implied_user_sgprs() const {
  uint64_t count = 0;
#pragma GCC unroll kFieldCount
  for (size_t i = 0; i < kFieldCount; ++i) {
    count += kRows[i].user_sgprs * static_cast<uint64_t>(values_[i]);
  }
  return static_cast<int64_t>(count);
}

int64_t KernelDescriptor::reserved_sgprs() const {
  // gfx6 cannot turn the reservation off.
  const bool flat_scratch = !target_.has(Gfx7) || get(Field::ReserveFlatScratch) != 0;
  return extra_sgprs(*target_.processor, get(Field::ReserveVcc) != 0, flat_scratch,
                     get(Field::ReserveXnackMask) != 0);
}

int64_t KernelDescriptor::total_sgprs() const {
  // Preloaded arguments need their registers even if the code never names them.
  const int64_t preloaded = get(Field::KernargPreloadLength) != 0 ? get(Field::UserSgprCount) : 0;
  const int64_t numbered = std::max(get(Field::NextFreeSgpr), preloaded);
  return std::min<int64_t>(numbered, INT32_MAX) + reserved_sgprs();
}

unsigned KernelDescriptor::vgpr_granule() const {
  return vgpr_encoding_granule(*target_.processor, get(Field::WavefrontSize32) != 0);
}

int64_t KernelDescriptor::to_bits(Field field) const {
  const int64_t value = get(field);
  switch (field) {
    case Field::NextFreeVgpr: return extra_blocks(value, vgpr_granule());
    case Field::NextFreeSgpr:
      if (target_.has(Gfx10)) return 0;  // every wave has them all
      return extra_blocks(target_.has(SgprInitBug) ? kSgprsWithInitBug : total_sgprs(),
                          kSgprGranule);
    case Field::AccumOffset: return extra_blocks(value, kAccumGranule);
    default: return value;
  }
}

void KernelDescriptor::check_complete() const {
#pragma GCC unroll kFieldCount
  for (const Field field : kFields) {
    if (row(field).initial == kRequired && !is_stated(field) &&
        has_field(*target_.processor, field)) {
      refuse(field, "is missing: it has no default");
    }
  }
}

void KernelDescriptor::check_range(Field field) const {
  auto most = static_cast<int64_t>(bits_of(*target_.processor, field).max());
  switch (field) {
    case Field::NextFreeVgpr: most = (most + 1) * vgpr_granule(); break;
    case Field::NextFreeSgpr:
      most = target_.has(Gfx10) ? INT32_MAX : target_.processor->sgprs;
      break;
    case Field::AccumOffset: most = (most + 1) * kAccumGranule; break;
    case Field::KernargPreloadLength: most = target_.has(Gfx12_5) ? 32 : 16; break;
    default: break;
  }
  const int64_t value = get(field);
  if (value < 0 || value > most) refuse(field, "must be from 0 to {}, not {}", most, value);
}

void KernelDescriptor::check_sgprs() const {
  if (!target_.has(Gfx8) || target_.has(SgprInitBug)) {
    const int64_t most = target_.has(SgprInitBug) ? kSgprsWithInitBug : target_.processor->sgprs;
    if (total_sgprs() > most) {
      refuse(Field::NextFreeSgpr, "and the reserved SGPRs come to {}, but {} has {}", total_sgprs(),
             target_.processor->name(), most);
    }
  }
  const KernelDescriptor defaults(target_, version_);
  if (get(Field::ReserveXnackMask) != defaults.get(Field::ReserveXnackMask)) {
    refuse(Field::ReserveXnackMask, "must be {} for the target {}",
           defaults.get(Field::ReserveXnackMask), target_.id());
  }
  if (get(Field::UserSgprCount) < implied_user_sgprs()) {
    refuse(Field::UserSgprCount, "is {}, but the enabled inputs fill {}", get(Field::UserSgprCount),
           implied_user_sgprs());
  }
  check_range(Field::UserSgprCount);
  const int64_t preload_end =
      4 * (get(Field::KernargPreloadOffset) + get(Field::KernargPreloadLength));
  const int64_t size = get(Field::KernargSize);
  if (get(Field::KernargPreloadLength) != 0 && size != 0 && preload_end > size) {
    refuse(Field::KernargPreloadLength, "reaches byte {} of arguments that take {}", preload_end,
           size);
  }
}

void KernelDescriptor::check_vgprs() const {
  if (has_field(*target_.processor, Field::AccumOffset)) {
    const int64_t offset = get(Field::AccumOffset);
    if (offset == 0 || offset % kAccumGranule != 0) {
      refuse(Field::AccumOffset, "must be a multiple of 4 from 4 to 256, not {}", offset);
    }
    if (extra_blocks(offset, kAccumGranule) >
        extra_blocks(get(Field::NextFreeVgpr), kAccumGranule)) {
      refuse(Field::AccumOffset, "is {}, past the kernel's {} VGPRs", offset,
             get(Field::NextFreeVgpr));
    }
  }
  if (const int64_t shared = get(Field::SharedVgprCount); shared != 0) {
    if (is_stated(Field::WavefrontSize32) && get(Field::WavefrontSize32) != 0) {
      refuse(Field::SharedVgprCount, "must be 0 in wave32");
    }
    if (2 * shared + to_bits(Field::NextFreeVgpr) >
        static_cast<int64_t>(row(Field::NextFreeVgpr).bits.max())) {
      refuse(Field::SharedVgprCount, "leaves no room for the kernel's own {} VGPRs",
             get(Field::NextFreeVgpr));
    }
  }
}

DescriptorBytes KernelDescriptor::encode() const {
  check_complete();
  for (const Field field : kFields) {
    if (!is_stated(field)) continue;
    if (!has_field(*target_.processor, field)) {
      refuse(field, "does not exist on {}", target_.processor->name());
    }
    check_range(field);
  }
  check_sgprs();
  check_vgprs();
  return encode_unchecked();
}

/// Unrolled and inlined, each field folds to a few instructions.
[[gnu::flatten]] DescriptorBytes KernelDescriptor::encode_unchecked() const {
  DescriptorBytes bytes{};
#pragma GCC unroll kFieldCount
  for (const Field field : kFields) {
    if (row(field).word == Nowhere || !has_field(*target_.processor, field)) continue;
    uint8_t* const word = &bytes[row(field).word];
    const BitField bits = bits_of(*target_.processor, field);
    store(word, static_cast<uint32_t>(bits.with(load<uint32_t>(word), to_bits(field))));
  }
  return bytes;
}

KernelDescriptor KernelDescriptor::decode(const DescriptorBytes& bytes, const Target& target,
                                          unsigned version) {
  KernelDescriptor result(target, version);
  for (const Field field : kFields) {
    if (row(field).word == Nowhere || !has_field(*target.processor, field)) continue;
    const auto word = load<uint32_t>(&bytes[row(field).word]);
    const auto bits = static_cast<int64_t>(bits_of(*target.processor, field).get(word));
    switch (field) {
      case Field::NextFreeVgpr: result.set(field, (bits + 1) * result.vgpr_granule()); break;
      case Field::NextFreeSgpr: result.decode_sgprs(bits); break;
      case Field::AccumOffset: result.set(field, (bits + 1) * kAccumGranule); break;
      default: result.set(field, bits);
    }
  }
  return result;
}

/// The descriptor holds only the sum of numbered and reserved SGPRs. FLAT_SCRATCH counts as
/// reserved if the kernel asks for its initial value, or if the sum cannot be reached without it.
void KernelDescriptor::decode_sgprs(int64_t blocks) {
  const int64_t most = target_.processor->sgprs;
  const auto fill_blocks = [&] {
    set(Field::NextFreeSgpr, std::min((blocks + 1) * kSgprGranule - reserved_sgprs(), most));
  };
  if (target_.has(Gfx10)) return set(Field::NextFreeSgpr, most);
  if (has_field(*target_.processor, Field::ReserveFlatScratch)) {
    set(Field::ReserveFlatScratch, get(Field::FlatScratchInit));
    fill_blocks();
    if (to_bits(Field::NextFreeSgpr) == blocks) return;
    set(Field::ReserveFlatScratch, 1);
  }
  fill_blocks();
}

bool KernelDescriptor::reproduces(const DescriptorBytes& bytes) const {
  try {
    DescriptorBytes encoded = encode();
    store(&encoded[kEntryOffsetPosition], load<int64_t>(&bytes[kEntryOffsetPosition]));
    return encoded == bytes;
  } catch (const FieldError&) {
    return false;
  }
}

std::vector<Field> KernelDescriptor::printed_fields() const {
  std::vector<Field> fields;
  for (const Field field : kFields) {
    if (!has_field(*target_.processor, field)) continue;
    if (field == Field::ReserveXnackMask &&
        (target_.xnack == Setting::Unsupported || version_ >= 6))
      continue;
    if (field == Field::UsesDynamicStack && version_ < 5 && get(field) == 0) continue;
    fields.push_back(field);
  }
  return fields;
}

void KernelDescriptor::print(std::string& out, std::string_view indent) const {
  constexpr size_t kLongestLine = 80;  // Without its indent.
  const size_t start = out.size();
  out.resize(start + kFieldCount * (indent.size() + kLongestLine) + TextWriter::kSlack);
  TextWriter lines(&out[start]);
  for (const Field field : printed_fields()) {
    lines.put(indent);
    lines.put(kFieldPrefix);
    lines.put(row(field).name);
    lines.put(' ');
    lines.put_decimal(get(field));
    lines.put('\n');
  }
  out.resize(lines.end() - out.data());
}

}  // namespace wavesmith::object
