// The expected bytes are what llvm-mc 22 writes for the same sources.
#include <gmock/gmock.h>

#include "assemble/assemble.h"
#include "elf/relocation.h"
#include "support/format.h"

namespace wavesmith::assemble {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

Result run(std::string_view source, Options options = {}) {
  options.target = Target::from_id("gfx906");
  options.debug_directory = "/work";
  return assemble(InputFile::copy_of("t.s", source), options);
}

std::string contents(const Result& result, std::string_view name) {
  const elf::Section* section = result.object.find_section(name);
  return section ? std::string(as_text(section->data)) : "missing";
}

std::string hex(const Result& result, std::string_view name) {
  std::string text;
  for (const char byte : contents(result, name)) text += strformat("{:02x}", uint8_t(byte));
  return text;
}

/// Each as "OFFSET TYPE SECTION+ADDEND".
std::vector<std::string> relocations(const Result& result, std::string_view name) {
  const elf::Object& object = result.object;
  std::vector<std::string> lines;
  for (const elf::Relocation& each : object.find_section(name)->relocations) {
    lines.push_back(
        strformat("{:x} {} {}+{:x}", each.offset, elf::find_relocation_kind(each.type)->name,
                  object.sections[object.symbols[each.symbol].section].name, each.addend));
  }
  return lines;
}

std::string messages(std::string_view source) {
  std::string text;
  for (const Diagnostic& each : run(source).diagnostics) {
    text += strformat("{}: {}\n", each.line, each.message);
  }
  return text;
}

TEST(DebugInformation, AddsNoSectionWhenUnused) {
  EXPECT_EQ(run(".file \"a.c\"\n.cfi_sections .debug_frame\n.long 0").object.sections.size(),
            run(".long 0").object.sections.size());
}

TEST(LineTable, Version4) {
  const Result result = run(".file 1 \"a/b.c\"\n.loc 1 2 3\n.long 0");
  EXPECT_EQ(hex(result, ".debug_line"),
            "3600000004001d000000040101fb0e0d000101010100000001000001610000622e630001000000"
            "05030009020000000000000000130201000101");
  EXPECT_THAT(relocations(result, ".debug_line"), ElementsAre("2c R_AMDGPU_ABS64 .text+0"));
}

TEST(LineTable, Version5KeepsMappedPathsInTheStringSection) {
  const Result result = run(R"(
.file 0 "/x/y" "/x/z.c"
.file 1 "/x/w/b.c"
.file 2 "/x/y/b.c"
)",
                            {.debug_prefix_map = {{"/x", "/q"}, {"/x/w", "/r"}}});
  EXPECT_EQ(hex(result, ".debug_line"),
            "3f0000000500080037000000040101fb0e0d00010101010000000100000101011f0300000000000000"
            "000000000002011f020f03000000000000000000010000000002");
  using std::string_literals::operator""s;
  EXPECT_EQ(contents(result, ".debug_line_str"), "/q/y\0/r\0/q/z.c\0b.c\0"s);
  EXPECT_EQ(relocations(result, ".debug_line").back(), "3e R_AMDGPU_ABS32 .debug_line_str+f");
}

TEST(LineTable, Version5HasChecksumsAndText) {
  const Result result = run(R"(.file 0 "/d" "b.c" md5 0x102 source "")");
  EXPECT_THAT(hex(result, ".debug_line"), EndsWith("04011f020f051e81401f010000000000"
                                                   "00000000000000000000000000000102"
                                                   "00000000"));
  EXPECT_THAT(contents(result, ".debug_line_str"), HasSubstr("\n"));
}

TEST(LineTable, EveryOptionOfLoc) {
  EXPECT_THAT(hex(run(R"(
.file 1 "b"
.loc 1 2 3 basic_block prologue_end epilogue_begin is_stmt 0 isa 3 discriminator 9
.long 0
.loc 1 0
.long 0
.loc 1
.long 0
)"),
                  ".debug_line"),
              EndsWith("0503000204090c0306070a0b00090200000000000000001305000c001e200201000101"));
}

TEST(LineTable, LocWaitsThroughPaddingButNotThroughAnotherSection) {
  const auto first_row = [](const std::string& between) {
    return relocations(run(".file 1 \"b\"\n.long 0\n.loc 1 2\n" + between + "\n.long 0"),
                       ".debug_line");
  };
  EXPECT_THAT(first_row(".p2align 4"), ElementsAre(EndsWith(".text+10")));
  EXPECT_THAT(first_row(".fill 1,4,0"), ElementsAre(EndsWith(".text+4")));
  EXPECT_THAT(first_row(".data\n.text"), ElementsAre());
}

TEST(LineTable, LocLabelStartsASequence) {
  const Result result = run(R"(
.file 1 "b"
.loc 1 2
.long 0, 0
.loc_label second
.long 0
.loc 1 3
.long 0
.data
.long second
)");
  EXPECT_THAT(hex(result, ".debug_line"),
              EndsWith("1302020001010009020000000000000000140201000101"));
  EXPECT_THAT(relocations(result, ".data"), ElementsAre("0 R_AMDGPU_ABS32 .debug_line+34"));
}

TEST(Frames, BothSections) {
  const Result result = run(R"(
.cfi_sections .debug_frame, .eh_frame
.cfi_startproc
.long 0
.cfi_offset 3, -8
.cfi_endproc
)");
  EXPECT_EQ(hex(result, ".debug_frame"),
            "0c000000ffffffff04000800040410001c000000000000000000000000000000"
            "04000000000000004111037e00000000");
  EXPECT_EQ(hex(result, ".eh_frame"),
            "1000000000000000017a5200040410011b000000"
            "18000000180000000000000004000000004111037e00000000000000");
  EXPECT_THAT(relocations(result, ".eh_frame"), ElementsAre("1c R_AMDGPU_REL32 .text+0"));
  EXPECT_THAT(relocations(result, ".debug_frame"),
              ElementsAre("14 R_AMDGPU_ABS32 .debug_frame+0", "18 R_AMDGPU_ABS64 .text+0"));
}

