#include "syntax/register_parser.h"

#include <algorithm>

#include "codec/registers.h"
#include "syntax/expression_context.h"

namespace wavesmith {
namespace {

constexpr bool is_tuple_size(int64_t count) {
  return (count >= 1 && count <= 12) || count == 16 || count == 32;
}

/// The length of ".l" or ".h" at `text`, or zero.
size_t read_half(const char* text, Half& half) {
  if (text[0] != '.' || (text[1] != 'l' && text[1] != 'h') || continues_identifier(text[2]))
    return 0;
  half = text[1] == 'l' ? Half::Low : Half::High;
  return 2;
}

void raise(uint16_t& count, int64_t end) { count = std::max(count, static_cast<uint16_t>(end)); }

}  // namespace

bool RegisterParser::accept_numbered(Argument& argument) {
  const char* text = cursor_.position();
  const auto has_prefix = [&](std::string_view prefix) {
    return std::string_view(text, prefix.size()) == prefix;
  };
  switch (*text) {
    case 'v': return accept_index(File::Vgpr, text + 1, argument);
    case 's': return accept_index(File::Sgpr, text + 1, argument);
    case 'a': return accept_index(File::Agpr, text + (has_prefix("acc") ? 3 : 1), argument);
    case 't': return has_prefix("ttmp") && accept_index(File::Trap, text + 4, argument);
    default: return false;
  }
}

bool RegisterParser::accept_index(File file, const char* after_prefix, Argument& argument) {
  constexpr int64_t kBeyondAnyFile = 1 << 20;
  const char* text = after_prefix;
  if (!is_digit(*text)) {
    if (continues_identifier(*text) || Cursor(text).peek() != '[') return false;
    cursor_.seek(text);
    parse_range(file, argument);
    return true;
  }
  int64_t number = 0;
  for (; is_digit(*text); ++text) number = std::min(number * 10 + (*text - '0'), kBeyondAnyFile);
  text += read_half(text, argument.half);
  if (continues_identifier(*text)) return false;
  cursor_.seek(text);
  place(file, number, 1, argument);
  return true;
}

/// The cursor is at '['. Gives the first index and the count.
std::pair<int64_t, int64_t> RegisterParser::parse_bounds(Argument& argument) {
  cursor_.advance();
  const int64_t first = reader_.integer();
  const int64_t last = cursor_.accept(':') ? reader_.integer() : first;
  cursor_.expect(']');
  cursor_.advance(read_half(cursor_.position(), argument.half));
  if (first < 0 || last < first || !fits_unsigned(last, 32)) {
    fail_at(argument.where, "[{}:{}] is not a range of registers", first, last);
  }
  if (!is_tuple_size(last - first + 1)) {
    fail_at(argument.where, "no operand fills {} registers", last - first + 1);
  }
  return {first, last - first + 1};
}

void RegisterParser::parse_range(File file, Argument& argument) {
  const auto [first, count] = parse_bounds(argument);
  place(file, first, count, argument);
}

bool RegisterParser::accept_declared(Argument& argument) {
  const std::string_view word = cursor_.peek_identifier();
  if (reader_.names == nullptr || word.empty()) return false;
  // A modifier has a colon after it, a function a parenthesis, and a relocation an at sign.
  const Cursor after(word.end());
  if (after.peek() == '(' || after.peek() == '@' || (after.peek() == ':' && after.peek(1) != ':')) {
    return false;
  }
  Half half = Half::Whole;
  const std::string_view name =
      word.substr(0, word.size() - (word.size() > 2 ? read_half(word.end() - 2, half) : 0));
  const std::optional<NamedRegisters> named = reader_.names->find(name);
  // Beside a single register called `a`, a[0:3] are still AGPRs.
  const bool is_prefix = name == "a" || name == "acc" || name == "s" || name == "v";
  if (!named || (is_prefix && named->count == 1 && after.peek() == '[')) return false;

  reader_.expressions.dependencies.add_other();
  cursor_ = after;
  argument.half = half;
  const auto [first, count] =
      cursor_.peek() == '[' ? parse_bounds(argument) : std::pair<int64_t, int64_t>(0, named->count);
  if (first + count > named->count) {
    fail_at(word.data(), "'{0}' has only {0}[0]{1}", name,
            named->count == 1 ? "" : strformat(" to {}[{}]", name, named->count - 1));
  }
  if (!is_tuple_size(count)) {
    fail_at(word.data(), "no operand fills {} registers; take a part, such as {}[0:3]", count,
            name);
  }
  if (cursor_.peek() == '+' || cursor_.peek() == '*') {
    fail_at(cursor_.position(), "'{0}' is a register, not a number; its elements are {0}[INDEX]",
            name);
  }
  argument.kind = Argument::Kind::Register;
  argument.dwords = static_cast<uint8_t>(count);
  argument.set_named(named->number + first, named->stand_in);
  return true;
}

void RegisterParser::place(File file, int64_t first, int64_t count, Argument& argument) {
  const Processor& processor = reader_.processor();
  const auto locate = [&](unsigned base, int64_t size, const char* prefix) {
    if (first + count > size) {
      fail_at(argument.where, "{0} has only {1}0 to {1}{2}", processor.name(), prefix, size - 1);
    }
    argument.kind = Argument::Kind::Register;
    argument.value = base + first;
    argument.dwords = static_cast<uint8_t>(count);
  };
  if (file == File::Vgpr) {
    // Where s_set_vgpr_msb reaches further, a range need only start within the first 256.
    const int64_t overhang = processor.has(Feature::Vgprs1024) ? count - 1 : 0;
    locate(code::kVgpr, code::kVectorCount + overhang, "v");
    raise(counts_.vgprs, first + count);
    return;
  }
  if (file == File::Agpr) {
    locate(code::kAgpr, code::kVectorCount, "a");
    raise(counts_.agprs, first + count);
    return;
  }
  if (file == File::Sgpr) {
    locate(0, processor.sgprs, "s");
    raise(counts_.sgprs, first + count);
  } else {
    const NamedValue& trap = *namesake_in(find_named("ttmp"), NameGroup::TrapRegisters, processor);
    locate(trap.code, trap.last + 1, "ttmp");
  }
  if (const unsigned alignment = scalar_alignment(argument.dwords);
      (first & (alignment - 1)) != 0) {
    fail_at(argument.where, "a range of {} scalar registers must start at a multiple of {}", count,
            alignment);
  }
}

bool RegisterParser::accept_named(const NamedValue* named, Argument& argument) {
  const auto take = [&](NameGroup group, uint8_t dwords) {
    const NamedValue* value = reader_.available(named, group);
    if (value == nullptr) return false;
    const bool is_null = value->code == code::null(reader_.processor());
    argument.kind = Argument::Kind::Register;
    argument.value = value->code;
    argument.dwords = is_null ? Argument::kAnySize : dwords;
    cursor_.advance(value->text.size);
    return true;
  };
  return take(NameGroup::SpecialRegister, 1) || take(NameGroup::RegisterPair, 2) ||
         take(NameGroup::StatusRegister, Argument::kAnySize);
}

bool RegisterParser::accept(Argument& argument) {
  if (cursor_.peek() == '[' && starts_at(cursor_.position())) {
    parse_list(argument);
    return true;
  }
  if (accept_declared(argument) || accept_numbered(argument)) return true;
  return is_letter(cursor_.peek()) &&
         accept_named(find_spelled(cursor_.peek_identifier()), argument);
}

void RegisterParser::parse_list(Argument& argument) {
  cursor_.advance();
  unsigned count = 0;
  do {
    Argument member{.where = cursor_.position()};
    if (cursor_.peek() == '[' || !accept(member) || member.dwords > 1) {
      fail_at(member.where, "expected a single register");
    }
    if (member.is_named())
      fail_at(member.where, "a list cannot hold names; declare a tuple instead");
    if (count == 0) argument.value = member.value;
    if (member.value != argument.value + count ||
        code::vector_number(argument.code()) + count >= code::kVectorCount) {
      fail_at(member.where, "the registers of a list must follow one another");
    }
    ++count;
  } while (cursor_.accept(','));
  cursor_.expect(']');
  if (!is_tuple_size(count) || !is_nameable(reader_.processor(), argument.code(), count)) {
    fail_at(argument.where, "these registers do not make one operand");
  }
  argument.kind = Argument::Kind::Register;
  argument.dwords = static_cast<uint8_t>(count);
}

bool RegisterParser::starts_at(const char* position) const {
  Cursor ahead(position);
  ahead.accept('[');
  if (ahead.peek() == '[') return false;
  const OperandReader reader{reader_.target, reader_.expressions, ahead, reader_.names};
  RegisterCounts ignored;
  Argument argument{.where = position};
  return RegisterParser(reader, ignored).accept(argument);
}

}  // namespace wavesmith
