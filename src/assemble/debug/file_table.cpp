#include "assemble/debug/file_table.h"

#include <unistd.h>

#include <algorithm>
#include <memory>

namespace wavesmith::assemble {

using dwarf::FileColumn;
using dwarf::Form;

std::string mapped_path(const Options& options, std::string path) {
  // The last rule that matches is the one that counts.
  const auto& rules = options.debug_prefix_map;
  const auto rule = std::find_if(rules.rbegin(), rules.rend(),
                                 [&](const auto& each) { return path.starts_with(each.first); });
  if (rule != rules.rend()) path.replace(0, rule->first.size(), rule->second);
  return path;
}

std::string compilation_directory(const Options& options) {
  if (!options.debug_directory.empty()) return options.debug_directory;
  const std::unique_ptr<char, decltype(&std::free)> path(get_current_dir_name(), std::free);
  return path ? path.get() : "";
}

void FileTable::add(uint32_t number, SourceFile file, unsigned version) {
  if (number != 0 && entries_.contains(number)) fail("file number {} is taken already", number);
  (file.checksum ? with_checksum_ : without_checksum_) = true;
  if (number == 0) {
    main_directory_ = file.directory;
    entries_[0] = {std::move(file)};
    return;
  }

  const auto main = entries_.find(0);
  const bool repeats_main = version >= 5 && main != entries_.end() &&
                            main->second.file.name == file.name &&
                            main->second.file.checksum == file.checksum;
  if (file.directory == main_directory_) file.directory.clear();
  if (file.name.empty()) file = {"", "<stdin>", file.checksum, file.contents};
  if (const size_t slash = file.name.rfind('/');
      file.directory.empty() && slash != std::string::npos && slash + 1 != file.name.size()) {
    const size_t last = file.name.find_last_not_of('/', slash);
    file.directory = last == std::string::npos ? "/" : file.name.substr(0, last + 1);
    file.name.erase(0, slash + 1);
  }
  const size_t directory = directory_index(file.directory);
  entries_[number] = {std::move(file), directory, !repeats_main};
}

size_t FileTable::directory_index(const std::string& directory) {
  if (directory.empty()) return 0;
  const auto [place, is_new] = directory_indices_.emplace(directory, directories_.size() + 1);
  if (is_new) directories_.push_back(directory);
  return place->second;
}

bool FileTable::use(uint32_t number) {
  const auto found = entries_.find(number);
  if (found != entries_.end()) found->second.needed = true;
  return found != entries_.end();
}

void FileTable::finish() {
  // LLVM leaves out a file that only repeats the main one.
  while (!empty() && !entries_.rbegin()->second.needed) entries_.erase(entries_.rbegin()->first);
  uint32_t expected = entries_.contains(0) ? 0 : 1;
  for (const auto& [number, entry] : entries_) {
    if (number != expected) fail("there is a .file {}, but no .file {}", number, expected);
    ++expected;
  }
}

void FileTable::write(DwarfWriter& out, const Options& options, unsigned version) {
  if (version >= 5) return write_version_5(out, options);
  for (const std::string& directory : directories_) {
    // An empty name would end the list.
    const std::string path = mapped_path(options, directory);
    out.string(path.empty() ? "." : path);
  }
  out.string("");
  for (const auto& [number, entry] : entries_) {
    out.string(entry.file.name);
    out.uleb(entry.directory);
    out.uleb(0);  // The time and the size are not known.
    out.uleb(0);
  }
  out.string("");
}

void FileTable::write_version_5(DwarfWriter& out, const Options& options) {
  const auto write_columns = [&](const std::vector<std::pair<FileColumn, Form>>& columns) {
    out.put(static_cast<uint8_t>(columns.size()));
    for (const auto& [column, form] : columns) {
      out.uleb(column);
      out.uleb(form);
    }
  };
  std::vector columns{std::pair(FileColumn::Path, Form::LineString)};
  write_columns(columns);
  out.uleb(directories_.size() + 1);
  const std::string main =
      main_directory_.empty() ? compilation_directory(options) : main_directory_;
  write_string_offset(out, mapped_path(options, main));
  for (const std::string& path : directories_) write_string_offset(out, mapped_path(options, path));

  if (entries_.contains(0)) {
    entries_[0].file.name = mapped_path(options, entries_[0].file.name);
  } else {
    entries_[0] = entries_.at(1);
  }
  const bool has_contents = std::ranges::any_of(
      entries_, [](const auto& numbered) { return numbered.second.file.contents.has_value(); });
  columns.emplace_back(FileColumn::DirectoryIndex, Form::UnsignedData);
  if (!without_checksum_) columns.emplace_back(FileColumn::Md5, Form::Data16);
  if (has_contents) columns.emplace_back(FileColumn::Source, Form::LineString);
  write_columns(columns);
  out.uleb(entries_.size());
  for (const auto& [number, entry] : entries_) {
    const SourceFile& file = entry.file;
    write_string_offset(out, file.name);
    out.uleb(entry.directory);
    if (!without_checksum_ && file.checksum) out.bytes(*file.checksum);
    // An empty string stands for contents that are not given, so an empty file gets a newline.
    if (has_contents)
      write_string_offset(out, file.contents == "" ? "\n" : file.contents.value_or(""));
  }
}

void FileTable::write_string_offset(DwarfWriter& out, std::string text) {
  const auto [place, is_new] = string_labels_.emplace(std::move(text), nullptr);
  if (is_new) {
    place->second = &out.new_label();
    strings_.emplace_back(place->first, place->second);
  }
  out.offset(*place->second);
}

void FileTable::write_strings(DwarfWriter& out) const {
  if (strings_.empty()) return;
  out.enter({.name = ".debug_line_str", .flags = SHF_MERGE | SHF_STRINGS, .entry_size = 1});
  for (const auto& [text, label] : strings_) {
    out.define(*label);
    out.string(text);
  }
}

}  // namespace wavesmith::assemble
