// The MD5 digest, which compressed bundles and DWARF 5 line tables record.
#pragma once

#include <md5.h>

#include <array>

#include "support/bytes.h"

namespace wavesmith {

using Md5 = std::array<uint8_t, MD5_DIGEST_LENGTH>;

inline Md5 md5(ByteView bytes) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, bytes.data(), bytes.size());
  Md5 digest;
  MD5Final(digest.data(), &context);
  return digest;
}

}  // namespace wavesmith
