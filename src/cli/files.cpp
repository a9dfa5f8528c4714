#include "cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "cli/heap.h"
#include "cli/options.h"

namespace wavesmith::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kUsualMode = 0666;
constexpr mode_t kPrivateMode = 0600;

/// Follows symbolic links. "-" stands for the descriptor `standard`.
std::optional<struct stat> status_of(const std::string& path, int standard) {
  struct stat status{};
  const int failure = path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status);
  return failure == 0 ? std::optional(status) : std::nullopt;
}

using FileId = std::pair<dev_t, ino_t>;

FileId id_of(const struct stat& status) { return {status.st_dev, status.st_ino}; }

/// The regular files that this run has read, each with the first name that it was read by.
class Inputs {
 public:
  void add(const struct stat& status, const std::string& name) {
    if (!S_ISREG(status.st_mode)) return;
    const std::lock_guard lock(mutex_);
    names_.try_emplace(id_of(status), name);
  }

  void refuse(const struct stat& status, const std::string& output) {
    const std::lock_guard lock(mutex_);
    const auto found = names_.find(id_of(status));
    if (found == names_.end()) return;
    const std::string name = output == "-" ? "<stdout>" : output;
    throw UsageError(
        name == found->second
            ? strformat("'{}' is an input, and cannot also be an output", name)
            : strformat("the output '{}' is the same file as the input '{}'", name, found->second));
  }

 private:
  std::mutex mutex_;
  std::map<FileId, std::string> names_;
};

Inputs& inputs() {
  static Inputs all;
  return all;
}

/// Returns its size, or zero if that is not known.
size_t add_input(const std::string& path) {
  const auto status = status_of(path, STDIN_FILENO);
  if (!status) return 0;
  inputs().add(*status, path == "-" ? "<stdin>" : path);
  return static_cast<size_t>(status->st_size);
}

/// Where a path leads once its symbolic links are followed. The file need not exist.
struct Destination {
  fs::path path;
  int descriptor = -1;  ///< If the path names one of this process's, as /dev/stdout does.
};

/// Sets errno and returns nothing for a loop of links.
std::optional<Destination> destination_of(fs::path path) {
  if (path == "-") return Destination{path, STDOUT_FILENO};
  constexpr unsigned kMostLinks = 40;
  std::error_code error;
  for (unsigned links = 0; links < kMostLinks; ++links) {
    if (!fs::is_symlink(path, error)) return Destination{path};
    // Opening such a link again would empty the file, and lose its position and append mode.
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
      return Destination{path, std::stoi(path.filename())};
    }
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  errno = ELOOP;
  return std::nullopt;
}

}  // namespace

InputFile read_input(const std::string& path) {
  fit_heap_to_input(add_input(path));
  InputFile file = InputFile::read(path);
  fit_heap_to_input(file.text().size());  // A pipe has no size until it is read.
  return file;
}

void protect_input(const std::string& path) { add_input(path); }

void refuse_if_input(const std::string& path) {
  if (const auto status = status_of(path, STDOUT_FILENO)) inputs().refuse(*status, path);
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  if (a == "-" || b == "-" || fs::is_character_file(a, error)) return false;
  if (a == b || fs::equivalent(a, b, error)) return true;
  const auto resolved = [&](const std::string& path) {
    const std::optional<Destination> destination = destination_of(path);
    if (!destination) return fs::path();
    return fs::weakly_canonical(fs::absolute(destination->path, error), error);
  };
  const fs::path first = resolved(a);
  return !first.empty() && first == resolved(b);
}

OutputFile::OutputFile(std::string path, const std::optional<EditOf>& edit)
    : path_(std::move(path)) {
  const std::optional<Destination> destination = destination_of(path_);
  if (!destination) fail_to_write();
  descriptor_ = destination->descriptor;
  owns_descriptor_ = descriptor_ < 0;

  const auto existing = status_of(path_, STDOUT_FILENO);
  const auto edited = edit ? status_of(edit->path, STDIN_FILENO) : std::nullopt;
  if (owns_descriptor_ && existing && edited && id_of(*existing) == id_of(*edited)) {
    kept_ = Ownership{existing->st_uid, existing->st_gid, existing->st_mode & ALLPERMS};
  } else if (existing) {
    inputs().refuse(*existing, path_);
  }

  if (!owns_descriptor_) return;
  if (existing && !S_ISREG(existing->st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    descriptor_ = draft_.emplace(destination->path).create(kept_ ? kPrivateMode : kUsualMode);
  }
  if (descriptor_ < 0) fail_to_write();
}

OutputFile::~OutputFile() {
  if (owns_descriptor_) close(descriptor_);
}

void OutputFile::write(ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EPIPE && descriptor_ == STDOUT_FILENO) throw OutputClosed{};
    if (count < 0 && errno != EINTR) fail_to_write();
    if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

void OutputFile::commit() {
  if (draft_ && kept_) {
    // The mode comes last, since a write or a change of owner clears the set-ID bits.
    const bool same_owner = fchown(descriptor_, kept_->user, kept_->group) == 0;
    const mode_t dropped = same_owner ? 0 : S_ISUID | S_ISGID;
    if (fchmod(descriptor_, kept_->mode & ~dropped) != 0) fail_to_write();
  }
  if (std::exchange(owns_descriptor_, false) && close(descriptor_) != 0) fail_to_write();
  if (draft_ && !draft_->publish()) fail_to_write();
  draft_.reset();
}

void OutputFile::fail_to_write() const {
  const std::string cause = std::generic_category().message(errno);
  fail("cannot write '{}': {}", path_ == "-" ? "<stdout>" : path_, cause);
}

void write_file(const std::string& path, ByteView bytes, const std::optional<EditOf>& edit) {
  if (path == "-" && bytes.empty()) return;
  OutputFile file(path, edit);
  file.write(bytes);
  file.commit();
}

}  // namespace wavesmith::cli
