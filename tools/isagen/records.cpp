#include "records.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <fstream>
#include <iterator>
#include <sstream>

namespace wavesmith::isagen {

Words Record::words(size_t skip) const {
  Words all;
  for (const Words& line : lines) all.insert(all.end(), line.begin(), line.end());
  if (skip > all.size()) fail("too few words");
  all.erase(all.begin(), all.begin() + static_cast<ptrdiff_t>(skip));
  return all;
}

const std::string& Record::word(size_t index) const {
  if (index >= lines[0].size()) fail("too few words");
  return lines[0][index];
}

int64_t Record::number(std::string_view text, int base) const {
  if (text.starts_with("0x")) return number(text.substr(2), 16);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) fail("'{}' is not a number", text);
  return value;
}

std::vector<Record> read_records(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail("cannot read {}", path);
  std::vector<Record> records;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    std::istringstream text(line.substr(0, line.find('#')));
    Words words(std::istream_iterator<std::string>{text}, {});
    if (words.empty()) continue;
    if (records.empty() || std::isspace(line[0]) == 0) {
      records.push_back({strformat("{}:{}", path, number), {}});
    }
    records.back().lines.push_back(std::move(words));
  }
  return records;
}

Words split(std::string_view text, char separator) {
  Words parts;
  while (!text.empty()) {
    parts.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

std::pair<std::string, std::string> split_once(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {std::string(text), ""};
  return {std::string(text.substr(0, at)), std::string(text.substr(at + 1))};
}

bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

size_t index_of(const Words& words, std::string_view word) {
  if (!contains(words, word)) fail("'{}' is not declared", word);
  return std::ranges::find(words, word) - words.begin();
}

std::string join(const Words& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) {
    if (&word != words.data()) joined += separator;
    joined += word;
  }
  return joined;
}

std::string camel_case(std::string_view name) {
  std::string camel;
  for (std::string part : split(name, '_')) {
    if (!camel.empty() && std::isdigit(camel.back()) != 0 && std::isdigit(part[0]) != 0) {
      camel += '_';
    }
    part[0] = static_cast<char>(std::toupper(part[0]));
    camel += part;
  }
  return camel;
}

}  // namespace wavesmith::isagen
