#include "execute/launch/arguments.h"

#include <algorithm>

#include "execute/launch/hidden_arguments.h"
#include "execute/number_formats.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::execute {
namespace {

using Declared = program::Argument;

constexpr uint64_t kMaxSegmentBytes = 1 << 20;

/// The runtime allocates arguments in units of this, and compilers load up to the end of one.
constexpr uint64_t kSegmentAlignment = 64;

Bytes low_bytes(uint64_t value, uint64_t size) {
  Bytes bytes(size);
  std::memcpy(bytes.data(), &value, std::min<uint64_t>(size, sizeof value));
  return bytes;
}

bool is_pointer(const Declared& declared) { return declared.value_kind == "global_buffer"; }
bool is_lds_pointer(const Declared& declared) {
  return declared.value_kind == "dynamic_shared_pointer";
}

class Placer {
 public:
  Placer(const program::Kernel& kernel, const program::Descriptor& descriptor, const Launch& launch,
         AddressSpace& memory)
      : kernel_(kernel),
        launch_(launch),
        memory_(memory),
        own_lds_bytes_(descriptor.lds_bytes),
        stated_size_(
            std::max(descriptor.argument_bytes, kernel.metadata.argument_bytes.value_or(0))) {
    segment_.lds_bytes = descriptor.lds_bytes + launch.dynamic_lds;
    for (const Declared& declared : kernel.metadata.arguments) {
      if (!lies_within(declared.offset, declared.size, kMaxSegmentBytes))
        refuse("its metadata puts an argument past 1 MiB");
      if (!declared.is_hidden()) expected_.push_back(&declared);
      if (stated_size_ != 0) stated_size_ = std::max(stated_size_, declared.offset + declared.size);
    }
    if (stated_size_ > kMaxSegmentBytes) refuse("it states more than 1 MiB of arguments");
  }

