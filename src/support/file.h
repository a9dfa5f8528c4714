// Files in and out. The path "-" means standard input or standard output.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/bytes.h"

namespace wavesmith {

/// The whole of an input, mapped where that pays. Copies share the bytes, which are aligned to 16
/// and followed by a newline and `kPadding` zeros, so that a scanner needs no bounds check.
class InputFile {
 public:
  static constexpr size_t kPadding = 64;

  /// Throws Error.
  static InputFile read(const std::string& path);
  static InputFile copy_of(std::string name, std::string_view contents);

  /// The path, or "<stdin>".
  const std::string& name() const { return name_; }
  std::string_view text() const { return {storage_.get(), size_}; }
  ByteView bytes() const { return as_bytes(text()); }

  /// Keeps the bytes alive for as long as it is held.
  std::shared_ptr<const void> storage() const { return storage_; }

 private:
  InputFile(std::string name, std::shared_ptr<const char> storage, size_t size)
      : name_(std::move(name)), storage_(std::move(storage)), size_(size) {}

  std::string name_;
  std::shared_ptr<const char> storage_;
  size_t size_;
};

/// An output that appears whole, on `commit`, or not at all. Devices and pipes cannot be replaced,
/// so they are written as the data comes. Nothing is buffered. Every member throws Error.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(ByteView bytes);
  void write(std::string_view text) { write(as_bytes(text)); }
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string draft_path_;  ///< Empty when writing in place.
  int descriptor_ = -1;
};

void write_file(const std::string& path, ByteView bytes);
inline void write_file(const std::string& path, std::string_view text) {
  write_file(path, as_bytes(text));
}

bool is_regular_file(const std::string& path);

}  // namespace wavesmith
