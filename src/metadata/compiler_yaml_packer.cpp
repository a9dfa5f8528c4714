// Turns the compilers' layout straight into MessagePack, and checks it against a schema on the way.
//
// Values are written as they come, after one byte for the header of their collection. When that
// closes, its entries are moved if they are out of order or if the header needs more room.
#include <algorithm>
#include <charconv>

#include "metadata/compiler_layout.h"
#include "metadata/schema.h"
#include "support/bits.h"

namespace wavesmith::metadata {
namespace {

// MessagePack's one-byte forms, which most values take. The library writes the rest.
constexpr uint8_t kShortMap = 0x80;
constexpr uint8_t kShortArray = 0x90;
constexpr uint8_t kShortString = 0xa0;
constexpr size_t kLongestShortCollection = 15;
constexpr size_t kLongestShortString = 31;
constexpr uint64_t kLargestShortInteger = 127;

/// Its first eight characters, as a number that sorts as they do. The text is padded.
uint64_t sorting_prefix(std::string_view text) {
  const unsigned bits = 8 * std::min(text.size(), sizeof(uint64_t));
  return __builtin_bswap64(load<uint64_t>(text.data()) & low_mask(bits));
}

class Packer {
 public:
  /// What the schema says of a value.
  struct Slot {
    const Key* key;  ///< Null if it says nothing.
    bool is_list;    ///< The value must be an array, whose items the key describes.
  };

  struct Array {
    Slot slot;
    size_t start;
    size_t count = 0;
  };

  struct Map {
    Slot slot;
    size_t start;
    size_t first_entry;
    size_t required_keys = 0;
    bool is_sorted = true;
  };

  explicit Packer(size_t likely_size) { out_.reserve(likely_size); }

  [[gnu::always_inline]] bool scalar(Slot slot, std::string_view text, const char* /*where*/) {
    if (slot.is_list) return false;
    if (slot.key != nullptr && slot.key->kind == Kind::String) {
      put_string(text);
      return slot.key->allows(text);
    }
    if (slot.key != nullptr && (slot.key->kind != Kind::Unsigned || slot.key->width != 0)) {
      return put_inferred(slot.key, text);
    }
    return put_decimal(text) || put_inferred(slot.key, text);
  }

  Array open_array(Slot slot, const char* /*where*/) { return {slot, leave_room_for_header()}; }

  static Slot item(Array& array) {
    ++array.count;
    return {array.slot.key, false};
  }

  bool close(const Array& array) {
    if (array.count <= kLongestShortCollection) {
      out_.data()[array.start] = kShortArray | array.count;
    } else {
      widen_header(array.start, Kind::Array, array.count);
    }
    const auto& [key, is_list] = array.slot;
    return key == nullptr || (is_list && key->allows_count(array.count));
  }

  Map open_map(Slot slot, const char* /*where*/) {
    return {slot, leave_room_for_header(), entries_.size()};
  }

  [[gnu::always_inline]] Slot entry(Map& map, std::string_view name, const char* /*where*/) {
    const Written added{sorting_prefix(name), name, out_.size()};
    if (entries_.size() > map.first_entry && !(entries_.back() < added)) map.is_sorted = false;
    entries_.emplace_back(added.prefix, name, added.start);
    put_string(name);
    const Key* key = map.slot.key != nullptr ? find_key(map.slot.key->keys, name) : nullptr;
    if (key == nullptr) {
      has_other_kinds_of_key_ |= !stands_for_itself(name);
      return {nullptr, false};
    }
    map.required_keys += key->need == Need::Required ? 1 : 0;
    return {key, key->count != Count::One};
  }

  bool close(const Map& map) {
    const size_t count = entries_.size() - map.first_entry;
    if (!map.is_sorted && !sort(std::span(entries_).last(count))) return false;
    entries_.resize(map.first_entry);
    if (count <= kLongestShortCollection) {
      out_.data()[map.start] = kShortMap | count;
    } else {
      widen_header(map.start, Kind::Map, count);
    }
    const auto& [key, is_list] = map.slot;
    return !has_other_kinds_of_key_ &&
           (key == nullptr ||
            (!is_list && key->kind == Kind::Map && map.required_keys == count_required(*key)));
  }

  ByteBuffer take() { return std::move(out_); }