  ArgumentSegment place() && {
    const bool is_in_order = std::ranges::all_of(
        launch_.arguments, [](const Argument& each) { return !each.offset && each.name.empty(); });
    if (is_in_order && !expected_.empty() && launch_.arguments.size() != expected_.size()) {
      refuse(strformat("it was given {} argument{}", launch_.arguments.size(),
                       launch_.arguments.size() == 1 ? "" : "s"));
    }
    for (const Argument& argument : launch_.arguments) place(argument);
    if (is_in_order && expected_.empty() && end_ == 0 && stated_size_ != 0 &&
        kernel_.metadata.arguments.empty()) {
      refuse("it was given no arguments");
    }
    for (const Declared& declared : kernel_.metadata.arguments) {
      if (!declared.is_hidden() || overlaps(declared.offset, declared.size)) continue;
      write(declared.offset, low_bytes(hidden_value(declared.value_kind, launch_,
                                                    segment_.lds_bytes - own_lds_bytes_),
                                       declared.size));
    }
    segment_.bytes.resize(
        align_up(std::max<uint64_t>({stated_size_, segment_.bytes.size(), 1}), kSegmentAlignment));
    segment_.requested_bytes = stated_size_ != 0 ? stated_size_ : segment_.bytes.size();
    return std::move(segment_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    std::string list;
    for (const Declared* declared : expected_) {
      list +=
          strformat("\n  at {}: {}{}", declared->offset,
                    declared->name.empty() ? "" : printable(declared->name) + ", ",
                    is_pointer(*declared)       ? "a buffer"
                    : is_lds_pointer(*declared) ? "dynamic LDS"
                                                : strformat("a value of {} bytes", declared->size));
      if (!declared->type_name.empty()) list += strformat(" ({})", printable(declared->type_name));
    }
    if (list.empty())
      list = strformat(" {} bytes of arguments, which its metadata does not list", stated_size_);
    fail("cannot launch {}: {}; it expects{}{}", printable(kernel_.name), why,
         expected_.empty() ? "" : ":", list);
  }

  /// Null where the metadata has nothing to say of it.
  const Declared* declaration_of(const Argument& argument) const {
    const auto found = std::ranges::find_if(expected_, [&](const Declared* declared) {
      if (!argument.name.empty()) return declared->name == argument.name;
      return argument.offset ? declared->offset == *argument.offset : declared->offset >= end_;
    });
    if (found != expected_.end()) return *found;
    if (!argument.name.empty())
      refuse(strformat("it has no argument '{}'", printable(argument.name)));
    if (!argument.offset && !expected_.empty())
      refuse(strformat("argument {} is one more than it takes", count_));
    return nullptr;
  }

  Bytes encode_number(const Argument& argument, uint64_t size) const {
    if (const auto* integer = std::get_if<int64_t>(&argument.value)) {
      if (size > sizeof *integer || size == 0 || !fits(*integer, 8 * size)) {
        refuse(strformat("argument {} is the integer {}, which cannot be passed in {} bytes",
                         count_, *integer, size));
      }
      return low_bytes(*integer, size);
    }
    const double real = std::get<double>(argument.value);
    if (size == sizeof real) return low_bytes(std::bit_cast<uint64_t>(real), size);
    if (size != sizeof(float))
      refuse(strformat("argument {} needs an explicit type of {} bytes", count_, size));
    return low_bytes(encode_float(real, kF32), size);
  }

  Bytes encode(const Argument& argument, const Declared* declared) {
    if (const auto* bytes = std::get_if<Bytes>(&argument.value)) return *bytes;
    if (const auto* buffer = std::get_if<BufferArgument>(&argument.value)) {
      const bool is_named = declared != nullptr && !declared->name.empty();
      std::string name = is_named ? strformat("argument '{}'", printable(declared->name))
                                  : strformat("argument {}", count_);
      if (!argument.label.empty()) name += strformat(" ({})", printable(argument.label));
      const uint64_t address = memory_.add_buffer(std::move(name), buffer->bytes,
                                                  buffer->use != BufferArgument::Use::In);
      memory_[memory_.index_at(address)].starts_unwritten = buffer->use == BufferArgument::Use::Out;
      return low_bytes(address, sizeof address);
    }
    if (const auto* lds = std::get_if<LdsArgument>(&argument.value)) {
      constexpr uint64_t kUsualAlignment = 16;
      const uint64_t stated =
          declared == nullptr ? 0 : std::min(declared->pointee_alignment, kMaxSegmentBytes);
      const uint64_t start = align_up(segment_.lds_bytes, stated != 0 ? stated : kUsualAlignment);
      segment_.lds_bytes = start + lds->bytes;
      return low_bytes(start, declared == nullptr ? sizeof(uint32_t) : declared->size);
    }
    return encode_number(argument, declared == nullptr ? sizeof(uint32_t) : declared->size);
  }

  /// A pointer may be given as zero, which is null.
  void check_kind(const Argument& argument, const Declared& declared, const Bytes& bytes) const {
    const bool is_buffer = std::holds_alternative<BufferArgument>(argument.value);
    const bool is_null = std::ranges::count(bytes, 0) == std::ssize(bytes);
    if (is_pointer(declared) && !is_buffer && !is_null)
      refuse(strformat("argument {} is not a buffer", count_));
    if (is_lds_pointer(declared) != std::holds_alternative<LdsArgument>(argument.value)) {
      refuse(strformat("argument {} {} be dynamic LDS", count_,
                       is_lds_pointer(declared) ? "must" : "cannot"));
    }
    if (bytes.size() != declared.size) {
      refuse(is_buffer ? strformat("argument {} is a buffer", count_)
                       : strformat("argument {} has {} bytes", count_, bytes.size()));
    }
  }

  void place(const Argument& argument) {
    constexpr uint64_t kMaxAlignment = 16;
    ++count_;
    const Declared* declared = declaration_of(argument);
    const Bytes bytes = encode(argument, declared);
    // An offset overrides the metadata, which hand-written kernels often leave incomplete.
    if (declared != nullptr && !argument.offset) check_kind(argument, *declared, bytes);
    const uint64_t alignment = uint64_t{1} << std::countr_zero(bytes.size() | kMaxAlignment);
    const uint64_t offset = argument.offset.value_or(
        declared != nullptr ? declared->offset : align_up(end_, alignment));
    const uint64_t limit = stated_size_ != 0 ? stated_size_ : kMaxSegmentBytes;
    if (!lies_within(offset, bytes.size(), limit)) {
      refuse(strformat("argument {} extends past the {} bytes of its arguments", count_, limit));
    }
    if (overlaps(offset, bytes.size()))
      refuse(strformat("argument {} overlaps an earlier one", count_));
    write(offset, bytes);
    end_ = offset + bytes.size();
  }

  bool overlaps(uint64_t offset, uint64_t size) const {
    for (uint64_t at = offset; at < std::min<uint64_t>(offset + size, is_given_.size()); ++at) {
      if (is_given_[at]) return true;
    }
    return false;
  }

  void write(uint64_t offset, const Bytes& bytes) {
    segment_.bytes.resize(std::max<uint64_t>(segment_.bytes.size(), offset + bytes.size()));
    is_given_.resize(segment_.bytes.size());
    copy_to(segment_.bytes.data() + offset, bytes);
    std::fill_n(is_given_.begin() + static_cast<ptrdiff_t>(offset), bytes.size(), true);
  }

  const program::Kernel& kernel_;
  const Launch& launch_;
  AddressSpace& memory_;
  uint64_t own_lds_bytes_;
  uint64_t stated_size_;  ///< Zero if the kernel does not say.
  std::vector<const Declared*> expected_;
  ArgumentSegment segment_;
  std::vector<bool> is_given_;
  uint64_t end_ = 0;  ///< Of the argument before.
  size_t count_ = 0;
};

}  // namespace

ArgumentSegment place_arguments(const program::Kernel& kernel,
                                const program::Descriptor& descriptor, const Launch& launch,
                                AddressSpace& memory) {
  return Placer(kernel, descriptor, launch, memory).place();
}

}  // namespace wavesmith::execute
