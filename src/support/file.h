// Reading files. The path "-" means standard input. Only the program writes them: see cli/files.h.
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

  /// Lets the system have back the memory of a part that is no longer needed. It stays readable.
  /// Bytes that are not this file's are left alone.
  void release(ByteView part) const;

 private:
  InputFile(std::string name, std::shared_ptr<const char> storage, size_t size,
            bool is_mapped = false)
      : name_(std::move(name)), storage_(std::move(storage)), size_(size), is_mapped_(is_mapped) {}

  std::string name_;
  std::shared_ptr<const char> storage_;
  size_t size_;
  bool is_mapped_;
};

bool is_regular_file(const std::string& path);

}  // namespace wavesmith