 private:
  /// An entry of a map that is still open.
  struct Written {
    uint64_t prefix;
    std::string_view name;
    size_t start;
    size_t size = 0;  ///< Set by `sort`.

    bool operator<(const Written& other) const {
      return prefix != other.prefix ? prefix < other.prefix : name < other.name;
    }
  };

  size_t leave_room_for_header() {
    out_.extend(1);
    return out_.size() - 1;
  }

  [[gnu::always_inline]] void put_string(std::string_view text) {
    if (text.size() > kLongestShortString) return append_msgpack(out_, Node::string(text));
    static_assert(kLongestShortString < std::min(kYamlPadding, ByteBuffer::kLeastRoom));
    uint8_t* const to = out_.extend(1 + text.size());
    to[0] = kShortString | text.size();
    std::memcpy(to + 1, text.data(), kLongestShortString);
  }

  /// False, with nothing written, unless the text is a decimal number.
  [[gnu::always_inline]] bool put_decimal(std::string_view text) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    const bool is_octal = text.size() > 1 && text[0] == '0';
    if (error != std::errc() || end != text.end() || is_octal) return false;
    if (value <= kLargestShortInteger) {
      *out_.extend(1) = value;
    } else {
      append_msgpack(out_, Node::integer(value));
    }
    return true;
  }

  /// False if the key takes no such value.
  bool put_inferred(const Key* key, std::string_view text) {
    const Node value = infer_scalar(text);
    append_msgpack(out_, value);
    if (key == nullptr) return true;
    return key->kind == Kind::Unsigned ? value.is_integer() && key->has_room_for(value)
                                       : value.kind == key->kind;
  }

  size_t count_required(const Key& map) {
    if (&map != counted_) {
      counted_ = &map;
      required_ = std::ranges::count(map.keys, Need::Required, &Key::need);
    }
    return required_;
  }

  void widen_header(size_t start, Kind kind, size_t count) {
    spare_.clear();
    append_msgpack_header(spare_, kind, count);
    const size_t size = out_.size() - (start + 1);
    out_.extend(spare_.size() - 1);
    std::memmove(out_.data() + start + spare_.size(), out_.data() + start + 1, size);
    copy_to(out_.data() + start, spare_.view());
  }

  /// Puts the last entries of the output in order; false if a key occurs twice. The largest may be
  /// nearly all of the output, so it moves in place, and only the others are set aside.
  bool sort(std::span<Written> entries) {
    const size_t start = entries.front().start;
    size_t end = out_.size();
    for (size_t i = entries.size(); i-- > 0; end = entries[i].start) {
      entries[i].size = end - entries[i].start;
    }
    std::sort(entries.begin(), entries.end());
    const auto are_twins = [](const Written& left, const Written& right) {
      return !(left < right);
    };
    if (std::ranges::adjacent_find(entries, are_twins) != entries.end()) return false;

    const Written& largest = *std::ranges::max_element(entries, {}, &Written::size);
    size_t before_largest = 0;
    spare_.clear();
    for (const Written& entry : entries) {
      if (&entry == &largest) {
        before_largest = spare_.size();
      } else {
        spare_.append(out_.view().subspan(entry.start, entry.size));
      }
    }
    uint8_t* const to = out_.data() + start;
    std::memmove(to + before_largest, out_.data() + largest.start, largest.size);
    copy_to(to, spare_.view().first(before_largest));
    copy_to(to + before_largest + largest.size, spare_.view().subspan(before_largest));
    return true;
  }

  ByteBuffer out_;
  ByteBuffer spare_;
  std::vector<Written> entries_;
  bool has_other_kinds_of_key_ = false;  ///< Such as numbers, which sort before all strings.
  const Key* counted_ = nullptr;         ///< The last map whose required keys were counted,
  size_t required_ = 0;                  ///< and their number.
};

}  // namespace

std::optional<ByteBuffer> pack_compiler_yaml(std::string_view text, std::span<const Key> keys) {
  const std::optional<std::string_view> lines = document_lines(text);
  if (!lines) return std::nullopt;
  const Key root{.kind = Kind::Map, .keys = keys};
  Packer packer(text.size());
  if (!CompilerLayout(*lines, packer).read({&root, false})) return std::nullopt;
  return packer.take();
}

}  // namespace wavesmith::metadata
