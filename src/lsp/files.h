// The files as the editor sees them: an open buffer takes the place of what is on disk.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lsp/text.h"

namespace wavesmith::lsp {

/// The one name by which the server knows a file: absolute, and with no symbolic link in it.
std::string canonical_path(const std::string& name, const std::string& directory = "");

/// Empty for a buffer that is not a file.
std::string folder_of(const std::string& path);

/// Paths are canonical. One thread uses it; another gets a `snapshot`.
class Files {
 public:
  void set_buffer(const SharedText& text) { buffers_[text->path()] = text; }
  void close_buffer(const std::string& path) { buffers_.erase(path); }
  const std::map<std::string, SharedText>& buffers() const { return buffers_; }

  Files snapshot() const;

  /// Null unless it is a buffer or a regular file that can be read. A file that has not changed
  /// gives the same text again.
  SharedText find(const std::string& path);

 private:
  struct Saved {
    std::filesystem::file_time_type time;
    uintmax_t size = 0;
    SharedText text;
  };

  std::map<std::string, SharedText> buffers_;
  std::map<std::string, Saved> saved_;
};

/// The assembly sources and includes under a folder. In a huge tree it gives up after a while.
std::vector<std::string> assembly_files_under(const std::string& folder);

/// True for a name that ends in .s, .S or .asm, which is assembled and not merely included.
bool is_source_name(std::string_view path);

}  // namespace wavesmith::lsp
