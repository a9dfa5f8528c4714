// Builds sources with a .function, and shows what they come to.
#pragma once

#include <gmock/gmock.h>

#include "assemble/assemble.h"
#include "check/source.h"
#include "support/format.h"

namespace wavesmith::assemble::test {

inline constexpr const char* kPal = "amdgcn-amd-amdpal";

/// A target that ends in "/64" is for wave64.
inline Options on(std::string_view id, const char* triple = "amdgcn-amd-amdhsa") {
  const bool wave64 = id.ends_with("/64");
  Target target = Target::from_id(id.substr(0, id.find('/')));
  if (wave64) target.apply_features("+wavefrontsize64");
  return {.target = target, .format = object::Format::from_triple(triple), .triple_given = true};
}

inline Options relaxing(Options options) {
  options.relax_branches = true;
  return options;
}

inline InputFile file(const std::string& source) { return InputFile::copy_of("test.s", source); }

/// "LINE: MESSAGE" for each diagnostic.
inline std::string messages(const std::string& source, const Options& options = on("gfx900")) {
  std::string text;
  for (const Diagnostic& each : assemble(file(source), options).diagnostics) {
    text += strformat("{}{}: {}", text.empty() ? "" : "\n", each.line, each.message);
  }
  return text;
}

/// "LINE: RULE" for each of the checker's findings.
inline std::string findings(const std::string& source, const Options& options) {
  const check::SourceOutcome outcome = check::check_source(file(source), options);
  EXPECT_TRUE(outcome.assembly.succeeded) << messages(source, options);
  std::string text;
  for (const check::Fault& fault : outcome.faults) {
    text += strformat("{}{}: {}", text.empty() ? "" : "\n",
                      fault.victim.source.value_or(Diagnostic()).line, fault.rule);
  }
  return text;
}

/// The text output with single blanks, and "; " for newlines. It must give the same object.
inline std::string lowered(const std::string& source, Options options = on("gfx900")) {
  const Result direct = assemble(file(source), options);
  EXPECT_THAT(direct.diagnostics, testing::IsEmpty()) << messages(source, options);
  options.product = Product::Text;
  const std::string text = assemble(file(source), options).text;
  options.product = Product::Object;
  options.relax_branches = false;
  const auto contents = [](const elf::Object& object) {
    std::string all;
    for (const elf::Section& section : object.sections) all += as_text(section.data);
    return all;
  };
  EXPECT_TRUE(contents(assemble(file(text), options).object) == contents(direct.object)) << text;

  std::string flat = " ";
  for (const char c : text) {
    if (c == '\n') flat += ';';
    const bool is_blank = c == '\n' || c == '\t' || c == ' ';
    if (!is_blank || flat.back() != ' ') flat += is_blank ? ' ' : c;
  }
  return flat;
}

/// The instructions of the function `f`.
inline std::string code(const std::string& source, const Options& options = on("gfx900")) {
  const std::string text = lowered(source, options);
  const size_t start = text.find(" f:; ") + 5;
  return text.substr(start, text.find("; .size f,") - start);
}

inline std::string function(const std::string& heading, const std::string& body) {
  return ".function " + heading + "\n" + body + "\n.end_function\n";
}

inline std::string callable(const std::string& body) { return function("f, c", body + "\nreturn"); }
inline std::string kernel(const std::string& body) {
  return function("f, kernel", body + "\ns_endpgm");
}
inline std::string leaf() { return function("leaf, c", "return"); }

inline std::string descriptor(const std::string& fields) {
  return ".rodata\n.amdhsa_kernel f\n" + fields + "\n.end_amdhsa_kernel\n";
}

template <typename... Parts>
auto has(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

inline constexpr const char* kTargets[] = {
    "gfx803",  "gfx900",     "gfx908",  "gfx90a",     "gfx942",  "gfx1010",    "gfx1010/64",
    "gfx1030", "gfx1030/64", "gfx1100", "gfx1100/64", "gfx1200", "gfx1200/64", "gfx1250"};

}  // namespace wavesmith::assemble::test
