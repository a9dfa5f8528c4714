// The 64-byte kernel descriptor of code object v3 and later, and the .amdhsa_ directives that
// state it. One table of fields drives parsing, checking, encoding, decoding and printing.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>

#include "object/format.h"
#include "support/error.h"

namespace wavesmith::object {

inline constexpr size_t kDescriptorSize = 64;

/// Where the signed 64-bit distance from the descriptor to the kernel's code is kept.
inline constexpr size_t kEntryOffsetPosition = 16;

inline constexpr std::string_view kDescriptorSuffix = ".kd";
inline constexpr std::string_view kFieldPrefix = ".amdhsa_";

using DescriptorBytes = std::array<uint8_t, kDescriptorSize>;

/// One for each directive, in the order in which they are printed.
enum class Field : uint8_t {
  GroupSegmentFixedSize,
  PrivateSegmentFixedSize,
  KernargSize,
  UserSgprCount,
  PrivateSegmentBuffer,
  DispatchPtr,
  QueuePtr,
  KernargSegmentPtr,
  DispatchId,
  FlatScratchInit,
  KernargPreloadLength,
  KernargPreloadOffset,
  PrivateSegmentSize,
  WavefrontSize32,
  UsesDynamicStack,
  PrivateSegmentWavefrontOffset,
  EnablePrivateSegment,
  WorkgroupIdX,
  WorkgroupIdY,
  WorkgroupIdZ,
  WorkgroupInfo,
  WorkitemId,
  NextFreeVgpr,
  NextFreeSgpr,
  AccumOffset,
  NamedBarrierCount,
  ReserveVcc,
  ReserveFlatScratch,
  ReserveXnackMask,
  FloatRoundMode32,
  FloatRoundMode1664,
  FloatDenormMode32,
  FloatDenormMode1664,
  Dx10Clamp,
  IeeeMode,
  Fp16Overflow,
  TgSplit,
  WorkgroupProcessorMode,
  MemoryOrdered,
  ForwardProgress,
  SharedVgprCount,
  InstPrefSize,
  RoundRobinScheduling,
  ExceptionInvalidOp,
  ExceptionDenormSource,
  ExceptionDivZero,
  ExceptionOverflow,
  ExceptionUnderflow,
  ExceptionInexact,
  ExceptionIntDivZero,
};

inline constexpr size_t kFieldCount = static_cast<size_t>(Field::ExceptionIntDivZero) + 1;

/// The directive without kFieldPrefix.
std::string_view field_name(Field field);

/// By field_name.
std::optional<Field> find_field(std::string_view name);

bool has_field(const Processor& processor, Field field);

/// A value that its field cannot take, or that is at odds with another.
class FieldError : public Error {
 public:
  FieldError(Field field, const std::string& message) : Error(message), field_(field) {}
  Field field() const { return field_; }

 private:
  Field field_;
};

/// The values of one .amdhsa_kernel block.
class KernelDescriptor {
 public:
  /// With nothing stated.
  KernelDescriptor(const Target& target, unsigned version) : target_(target), version_(version) {}

  /// States every field. Register counts come back rounded up to what is allocated. Bits that no
  /// directive can set are lost, and a corrupt descriptor may not encode: see `reproduces`.
  static KernelDescriptor decode(const DescriptorBytes& bytes, const Target& target,
                                 unsigned version);

  void set(Field field, int64_t value);
  bool is_stated(Field field) const { return stated_[static_cast<size_t>(field)]; }

  /// What was stated, or else the default. Zero for a field that the processor lacks.
  int64_t get(Field field) const;

  /// Throws FieldError if a field with no default was not stated.
  void check_complete() const;

  /// Throws FieldError if the value does not fit its field.
  void check_range(Field field) const;

  /// Checks everything. The entry offset is left zero. Throws FieldError.
  DescriptorBytes encode() const;

  /// Checks nothing: each field keeps the bits that fit.
  DescriptorBytes encode_unchecked() const;

  /// True if encode() gives these bytes, the entry offset aside.
  bool reproduces(const DescriptorBytes& bytes) const;

  /// The fields of a block that is written out in full.
  std::vector<Field> printed_fields() const;

  /// A line for each printed field, without the first and last lines of the block.
  void print(std::string& out, std::string_view indent) const;

  /// The user SGPRs that the enabled inputs and the preloaded arguments fill.
  int64_t implied_user_sgprs() const;

  /// The numbered SGPRs and the reserved ones above them.
  int64_t total_sgprs() const;

 private:
  int64_t reserved_sgprs() const;
  unsigned vgpr_granule() const;
  int64_t to_bits(Field field) const;
  void decode_sgprs(int64_t blocks);
  void check_sgprs() const;
  void check_vgprs() const;

  Target target_;
  unsigned version_;
  std::array<int64_t, kFieldCount> values_{};
  std::bitset<kFieldCount> stated_;
};

}  // namespace wavesmith::object
