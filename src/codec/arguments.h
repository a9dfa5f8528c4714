// What a statement says, before a form is chosen for it.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/form.h"
#include "isa/named_value.h"

namespace wavesmith {

enum class Half : uint8_t { Whole, Low, High };

/// lit(...) and lit64(...) ask for a literal even where an inline constant would do.
enum class ForcedLiteral : uint8_t { No, Lit, Lit64 };

struct Argument {
  enum class Kind : uint8_t { Register, Integer, Real, Pending, Off, List };

  /// A size that suits every operand: that of null and the status registers.
  static constexpr uint8_t kAnySize = 0;

  Kind kind;
  uint8_t dwords;
  Half half;
  ForcedLiteral forced;
  bool neg;
  bool abs;
  bool sext;
  int64_t value;      ///< A register code, an integer, a double's bits, or the caller's handle.
  const char* where;  ///< For whoever reports a fault in it.

  unsigned code() const { return static_cast<unsigned>(value); }

  /// A register that the source calls by a name has a stand-in for its code. The high half of the
  /// value then says which it is, in a numbering of the caller's that starts at 1.
  bool is_named() const { return kind == Kind::Register && name_number() != 0; }
  uint32_t name_number() const { return static_cast<uint32_t>(value >> 32); }
  void set_named(uint32_t number, unsigned stand_in) { value = int64_t{number} << 32 | stand_in; }
};

struct ModifierArgument {
  Field field;
  int64_t value;
  const NamedValue* name;  ///< The name that the value was given by, if any, with its namesakes.
  const char* where;
};

/// A list of bounded length that costs nothing to create.
template <typename T, size_t Capacity>
class SmallList {
 public:
  bool full() const { return size_ == Capacity; }
  size_t size() const { return size_; }
  T& add() { return items_[size_++]; }
  void remove_last() { --size_; }
  T* begin() { return items_.data(); }
  T* end() { return begin() + size_; }
  const T& operator[](size_t index) const { return items_[index]; }
  const T* begin() const { return items_.data(); }
  const T* end() const { return begin() + size_; }

 private:
  std::array<T, Capacity> items_;
  size_t size_ = 0;
};

inline constexpr size_t kMaxPositional = 8;
inline constexpr size_t kMaxImageAddresses = 13;

struct Arguments {
  SmallList<Argument, kMaxPositional> positional;
  SmallList<ModifierArgument, 16> modifiers;
  SmallList<Argument, kMaxImageAddresses> list;  ///< The members of the one List argument.
};

}  // namespace wavesmith
