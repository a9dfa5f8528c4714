// A processor and the modes it runs in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/processor.h"

namespace wavesmith {

/// The state of xnack or sramecc, numbered as e_flags has it from code object v4 on.
enum class Setting : uint8_t { Unsupported, Any, Off, On };

struct Target {
  /// With the processor's default modes.
  explicit Target(const Processor& processor);

  /// Reads a target ID such as "gfx90a:sramecc+:xnack-". Throws Error.
  static Target from_id(std::string_view id);

  /// Applies a list such as "+wavefrontsize64,-xnack". Throws Error on an unknown feature.
  void apply_features(std::string_view list);

  /// The target ID as from_id reads it, without the settings that are Any or Unsupported.
  std::string id() const;

  bool has(Feature feature) const { return processor->has(feature); }
  unsigned wave_size() const { return wave32 ? 32 : 64; }

  /// True if instructions are written and encoded alike for both.
  bool encodes_like(const Target& other) const {
    return processor == other.processor && wave32 == other.wave32 && true16 == other.true16;
  }

  bool operator==(const Target&) const = default;

  const Processor* processor;
  Setting xnack;
  Setting sramecc;
  bool wave32;
  bool true16;  ///< 16-bit operands are written as halves: v1.l and v1.h.
  bool cu_mode;
  bool tg_split = false;
};

}  // namespace wavesmith
