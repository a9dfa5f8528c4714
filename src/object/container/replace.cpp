#include "object/container/replace.h"

#include <algorithm>
#include <bit>

#include "object/container/bundle.h"
#include "object/container/region.h"
#include "support/bits.h"
#include "support/error.h"

namespace wavesmith::container {
namespace {

/// Enough for the tables of an ELF file to be read where they lie.
constexpr uint64_t kTightAlignment = 8;

/// Past this level zstd needs far more memory, and gains little.
constexpr int kThoroughLevel = 19;

uint64_t alignment_of(const Bundle& bundle, ByteView bytes) {
  uint64_t offsets = kHipAlignment;
  for (const BundleEntry& entry : bundle.entries) {
    if (!entry.data.empty()) offsets |= entry.data.data() - bytes.data();
  }
  return uint64_t{1} << std::countr_zero(offsets);
}

/// Keeps the bundle's alignment, unless that would take more than `room`.
Bytes rebuild(ByteView plain, size_t entry, ByteView code_object, uint64_t room) {
  Bundle bundle = read_bundle(plain);
  for (const BundleEntry& other : bundle.entries) {
    if (!other.damage.empty()) fail("a damaged bundle cannot be rebuilt: {}", other.damage);
  }
  const uint64_t alignment = alignment_of(bundle, plain);
  bundle.entries.at(entry).data = code_object;
  Bytes rebuilt = write_bundle(bundle.entries, alignment);
  if (rebuilt.size() <= room || alignment <= kTightAlignment) return rebuilt;
  return write_bundle(bundle.entries, kTightAlignment);
}

/// Compresses as the bundle was, and harder if that would take more than `room`.
Bytes rebuild(const CompressedBundle& bundle, size_t entry, ByteView code_object, uint64_t room) {
  const Bytes plain = rebuild(decompress(bundle).bytes, entry, code_object, UINT64_MAX);
  Compression compression = bundle.compression;
  Bytes packed = compress(plain, compression);
  if (packed.size() <= room) return packed;
  compression.level = std::min(highest_level(compression.method), kThoroughLevel);
  return compress(plain, compression);
}

}  // namespace

EditedFile replace_member(ByteView file, const Member& member, ByteView code_object,
                          uint64_t size_limit) {
  const Region region = find_regions(file, size_limit).at(member.bundle);
  const size_t start = region.bytes.data() - file.data();
  const size_t size = region.bytes.size();
  EditedFile edited{.before = file.first(start), .after = file.subspan(start + size)};

  const uint64_t room = region.can_grow ? UINT64_MAX : size;
  if (region.kind == Region::Kind::Bundle) {
    edited.changed = rebuild(region.bytes, member.entry, code_object, room);
  } else if (region.kind == Region::Kind::CompressedBundle) {
    const CompressedBundle bundle = read_compressed_bundle(region.bytes, size_limit);
    edited.changed = rebuild(bundle, member.entry, code_object, room);
  } else {
    append(edited.changed, code_object);
  }

  const uint64_t needed = edited.changed.size();
  if (needed > room) {
    fail(
        "the code object does not fit: its place would need {} bytes and has {}, {} too few, and "
        "what follows it in the file cannot move",
        needed, room, needed - room);
  }
  if (!region.can_grow || !edited.after.empty()) {
    // Growing by whole pages keeps the bundles that follow aligned.
    edited.changed.resize(size + align_up(std::max<uint64_t>(needed, size) - size, kHipAlignment));
  }
  return edited;
}

}  // namespace wavesmith::container
