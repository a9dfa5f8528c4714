#include "assemble/sources.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "cpp/preprocess.h"
#include "support/error.h"

namespace wavesmith::assemble {
namespace {

bool holds(const Buffer& buffer, const char* where) {
  return std::less_equal()(buffer.begin, where) && std::less_equal()(where, buffer.end);
}

uint32_t count_lines(const char* from, const char* to) {
  return static_cast<uint32_t>(std::count(from, to, '\n'));
}

InputFile with_plain_newlines(const InputFile& file) {
  const std::string_view text = file.text();
  if (text.find('\r') == std::string_view::npos) return file;
  std::string plain;
  plain.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") plain += text[i] == '\r' ? '\n' : text[i];
  }
  return InputFile::copy_of(file.name(), plain);
}

void refuse_other_formats(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail("the file is in UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\177ELF")) fail("this is an ELF file, not assembly source");
}

/// Throws Error if the file is not text.
InputFile as_plain_text(const InputFile& file) {
  const std::string_view text = file.text();
  refuse_other_formats(text);
  // One pass finds the first carriage return or zero, and most files have neither.
  if (strchrnul(text.begin(), '\r') >= text.end()) return file;
  require_text(file);
  return with_plain_newlines(file);
}

}  // namespace

void require_text(const InputFile& file) {
  const std::string_view text = file.text();
  refuse_other_formats(text);
  // A crash or a full disk leaves blocks of zeros, which would pass as blanks or within a comment.
  constexpr std::string_view kZeros("\0\0\0\0\0\0\0\0", 8);
  if (const size_t zeros = text.find(kZeros); zeros != std::string_view::npos) {
    fail("the file is damaged or is not text: it has a run of zero bytes at offset {}, in line {}",
         zeros, count_lines(text.data(), text.data() + zeros) + 1);
  }
}

Buffer Sources::add_file(const InputFile& file, const char* caller) {
  const bool is_preprocessed = preprocessed_ != nullptr && files_.empty();
  File& added = files_.emplace_back(File{is_preprocessed
                                             ? InputFile::copy_of(file.name(), preprocessed_->text)
                                             : as_plain_text(file)});
  std::string_view text = added.contents.text();
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  // InputFile supplies the last newline, if the file lacks it.
  const size_t size = text.size() + (text.ends_with('\n') ? 0 : 1);
  added.buffer = {text.data(), text.data() + size, added.contents.name(), caller};
  return added.buffer;
}

void Sources::add_line_marker(const char* start, std::string_view file, uint32_t line) {
  if (const File* home = file_of(start)) {
    markers_[start] = {std::string(file), line, physical_line(*home, start)};
  }
}

const Sources::File* Sources::file_of(const char* where) const {
  const auto found =
      std::ranges::find_if(files_, [&](const File& file) { return holds(file.buffer, where); });
  return found == files_.end() ? nullptr : &*found;
}

const Buffer* Sources::buffer_of(const char* where) const {
  if (const File* file = file_of(where)) return &file->buffer;
  // Those that are not kept are few: no more than macros nest.
  for (size_t index = stack_.size(); index-- > kept_.buffers;) {
    if (holds(stack_[index], where)) return &stack_[index];
  }
  for (size_t index = kept_by_start_.size(); index < kept_.buffers; ++index) {
    kept_by_start_.emplace(stack_[index].begin, index);
  }
  const auto found = kept_by_start_.lower_bound(where);
  if (found == kept_by_start_.end() || !holds(stack_[found->second], where)) return nullptr;
  return &stack_[found->second];
}

uint32_t Sources::physical_line(const File& file, const char* where) {
  std::vector<const char*>& starts = file.line_starts;
  if (starts.empty()) {
    starts.push_back(file.buffer.begin);
    for (const char* at = file.buffer.begin; at != file.buffer.end; ++at) {
      if (*at == '\n') starts.push_back(at + 1);
    }
  }
  return static_cast<uint32_t>(std::ranges::upper_bound(starts, where) - starts.begin());
}

/// The place itself if it is in a file, or else the start of its line in the body of the macro.
const char* Sources::as_written(const char* where) const {
  uint32_t lines_down = 0;
  const char* place = where;
  for (const Buffer* buffer = buffer_of(place); buffer != nullptr && buffer->body != nullptr;
       buffer = buffer_of(place)) {
    lines_down += count_lines(buffer->begin, place);
    place = buffer->body;
  }
  const File* file = file_of(place);
  if (file == nullptr || place == where) return place;
  const size_t index = physical_line(*file, place) - 1 + lines_down;
  return file->line_starts[std::min(index, file->line_starts.size() - 1)];
}

