#include "cli/binary_reader.h"

#include <unistd.h>

#include <cstdio>

#include "support/printable.h"

namespace wavesmith::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kQuietStart{500};
constexpr std::chrono::milliseconds kProgressInterval{100};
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
  bool delivering = false;
  container::Visitor visitor;
  visitor.work = [&](const container::Member& member) -> Delivery {
    return [&, deliver = work(member)] {
      if (progress_shown_ && isatty(STDOUT_FILENO) != 0) erase_progress();
      delivering = true;
      deliver();
      delivering = false;
    };
  };
  visitor.report = [&](const std::string& message) { report(file, message); };
  if (isatty(STDERR_FILENO) != 0) {
    next_progress_ = Clock::now() + kQuietStart;
    visitor.progress = [&](double done) { show_progress(file, done); };
  }
  try {
    container::walk(file.bytes(), options, visitor);
  } catch (const Error& error) {
    if (delivering) throw;
    report(file, error.what());
  }
  erase_progress();
}

std::vector<container::Member> BinaryReader::collect(const InputFile& file) {
  std::vector<container::Member> members;
  walk(file, [&](const container::Member& member) -> Delivery {
    return [&members, member] { members.push_back(member); };
  });
  return members;
}

void BinaryReader::report(const InputFile& file, std::string_view message) {
  erase_progress();
  std::fputs(strformat("wavesmith: error: {}: {}\n", file.name(), printable(message)).c_str(),
             stderr);
  failed_ = true;
}

void BinaryReader::show_progress(const InputFile& file, double done) {
  if (Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + kProgressInterval;
  const std::string name = file.name().substr(file.name().rfind('/') + 1, 60);
  std::fputs(strformat("\r{}: {:.0f}%", printable(name), 100 * done).c_str(), stderr);
  progress_shown_ = true;
}

void BinaryReader::erase_progress() {
  if (progress_shown_) std::fputs("\r\x1b[K", stderr);
  progress_shown_ = false;
}

}  // namespace wavesmith::cli
