// .amdhsa_kernel and .amdgpu_lds. A descriptor whose values are all known is written at once; one
// that names later symbols, or that lowering completes, is written as zeros and patched after
// layout.
#include <algorithm>
#include <utility>

#include "assemble/amdgpu/common.h"
#include "assemble/amdgpu/declaration_places.h"
#include "assemble/amdgpu/directives.h"
#include "assemble/fixups.h"
#include "assemble/lowering.h"
#include "object/descriptor.h"
#include "support/bits.h"
#include "support/spelling.h"

namespace wavesmith::assemble {
namespace {

using object::Field;

struct Kernel {
  const char*& place(Field field) { return places[static_cast<size_t>(field)]; }

  /// The value that the error blames, or the block if that was not stated.
  const char* blame(const object::FieldError& error) {
    return place(error.field()) != nullptr ? place(error.field()) : opening;
  }

  bool is_late(Field field) const {
    return std::ranges::count(late, field, &LateValue::field) != 0;
  }

  object::KernelDescriptor descriptor;
  const char* opening;
  std::array<const char*, object::kFieldCount> places{};  ///< Of the values that are stated.
  std::vector<LateValue> late;
  Location location;
  object::DescriptorBytes extra_bits{};

  // For one that lowering is to complete.
  const Symbol* entry = nullptr;
  size_t listing_gap = 0;
};

[[noreturn]] void refuse_unknown_field(std::string_view word) {
  if (!word.starts_with(object::kFieldPrefix)) {
    fail("expected an {} directive or .end_amdhsa_kernel", object::kFieldPrefix);
  }
  NearestName nearest(word.substr(object::kFieldPrefix.size()));
  for (size_t i = 0; i < object::kFieldCount; ++i) nearest.consider(field_name(Field(i)));
  if (nearest.best().empty()) fail("unknown descriptor field '{}'", word);
  fail("unknown descriptor field '{}'; did you mean '{}{}'?", word, object::kFieldPrefix,
       nearest.best());
}

void emit(Assembler& as, Kernel& kernel, Symbol& entry, ByteView bytes) {
  ExpressionContext& expressions = as.expressions();
  Output& output = as.output();
  kernel.location = output.here();
  Symbol& label = expressions.define_label(
      expressions.symbol(std::string(entry.name).append(object::kDescriptorSuffix)),
      kernel.location, kernel.opening);
  if (DeclarationPlaces* places = DeclarationPlaces::of(as)) {
    places->add_descriptor(label.name, kernel.opening, kernel.places);
  }
  label.binding = binding_of(entry);
  label.visibility = entry.visibility;
  label.type = STT_OBJECT;
  label.size = {object::kDescriptorSize};
  label.has_binding = label.has_size = true;
  // The distance to the code can be settled at link time only if nothing may replace the code.
  if (entry.visibility == STV_DEFAULT) entry.visibility = STV_PROTECTED;

  output.emit(bytes.first(object::kEntryOffsetPosition));
  output.emit_value(
      expressions.binary(Operator::Subtract, expressions.reference(entry, Specifier::Rel64),
                         expressions.reference(label)),
      sizeof(int64_t), kernel.opening);
  output.emit(bytes.subspan(object::kEntryOffsetPosition + sizeof(int64_t)));
}

void list(Listing& listing, const Kernel& kernel, const Symbol& entry) {
  listing.line("\t.amdhsa_kernel " + symbol_text(entry.name));
  const bool inputs_are_late = std::ranges::any_of(kernel.late, [](const LateValue& late) {
    return field_name(late.field).starts_with("user_sgpr_");
  });
  for (const Field field : kernel.descriptor.printed_fields()) {
    if (field == Field::UserSgprCount && inputs_are_late && !kernel.descriptor.is_stated(field)) {
      continue;
    }
    const auto late = std::ranges::find(kernel.late, field, &LateValue::field);
    const Value value =
        late != kernel.late.end() ? late->value : Value{kernel.descriptor.get(field)};
    listing.line(
        strformat("\t\t{}{} {}", object::kFieldPrefix, field_name(field), expression_text(value)));
  }
  listing.line("\t.end_amdhsa_kernel");
}

class KernelDirectives : public Extension {
 public:
  explicit KernelDirectives(Assembler& as) : as_(as) {
    as.add_directive(".amdhsa_kernel", [this](Cursor& c) { read_kernel(c); }, Echo::ByHandler);
    as.add_directive(".amdgpu_lds", [this](Cursor& c) { declare_lds(c); });
    as.add_directive(".wavesmith_descriptor_bits", [this](Cursor& c) { read_extra_bits(c); });
  }

