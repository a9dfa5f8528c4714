// Interpolation attributes, export targets and buffer formats.
#include <charconv>

#include "syntax/symbolic/symbolic.h"

namespace wavesmith {
namespace {

constexpr std::string_view kChannels = "xyzw";
constexpr BitField kChannel{0, 2};
constexpr BitField kAttributeNumber{2, 6};
constexpr int kLastAttribute = 32;

/// Splits "param12" into "param" and 12; the number is -1 if there is none.
std::pair<std::string_view, int> split_number(std::string_view word) {
  const size_t digits = word.find_last_not_of("0123456789") + 1;
  int number = -1;
  std::from_chars(word.begin() + digits, word.end(), number);
  return {word.substr(0, number < 0 ? word.size() : digits), number};
}

/// A data format, a number format, or both in either order.
unsigned parse_format_pair(const OperandReader& reader) {
  uint64_t format = kDefaultBufferFormat;
  bool has_data = false;
  bool has_number = false;
  do {
    const NamedValue* number = has_number ? nullptr : reader.accept_name(NameGroup::NumberFormat);
    if (number == nullptr && has_data)
      number = &reader.name(NameGroup::NumberFormat, "a number format");
    if (number != nullptr) {
      format = kNumberFormat.with(format, number->code);
      has_number = true;
    } else {
      format = kDataFormat.with(format, reader.name(NameGroup::DataFormat, "a buffer format").code);
      has_data = true;
    }
  } while (!(has_data && has_number) && reader.cursor.accept(','));
  return static_cast<unsigned>(format);
}

/// From gfx10, the pair stands for the one format whose name joins theirs.
unsigned unify(const OperandReader& reader, unsigned pair, const char* where) {
  const auto tail = [&](NameGroup group, BitField field) {
    const std::string_view name = name_of(group, field.get(pair), reader.processor())->text.view();
    return name.substr(name.find("FORMAT_") + std::string_view("FORMAT_").size());
  };
  const std::string_view data = tail(NameGroup::DataFormat, kDataFormat);
  const std::string_view number = tail(NameGroup::NumberFormat, kNumberFormat);
  const std::string name = kDataFormat.get(pair) == 0 && kNumberFormat.get(pair) == 0
                               ? "BUF_FMT_INVALID"
                               : strformat("BUF_FMT_{}_{}", data, number);
  const NamedValue* unified =
      namesake_in(find_named(name), NameGroup::UnifiedFormat, reader.processor());
  if (unified == nullptr) fail_at(where, "{} has no format {}", reader.processor().name(), name);
  return unified->code;
}

}  // namespace

int64_t parse_attribute(const OperandReader& reader) {
  const char* where = reader.cursor.position();
  const std::string_view word = reader.cursor.take_identifier();
  const size_t dot = word.find('.');
  const auto [name, number] = split_number(word.substr(0, dot));
  if (name != "attr" || number < 0 || number > kLastAttribute || dot + 2 != word.size() ||
      kChannels.find(word.back()) == kChannels.npos) {
    fail_at(where, "expected an attribute, from attr0.x to attr{}.w", kLastAttribute);
  }
  return static_cast<int64_t>(kAttributeNumber.with(kChannels.find(word.back()), number));
}

void print_attribute(const SymbolicPrinter& printer, unsigned value) {
  printer.out.put("attr");
  printer.out.put_decimal(kAttributeNumber.get(value));
  printer.out.put('.');
  printer.out.put(kChannels[kChannel.get(value)]);
}

int64_t parse_export_target(const OperandReader& reader) {
  const char* where = reader.cursor.position();
  const std::string_view word = reader.cursor.take_identifier();
  const auto [name, number] = split_number(word);
  for (const NamedValue* each = find_named(name); each != nullptr; each = each->namesake()) {
    if (each->group != NameGroup::ExportDestination) continue;
    if (each->is_numbered() ? !each->takes(number) : number >= 0) continue;
    if (!each->is_on(reader.processor())) {
      fail_at(where, "{} has no export target '{}'; it is on {}", reader.processor().name(), word,
              describe_processors(each->processors));
    }
    return each->is_numbered() ? each->code_for(number) : each->code;
  }
  fail_at(where, "expected an export target, such as mrt0, mrtz or pos0");
}

void print_export_target(const SymbolicPrinter& printer, unsigned value) {
  const NamedValue* target = name_of(NameGroup::ExportDestination, value, printer.processor);
  printer.out.put(target != nullptr ? target->text.view() : "invalid_target_");
  if (target == nullptr) return printer.out.put_decimal(value);
  if (target->is_numbered()) printer.out.put_decimal(target->number_for(value));
}

int64_t parse_buffer_format(const OperandReader& reader) {
  if (!reader.cursor.accept('[')) return reader.integer();
  const char* where = reader.cursor.position();
  const bool is_unified = reader.target.has(Feature::Gfx10);
  unsigned format = 0;
  if (reader.peek_word().starts_with("BUF_FMT_")) {
    if (!is_unified) fail_at(where, "formats in one name came with gfx10");
    format = reader.name(NameGroup::UnifiedFormat, "a buffer format").code;
  } else {
    format = parse_format_pair(reader);
    if (is_unified) format = unify(reader, format, where);
  }
  reader.cursor.expect(']');
  return format;
}

void print_buffer_format(const SymbolicPrinter& printer, unsigned value) {
  TextWriter& out = printer.out;
  const char* start = out.end();
  const auto put = [&](const NamedValue& name) {
    out.put(out.end() == start ? '[' : ',');
    out.put(name.text);
  };
  if (printer.processor.has(Feature::Gfx10)) {
    const NamedValue* name = name_of(NameGroup::UnifiedFormat, value, printer.processor);
    if (name == nullptr) return out.put_decimal(value);
    put(*name);
  } else {
    const auto put_part = [&](NameGroup group, BitField field) {
      if (field.get(value) == field.get(kDefaultBufferFormat)) return;
      put(*name_of(group, field.get(value), printer.processor));
    };
    put_part(NameGroup::DataFormat, kDataFormat);
    put_part(NameGroup::NumberFormat, kNumberFormat);
  }
  out.put(']');
}

}  // namespace wavesmith
