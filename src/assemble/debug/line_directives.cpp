// .file and .loc. A .loc waits for the next instruction or data, whose address it then describes.
#include <charconv>

#include "assemble/debug/directives.h"
#include "assemble/debug/source_unit.h"
#include "support/bits.h"

namespace wavesmith::assemble {
namespace {

/// A number of 128 bits in hexadecimal, with the digest's first byte on the left.
Md5 parse_checksum(Cursor& cursor) {
  const char* start = cursor.position();
  std::string_view digits(start, identifier_end(start));
  cursor.advance(digits.size());
  const bool has_prefix = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(has_prefix ? 2 : 0);
  Md5 checksum{};
  if (!has_prefix || digits.empty() || digits.size() > 2 * checksum.size() ||
      digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    fail_at(start, "expected an MD5 checksum: 0x and up to 32 hexadecimal digits");
  }
  const std::string padded = std::string(2 * checksum.size() - digits.size(), '0').append(digits);
  for (size_t i = 0; i < checksum.size(); ++i) {
    std::from_chars(&padded[2 * i], &padded[2 * i] + 2, checksum[i], 16);
  }
  return checksum;
}

/// The tables end each string with a zero, so one within it would put the rest out of step.
std::string parse_text(Cursor& cursor) {
  const char* where = cursor.position();
  std::string text = cursor.take_string();
  if (text.find('\0') != std::string::npos) fail_at(where, "this string cannot hold a NUL byte");
  return text;
}

class LineDirectives final : public Extension, public Output::Observer {
 public:
  explicit LineDirectives(Assembler& as) : as_(as), lines_(requested_dwarf_version(as.options())) {
    as.add_directive(".file", [this](Cursor& c) { file(c); });
    as.add_directive(".loc", [this](Cursor& c) { loc(c); });
    as.add_directive(".loc_label", [this](Cursor& c) {
      as_.sources().budget().charge(cost::kRecord);
      lines_.add_label(as_.output().here(), as_.parse_symbol(c));
    });
  }

  void describe(const InputFile& source) {
    unit_.emplace(as_, lines_, source);
    start_watching();
  }

  void on_statement(const char* /*where*/) override {
    place_pending_row();
    if (unit_) add_row(unit_->add_instruction());
  }

  void on_label(const char* /*where*/, Symbol& label) override {
    if (unit_) unit_->add_label(label);
  }

  void before_data() override { place_pending_row(); }
  void on_leaving_section() override { pending_ = false; }

  void end_of_source() override {
    pending_ = false;
    if (unit_) unit_->finish();
    lines_.files.finish();
  }

  void after_layout() override {
    if (unit_) unit_->write();
    if (!lines_.files.empty()) lines_.write(as_);
  }

 private:
  void start_watching() {
    if (std::exchange(watching_, true)) return;
    as_.watch(*this);
    as_.output().set_observer(*this);
  }

  void add_row(const SourcePlace& place) {
    as_.sources().budget().charge(cost::kRow);
    lines_.add_row(as_.output().here(), place);
  }

  void place_pending_row() {
    if (std::exchange(pending_, false)) add_row(place_);
  }

  /// LLVM keeps only the low bits of a number that is too large.
  uint64_t parse_field(Cursor& cursor, std::string_view name, unsigned width) {
    const char* where = cursor.position();
    const int64_t number = as_.parse_number(cursor);
    if (number < 0) fail_at(where, "the {} cannot be negative", name);
    if (!fits_unsigned(number, width)) {
      as_.reporter().warn(where, strformat("the {} keeps only its low {} bits", name, width));
    }
    return number & low_mask(width);
  }

  /// .file NUMBER ["DIRECTORY"] "NAME" [md5 CHECKSUM] [source "TEXT"]
  void file(Cursor& cursor) {
    if (cursor.peek() == '"') {  // Without a number it has no effect on an AMD GPU object.
      cursor.take_quoted();
      return;
    }
    const auto number = static_cast<uint32_t>(parse_field(cursor, "file number", 31));
    SourceFile file{.name = parse_text(cursor)};
    if (cursor.peek() == '"') file.directory = std::exchange(file.name, parse_text(cursor));
    while (!cursor.at_end()) {
      if (cursor.accept_word("md5")) {
        file.checksum = parse_checksum(cursor);
      } else if (cursor.accept_word("source")) {
        file.contents = parse_text(cursor);
      } else {
        fail_at(cursor.position(), "expected md5, source or the end of the statement");
      }
    }

    // A source that has debug information of its own is not described a second time.
    if (unit_) {
      unit_.reset();
      lines_ = LineTable(lines_.version);
    }
    if (number == 0) lines_.version = dwarf::kNewestVersion;
    const bool was_mixed = lines_.files.has_mixed_checksums();
    as_.sources().budget().charge(cost::kSection);
    lines_.files.add(number, std::move(file), lines_.version);
    if (lines_.files.has_mixed_checksums() && !was_mixed) {
      as_.reporter().warn(as_.statement(), "only some files have a checksum, so none is kept");
    }
  }

  /// .loc FILE [LINE [COLUMN]] OPTION...
  void loc(Cursor& cursor) {
    const char* where = cursor.position();
    SourcePlace place{.line = 0, .is_statement = place_.is_statement};
    place.file = parse_field(cursor, "file number", 31);
    // Version 5 always has a file 0: if none is stated, it repeats file 1.
    const bool is_implied = place.file == 0 && lines_.version >= 5 && !lines_.files.empty();
    if (!lines_.files.use(place.file) && !is_implied) {
      fail_at(where, "no .file before this has the number {}", place.file);
    }
    if (is_digit(cursor.peek())) place.line = parse_field(cursor, "line", 32);
    if (is_digit(cursor.peek())) place.column = parse_field(cursor, "column", 16);
    while (!cursor.at_end()) parse_option(cursor, place);

    start_watching();
    place_pending_row();
    place_ = place;
    pending_ = true;
  }

  void parse_option(Cursor& cursor, SourcePlace& place) {
    const char* where = cursor.position();
    const std::string_view option = cursor.take_identifier();
    if (option == "is_stmt") {
      const int64_t value = as_.parse_number(cursor);
      if (value != 0 && value != 1) fail_at(where, "is_stmt is 0 or 1, not {}", value);
      place.is_statement = value == 1;
    } else if (option == "prologue_end") {
      place.prologue_end = true;
    } else if (option == "epilogue_begin") {
      place.epilogue_begin = true;
    } else if (option == "basic_block") {
      place.basic_block = true;
    } else if (option == "isa") {
      place.isa = parse_field(cursor, "isa", 8);
    } else if (option == "discriminator") {
      place.discriminator = parse_field(cursor, "discriminator", 32);
    } else {
      fail_at(where,
              "expected is_stmt, prologue_end, epilogue_begin, basic_block, isa or discriminator");
    }
  }

  Assembler& as_;
  LineTable lines_;
  std::optional<SourceUnit> unit_;
  SourcePlace place_;  ///< Of the last .loc.
  bool pending_ = false;
  bool watching_ = false;
};

}  // namespace

void install_line_directives(Assembler& assembler, const InputFile& source) {
  auto& directives = assembler.install<LineDirectives>();
  if (assembler.options().debug_source) directives.describe(source);
}

}  // namespace wavesmith::assemble
