#include "help/topics.h"

#include <fnmatch.h>

#include <algorithm>

#include "analysis/hazards/rules.h"
#include "help/meaning.h"
#include "support/printable.h"
#include "support/spelling.h"
#include "syntax/operand_reader.h"

namespace wavesmith::help {
namespace {

Target target_for(const Query& query, const Mnemonic& mnemonic) {
  Target target = query.target ? *query.target : usual_target(mnemonic);
  target.apply_features(query.features);
  return target;
}

bool matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

std::vector<Topic> matching_topics(const Query& query) {
  const std::string pattern = lower_case(query.name);
  std::vector<const Mnemonic*> found;
  for (const Mnemonic& mnemonic : mnemonics()) {
    if (matches(pattern, mnemonic.text.view())) found.push_back(&mnemonic);
  }
  std::ranges::sort(found, {}, [](const Mnemonic* each) { return each->text.view(); });
  std::vector<Topic> topics;
  for (const Mnemonic* mnemonic : found) {
    const Target target = target_for(query, *mnemonic);
    if (!forms_on(target, *mnemonic).empty())
      topics.emplace_back(InstructionTopic{mnemonic, target});
  }
  for (const WordHelp& word : words()) {
    const bool is_here = !query.target || is_on(word, *query.target->processor);
    if (is_here && matches(pattern, word.name)) topics.emplace_back(word);
  }
  for (const check::RuleDescription& rule : check::rule_descriptions()) {
    if (matches(pattern, rule.name)) topics.emplace_back(rule);
  }
  if (!topics.empty()) return topics;
  const std::string message = strformat("nothing matches '{}'", printable(query.name));
  if (found.empty()) throw UnknownTopic(message);
  fail("{} on this target; without -mcpu, {} do", message, found.size());
}

std::optional<Topic> named_topic(const Query& query) {
  if (const Mnemonic* mnemonic = find_instruction(query.name)) {
    const Target target = target_for(query, *mnemonic);
    if (forms_on(target, *mnemonic).empty()) throw Error(absence_message(*mnemonic, target));
    return InstructionTopic{mnemonic, target};
  }
  const std::string name = lower_case(query.name);
  if (const check::RuleDescription* rule = check::find_description(name)) return *rule;
  for (const WordHelp& word : words()) {
    if (word.name == name || word.name == '.' + name) return word;
  }
  return std::nullopt;
}

std::string spelling_hint(const Query& query, std::span<const std::string_view> other_names) {
  const std::string name = lower_case(query.name);
  NearestName nearest(name);
  for (const std::string_view other : other_names) nearest.consider(other);
  for (const Mnemonic& mnemonic : mnemonics()) {
    if (!query.target || !forms_on(*query.target, mnemonic).empty()) {
      nearest.consider(mnemonic.text.view());
    }
  }
  for (const WordHelp& word : words()) nearest.consider(word.name);
  for (const check::RuleDescription& rule : check::rule_descriptions()) nearest.consider(rule.name);
  const bool starts_some = std::ranges::any_of(
      mnemonics(), [&](const Mnemonic& each) { return each.text.view().starts_with(name); });
  if (!starts_some || name.empty()) return nearest.hint();
  return strformat("{}{} '{}*' lists those that begin so", nearest.hint(),
                   nearest.best().empty() ? ";" : "", name);
}

Page::Row list_row(const Topic& topic) {
  if (const auto* word = std::get_if<WordHelp>(&topic)) {
    return {std::string(word->name), std::string(word->meaning)};
  }
  if (const auto* rule = std::get_if<check::RuleDescription>(&topic)) {
    return {std::string(rule->name), std::string(rule->fault)};
  }
  const auto& [mnemonic, target] = std::get<InstructionTopic>(topic);
  return {std::string(mnemonic->text.view()),
          strformat("{} ({})", summary_of(*forms_on(target, *mnemonic).front()),
                    describe_processors(processors_with(*mnemonic)))};
}

Page topic_page(const Query& query, const Topic& topic) {
  if (const auto* word = std::get_if<WordHelp>(&topic)) return page_of(*word);
  if (const auto* rule = std::get_if<check::RuleDescription>(&topic)) return page_of(*rule);
  const auto& [mnemonic, target] = std::get<InstructionTopic>(topic);
  const InstructionHelp instruction(*mnemonic, target);
  Page page = page_of(instruction);
  if (query.has_elements) {
    page.append(layout_tables(instruction.matrices));
  } else if (!instruction.matrices.empty()) {
    page.paragraph("--elements lists what each lane and register holds.");
  }
  if (!query.target) page.paragraph("-mcpu describes it for another processor.");
  return page;
}

}  // namespace

std::vector<Topic> find_topics(const Query& query, std::span<const std::string_view> other_names) {
  if (query.is_pattern()) return matching_topics(query);
  if (std::optional<Topic> topic = named_topic(query)) return {*topic};
  throw UnknownTopic(strformat("unknown command, instruction, directive or rule '{}'{}",
                               printable(query.name), spelling_hint(query, other_names)));
}

ProcessorSet processors_with(const WordHelp& word) {
  ProcessorSet set = 0;
  for (const Processor& processor : processors()) {
    if (is_on(word, processor)) set |= processor.bit();
  }
  return set;
}

ProcessorSet processors_with(const check::RuleDescription& rule) {
  ProcessorSet set = 0;
  for (const analysis::hazard::Rule& row : analysis::hazard::rules()) {
    if (row.name != rule.name) continue;
    for (const Processor& processor : processors()) {
      Target target(processor);
      target.wave32 = !processor.has(Feature::Wave64);
      if (row.scope.includes(target)) set |= processor.bit();
    }
  }
  return set;
}

Page page_of(const WordHelp& word) {
  Page page;
  page.heading(strformat("{} ({})", word.name, kind_name(word.kind)));
  if (!word.operands.empty()) {
    page.code(strformat("{}{}{}", word.name, word.operands[0] == '=' ? "" : " ", word.operands));
  }
  page.paragraph(std::string(word.meaning));
  if (word.kind == WordKind::DescriptorField) {
    page.paragraph(strformat("Processors: {}", describe_processors(processors_with(word))));
  }
  return page;
}

Page page_of(const check::RuleDescription& rule) {
  Page page;
  page.heading(strformat("{} (rule)", rule.name));
  page.paragraph(strformat("{} {}", rule.fault, rule.remedy));
  if (const ProcessorSet set = processors_with(rule)) {
    page.paragraph(strformat("Processors: {}", describe_processors(set)));
  }
  page.paragraph(strformat("The manual has more in {}.", rule.page));
  return page;
}

std::string topics_text(const Query& query, std::span<const Topic> topics) {
  Page page;
  if (topics.size() == 1 || query.has_elements) {
    for (const Topic& topic : topics) page.append(topic_page(query, topic));
    return page.text();
  }
  // One line for each, however long, so that the list can be searched.
  std::vector<Page::Row> rows;
  size_t width = 0;
  for (const Topic& topic : topics)
    width = std::max(width, rows.emplace_back(list_row(topic))[0].size());
  std::string text;
  for (const Page::Row& row : rows) text += strformat("{:<{}}  {}\n", row[0], width, row[1]);
  return text;
}

}  // namespace wavesmith::help
