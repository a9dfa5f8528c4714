#include "cli/binary_reader.h"

#include <unistd.h>

#include <cstdio>

#include "cli/progress_line.h"
#include "support/printable.h"

namespace wavesmith::cli {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMebibyteShift = 20;

}  // namespace

BinaryReader::BinaryReader(OptionParser& parser, std::string_view target_option) {
  container::Selection& selection = options.selection;
  parser.value(target_option, "ID,...", "Only code that runs on this processor or target ID",
               [&](const std::string& list) {
                 for (std::string& id : split_at_commas(list))
                   selection.targets.push_back(std::move(id));
               });
  parser.value("--kernel", "TEXT", "Only kernels with TEXT in their name; ^ and $ match its ends",
               [&](const std::string& text) { selection.kernels.push_back(text); });
  parser.value("--bundle", "N", "Only this bundle of a fat binary, counted from 0",
               [&](const std::string& text) { selection.bundle = parse_count(text); });
  parser.value("--size-limit", "MIB", "The most that one bundle may unpack to (default 2048)",
               [this](const std::string& text) {
                 options.size_limit = parse_count(text, UINT32_MAX) << kMebibyteShift;
               });
  parser.value("--threads", "N", "How many threads to use (default: one for each core)",
               [this](const std::string& text) {
                 options.threads = static_cast<unsigned>(parse_count(text, kMaxThreads));
               });
}

void BinaryReader::walk(const InputFile& file, const Work& work) {
  ProgressLine progress(file.name());
  bool delivering = false;
  container::Visitor visitor;
  visitor.work = [&](const container::Member& member) -> Delivery {
    return [&, deliver = work(member), bytes = member.bytes] {
      if (progress.is_shown() && isatty(STDOUT_FILENO) != 0) progress.erase();
      delivering = true;
      deliver();
      delivering = false;
      file.release(bytes);
    };
  };
  visitor.report = [&](const std::string& message) {
    progress.erase();
    report(file, message);
  };
  visitor.progress = [&](double done) { progress.show(done); };
  try {
    container::walk(file.bytes(), options, visitor);
  } catch (const Error& error) {
    if (delivering) throw;
    visitor.report(error.what());
  }
}

std::vector<container::Member> BinaryReader::collect(const InputFile& file) {
  std::vector<container::Member> members;
  walk(file, [&](const container::Member& member) -> Delivery {
    return [&members, member] { members.push_back(member); };
  });
  return members;
}

void BinaryReader::report(const InputFile& file, std::string_view message) {
  std::fputs(strformat("wavesmith: error: {}: {}\n", file.name(), printable(message)).c_str(),
             stderr);
  failed_ = true;
}

}  // namespace wavesmith::cli
