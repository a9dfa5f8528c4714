// .amd_kernel_code_t and .amdgpu_hsa_kernel: how code object v2 and Mesa declare a kernel.
#include <algorithm>

#include "assemble/amdgpu/common.h"
#include "assemble/amdgpu/directives.h"
#include "object/kernel_code.h"
#include "support/spelling.h"

namespace wavesmith::assemble {
namespace {

using object::KernelCodeField;

/// Old compilers wrote it, but its bytes have since become reserved.
constexpr std::string_view kRetiredField = "max_scratch_backing_memory_byte_size";

struct Assignment {
  const KernelCodeField* field;
  Value value;
  const char* where;
};

struct Header {
  object::KernelCode code;
  std::vector<Assignment> late;
  Location location;
};

const KernelCodeField& field_named(std::string_view name) {
  if (const KernelCodeField* field = object::find_kernel_code_field(name)) return *field;
  if (name.empty()) fail("expected a field's name or .end_amd_kernel_code_t");
  NearestName nearest(name);
  for (const KernelCodeField& field : object::kernel_code_fields()) nearest.consider(field.name);
  fail("amd_kernel_code_t has no field '{}'{}", name, nearest.hint());
}

class KernelCodeDirectives : public Extension {
 public:
  explicit KernelCodeDirectives(Assembler& as) : as_(as) {
    as.add_directive(".amd_kernel_code_t", [this](Cursor& c) { read_header(c); }, Echo::ByHandler);
    as.add_directive(".amdgpu_hsa_kernel", [this](Cursor& c) { mark_kernel(c); });
  }

  void after_layout() override {
    for (Header& header : waiting_) {
      for (const Assignment& assignment : header.late) {
        as_.reporter().attempt(assignment.where, [&] { apply(header, assignment); });
      }
      Output::patch(header.location, header.code.bytes());
    }
  }

 private:
  void mark_kernel(Cursor& cursor) {
    require(as_, Needs::NotHsaFromV3, as_.statement());
    as_.parse_symbol(cursor).type = elf::kSymbolTypeHsaKernel;
    as_.restart_kernel_counts();
  }

  void apply(Header& header, const Assignment& assignment) {
    const KernelCodeField& field = *assignment.field;
    const int64_t number = as_.expressions().absolute(assignment.value, assignment.where);
    if (!header.code.set(field, number)) {
      as_.reporter().warn(assignment.where,
                          strformat("{} has {} bits, so {} becomes {}", field.name,
                                    field.bits.width, number, header.code.get(field)));
    }
    header.code.check(field, as_.target());
  }

  void read_field(Header& header, Cursor& cursor) {
    const std::string_view name = cursor.take_identifier();
    if (name == kRetiredField) {
      cursor.take_rest();
      return;
    }
    const KernelCodeField& field = field_named(name);
    cursor.expect('=');
    const char* const where = cursor.position();
    const Assignment assignment{&field, as_.parse_value(cursor), where};
    std::erase_if(header.late, [&](const Assignment& earlier) { return earlier.field == &field; });
    if (assignment.value.known()) {
      apply(header, assignment);
    } else {
      header.late.push_back(assignment);
    }
  }

  void read_header(Cursor& cursor) {
    cursor.expect_end();
    Block block(as_, ".end_amd_kernel_code_t");
    Header header{{as_.format(), as_.target()}};
    if (!block.for_each_line([&](Cursor& line) { read_field(header, line); })) return;
    require(as_, Needs::NotHsaFromV3, block.opening());

    header.location = as_.output().here();
    as_.output().emit(header.code.bytes());
    if (Listing* listing = as_.listing()) list(*listing, header);
    if (!header.late.empty()) waiting_.push_back(std::move(header));
  }

  static void list(Listing& listing, const Header& header) {
    listing.line("\t.amd_kernel_code_t");
    for (const KernelCodeField& field : object::kernel_code_fields()) {
      const auto late = std::ranges::find(header.late, &field, &Assignment::field);
      const Value value = late != header.late.end() ? late->value : Value{header.code.get(field)};
      listing.line(strformat("\t\t{} = {}", field.name, expression_text(value)));
    }
    listing.line("\t.end_amd_kernel_code_t");
  }

  Assembler& as_;
  std::vector<Header> waiting_;
};

}  // namespace

void install_kernel_code_directives(Assembler& assembler) {
  assembler.install<KernelCodeDirectives>();
}

}  // namespace wavesmith::assemble
