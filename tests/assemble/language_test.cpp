// The expected bytes, symbols and relocations are those of llvm-mc 22, unless a test says
// otherwise.
#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <thread>

#include "assemble/assemble.h"
#include "elf/relocation.h"
#include "elf/writer.h"
#include "support/format.h"

namespace wavesmith::assemble {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

Options options_for(std::string_view target = "gfx900") {
  Options options{.target = Target::from_id(target)};
  options.read_include = [](const std::string& name) -> std::optional<InputFile> {
    static const std::map<std::string, std::string> files = {
        {"one.inc", ".byte 1"}, {"bad.inc", "\n.bite 1\n"}, {"self.inc", ".include \"self.inc\""}};
    if (!files.contains(name)) return std::nullopt;
    return InputFile::copy_of(name, files.at(name));
  };
  return options;
}

/// " | " stands for a line break.
Result run(std::string source, const Options& options = options_for()) {
  for (size_t at = 0; (at = source.find(" | ", at)) != std::string::npos;)
    source.replace(at, 3, "\n");
  return assemble(InputFile::copy_of("t.s", source), options);
}

std::string messages(const Result& result) {
  std::string text;
  for (const Diagnostic& diagnostic : result.diagnostics) text += render(diagnostic);
  return text;
}

/// Also checks that the text output assembles to the same file.
elf::Object object_of(const std::string& source, Options options = options_for()) {
  const Result result = run(source, options);
  EXPECT_EQ(messages(result), "") << source;
  options.product = Product::Text;
  const std::string text = run(source, options).text;
  options.product = Product::Object;
  const Result again = assemble(InputFile::copy_of("again.s", text), options);
  EXPECT_EQ(elf::write_object(again.object), elf::write_object(result.object)) << text;
  return result.object;
}

std::string text_of(const std::string& source) {
  const elf::Object object = object_of(source);
  return object.sections.size() > 1 ? std::string(as_text(object.sections[1].data)) : "(failed)";
}

std::string hex_of(const std::string& source) {
  std::string hex;
  for (const char byte : text_of(source)) hex += strformat("{:02x}", static_cast<uint8_t>(byte));
  return hex;
}

std::vector<std::string> relocations_of(const std::string& source) {
  const elf::Object object = object_of(source);
  std::vector<std::string> lines;
  for (const elf::Section& section : object.sections) {
    for (const elf::Relocation& entry : section.relocations) {
      const elf::Symbol& symbol = object.symbols[entry.symbol];
      lines.push_back(strformat(
          "{} {}{:+}", elf::find_relocation_kind(entry.type)->name.substr(sizeof "R_AMDGPU"),
          symbol.name.empty() ? object.sections[symbol.section].name : symbol.name, entry.addend));
    }
  }
  return lines;
}

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

void expect_bytes(Cases cases) {
  for (const auto& [source, hex] : cases) EXPECT_EQ(hex_of(source), hex) << source;
}

void expect_errors(Cases cases) {
  for (const auto& [source, message] : cases) {
    const Result result = run(source);
    EXPECT_FALSE(result.succeeded) << source;
    EXPECT_THAT(messages(result), HasSubstr(message)) << source;
  }
}

TEST(Language, Data) {
  expect_bytes({
      {".byte -128, 255 | .short 0x1234 | .long -2 | .quad 1", "80ff3412feffffff0100000000000000"},
      {".octa 0x0102030405060708090a0b0c0d0e0f10", "100f0e0d0c0b0a090807060504030201"},
      {".float 1, -inf, nan, 16777217.0000001", "0000803f000080ffffffff7f0100804b"},
      {".double -0.5", "000000000000e0bf"},
      {R"(.ascii "a" "\x41\101\n" | .asciz "b", "")", "6141410a620000"},
      {R"(.base64 "YWJjZA==")", "61626364"},
      {".uleb128 300 | .sleb128 -65, 64", "ac02bf7fc000"},
      {".dcb.w 2, 3 | .ds.b 1", "0300030000"},
      {R"(.incbin "one.inc", 1, 2 | .include "one.inc" | .include "one.inc")", "62790101"},
  });
}

TEST(Language, Padding) {
  expect_bytes({
      {".long 1 | .p2align 3", "01000000000080bf"},
      {".long 1 | .p2align 3, 0", "0100000000000000"},
      {".short 1 | .balignw 8, 0x1234", "0100341234123412"},
      {".long 1 | .p2align 6,, 4", "01000000"},
      {".fill 2, 3, 0x112233 | .space 2, 7", "3322113322110707"},
      {".fill 7, 2, 0x1122 | .fill 0, 2, 0x3344", "2211221122112211221122112211"},
      {".byte 1 | a: .org a + 2, 9 | . = . + 1", "01090900"},
      {".byte 1 | .p2align 3", "01000000000080bf"},  // LLVM never finishes this one.
  });
}

TEST(Language, SizesThatRestOnLaterLabels) {
  expect_bytes({
      {".space n, 1 | a: .byte a - . | n = 2", "010100"},
      {".fill b - a, 1, 7 | .p2align 2, 0 | a: .short 1 | b:", "070700000100"},
      {".text 2 | a: .byte 2 | .text 1 | .byte 1 | .text | b: .byte a - b", "020102"},
  });
  EXPECT_THAT(hex_of(".uleb128 b - . | .space 126 | b:"), StartsWith("7f00"));
  EXPECT_THAT(hex_of(".uleb128 b - . | .space 127 | b:"), StartsWith("810100"));
}

/// Each `.space` is as large as the next one in `order`, and the last has one byte.
std::string chain_of_sizes(const std::vector<size_t>& order) {
  std::vector<std::string> counts(order.size(), "1");
  for (size_t i = 1; i < order.size(); ++i) counts[order[i - 1]] = strformat("e{0}-s{0}", order[i]);
  std::string source;
  for (size_t i = 0; i < counts.size(); ++i) {
    source += strformat("s{0}: .space {1}\ne{0}:\n", i, counts[i]);
  }
  return source;
}

TEST(Language, LongChainsOfSizesSettle) {
  std::vector<size_t> forward(1200);
  std::iota(forward.begin(), forward.end(), 0);
  EXPECT_EQ(text_of(chain_of_sizes(forward)).size(), forward.size());

  std::vector<size_t> to_and_fro;
  for (size_t i = 0; i < 150; ++i) to_and_fro.insert(to_and_fro.end(), {i, 299 - i});
  EXPECT_EQ(text_of(chain_of_sizes(to_and_fro)).size(), to_and_fro.size());
  expect_errors({{"a: .space b-a+1 | b:", "depends on itself"}});
}

TEST(Language, SymbolsAndLabels) {
  expect_bytes({
      {".byte f | f = 5 | f = 6 | .byte f", "0506"},
      {"g = h + 1 | h = 7 | h = 8 | .byte g | g = g + 1 | .byte g", "0809"},
      {"1: .byte 1f - 1b | 1: 0: .byte 0b - 1b, 2f - . | 2:", "010001"},
      {R"("a b": .byte 1 | x: y: .byte y - "a b")", "0101"},
      {".byte .amdgcn.gfx_generation_number, UC_VERSION_GFX11", "0906"},
      {".byte 1 | .end | junk", "01"},
  });
}

TEST(Language, MacroArguments) {
  const std::string show = R"(.macro m a, b=5, c | .ascii "<\a><\b><\c>" | .endm | )";
  for (const auto& [call, text] : Cases{{"m 1 2 3", "<1><2><3>"},
                                        {"m 1,,3", "<1><5><3>"},
                                        {"m 1 + 2 3", "<1+2><3><>"},
                                        {"m 1 -2", "<1-2><5><>"},
                                        {"m (1, 2) v[3:4]", "<(1, 2)><v[3:4]><>"},
                                        {R"(m "x, y" "")", "<x, y><><>"},
                                        {"m c=1 a = 2 ; note", "<2><5><1>"},
                                        {".altmacro | m %2*3, <x !> y>", "<6><x > y><>"}}) {
    EXPECT_EQ(text_of(show + call), text) << call;
  }
}

TEST(Language, ManyMacroParametersAreFoundByName) {
  std::string heading = ".macro m";
  for (int i = 0; i < 30'000; ++i) heading += strformat(" p{}={},", i, i % 100);
  expect_bytes({{heading + R"( last | .byte \p7, \p29999, \p100, \last | .endm | m last=2, p100=3)",
                 "07630302"}});
  expect_errors({{".macro m b, a, b | .endm", "t.s:1:16: error: the macro already has"}});
}

TEST(Language, MacrosAndRepeats) {
  for (const auto& [source, text] :
       Cases{{R"(.macro m a, r:vararg | .ascii "\a\()x\r\@" | .endm | m 1 2,  3 | m 4)",
              "1x2,  304x1"},
             {R"(.altmacro | .macro m a | .ascii "a ab a&b" | .endm | m 1)", "1 ab 1b"},
             {R"(.irp x, 1,,b | .irpc y, pq | .ascii "\x\y" | .endr | .endr)", "1p1qpqbpbq"},
             {R"(.rept 3 | .ascii "\+" | .endr | .rept 0 | junk | .endr)", "012"},
             {R"(.macro m n | .if \n == 0 | .exitm | .endif | .byte 96+\n | m \n-1 | .endm | m 2)",
              "ba"},
             {R"(.macro m | .macro n | .ascii "n" | .endm | .endm | m | n | .purgem n | m | n)",
              "nn"},
             {R"(.macro .long a | .byte \a | .endm | .long 65 | .purgem .long | .long 0x42424242)",
              "ABBBB"}}) {
    EXPECT_EQ(text_of(source), text) << source;
  }
}

TEST(Language, Conditionals) {
  for (const auto& [test, holds] :
       std::initializer_list<std::pair<std::string, bool>>{{".if 2", true},
                                                           {".ifeq 0", true},
                                                           {".ifne 0", false},
                                                           {".iflt -1", true},
                                                           {".ifle 1", false},
                                                           {".ifgt 0", false},
                                                           {".ifge 0", true},
                                                           {".ifb", true},
                                                           {".ifnb x", true},
                                                           {".ifc a b, a b", true},
                                                           {".ifnc a,a", false},
                                                           {R"(.ifeqs "a", "b")", false},
                                                           {R"(.ifnes "a", "b")", true},
                                                           {".ifdef x", false},
                                                           {"x: .ifdef x", true},
                                                           {"x = y | .ifnotdef x", true},
                                                           {".IFNDEF x", true}}) {
    EXPECT_EQ(hex_of(test + " | .byte 1 | .else | .byte 0 | .endif"), holds ? "01" : "00") << test;
  }
  EXPECT_EQ(hex_of(".if 0 | .if 1 | .else | .endif | junk /* | .endif */ | .elseif 1 | .byte 1 | "
                   ".elseif junk | .else | .byte 3 | .endif"),
            "01");
}

TEST(Language, Relocations) {
  EXPECT_THAT(relocations_of(".globl g | .long 0 | l: g: .long l + 1, g + 1, ext - . | .quad ext"),
              ElementsAre("ABS32 .text+5", "ABS32 g+1", "REL32 ext+0", "ABS64 ext+0"));
  EXPECT_THAT(relocations_of("l: .long l@rel32@lo + 4, x@abs32@hi, x@gotpcrel32@lo"),
              ElementsAre("REL32_LO .text+4", "ABS32_HI x+0", "GOTPCREL32_LO x+0"));
  EXPECT_THAT(
      relocations_of(".globl a | a = l + 4 | b = ext + 2 | l: .long a + 1, b, .data | .data"),
      ElementsAre("ABS32 a+1", "ABS32 ext+2", "ABS32 .data+0"));
  EXPECT_THAT(relocations_of(R"(.long s, s + 1 | .section .m,"aMS",@progbits,1 | s: .asciz "a")"),
              ElementsAre("ABS32 .m+0", "ABS32 s+1"));
  EXPECT_THAT(relocations_of("l: .long 0 | .reloc l, R_AMDGPU_ABS32, l + 2"),
              ElementsAre("ABS32 l+2"));
}

TEST(Language, ANumberLessAPlaceIsRelocatedWithNoSymbol) {
  EXPECT_THAT(relocations_of("x=1 | a: .long x-., 8-a | .quad 5-. | s_mov_b32 s0, 4-."),
              ElementsAre("REL32 +1", "REL32 +12", "REL64 +5", "REL32 +8"));
  expect_errors({{".short 1-.", "needs 4 or 8 bytes"},
                 {".data | a: | .text | .long 1-a", "only within its own section"}});
}

TEST(Language, BranchesAndLiterals) {
  expect_bytes({
      {"1: s_branch 1f | s_branch 1b | 1:", "010082bffeff82bf"},
      {"s_nop 0 | a: s_mov_b32 s0, a", "000080bfff0080befcffffff"},
      {"a: s_nop 0 | b: s_mov_b32 s0, b - a", "000080bfff0080be04000000"},
      {"s_mov_b32 s0, n@abs32@hi | n = 5 << 32", "ff0080be05000000"},  // LLVM crashes.
  });
  EXPECT_THAT(
      relocations_of(
          ".globl g | g: s_branch g | s_mov_b32 s0, x + 4 | s_mov_b32 s0, SCRATCH_RSRC_DWORD0"),
      ElementsAre("REL16 g+0", "REL32 x+4", "ABS32_LO SCRATCH_RSRC_DWORD0+0"));
  EXPECT_TRUE(run("s_branch a | .space 4 * 32767 | a:").succeeded);
  expect_errors({{"s_branch a | .space 4 * 32768 | a:", "32768 words (131072 bytes) away"},
                 {"s_branch nowhere", "'nowhere' is never defined"}});
  EXPECT_THAT(messages(run("s_mov_b32 s0, n | n = 1")), HasSubstr("warning: a constant"));
}

TEST(Language, RegisterCounters) {
  EXPECT_THAT(hex_of("v_mov_b32 v9, s4 | .byte .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr | "
                     ".amdgcn.next_free_vgpr = 0 | v_mov_b32 v2, 0 | .byte .amdgcn.next_free_vgpr"),
              "0402127e0a058002047e03");
  Options pal = options_for("gfx90a");
  pal.format.os = object::Os::Pal;
  const elf::Object object =
      object_of("v_accvgpr_write_b32 a9, v4 | .byte .kernel.vgpr_count, .kernel.agpr_count", pal);
  EXPECT_THAT(object.sections.at(1).data.last(2), ElementsAre(18, 10));
}

TEST(Language, RegisterCountersIncludeEarlierOperands) {
  expect_bytes({
      {"s_mov_b32 s9, .amdgcn.next_free_sgpr", "8a0089be"},
      {"v_add_u32 v3, .amdgcn.next_free_vgpr, v20", "84280668"},
      {"s_add_u32 s3, s[.amdgcn.next_free_sgpr], s[.amdgcn.next_free_sgpr]", "04050380"},
  });
}

TEST(Language, SymbolTable) {
  const elf::Object object = object_of(
      ".weak f | .type f,@function | .hidden f | .long 0 | f: .long 0 | .Lend: .size f, .Lend - f "
      "| "
      "alias = f | n = 1 | n = 2 | .comm c, 12, 3 | .lcomm l, 4 | .globl u");
  std::vector<std::string> lines;
  for (const elf::Symbol& s : std::span(object.symbols).subspan(1)) {
    lines.push_back(strformat("{} {:x}+{} size {} bind {} type {} vis {}", s.name,
                              s.section & 0xffff, s.value, s.size, s.binding, s.type, s.other));
  }
  EXPECT_THAT(
      lines,
      ElementsAre("f 1+4 size 4 bind 2 type 2 vis 2", "alias 1+4 size 4 bind 0 type 2 vis 0",
                  "n fff1+2 size 0 bind 0 type 0 vis 0", "c fff2+8 size 12 bind 1 type 1 vis 0",
                  "l 2+0 size 4 bind 0 type 1 vis 0", "u 0+0 size 0 bind 1 type 0 vis 0"));
}

TEST(Language, Sections) {
  const elf::Object object = object_of(
      R"(.section .text.f,"G",@progbits,f,comdat | f: | .section .u,"a",@note,unique,1 | )"
      R"(.section .u,"a",@note,unique,2 | .pushsection .bss.x | .zero 9 | .popsection | .byte 1 | )"
      R"(.previous | .short 2 | .ident "me")");
  std::vector<std::string> lines;
  for (const elf::Section& s : std::span(object.sections).subspan(2)) {
    lines.push_back(strformat("{} type {} flags {:x} size {}", s.name, s.type, s.flags, s.size));
  }
  EXPECT_THAT(lines, ElementsAre(".text.f type 1 flags 206 size 0", ".u type 7 flags 2 size 2",
                                 ".u type 7 flags 2 size 1", ".bss.x type 8 flags 3 size 9",
                                 ".comment type 1 flags 30 size 4"));
  ASSERT_EQ(object.groups.size(), 1U);
  EXPECT_EQ(object.symbols[object.groups[0].signature].name, "f");
}

TEST(Language, FilesAsPeopleSaveThem) {
  for (const std::string& source :
       {std::string("\xef\xbb\xbf.rept 2 ; caf\xc3\xa9\r\n\t.BYTE 1\r\n.endr"),
        std::string("# note\r.byte 1 // x\r.byte 1\r"),
        std::string(".byte 1 ; \0\n\0.byte 1", 20)}) {
    EXPECT_EQ(hex_of(source), "0101");
  }
}

TEST(Language, EmptyAndZeroFilledFilesAreRefused) {
  const std::string zeros(4096, '\0');
  expect_errors({{"", "t.s: error: the file is empty"},
                 {"\xef\xbb\xbf\r\n", "the file is empty"},
                 {zeros, "only zero bytes"},
                 {zeros.substr(0, 1), "only zero bytes"},
                 {"s_nop 0\n" + zeros, "zero bytes at offset 8, in line 2"},
                 {"s_nop 0 ; a" + zeros + "\ns_endpgm", "zero bytes at offset 11, in line 1"}});
  EXPECT_TRUE(run("; Only a comment.").succeeded);
}

TEST(Diagnostics, ShowTheLineAndTheTrail) {
  EXPECT_EQ(messages(run(".macro m v | \t.byte \\v | .endm | m 300")),
            "t.s:2:8: error: 300 does not fit in 8 bits\n\t.byte 300\n\t      ^\n"
            "t.s:4:1: note: in the expansion of 'm'\nm 300\n^\n");
  EXPECT_EQ(messages(run(".include \"bad.inc\"")),
            "bad.inc:2:1: error: unknown directive '.bite'; did you mean '.byte'?\n.bite 1\n^\n"
            "t.s:1:1: note: included from here\n.include \"bad.inc\"\n^\n");
}

TEST(Diagnostics, ALateErrorStillKnowsItsMacro) {
  const Result result = run(R"(.macro m v | .long \v | .endm | m 1 | m .Lnope | m 2 | m 3)");
  ASSERT_EQ(result.diagnostics.size(), 1U);
  EXPECT_EQ(result.diagnostics[0].excerpt, ".long .Lnope");
  EXPECT_EQ(result.diagnostics[0].notes.at(0).line, 5U);
}

TEST(Diagnostics, EveryBadLineIsReportedOnce) {
  std::vector<uint32_t> lines;
  const Result result =
      run(".byte , | .byte 1 | .if nope | junk | .endif | .rept x | junk | .endr | .x");
  lines.reserve(result.diagnostics.size());
  for (const Diagnostic& diagnostic : result.diagnostics) lines.push_back(diagnostic.line);
  EXPECT_THAT(lines, ElementsAre(1, 3, 6, 9));
}

TEST(Diagnostics, NameTheCause) {
  expect_errors({
      {"a: | a:", "t.s:2:1: error: symbol 'a' is already defined"},
      {".equiv a, 1 | a = 2", "already defined"},
      {".Lloop: | .long .Llop", "'.Llop' is never defined; did you mean '.Lloop'?"},
      {".long 1f", "no label '1:' comes after"},
      {"a = b | b = a", "defined by itself"},
      {"a: .data | b: .text | .long a - b", "only within its own section"},
      {".macro m a:req | .endm | m", "no argument for 'a'"},
      {".macro m | .endm | m 1", "too many arguments"},
      {".macro m", "no .endm"},
      {".if 1", "t.s:1:1: error: there is no .endif"},
      {".if 0 | .else | .else | .endif", "follows the .else"},
      {".short 0 | .org 1", "cannot move back"},
      {"a: .space b - a + 1 | b:", "never settles"},
      {".bss | .byte 1", "only zeros"},
      {R"(.section .a,"a" | .section .a,"aw")", "already has flags"},
      {".include \"none\"", "cannot find 'none'"},
      {".byte 1 /* open", "no closing '*/'"},
      {"# 40 \"k.S\" | .byte 1 | .error \"mine\"", "k.S:41:1: error: mine"},
      {".byte \xe2\x80\x93"
       "1",
       "outside ASCII"},
      {"\xff\xfe.", "UTF-16"},
  });
}

TEST(Diagnostics, LostBitsDrawAWarning) {
  for (const char* source : {".byte x | x = 256", ".space 1, 256", ".fill 1, 8, 1 << 32"}) {
    Options options = options_for();
    EXPECT_TRUE(run(source, options).succeeded);
    EXPECT_THAT(messages(run(source, options)), HasSubstr("warning: the value"));
    options.warnings = Warnings::AreErrors;
    EXPECT_FALSE(run(source, options).succeeded);
    options.warnings = Warnings::Ignore;
    EXPECT_EQ(messages(run(source, options)), "");
  }
}

TEST(Limits, RunawayInputIsRefused) {
  expect_errors({
      {".macro m | m | .endm | m", "--max-macro-depth"},
      {".include \"self.inc\"", "--max-include-depth"},
      {".rept 2000000000 | .rept 2000000000 | .endr | .endr", "--max-expansion"},
      {".space 1 << 40", "--max-section-size"},
      {".bss | .fill n, 8 | n = 1 << 62", "--max-section-size"},
      {".rept 100000 | .junk | .endr", "too many errors"},
  });
  Options options = options_for();
  options.limits.expansion = 100'000;
  EXPECT_THAT(messages(run(".rept 2000 | x = x + y | .endr", options)),
              HasSubstr("--max-expansion"));
  EXPECT_THAT(messages(run(R"(.macro m a | m \a\a | .endm | m x)", options)),
              HasSubstr("--max-expansion"));
}

TEST(Library, RunsOnManyThreadsAtOnce) {
  const std::string source = R"(.macro m | l\@: .long l\@ | .endm | .rept 500 | m | .endr)";
  const Bytes expected = elf::write_object(run(source).object);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_EQ(elf::write_object(run(source).object), expected); });
  }
}

