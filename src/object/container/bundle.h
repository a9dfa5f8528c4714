// Offload bundles, as clang-offload-bundler writes them: a table of IDs, each with its file.
#pragma once

#include <string>

#include "object/format.h"
#include "support/bytes.h"

namespace wavesmith::container {

inline constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr uint64_t kMaxBundleEntries = 4096;

/// What the HIP compiler aligns bundles and their entries to.
inline constexpr uint64_t kHipAlignment = 4096;

struct BundleEntry {
  std::string_view id;  ///< Such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
  ByteView data;
  std::string damage;  ///< If not empty, why there is no data.
};

struct Bundle {
  std::vector<BundleEntry> entries;
  uint64_t size = 0;  ///< To the end of the table and of every entry that is whole.
};

inline bool is_bundle(ByteView bytes) { return as_text(bytes).starts_with(kBundleMagic); }

/// Reads the bundle at the start of `bytes`, which the entries point into. Throws Error if the
/// table itself is damaged.
Bundle read_bundle(ByteView bytes);

Bytes write_bundle(std::span<const BundleEntry> entries, uint64_t alignment);

/// The "gfx90a:xnack-" of an entry's ID. Empty if it is not for an AMD GPU.
std::string_view target_of_entry(std::string_view id);

/// The ID under which the HIP runtime looks for such a code object.
std::string entry_id_for(const object::Identity& identity);

/// An ID has a kind, the four parts of a triple, and a target. This adds the dashes for the parts
/// that were left out. Throws Error if it is not an ID.
std::string complete_entry_id(std::string_view id);

}  // namespace wavesmith::container