  void end_of_source() override {
    // The declaration alone does not put a variable into the object.
    for (Symbol* symbol : lds_symbols_) {
      symbol->hidden_from_object = !symbol->has_binding && symbol->visibility == STV_DEFAULT;
    }
  }

  void after_layout() override {
    for (Kernel& kernel : waiting_) {
      as_.reporter().attempt(kernel.opening, [&] {
        if (kernel.entry != nullptr) complete(kernel);
        for (const auto& [field, value] : kernel.late) {
          kernel.descriptor.set(field, as_.expressions().absolute(value, kernel.place(field)));
        }
        Output::patch(kernel.location, encode(kernel));
      });
    }
  }

 private:
  /// OFFSET, BITS: to be set in that word of the next descriptor.
  void read_extra_bits(Cursor& cursor) {
    const char* where = cursor.position();
    const auto offset = static_cast<uint64_t>(as_.parse_number(cursor));
    if (offset % sizeof(uint32_t) != 0 || offset >= object::kDescriptorSize ||
        offset - object::kEntryOffsetPosition < sizeof(int64_t)) {
      fail_at(where, "expected the offset of a descriptor's word: 0 to 12 or 24 to 60, in fours");
    }
    cursor.expect(',');
    where = cursor.position();
    const int64_t bits = as_.parse_number(cursor);
    if (!fits_unsigned(bits, 32)) fail_at(where, "expected 32 bits, not {:#x}", bits);
    store(&extra_bits_[offset], static_cast<uint32_t>(bits));
  }

  object::DescriptorBytes encode(Kernel& kernel) {
    object::DescriptorBytes bytes = encode_fields(kernel);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] |= kernel.extra_bits[i];
    return bytes;
  }

  /// LLVM does not check values that come late, so a fault in those is only a warning.
  object::DescriptorBytes encode_fields(Kernel& kernel) {
    try {
      return kernel.descriptor.encode();
    } catch (const object::FieldError& error) {
      if (kernel.late.empty()) throw SourceError(kernel.blame(error), error.what());
      as_.reporter().warn(kernel.blame(error), error.what());
      return kernel.descriptor.encode_unchecked();
    }
  }

  static void check_what_is_known(Kernel& kernel) {
    try {
      kernel.descriptor.check_complete();
      for (size_t i = 0; i < object::kFieldCount; ++i) {
        const auto field = static_cast<Field>(i);
        if (kernel.descriptor.is_stated(field) && !kernel.is_late(field)) {
          kernel.descriptor.check_range(field);
        }
      }
    } catch (const object::FieldError& error) {
      throw SourceError(kernel.blame(error), error.what());
    }
  }

  void read_kernel(Cursor& cursor) {
    Symbol& entry = as_.parse_symbol(cursor);
    cursor.expect_end();
    Block block(as_, ".end_amdhsa_kernel");
    Kernel kernel{{as_.target(), as_.format().version}, block.opening()};
    kernel.extra_bits = std::exchange(extra_bits_, {});
    if (!block.for_each_line([&](Cursor& line) { read_field(kernel, line); })) return;
    require(as_, Needs::HsaFromV3, kernel.opening);
    if (as_.lowering() != nullptr) return leave_to_lowering(std::move(kernel), entry);
    as_.has_plain_description = true;
    if (!kernel.late.empty()) check_what_is_known(kernel);

    emit(as_, kernel, entry, kernel.late.empty() ? encode(kernel) : object::DescriptorBytes{});
    if (Listing* listing = as_.listing()) list(*listing, kernel, entry);
    if (!kernel.late.empty()) waiting_.push_back(std::move(kernel));
  }

