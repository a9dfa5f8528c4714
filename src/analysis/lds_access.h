// How one instruction uses LDS.
#pragma once

#include "analysis/values/lane_values.h"

namespace wavesmith::analysis {

enum class LdsUse : uint8_t { None, Read, Write, Update, CopyIn, CopyOut };

/// Flat accesses count as None.
LdsUse lds_use_of(const DecodedInstruction& step);

constexpr bool writes_lds(LdsUse use) {
  return use == LdsUse::Write || use == LdsUse::Update || use == LdsUse::CopyIn;
}

constexpr bool is_copy(LdsUse use) { return use == LdsUse::CopyIn || use == LdsUse::CopyOut; }

/// The bytes that a lane accesses, relative to its address.
struct LdsLayout {
  /// Nothing if the address is not in one register, as with tensor instructions.
  static std::optional<LdsLayout> of(const Function& function, const DecodedInstruction& step);

  Register address = reg::kM0;  ///< With m0, the lanes' data is contiguous from that address.
  unsigned bytes = 0;
  std::array<uint32_t, 2> offsets{};
};

struct ByteRange {
  static constexpr ByteRange none() { return {UINT32_MAX, 0}; }
  static constexpr ByteRange all() { return {0, UINT32_MAX}; }

  bool meets(const ByteRange& other) const { return first < other.end && other.first < end; }
  void include(const ByteRange& other) {
    *this = {std::min(first, other.first), std::max(end, other.end)};
  }
  auto operator<=>(const ByteRange&) const = default;

  uint32_t first;
  uint32_t end;
};

/// The LDS bytes that one wave accesses with one instruction. Empty by default.
class LdsFootprint {
 public:
  LdsFootprint() = default;
  LdsFootprint(const Target& target, const std::optional<LdsLayout>& layout,
               const LaneValues& values);

  /// If false, it may access any bytes.
  bool is_known() const { return is_known_; }

  /// If false, exec is unknown and all lanes are assumed active.
  bool has_exact_lanes() const { return has_exact_lanes_; }

  const ByteRange& bounds() const { return bounds_; }

  /// True if they share a byte. Both must be known.
  bool meets(LdsFootprint& other);

 private:
  template <typename Visit>
  void for_each_range(Visit visit) const;
  const std::vector<ByteRange>& ranges();

  LdsLayout layout_;
  SharedRow addresses_;
  uint32_t m0_ = 0;
  uint32_t reach_ = 0;
  uint64_t lanes_ = 0;
  bool is_known_ = true;
  bool has_exact_lanes_ = true;
  ByteRange bounds_ = ByteRange::none();
  std::vector<ByteRange> ranges_;  ///< Sorted and disjoint. Computed on demand.
};

}  // namespace wavesmith::analysis
