// Static libraries in the GNU and BSD forms of the `ar` format.
#pragma once

#include <functional>

#include "support/bytes.h"

namespace wavesmith::container {

bool is_archive(ByteView bytes);

/// Shows `visit` each file in turn. Throws Error on reaching a damaged header.
void for_each_archive_file(ByteView archive,
                           const std::function<void(std::string_view name, ByteView data)>& visit);

}  // namespace wavesmith::container
