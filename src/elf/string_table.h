// A string table in which a name that ends another shares its bytes: ".text" in ".rela.text".
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace wavesmith::elf {

class StringTable {
 public:
  /// The names must outlive the table.
  explicit StringTable(std::span<const std::string_view> names);

  /// Of the name at this place in the list.
  uint32_t offset(size_t index) const { return offsets_[index]; }
  size_t size() const { return size_; }

  /// `to` holds size() zeros.
  void store(uint8_t* to) const;

 private:
  std::span<const std::string_view> names_;
  std::vector<uint32_t> offsets_;
  size_t size_ = 1;
};

}  // namespace wavesmith::elf
