// Settles one fixup: writes its value, or says what relocation must stand in for it.
#pragma once

#include <optional>

#include "assemble/output.h"

namespace wavesmith::assemble {

struct PendingRelocation {
  Section* section;
  uint64_t offset;
  uint32_t type;
  Symbol* symbol;  ///< Null for none at all, or if `base` is set.
  Section* base;   ///< The relocation is against this section's own symbol.
  int64_t addend;
};

class FixupResolver {
 public:
  FixupResolver(Output& output, ExpressionContext& expressions, Reporter& reporter)
      : output_(output), expressions_(expressions), reporter_(reporter) {}

  /// Both throw SourceError.
  std::optional<PendingRelocation> resolve(const Fixup& fixup);
  PendingRelocation resolve(const RelocationRequest& request);

  /// Applies a branch to a label in its own section, and leaves any other fixup alone.
  void resolve_if_local_branch(const Fixup& fixup);

 private:
  Reduced reduce(Value value, const char* where);
  void write(const Fixup& fixup, int64_t value);
  void write_branch(const Fixup& fixup, int64_t distance);
  void write_constant(const Fixup& fixup, const Reduced& value);
  uint32_t relocation_type(const Fixup& fixup, const Reduced& value, bool pc_relative) const;
  PendingRelocation relocation(const Fixup& fixup, uint32_t type, const Reduced& value);
  [[noreturn]] void fail_undefined(const Symbol& symbol, const char* where) const;

  Output& output_;
  ExpressionContext& expressions_;
  Reporter& reporter_;
};

/// The binding that a symbol gets in the object, stated or not.
uint8_t binding_of(const Symbol& symbol);

}  // namespace wavesmith::assemble
