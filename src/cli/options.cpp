#include "cli/options.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "support/spelling.h"

namespace wavesmith::cli {
namespace {

constexpr size_t kMostOptions = 128;

std::string_view without_dashes(std::string_view name) {
  name.remove_prefix(name[1] == '-' ? 2 : 1);
  return name;
}

void expand_response_files(Arguments arguments, unsigned& files_left,
                           std::vector<std::string>& expanded) {
  for (const std::string& argument : arguments) {
    if (!argument.starts_with('@')) {
      expanded.push_back(argument);
      continue;
    }
    if (files_left-- == 0) throw UsageError(strformat("'{}' includes itself", argument));
    expand_response_files(split_words(read_input(argument.substr(1)).text()), files_left, expanded);
  }
}

bool parse_truth(std::string_view text) {
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  fail("expected true or false, not '{}'", text);
}

}  // namespace

OptionParser::OptionParser(std::string_view usage, std::string_view summary)
    : usage_(usage), summary_(summary) {
  options_.reserve(kMostOptions);
}

void OptionParser::flag(std::string_view name, std::string_view help,
                        std::function<void()> action) {
  value(name, "", help, [action = std::move(action)](const std::string& text) {
    if (parse_truth(text)) action();
  });
}

void OptionParser::flag(std::string_view name, std::string_view help, bool& setting) {
  value(name, "", help, [&setting](const std::string& text) { setting = parse_truth(text); });
}

void OptionParser::value(std::string_view name, std::string_view placeholder, std::string_view help,
                         std::function<void(const std::string&)> action) {
  options_.push_back({name, placeholder, help, std::move(action), without_dashes(name)});
}

void OptionParser::value(std::string_view name, std::string_view placeholder, std::string_view help,
                         std::string& setting) {
  value(name, placeholder, help, [&setting](const std::string& text) { setting = text; });
}

std::vector<std::string> OptionParser::parse(Arguments arguments) const {
  const std::vector<std::string> expanded = with_response_files_read(arguments);
  std::vector<std::string> operands;
  const auto add_operand = [&](const std::string& operand) {
    operands.push_back(operand);
    if (on_operand_) on_operand_(operand);
  };
  for (Arguments rest = expanded; !rest.empty();) {
    if (rest[0] == "--") {
      std::ranges::for_each(rest.subspan(1), add_operand);
      break;
    }
    const bool is_option = rest[0].size() > 1 && rest[0][0] == '-';
    if (!is_option) add_operand(rest[0]);
    rest = rest.subspan(is_option ? apply(rest) : 1);
  }
  return operands;
}

/// Acts on the option at the front, and returns how many arguments it took.
size_t OptionParser::apply(Arguments rest) const {
  const std::string_view bare = without_dashes(rest[0]);
  const std::string_view name = bare.substr(0, bare.find('='));
  const Option* option = find(name);
  std::optional<std::string> text;
  if (option != nullptr) {
    if (name.size() < bare.size()) text = bare.substr(name.size() + 1);
  } else if (name == "help" || name == "h") {
    throw describe();
  } else if (name == "version") {
    print_version();
    throw Answered{};
  } else if (std::ranges::any_of(ignored_prefixes_,
                                 [&](auto prefix) { return rest[0].starts_with(prefix); })) {
    return 1;
  } else {
    const size_t comma = bare.find(',');
    option = comma == std::string_view::npos ? nullptr : find(bare.substr(0, comma + 1));
    for (const size_t letters : {2, 1}) {
      const bool joinable = option != nullptr && !option->placeholder.empty();
      if (!joinable && rest[0][1] != '-') option = find(bare.substr(0, letters));
    }
    if (option == nullptr || option->placeholder.empty()) reject(rest[0]);
    text = bare.substr(option->bare_name.size());
  }

  const bool takes_next = !text && !option->placeholder.empty();
  if (takes_next && rest.size() < 2) {
    throw UsageError(strformat("{} needs a value: {}", option->name, option->placeholder));
  }
  try {
    option->action(takes_next ? rest[1] : text.value_or("true"));
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw UsageError(strformat("{}: {}", option->name, error.what()));
  }
  return takes_next ? 2 : 1;
}

const OptionParser::Option* OptionParser::find(std::string_view bare_name) const {
  for (const Option& option : options_) {
    if (option.bare_name.size() == bare_name.size() && option.bare_name == bare_name)
      return &option;
  }
  return nullptr;
}

void OptionParser::reject(std::string_view argument) const {
  const std::string_view name = argument.substr(0, argument.find('='));
  NearestName nearest(name);
  for (const Option& option : options_) nearest.consider(option.name);
  for (const char* built_in : {"--help", "--version"}) nearest.consider(built_in);
  throw UsageError(strformat("unknown option '{}'{}", name, nearest.hint()));
}

Description OptionParser::describe() const {
  Description description{std::string(usage_), std::string(summary_)};
  for (const Option& option : options_) {
    const bool is_shadowed = find(option.bare_name) != &option;
    if (option.help.empty() || is_shadowed) continue;
    description.options.push_back(
        {std::string(option.name), std::string(option.placeholder), std::string(option.help)});
  }
  description.options.push_back({"--help", "", "Describe the command"});
  description.options.push_back({"--version", "", "Show the version"});
  return description;
}

std::vector<std::string> with_response_files_read(Arguments arguments) {
  std::vector<std::string> expanded;
  unsigned files_left = 1000;
  expand_response_files(arguments, files_left, expanded);
  return expanded;
}

uint64_t parse_count(std::string_view text, uint64_t largest) {
  const bool hexadecimal = text.starts_with("0x");
  const char* last = text.data() + text.size();
  uint64_t count = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (hexadecimal ? 2 : 0), last, count, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != last || count > largest) {
    fail("expected a number from 0 to {}, not '{}'", largest, text);
  }
  return count;
}

std::vector<std::string> split_words(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == '\0' && std::string_view(" \t\r\n").find(c) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> items;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    items.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return items;
}

void print_version() { write_file("-", std::string_view("wavesmith " WAVESMITH_VERSION "\n")); }

}  // namespace wavesmith::cli
