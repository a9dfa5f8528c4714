#include "object/container/archive.h"

#include <ar.h>

#include <charconv>

#include "support/bits.h"
#include "support/error.h"

namespace wavesmith::container {
namespace {

constexpr std::string_view kThinMagic = "!<thin>\n";
constexpr std::string_view kLongNameTable = "//";
constexpr std::string_view kBsdLongName = "#1/";
constexpr size_t kLongestName = 4096;

std::string_view up_to(std::string_view text, char end) { return text.substr(0, text.find(end)); }

/// A number too large for anything to hold, if the text is not a number.
uint64_t decimal(std::string_view text) {
  uint64_t value = UINT64_MAX;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

bool is_archive(ByteView bytes) {
  return as_text(bytes).starts_with(ARMAG) || as_text(bytes).starts_with(kThinMagic);
}

void for_each_archive_file(ByteView archive,
                           const std::function<void(std::string_view name, ByteView data)>& visit) {
  if (as_text(archive).starts_with(kThinMagic)) {
    fail("a thin archive holds only the names of its files; give those files instead");
  }
  std::string_view long_names;
  for (uint64_t offset = SARMAG; offset < archive.size();) {
    const ByteView rest = archive.subspan(offset);
    const auto header = rest.size() < sizeof(ar_hdr) ? ar_hdr{} : load<ar_hdr>(rest.data());
    const uint64_t size = decimal({header.ar_size, sizeof header.ar_size});
    if (std::string_view(header.ar_fmag, sizeof header.ar_fmag) != ARFMAG ||
        size > rest.size() - sizeof header) {
      fail("the archive's member at offset {:#x} is cut short or has a damaged header", offset);
    }
    ByteView data = rest.subspan(sizeof header, size);
    std::string_view name(header.ar_name, sizeof header.ar_name);
    name = name.substr(0, name.find_last_not_of(' ') + 1);

    if (name == kLongNameTable) long_names = as_text(data);
    if (name.starts_with(kBsdLongName)) {
      name = as_text(data).substr(0, decimal(name.substr(kBsdLongName.size())));
      data = data.subspan(name.size());
      name = up_to(name, '\0');
    } else if (name.starts_with('/') && decimal(name.substr(1)) < long_names.size()) {
      name = up_to(long_names.substr(decimal(name.substr(1)), kLongestName), '\n');
    }
    if (name.ends_with('/')) name.remove_suffix(1);
    visit(name, data);
    offset = align_up(offset + sizeof header + size, 2);
  }
}

}  // namespace wavesmith::container
