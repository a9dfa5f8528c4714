// The files and directories in the header of a line table.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "assemble/debug/writer.h"
#include "support/md5.h"

namespace wavesmith::assemble {

struct SourceFile {
  std::string directory;
  std::string name;
  std::optional<Md5> checksum;
  std::optional<std::string> contents;
};

/// The path as debug information gives it, after -fdebug-prefix-map.
std::string mapped_path(const Options& options, std::string path);

/// From the options, or else the working directory. Not yet mapped.
std::string compilation_directory(const Options& options);

class FileTable {
 public:
  /// Number 0 is the main file of version 5, whose directory is that of the compilation. Throws
  /// Error if the number is taken.
  void add(uint32_t number, SourceFile file, unsigned version);

  /// False if there is no such file.
  bool use(uint32_t number);

  bool empty() const { return entries_.empty(); }
  uint32_t next_number() const { return empty() ? 1 : entries_.rbegin()->first + 1; }
  bool has_mixed_checksums() const { return with_checksum_ && without_checksum_; }

  /// Throws Error if a number was left out.
  void finish();

  /// Version 5 keeps its strings apart, in .debug_line_str; `write_strings` follows.
  void write(DwarfWriter& out, const Options& options, unsigned version);
  void write_strings(DwarfWriter& out) const;

 private:
  struct Entry {
    SourceFile file;
    size_t directory = 0;
    bool needed = true;
  };

  size_t directory_index(const std::string& directory);
  void write_version_5(DwarfWriter& out, const Options& options);
  void write_string_offset(DwarfWriter& out, std::string text);

  std::map<uint32_t, Entry> entries_;
  std::vector<std::string> directories_;  ///< Numbered from 1.
  std::map<std::string, size_t> directory_indices_;
  std::string main_directory_;
  bool with_checksum_ = false;
  bool without_checksum_ = false;

  std::map<std::string, Symbol*> string_labels_;
  std::vector<std::pair<std::string_view, Symbol*>> strings_;  ///< In order of first use.
};

}  // namespace wavesmith::assemble
