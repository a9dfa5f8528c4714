#include "execute/memory/tensor.h"

#include <algorithm>

#include "execute/fault.h"
#include "execute/memory/atomics.h"

namespace wavesmith::execute {
namespace {

struct DescriptorField {
  unsigned first;
  unsigned width;
};

constexpr unsigned kGroup1 = 128;
constexpr unsigned kGroup2 = 384;
constexpr unsigned kGroup3 = 512;
constexpr size_t kAxes = 5;

constexpr DescriptorField kCount{0, 2};  // Zero switches the copy off.
constexpr DescriptorField kHasWideIndices{30, 1};
constexpr DescriptorField kGathers{31, 1};
constexpr DescriptorField kLdsAddress{32, 32};
constexpr DescriptorField kGlobalAddress{64, 57};
constexpr DescriptorField kElementSize{kGroup1 + 16, 2};
constexpr DescriptorField kArrives{kGroup1 + 18, 1};
constexpr DescriptorField kRepeats{kGroup1 + 19, 1};
constexpr DescriptorField kPads{kGroup1 + 20, 1};
constexpr DescriptorField kPadInterval{kGroup1 + 22, 3};
constexpr DescriptorField kPadAmount{kGroup1 + 25, 7};
constexpr DescriptorField kBarrierAddress{kGroup1 + 32, 16};

// For each axis, in elements. Along the first, elements lie side by side.
constexpr DescriptorField kTensorSize[kAxes] = {
    {kGroup1 + 48, 32}, {kGroup1 + 80, 32}, {kGroup2, 32}, {kGroup2 + 32, 32}, {kGroup3 + 48, 32}};
constexpr DescriptorField kTileSize[kAxes] = {{kGroup1 + 112, 16},
                                              {kGroup1 + 128, 16},
                                              {kGroup1 + 144, 16},
                                              {kGroup2 + 112, 16},
                                              {kGroup3 + 80, 16}};
constexpr DescriptorField kStride[kAxes] = {
    {}, {kGroup1 + 160, 48}, {kGroup1 + 208, 48}, {kGroup2 + 64, 48}, {kGroup3, 48}};

// A copy that repeats has these in place of the fourth axis.
constexpr size_t kAxesWhenRepeating = 3;
constexpr DescriptorField kLdsStep = kTensorSize[3];
constexpr DescriptorField kGlobalStep = kStride[3];
constexpr DescriptorField kRepetitions = kTileSize[3];

class TileCopy {
 public:
  TileCopy(Wave& wave, const TensorDescriptor& descriptor, bool is_load)
      : wave_(wave),
        words_(descriptor.words),
        lds_((*wave.memory)[AddressSpace::Lds]),
        is_load_(is_load),
        gathers_(get(kGathers) != 0),
        repeats_(!gathers_ && get(kRepeats) != 0),
        element_bytes_(1U << get(kElementSize)) {
    // A gather has two axes, and the size of the second is the number of its indices.
    const size_t most = gathers_ ? 2 : repeats_ ? kAxesWhenRepeating : kAxes;
    for (size_t axis = 0; axis < most; ++axis) {
      axes_[axis] = {get(kTensorSize[axis]), get(kTileSize[axis]),
                     axis == 0 ? 1 : get(kStride[axis])};
      if (gathers_ || axes_[axis].tile_size != 0) rank_ = axis + 1;
    }
  }

  void run() {
    if (get(kCount) == 0) return;
    if (get(kCount) != 1)
      raise(rule::kUnsupported, "this tensor descriptor's count field has a reserved value");
    const uint64_t passes = repeats_ ? get(kRepetitions) + 1 : 1;
    const uint64_t rows = count_rows(passes);
    for (uint64_t pass = 0; rows != 0 && pass < passes; ++pass) {
      const uint64_t start = pass * get(kGlobalStep);
      const Position origin = position_of(start);
      for (uint64_t row = 0; row < rows; ++row)
        copy_row(row, origin, start, pass * get(kLdsStep) + row * axes_[0].tile_size);
    }
    // The instruction limit must bound the time, so a copy counts as the loads that it replaces.
    wave_.instructions += passes * rows * axes_[0].tile_size / wave_.lanes;
    if (get(kArrives) != 0) arrive();
  }

 private:
  struct Axis {
    uint64_t tensor_size = 0;
    uint64_t tile_size = 0;
    uint64_t stride = 0;
  };
  using Position = std::array<uint64_t, kAxes>;