/// Of a place in the C preprocessor's text; nothing for any other.
std::optional<cpp::Origin> Sources::origin(const char* where) const {
  if (preprocessed_ == nullptr || preprocessed_->text.empty() || files_.empty()) return {};
  const InputFile& main = files_.front().contents;
  if (!holds(files_.front().buffer, where)) return {};
  return preprocessed_->origin(where - main.text().data());
}

bool Sources::was_preprocessed(const char* where) const {
  return origin(as_written(where)).has_value();
}

Position Sources::position(const char* where) const {
  if (preprocessed_ != nullptr) {
    if (const std::optional<cpp::Origin> source = origin(as_written(where))) {
      const cpp::Position at = preprocessed_->map.position(source->place);
      return {at.file, at.line};
    }
  }
  if (const File* file = file_of(where)) {
    const uint32_t line = physical_line(*file, where);
    const auto marker = markers_.lower_bound(where);
    if (marker == markers_.end() || !holds(file->buffer, marker->first)) {
      return {file->buffer.name, line};
    }
    return {marker->second.file, marker->second.line + (line - marker->second.physical_line)};
  }
  const Buffer* buffer = buffer_of(where);
  if (buffer == nullptr) return {files_.empty() ? "" : files_.front().buffer.name};
  Position start = buffer->body != nullptr ? position(buffer->body) : Position{buffer->name, 1};
  start.line += count_lines(buffer->begin, where);
  return start;
}

WrittenLine Sources::written_line(const char* where) const {
  const char* place = as_written(where);
  const File* file = file_of(place);
  if (file == nullptr) return {};
  const uint32_t number = physical_line(*file, place);
  const std::string_view rest(file->line_starts[number - 1], file->buffer.end);
  WrittenLine line{rest.substr(0, rest.find('\n')), number,
                   static_cast<uint32_t>(place - rest.data() + 1), file == &files_.front()};
  if (const std::optional<cpp::Origin> source = origin(place)) {
    const cpp::Position at = preprocessed_->map.position(source->place);
    line.number = at.physical_line;
    line.column = at.column;
    line.in_main_file =
        preprocessed_->map.inclusion(source->place).is_main_file && !source->within_call;
  }
  if (place != where) line.column = 0;
  return line;
}

const char* Sources::caller_of(const char* where) const {
  const Buffer* buffer = buffer_of(where);
  return buffer == nullptr ? nullptr : buffer->caller;
}

Remark Sources::remark(const char* where, std::string message) const {
  const Position place = position(where);
  Remark remark{.file = std::string(place.file), .line = place.line, .message = std::move(message)};
  const Buffer* buffer = buffer_of(where);
  if (buffer == nullptr) return remark;

  constexpr size_t kMostEitherSide = 200;
  std::string_view before(buffer->begin, where);
  before.remove_prefix(before.rfind('\n') + 1);
  std::string_view after(where, buffer->end);
  after = after.substr(0, after.substr(0, kMostEitherSide).find('\n')).substr(0, kMostEitherSide);
  remark.column = static_cast<uint32_t>(before.size() + 1);
  before.remove_prefix(before.size() - std::min(before.size(), kMostEitherSide));
  remark.excerpt.append(before).append(after);
  remark.caret = static_cast<uint32_t>(before.size());
  if (const std::optional<cpp::Origin> source = origin(where)) {
    remark.column = preprocessed_->map.position(source->place).column;
  }
  return remark;
}

Diagnostic Sources::describe(Severity severity, const char* where, std::string message) const {
  Diagnostic diagnostic{remark(where, std::move(message)), severity};
  std::vector<const Buffer*> trail;
  for (const Buffer* buffer = buffer_of(where); buffer != nullptr && buffer->caller != nullptr;
       buffer = buffer_of(buffer->caller)) {
    trail.push_back(buffer);
  }
  // Of a long trail, the two ends say the most.
  constexpr size_t kShownAtEachEnd = 4;
  for (size_t i = 0; i < trail.size(); ++i) {
    std::string note = trail[i]->body == nullptr
                           ? "included from here"
                           : strformat("in the expansion of '{}'", trail[i]->name);
    const size_t skipped = i + 1 == kShownAtEachEnd && trail.size() > 2 * kShownAtEachEnd
                               ? trail.size() - 2 * kShownAtEachEnd
                               : 0;
    if (skipped != 0) note += strformat(" (and {} levels not shown)", skipped);
    diagnostic.notes.push_back(remark(trail[i]->caller, std::move(note)));
    i += skipped;
  }
  if (const auto source = origin(trail.empty() ? where : trail.back()->caller)) {
    const std::vector<Remark> notes = preprocessed_->map.include_notes(source->place);
    diagnostic.notes.insert(diagnostic.notes.end(), notes.begin(), notes.end());
  }
  return diagnostic;
}

}  // namespace wavesmith::assemble