TEST(Frames, EachDirective) {
  for (const auto& [directive, bytes] : std::vector<std::pair<std::string, std::string>>{
           {"def_cfa s1, 8", "0c2108"},
           {"def_cfa_register s64", "0dc008"},
           {"llvm_def_aspace_cfa 64, 4, 6", "30400406"},
           {"def_cfa_offset 8\n.cfi_adjust_cfa_offset 8\n.cfi_rel_offset pc, 20", "0e080e109001"},
           {"offset 100, 8", "056402"},
           {"val_offset 3, -8", "15037e"},
           {"register exec, v[1]", "09118114"},
           {"restore 3\n.cfi_restore 300", "c306ac02"},
           {"undefined a0", "078018"},
           {"escape 1, 0xff", "01ff"}}) {
    const Result result = run(".cfi_startproc\n.zero 1024\n.cfi_" + directive + "\n.cfi_endproc");
    EXPECT_THAT(hex(result, ".eh_frame"), HasSubstr("030001" + bytes)) << directive;
  }
}

TEST(DebugInformation, MistakesAreNamed) {
  for (const auto& [source, message] : std::vector<std::pair<std::string, std::string>>{
           {".loc 1 2", "1: no .file before this has the number 1"},
           {".file 2 \"b\"", "no .file 1"},
           {".file 1 \"a\"\n.file 1 \"b\"", "2: file number 1 is taken"},
           {".file 1 \"a\" md5 0xfg", "1: expected an MD5"},
           {R"(.file 1 "a\0")", "1: this string cannot hold a NUL"},
           {".file 1 \"a\"\n.loc 1 2 view 0", "2: expected is_stmt"},
           {".file 1 \"a\"\n.loc 1 2 70000", "2: the column keeps only its low 16 bits"},
           {".cfi_endproc", "1: this needs a .cfi_startproc"},
           {".cfi_startproc\n.long 0", "1: this .cfi_startproc has no .cfi_endproc"},
           {".cfi_startproc\n.data\n.cfi_endproc", "3: this needs a .cfi_startproc"},
           {".cfi_startproc\n.cfi_undefined vcc", "2: expected a DWARF register"},
           {".cfi_startproc\n.cfi_offset 1, 6", "2: the offset is cut"},
           {".cfi_startproc\n.cfi_lsda 1, table", "2: expected the encoding"}}) {
    EXPECT_THAT(messages(source), HasSubstr(message)) << source;
  }
}

constexpr std::string_view kHandWritten = R"(.macro twice
  s_nop 1
  s_nop 2
.endm
first: s_nop 0
twice
.section .text.b,"ax",@progbits
.long 0
second: s_nop 0
)";

TEST(DescribedSource, GivesAMacroTheLineOfItsCall) {
  const Result result = run(kHandWritten, {.debug_source = true});
  // Lines 5, 6 and 6, a word apart.
  EXPECT_THAT(hex(result, ".debug_line"), HasSubstr("0009020000000000000000162120"));
  EXPECT_THAT(relocations(result, ".debug_ranges"),
              ElementsAre("8 R_AMDGPU_ABS64 .text+0", "28 R_AMDGPU_ABS64 .text.b+0"));
  EXPECT_THAT(relocations(result, ".debug_info").back(), EndsWith(".text.b+4"));
}

TEST(DescribedSource, GivesARepeatTheLineOfItsDirective) {
  const Result result = run("\n.rept 2\n\ns_nop 0\n.endr", {.debug_source = true});
  EXPECT_THAT(hex(result, ".debug_line"), EndsWith("00090200000000000000001320"
                                                   "0201000101"));
}

TEST(DescribedSource, NamesIncludedFiles) {
  Options options{.debug_source = true};
  options.read_include = [](const std::string& name) {
    return InputFile::copy_of(name, "\n\ns_nop 0");
  };
  const Result result = run(".include \"inc.s\"", options);
  EXPECT_THAT(contents(result, ".debug_line"), HasSubstr("inc.s"));
  // File 2, line 3.
  EXPECT_THAT(hex(result, ".debug_line"), HasSubstr("0402000902000000000000000014"));
}

TEST(DescribedSource, YieldsToTheSourcesOwnTables) {
  const std::string source = "f:\n.file 1 \"x.c\"\n.loc 1 5\ns_nop 0";
  const Result result = run(source, {.debug_source = true});
  EXPECT_EQ(hex(result, ".debug_line"), hex(run(source), ".debug_line"));
  EXPECT_EQ(contents(result, ".debug_info"), "missing");
}

TEST(DescribedSource, SurvivesTheTextOutput) {
  for (const unsigned version : {2, 3, 4, 5}) {
    const Result direct = run(kHandWritten, {.debug_source = true, .dwarf_version = version});
    const Result text = run(
        kHandWritten, {.product = Product::Text, .debug_source = true, .dwarf_version = version});
    const Result again = run(text.text, {.dwarf_version = version});
    ASSERT_TRUE(direct.succeeded && again.succeeded) << text.text;
    for (const elf::Section& section : direct.object.sections) {
      EXPECT_EQ(hex(again, section.name), hex(direct, section.name)) << section.name;
      EXPECT_EQ(relocations(again, section.name), relocations(direct, section.name));
    }
  }
}

}  // namespace
}  // namespace wavesmith::assemble
