// The sections of code as they are laid out, in the form that the analyses take.
#pragma once

#include <span>

#include "assemble/functions/recording.h"

namespace wavesmith::assemble::functions {

using analysis::Address;

/// A .function, or plain code from one function's symbol to the next.
struct CodeRange {
  bool contains(Address address) const { return address - code.address < code.bytes.size(); }

  analysis::Code code;
  const Target* target;
  const Symbol* name = nullptr;
  lower::FunctionDeclaration* declaration = nullptr;
};

/// Gives each section of code a range of addresses of its own. A gap that is not filled yet reads
/// as zeros.
class Image final : public analysis::AddressResolver {
 public:
  Image(Assembler& assembler, Recording& recording);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  /// The declarations in their order, and then the plain code.
  std::span<const CodeRange> ranges() const { return ranges_; }

  /// Null if the address is in none.
  const CodeRange* plain_range_at(Address address) const;

  /// Throws FatalError if the range is too large to analyse.
  void check_size(const CodeRange& range) const;

  Address address_of(Location location) const;
  Address address_of(const Run& run) const { return address_of({&*run.gap.fragment, 0}); }

  /// Gives a function of another object an address, so that calls to it can be followed.
  Address add_foreign(const Symbol& function);

  /// For an instruction that is not emitted yet.
  void add_fixup(Address instruction, uint32_t section, const OperandFixup& fixup);

  std::optional<uint32_t> literal(Address place, uint32_t stored) const override;
  Address branch_target(Address branch, Address encoded) const override;

 private:
  struct CodeSection {
    Address base;
    Bytes bytes;

    ByteView between(Address start, Address end) const {
      return ByteView(bytes).subspan(start - base, end - start);
    }
  };

  struct Reference {
    const Expr* value;
    uint32_t section;
  };

  /// Where plain code starts again, or (with a null name) simply goes on after a .function.
  using Starts = std::map<Address, const Symbol*>;

  bool is_code(Location location) const { return sections_.contains(location.anchor->section); }
  std::optional<Address> address_of(const Symbol* symbol) const;
  Starts find_starts(const Recording& recording) const;
  void add_plain_ranges(const Recording& recording);

  Assembler& as_;
  std::map<uint32_t, CodeSection> sections_;
  Address next_address_;
  std::map<const Symbol*, Address> foreign_;
  std::map<Address, Reference> fixups_;
  std::vector<CodeRange> ranges_;
  size_t first_plain_ = 0;
};

/// The offset of the label that a branch names, if that is in this section.
std::optional<uint64_t> offset_of_label(ExpressionContext& expressions, const Expr& operand,
                                        uint32_t section);

}  // namespace wavesmith::assemble::functions
