// Visits the code objects of any file: a bare code object, offload bundles, a host executable,
// library or object, or an archive of those. Every command that reads binaries comes through here.
#pragma once

#include <functional>
#include <string>

#include "object/container/compression.h"
#include "object/container/selection.h"
#include "support/parallel.h"

namespace wavesmith::container {

/// One code object, or other device code, and where in the file it was found.
struct Member {
  size_t bundle = 0;         ///< Counts the bundles and bare code objects of the file, from 0.
  size_t entry = 0;          ///< Its place in that bundle.
  std::string archive_file;  ///< Empty outside archives.
  std::string id;            ///< Of the bundle entry. Empty for a bare code object.
  std::string target;        ///< Such as "gfx90a:xnack-".
  ByteView bytes;
  std::shared_ptr<const void> storage;  ///< Owns `bytes` if they were unpacked; else the file does.
  unsigned threads = 1;  ///< Its share of the walk's, if there are fewer members than threads.

  /// For messages: "bundle 3, gfx90a". Empty if the file is just this code object.
  std::string place() const;

  /// "STEM.3.gfx90a_xnack-.hsaco". Whatever the file says, it is one plain file name.
  std::string file_name(std::string_view stem, std::string_view extension) const;
};

struct WalkOptions {
  Selection selection;
  unsigned threads = 0;  ///< 0: one for each usable core.
  uint64_t size_limit = kDefaultSizeLimit;
  bool other_code = false;  ///< Also visit entries that are not machine code, such as bitcode.
};

struct Visitor {
  /// Runs on any thread. What it returns runs on the caller's, in the order of the file; the
  /// member's bytes are alive until then, but the Member itself is not.
  std::function<Delivery(const Member&)> work;

  /// Takes the place of a delivery, for a damaged part of the file or an Error from `work`.
  std::function<void(const std::string& message)> report;

  /// Optional. Told on the caller's thread how much is done, from 0 to 1.
  std::function<void(double)> progress;
};

/// Throws Error if the file holds nothing that the selection asks for, and says what it does hold.
void walk(ByteView file, const WalkOptions& options, const Visitor& visitor);

}  // namespace wavesmith::container