TEST(RepeatedLines, FollowTheirSymbolsAndWarnEachTime) {
  std::string source;
  Bytes expected;
  constexpr uint32_t kTurns = 2000;
  for (uint32_t turn = 0; turn < kTurns; ++turn) {
    source += strformat("n = {}\ns_nop n\ns_nop 1 /* two\nlines */\ns_nop 2\n", turn);
    for (const uint32_t count : {turn, 1U, 2U}) append_value(expected, 0xbf800000 | count);
  }
  EXPECT_EQ(text_of(source), as_text(expected));
  EXPECT_EQ(run(source + "s_nop 70000\ns_nop 70000").diagnostics.size(), 2);
}

TEST(Branches, AvoidTheDistanceThatGfx101GetsWrong) {
  const auto first_words = [](const char* target, int between) {
    const std::string source = strformat("s_branch on | .fill {}, 4, 0 | on: s_endpgm", between);
    const elf::Object object = object_of(source, options_for(target));
    return load<uint64_t>(object.sections[1].data.data());
  };
  EXPECT_EQ(first_words("gfx1010", 0x3f), 0xbf800000'bf820040);
  EXPECT_EQ(first_words("gfx1010", 0x3e), 0xbf82003e);
  EXPECT_EQ(first_words("gfx1030", 0x3f), 0xbf82003f);
}

}  // namespace
}  // namespace wavesmith::assemble
