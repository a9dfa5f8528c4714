#include "lsp/files.h"

#include <algorithm>
#include <deque>
#include <fstream>

#include "assemble/sources.h"

namespace wavesmith::lsp {

namespace fs = std::filesystem;

std::string canonical_path(const std::string& name, const std::string& directory) {
  const fs::path joined = fs::path(directory) / name;
  std::error_code error;
  const fs::path path = fs::weakly_canonical(joined, error);
  return error ? joined.lexically_normal() : path;
}

std::string folder_of(const std::string& path) {
  return path.starts_with('/') ? fs::path(path).parent_path().string() : "";
}

Files Files::snapshot() const {
  Files copy;
  copy.buffers_ = buffers_;
  return copy;
}

// The file is read and not mapped, since the editor may shorten it at any time.
SharedText Files::find(const std::string& path) {
  constexpr uintmax_t kLargest = uintmax_t{1} << 30;
  if (const auto buffer = buffers_.find(path); buffer != buffers_.end()) return buffer->second;
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);  // An error for all but a regular file.
  if (error || size > kLargest) return nullptr;
  const fs::file_time_type time = fs::last_write_time(path, error);
  Saved& saved = saved_[path];
  if (saved.text && saved.time == time && saved.size == size) return saved.text;

  std::ifstream stream(path, std::ios::binary);
  if (!stream) return nullptr;
  std::string bytes(size, '\0');
  bytes.resize(stream.read(bytes.data(), static_cast<std::streamsize>(size)).gcount());
  // An editor does not count the mark of a file that it opens.
  std::string_view contents = bytes;
  if (contents.starts_with(assemble::kByteOrderMark)) {
    contents.remove_prefix(assemble::kByteOrderMark.size());
  }
  saved = {time, size, std::make_shared<Text>(path, contents)};
  return saved.text;
}

std::vector<std::string> assembly_files_under(const std::string& folder) {
  constexpr size_t kMostEntries = 20'000;
  constexpr size_t kMostFiles = 1'000;
  constexpr uintmax_t kMostBytes = uintmax_t{32} << 20;
  std::vector<std::string> paths;
  size_t entries = 0;
  uintmax_t bytes = 0;
  // Breadth first, so that what is left out is what lies deepest.
  for (std::deque<fs::path> folders{folder}; !folders.empty(); folders.pop_front()) {
    std::error_code error;
    for (fs::directory_iterator entry(folders.front(), error); entry != end(entry);
         entry.increment(error)) {
      if (++entries > kMostEntries || paths.size() == kMostFiles) return paths;
      const std::string& path = entry->path().native();
      if (entry->is_symlink(error) || entry->path().filename().native().starts_with('.')) continue;
      if (entry->is_directory(error)) folders.push_back(entry->path());
      if (!is_source_name(path) && !path.ends_with(".inc")) continue;
      const uintmax_t size = entry->file_size(error);
      if (error || bytes + size > kMostBytes) continue;
      bytes += size;
      paths.push_back(path);
    }
  }
  return paths;
}

bool is_source_name(std::string_view path) {
  return path.ends_with(".s") || path.ends_with(".S") || path.ends_with(".asm");
}

}  // namespace wavesmith::lsp