  void leave_to_lowering(Kernel kernel, Symbol& entry) {
    as_.lowering()->state_descriptor(entry, kernel.descriptor, kernel.late);
    emit(as_, kernel, entry, object::DescriptorBytes{});
    kernel.entry = &entry;
    if (Listing* listing = as_.listing()) kernel.listing_gap = listing->open_gap();
    waiting_.push_back(std::move(kernel));
  }

  void complete(Kernel& kernel) {
    as_.lowering()->complete_descriptor(*kernel.entry, kernel.descriptor);
    if (!kernel.late.empty()) check_what_is_known(kernel);
    if (Listing* listing = as_.listing()) {
      listing->fill_gap(kernel.listing_gap, [&] { list(*listing, kernel, *kernel.entry); });
    }
  }

  void read_field(Kernel& kernel, Cursor& cursor) {
    const std::string_view word = cursor.take_identifier();
    const std::optional<Field> field =
        word.starts_with(object::kFieldPrefix)
            ? object::find_field(word.substr(object::kFieldPrefix.size()))
            : std::nullopt;
    if (!field) refuse_unknown_field(word);
    if (kernel.descriptor.is_stated(*field)) fail("{} is already stated for this kernel", word);
    if (!object::has_field(*as_.target().processor, *field)) {
      fail("{} does not exist on {}", word, as_.target().processor->name());
    }
    kernel.place(*field) = cursor.position();
    const Value value = as_.parse_value(cursor);
    kernel.descriptor.set(*field, value.known() ? value.number : 1);
    if (!value.known()) kernel.late.push_back({*field, value});
  }

  void declare_lds(Cursor& cursor) {
    constexpr int64_t kDefaultAlignment = 4;
    constexpr int64_t kLargestAlignment = int64_t{1} << 30;
    Symbol& symbol = as_.parse_symbol(cursor);
    cursor.expect(',');
    const char* where = cursor.position();
    const int64_t size = as_.parse_number(cursor);
    // In WGP mode, a workgroup's variables may lie anywhere in the LDS of two compute units.
    const Target& target = as_.target();
    const int64_t room =
        target.processor->lds_bytes * (target.has(Feature::WgpMode) && !target.cu_mode ? 2 : 1);
    if (size < 0 || size > room)
      fail_at(where, "the size must be from 0 to {}, not {}", room, size);

    int64_t alignment = kDefaultAlignment;
    if (cursor.accept(',')) {
      where = cursor.position();
      alignment = as_.parse_number(cursor);
      if (alignment > kLargestAlignment || alignment < 0 ||
          !std::has_single_bit<uint64_t>(alignment)) {
        fail_at(where, "the alignment must be a power of two up to {}", kLargestAlignment);
      }
    }
    const auto section = static_cast<uint16_t>(elf::kLdsSection);
    const bool repeated = symbol.common_section == section && symbol.size.number == size &&
                          symbol.value.number == alignment;
    if (symbol.is_defined() && !repeated) fail("symbol '{}' is already defined", symbol.name);
    symbol.kind = Symbol::Kind::Common;
    symbol.common_section = section;
    symbol.type = STT_OBJECT;
    symbol.value = {alignment};
    symbol.size = {size};
    symbol.has_size = true;
    lds_symbols_.push_back(&symbol);
  }

  Assembler& as_;
  std::vector<Kernel> waiting_;
  std::vector<Symbol*> lds_symbols_;
  object::DescriptorBytes extra_bits_{};
};

}  // namespace

void emit_descriptor(Assembler& assembler, Symbol& entry,
                     const object::KernelDescriptor& descriptor, const char* where) {
  Kernel kernel{descriptor, where};
  emit(assembler, kernel, entry, descriptor.encode());
  if (Listing* listing = assembler.listing()) list(*listing, kernel, entry);
}

void install_kernel_directives(Assembler& assembler) { assembler.install<KernelDirectives>(); }

}  // namespace wavesmith::assemble
