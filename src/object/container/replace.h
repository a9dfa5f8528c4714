// Puts another code object in the place of a member.
//
// Host code holds the address of each bundle, so within a host file a bundle can neither move nor
// outgrow the padding that follows it. A file of bundles alone may grow.
#pragma once

#include "object/container/walk.h"

namespace wavesmith::container {

/// The new file is these three, one after the other.
struct EditedFile {
  ByteView before;
  Bytes changed;
  ByteView after;
};

/// `member` is one that a walk of `file` found. Throws Error, with the sizes, if there is no room.
EditedFile replace_member(ByteView file, const Member& member, ByteView code_object,
                          uint64_t size_limit = kDefaultSizeLimit);

}  // namespace wavesmith::container
