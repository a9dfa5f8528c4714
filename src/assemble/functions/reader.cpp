// Reads operands, and refuses those that can be seen to be wrong on their own line.
#include "assemble/functions/reader.h"

#include <algorithm>
#include <bit>

#include "assemble/functions/directives.h"
#include "lower/inputs.h"
#include "object/registers.h"
#include "support/spelling.h"
#include "syntax/register_parser.h"

namespace wavesmith::assemble::functions {
namespace {

using analysis::Register;
using Kind = Pseudo::Kind;
namespace reg = analysis::reg;

constexpr struct {
  std::string_view name;
  Kind kind;
} kPseudoInstructions[] = {
    {"frame_load", Kind::Load},     {"frame_store", Kind::Store}, {"frame_address", Kind::Address},
    {"frame_alloca", Kind::Alloca}, {"call", Kind::Call},         {"return", Kind::Return},
};

constexpr uint32_t kWord = 4;
constexpr unsigned kMostMoved = 4;

/// As many words as the 4 KiB that HIP allows a kernel.
constexpr size_t kMostArguments = 1024;

char to_lower(char c) { return is_letter(c) ? static_cast<char>(c | ' ') : c; }

}  // namespace

std::optional<Kind> find_pseudo_instruction(std::string_view word) {
  for (const auto& [name, kind] : kPseudoInstructions) {
    if (std::ranges::equal(word, name, {}, to_lower)) return kind;
  }
  return std::nullopt;
}

uint32_t Reader::number(std::string_view what, int64_t least, int64_t most) {
  const OperandReader reader{declaration_.target, as_.expressions(), cursor_};
  return static_cast<uint32_t>(reader.integer(least, most, what));
}

uint32_t Reader::bytes(std::string_view what, int64_t least) {
  return number(what, least, abi::scratch_of(declaration_.target).largest_stack);
}

uint32_t Reader::optional_alignment(uint32_t otherwise, uint32_t most) {
  if (!cursor_.accept(',')) return otherwise;
  const char* where = cursor_.position();
  const uint32_t alignment = number("the alignment", 1, most);
  if (!std::has_single_bit(alignment)) {
    fail_at(where, "the alignment must be a power of two, not {}", alignment);
  }
  return alignment;
}

uint32_t Reader::stack_alignment() {
  return std::max(optional_alignment(kWord, abi::scratch_of(declaration_.target).largest_stack),
                  kWord);
}

Convention Reader::convention() {
  const char* where = cursor_.position();
  const std::string_view word = cursor_.take_identifier();
  if (const std::optional<Convention> found = find_convention(word)) return *found;
  NearestName nearest(word);
  for (size_t i = 0; i < kConventionCount; ++i) nearest.consider(convention_name(Convention(i)));
  fail_at(where, "expected a convention: c, amdgpu_gfx, kernel, or a stage such as amdgpu_cs{}",
          word.empty() ? "" : nearest.hint());
}

void Reader::check_format(const char* where) const {
  const object::Format& format = as_.format();
  if (is_shader(declaration_.convention) && format.os != object::Os::Pal) {
    fail_at(where, "a shader stage needs the amdpal triple, but the output is for {}",
            format.triple());
  }
  if (declaration_.convention == Convention::Kernel &&
      (format.os != object::Os::Hsa || format.is_hsa_up_to(2))) {
    fail_at(where, "a kernel needs the amdhsa triple, and code object v3 or later");
  }
}

void Reader::read_heading() {
  cursor_.expect(',');
  const char* where = cursor_.position();
  declaration_.convention = convention();
  check_format(where);
  while (cursor_.accept(',')) read_option();
}

void Reader::read_option() {
  const Processor& processor = *declaration_.target.processor;
  const char* where = cursor_.position();
  const auto accept_option = [this](std::string_view name) {
    if (!cursor_.accept_word(name)) return false;
    cursor_.expect('=');
    return true;
  };
  if (accept_option("lds_size")) {
    declaration_.lds_bytes = number("lds_size", 0, processor.lds_bytes);
  } else if (accept_option("input_sgprs")) {
    if (!is_shader(declaration_.convention))
      fail_at(where, "only a shader stage takes input_sgprs");
    declaration_.input_sgprs = number("input_sgprs", 1, processor.sgprs - 1);
  } else if (accept_option("group_size")) {
    if (declaration_.convention != Convention::Kernel)
      fail_at(where, "only a kernel takes group_size");
    declaration_.group_size = number("group_size", 1, object::kLargestWorkgroup);
  } else if (accept_option("max_vgprs")) {
    declaration_.max_vgprs = number("max_vgprs", 1, reg::kAgpr - reg::kVgpr);
  } else if (accept_option("waits")) {
    declaration_.has_auto_waits = cursor_.accept_word("auto");
    if (!declaration_.has_auto_waits && !cursor_.accept_word("manual")) {
      fail_at(cursor_.position(), "expected auto or manual");
    }
  } else {
    fail_at(where,
            "expected lds_size=BYTES or another option: group_size, max_vgprs, waits, input_sgprs");
  }
}

void Reader::read_registers(lower::RegisterFile file) {
  const Processor& processor = *declaration_.target.processor;
  const unsigned most = file_size(processor, file);
  if (most == 0) fail("{} has no {}s", processor.name(), file_name(file));
  do {
    const std::string_view name = scope_.read_new_name(cursor_);
    unsigned count = 1;
    if (cursor_.accept('[')) {
      count = number("the number of registers", 1, most);
      cursor_.expect(']');
    }
    if (count > 1 && (name == "s" || name == "v")) {
      fail_at(name.data(), "{0}[0] already means a register, so no tuple can be called '{0}'",
              name);
    }
    as_.sources().budget().charge(cost::kRow * count);
    const Index first = declaration_.names.add_tuple(file, count);
    scope_.bind(declaration_.names.add_name({name, name.data(), first, count}));
  } while (cursor_.accept(','));
}

void Reader::read_argument() {
  if (declaration_.convention != Convention::Kernel) {
    fail("only a kernel has .argument; a function finds its arguments from v0 on");
  }
  const std::string_view name = scope_.read_new_name(cursor_);
  if (std::ranges::count(declaration_.arguments, name, &lower::KernelArgument::name) != 0) {
    fail_at(name.data(), "this kernel already has an argument called '{}'", name);
  }
  if (declaration_.arguments.size() == kMostArguments) {
    fail("a kernel can declare at most {} arguments", kMostArguments);
  }
  cursor_.expect(',');
  const char* where = cursor_.position();
  const lower::ArgumentType* type = lower::find_argument_type(cursor_.take_identifier());
  if (type == nullptr) {
    std::string names;
    for (const lower::ArgumentType& known : lower::argument_types()) {
      names += strformat("{}{}", names.empty() ? "" : ", ", known.name);
    }
    fail_at(where, "expected the argument's type: {}", names);
  }
  scope_.bind(add_argument(declaration_, name, *type));
}

void Reader::read_lds() {
  constexpr uint32_t kWidestAccess = 16;
  if (!declaration_.is_entry()) {
    fail("only a kernel or a shader has .lds; a function can use the names that they define");
  }
  const uint32_t most = declaration_.target.processor->lds_bytes;
  const std::string_view name = scope_.read_new_name(cursor_);
  cursor_.expect(',');
  const char* where = cursor_.position();
  const uint32_t size = number("the size in LDS", 0, most);
  const uint64_t offset = align_up(declaration_.lds_bytes, optional_alignment(kWidestAccess, most));
  if (offset + size > most) {
    fail_at(where, "with this, '{}' needs {} bytes of LDS, and {} has only {}",
            declaration_.symbol->name, offset + size, declaration_.target.processor->name(), most);
  }
  scope_.declare_lds(name, offset);
  declaration_.lds_bytes = offset + size;
}

RegisterRange Reader::accept_registers() {
  const char* where = cursor_.position();
  const OperandReader reader{declaration_.target, as_.expressions(), cursor_, &scope_};
  RegisterCounts counts;
  Argument argument{.where = where};
  if (!RegisterParser(reader, counts).accept(argument)) return {};
  const unsigned code = argument.code();
  if (argument.half != Half::Whole) fail_at(where, "expected whole registers, not a half");
  if (argument.is_named()) {
    const Index element = lower::element_of(argument);
    return {first_register(declaration_.names.tuple_of(element).file), argument.dwords, element};
  }
  if (code::is_vector(code)) {
    if (code::vector_number(code) + argument.dwords > code::kVectorCount) {
      fail_at(where, "only the first {} registers can be used here", code::kVectorCount);
    }
    const Register base = code::is_agpr(code) ? reg::kAgpr : reg::kVgpr;
    return {static_cast<Register>(base + code::vector_number(code)), argument.dwords};
  }
  if (counts.sgprs == 0) fail_at(where, "only numbered registers can be used here");
  return {static_cast<Register>(code), argument.dwords};
}

void Reader::read_object(FrameObject::Kind kind) {
  const char* where = cursor_.position();
  if (accept_registers()) fail_at(where, "a register's name cannot be an object's");
  const std::string_view name = cursor_.take_name();
  if (scope_.objects.contains(name)) {
    fail_at(where, "this function's frame already has '{}'", name);
  }
  if (kind == FrameObject::Kind::Incoming && declaration_.is_entry()) {
    fail("nothing calls a kernel or a shader, so it has no arguments on the stack");
  }
  FrameObject object{kind};
  cursor_.expect(',');
  if (kind != FrameObject::Kind::Local) {
    where = cursor_.position();
    object.offset = bytes("the offset", 0);
    if (object.offset % kWord != 0) fail_at(where, "the offset must be a multiple of 4");
    cursor_.expect(',');
  }
  object.size = static_cast<uint32_t>(align_up(bytes("the size", 1), kWord));
  if (kind == FrameObject::Kind::Local) object.alignment = stack_alignment();
  scope_.objects.emplace(name, declaration_.objects.size());
  declaration_.objects.push_back(object);
}

void Reader::read_clobbers() {
  do {
    const char* where = cursor_.position();
    const RegisterRange registers = accept_registers();
    if (!registers || registers.element != lower::kNoIndex) {
      fail_at(where, "expected numbered registers, such as v[8:39]");
    }
    declaration_.clobbers.insert(registers.first, registers.count);
  } while (cursor_.accept(','));
}

RegisterRange Reader::data_registers() {
  const char* where = cursor_.position();
  const RegisterRange data = accept_registers();
  if (!reg::is_vector(data.first) || data.count > kMostMoved) {
    fail_at(where, "expected 1 to {} vector registers", kMostMoved);
  }
  if (reg::is_agpr(data.first) && !declaration_.target.has(Feature::Gfx90a)) {
    fail_at(where, "{} cannot move AGPRs to or from memory", declaration_.target.processor->name());
  }
  return data;
}

RegisterRange Reader::result_register() {
  const char* where = cursor_.position();
  const RegisterRange result = accept_registers();
  if (result.count != 1 || reg::is_agpr(result.first)) {
    fail_at(where, "expected one VGPR or SGPR, for the address");
  }
  return result;
}

/// NAME or a VGPR, and perhaps an offset.
void Reader::read_place(Pseudo& pseudo) {
  const char* where = cursor_.position();
  pseudo.source = accept_registers();
  if (!pseudo.source) {
    const std::string_view name = cursor_.take_name();
    const auto found = scope_.objects.find(name);
    if (found == scope_.objects.end()) {
      NearestName nearest(name);
      for (const auto& [known, index] : scope_.objects) nearest.consider(known);
      fail_at(where, "this function has declared no '{}' so far{}", name, nearest.hint());
    }
    pseudo.object = found->second;
  } else if (!pseudo.accesses_memory()) {
    fail_at(where, "expected the name of a frame object");
  } else if (!reg::is_vgpr(pseudo.source.first) || pseudo.source.count != 1) {
    fail_at(where, "expected the name of a frame object, or one VGPR that holds an address");
  }
  if (cursor_.peek() == '+' || cursor_.peek() == '-') pseudo.bytes = bytes("the offset", 0);
}

void Reader::check_place(const Pseudo& pseudo, const char* where) const {
  const uint32_t moved = pseudo.accesses_memory() ? kWord * pseudo.data.count : 0;
  if (moved != 0 && pseudo.bytes % kWord != 0) {
    fail_at(where, "the offset must be a multiple of 4, not {}", pseudo.bytes);
  }
  const uint32_t end = pseudo.bytes + moved;
  if (pseudo.source) {
    const uint32_t reach = abi::scratch_of(declaration_.target).largest_offset + 1;
    if (end > reach) fail_at(where, "an access can end at most {} bytes past a VGPR", reach);
  } else if (const uint32_t size = declaration_.objects[pseudo.object].size; end > size) {
    fail_at(where, "this reaches {} bytes into an object that has {}", end, size);
  }
}

void Reader::read_size(Pseudo& pseudo) {
  const char* where = cursor_.position();
  pseudo.source = accept_registers();
  if (!pseudo.source) {
    pseudo.bytes = bytes("the size", 0);
  } else if (pseudo.source.count != 1 || reg::is_agpr(pseudo.source.first)) {
    fail_at(where, "expected the size: a number, one SGPR or one VGPR");
  }
  pseudo.alignment = stack_alignment();
}

void Reader::read_callee(Pseudo& pseudo) {
  const char* where = cursor_.position();
  pseudo.source = accept_registers();
  const bool is_pair = reg::is_scalar(pseudo.source.first) && pseudo.source.count == 2;
  if (!pseudo.source || (!is_pair && pseudo.source.element != lower::kNoIndex)) {
    // A register may have a function's name.
    cursor_.seek(where);
    pseudo.source = {};
    pseudo.callee = &as_.parse_symbol(cursor_);
  } else if (!is_pair) {
    fail_at(where, "expected a function's name, or a pair of SGPRs that holds its address");
  }
  if (!cursor_.accept(',')) return;
  where = cursor_.position();
  const Convention stated = convention();
  if (is_entry(stated)) fail_at(where, "only c and amdgpu_gfx functions can be called");
  pseudo.stated_convention = stated;
}

Pseudo Reader::read_pseudo(Kind kind) {
  Pseudo pseudo{kind, as_.keep(as_.statement())};
  const char* place = cursor_.position();
  switch (kind) {
    case Kind::Load:
    case Kind::Address:
      pseudo.data = kind == Kind::Load ? data_registers() : result_register();
      cursor_.expect(',');
      place = cursor_.position();
      read_place(pseudo);
      check_place(pseudo, place);
      break;
    case Kind::Store:
      read_place(pseudo);
      cursor_.expect(',');
      pseudo.data = data_registers();
      check_place(pseudo, place);
      break;
    case Kind::Alloca:
      pseudo.data = result_register();
      cursor_.expect(',');
      read_size(pseudo);
      break;
    case Kind::Call: read_callee(pseudo); break;
    default: break;
  }
  cursor_.expect_end();
  if (pseudo.data.element != lower::kNoIndex && kind != Kind::Store) {
    scope_.require_writable(pseudo.data.element, pseudo.where);
  }
  return pseudo;
}

}  // namespace wavesmith::assemble::functions

bool wavesmith::assemble::is_pseudo_instruction(std::string_view word) {
  return functions::find_pseudo_instruction(word).has_value();
}