  uint64_t get(DescriptorField field) const {
    uint64_t value = 0;
    for (unsigned done = 0; done < field.width; done += 32 - (field.first + done) % 32) {
      const unsigned bit = field.first + done;
      value |= uint64_t{words_[bit / 32] >> bit % 32} << done;
    }
    return value & low_mask(field.width);
  }

  uint64_t count_rows(uint64_t passes) const {
    constexpr uint64_t kMaxElements = 1 << 20;  // Several times what LDS can hold.
    if (axes_[0].tile_size == 0) return 0;
    uint64_t rows = 1;
    for (size_t axis = 1; axis < rank_; ++axis) rows *= axes_[axis].tile_size;
    if (rows == 0 && !gathers_)
      raise(rule::kUnsupported, "this tile has size 0 along one of its inner axes");
    if (rows > kMaxElements / axes_[0].tile_size / passes)
      raise(rule::kUnsupported, "this tile has more than {} elements", kMaxElements);
    return rows;
  }

  /// Where in the tensor a repetition starts.
  Position position_of(uint64_t offset) const {
    Position position{};
    for (size_t axis = rank_; offset != 0 && axis-- > 0;) {
      if (axis != 0 && axes_[axis].stride < std::max<uint64_t>(axes_[axis - 1].stride, 1))
        raise(rule::kUnsupported, "a repeating copy is emulated only if its strides ascend");
      position[axis] = offset / axes_[axis].stride;
      offset %= axes_[axis].stride;
    }
    return position;
  }

  /// The indices fill the last two groups.
  uint64_t gathered_row(uint64_t number) const {
    const unsigned width = get(kHasWideIndices) != 0 ? 32 : 16;
    const auto first = static_cast<unsigned>(kGroup2 + number * width);
    if (first >= 32 * words_.size())
      raise(rule::kUnsupported, "this gather has more indices than its descriptor holds");
    return get({first, width});
  }

  /// Outside the tensor, a load gives zeros and a store does nothing. Elements move as the lanes
  /// of accesses.
  void copy_row(uint64_t row, const Position& origin, uint64_t in_tensor, uint64_t in_lds) {
    bool is_inside = true;
    for (size_t axis = 1; axis < rank_; ++axis) {
      const uint64_t index = gathers_ ? gathered_row(row) : row % axes_[axis].tile_size;
      row /= axes_[axis].tile_size;
      is_inside = is_inside && origin[axis] + index < axes_[axis].tensor_size;
      in_tensor += index * axes_[axis].stride;
    }
    const uint64_t start = get(kGlobalAddress) + in_tensor * element_bytes_;
    for (uint64_t first = 0; first < axes_[0].tile_size; first += kMaxLanes) {
      const LaneMask elements = low_mask(std::min<uint64_t>(axes_[0].tile_size - first, kMaxLanes));
      Access global(elements, element_bytes_);
      Access local(elements, element_bytes_);
      for (const unsigned lane : LanesOf(elements)) {
        const uint64_t index = first + lane;
        global.address[lane] = start + index * element_bytes_;
        if (!is_inside || origin[0] + index >= axes_[0].tensor_size) global.clip(lane, 0);
        local.address[lane] = lds_address(in_lds + index);
        if (lds_.find(local.address[lane], element_bytes_, false) == nullptr) local.clip(lane, 0);
      }
      std::array<Row, 2> data;
      load_rows(wave_, is_load_ ? global : local, data.data());
      store_rows(wave_, is_load_ ? local : global, data.data());
    }
  }

  /// Only a load leaves padding.
  uint64_t lds_address(uint64_t element) const {
    constexpr uint64_t kDword = sizeof(uint32_t);
    uint64_t offset = element * element_bytes_;
    if (is_load_ && get(kPads) != 0)
      offset += offset / (2 * kDword << get(kPadInterval)) * (get(kPadAmount) + 1) * kDword;
    return lds_.address + get(kLdsAddress) + offset;
  }

  void arrive() {
    Access access(1, sizeof(uint64_t));
    access.address[0] = lds_.address + get(kBarrierAddress) * access.bytes;
    Atomic{AtomicKind::Arrive, {Element::U64}}.apply(wave_, access, 1);
  }

  Wave& wave_;
  const decltype(TensorDescriptor::words)& words_;
  const Region& lds_;
  bool is_load_;
  bool gathers_;
  bool repeats_;
  unsigned element_bytes_;
  std::array<Axis, kAxes> axes_;
  size_t rank_ = 0;
};

}  // namespace

void copy_tile(Wave& wave, const TensorDescriptor& descriptor, bool is_load) {
  TileCopy(wave, descriptor, is_load).run();
}

}  // namespace wavesmith::execute
