// The operands of s_waitcnt, s_waitcnt_depctr and s_delay_alu.
#include <algorithm>

#include "isa/counter_bits.h"
#include "syntax/symbolic/symbolic.h"

namespace wavesmith {
namespace {

/// True at "name(", where the name is not that of a function in an expression.
bool starts_with_call(const OperandReader& reader) {
  const std::string_view name = reader.cursor.peek_identifier();
  return !name.empty() && Cursor(name.end()).peek() == '(' && name != "max" && name != "or";
}

/// NAME_sat(N) limits N to what the counter holds, where NAME(N) would refuse it.
unsigned parse_counter(const OperandReader& reader, NameGroup group, unsigned immediate) {
  constexpr std::string_view kSaturating = "_sat";
  std::string_view name = reader.cursor.peek_identifier();
  const NamedValue* counter = nullptr;
  if (group == NameGroup::WaitCounter && name.ends_with(kSaturating)) {
    counter = reader.available(find_named(name.substr(0, name.size() - kSaturating.size())), group);
  }
  const bool saturates = counter != nullptr;
  if (saturates) reader.cursor.advance(name.size());
  if (!saturates) counter = &reader.name(group, "the name of a counter");
  const CounterBits bits(*counter);
  reader.cursor.expect('(');
  const uint64_t count = saturates ? reader.integer() : reader.integer(0, bits.max(), name);
  reader.cursor.expect(')');
  return bits.with(immediate, std::min<uint64_t>(count, bits.max()));
}

int64_t parse_counters(const OperandReader& reader, NameGroup group) {
  if (!starts_with_call(reader)) return reader.integer();
  unsigned immediate = all_counter_bits(group, reader.processor());
  do {
    immediate = parse_counter(reader, group, immediate);
  } while (reader.cursor.accept('&') || reader.cursor.accept(',') || !reader.cursor.at_end());
  return immediate;
}

/// Prints the counters that are waited for, or all of them if none is.
void print_counters(const SymbolicPrinter& printer, NameGroup group, unsigned value, unsigned all) {
  const char* start = printer.out.end();
  for (const NamedValue& counter : named_values(group)) {
    if (!counter.is_on(printer.processor)) continue;
    if ((value & counter.code) == counter.code && (value & all) != all) continue;
    if (printer.out.end() != start) printer.out.put(' ');
    printer.out.put(counter.text);
    printer.out.put('(');
    printer.out.put_decimal(CounterBits(counter).get(value));
    printer.out.put(')');
  }
}

NameGroup delay_values(const NamedValue& part) {
  return part.text.view() == "instskip" ? NameGroup::DelaySkip : NameGroup::DelayCause;
}

}  // namespace

int64_t parse_wait_counts(const OperandReader& reader) {
  return parse_counters(reader, NameGroup::WaitCounter);
}

int64_t parse_dependency_counts(const OperandReader& reader) {
  return parse_counters(reader, NameGroup::DependencyCounter);
}

int64_t parse_alu_delay(const OperandReader& reader) {
  if (!starts_with_call(reader)) return reader.integer();
  unsigned immediate = 0;
  do {
    const NamedValue& part = reader.name(NameGroup::DelayPart, "instid0, instskip or instid1");
    reader.cursor.expect('(');
    immediate |=
        CounterBits(part).with(0, reader.name(delay_values(part), "the name of a delay").code);
    reader.cursor.expect(')');
  } while (reader.cursor.accept('|'));
  return immediate;
}

void print_wait_counts(const SymbolicPrinter& printer, unsigned value) {
  const unsigned all = all_counter_bits(NameGroup::WaitCounter, printer.processor);
  if (!printer.may_spell(value, value & all)) return printer.out.put_hex(value);
  print_counters(printer, NameGroup::WaitCounter, value, all);
}

void print_dependency_counts(const SymbolicPrinter& printer, unsigned value) {
  const unsigned all = all_counter_bits(NameGroup::DependencyCounter, printer.processor);
  if ((value & ~all) != 0) return printer.out.put_hex(value);
  print_counters(printer, NameGroup::DependencyCounter, value, all);
}

void print_alu_delay(const SymbolicPrinter& printer, unsigned value) {
  TextWriter& out = printer.out;
  char* start = out.end();
  unsigned spelt = 0;
  for (const NamedValue& part : named_values(NameGroup::DelayPart)) {
    const std::span<const NamedValue> names = named_values(delay_values(part));
    const unsigned code = CounterBits(part).get(value);
    if (code == 0 || code >= names.size()) continue;
    if (spelt != 0) out.put(" | ");
    out.put(part.text);
    out.put('(');
    out.put(names[code].text);
    out.put(')');
    spelt |= value & part.code;
  }
  if (value == 0 || spelt != value) {
    out.rewind(start);
    out.put_decimal(value);
  }
}

}  // namespace wavesmith
