#include "processors.h"

#include "array.h"

namespace wavesmith::isagen {
namespace {

constexpr size_t kMaxProcessors = 63;
constexpr size_t kMaxFeatures = 64;

}  // namespace

ProcessorTree::ProcessorTree(const std::vector<Record>& records) {
  for (const Record& record : records) {
    if (record.keyword() == "feature") {
      features_.push_back(record.word(1));
    } else if (record.keyword() == "family") {
      read_node(record, 3);
    } else if (record.keyword() == "processor") {
      processors_.push_back(read_node(record, 4));
      processors_.back().version = split(record.word(3), '.');
    } else {
      record.fail("unknown record '{}'", record.keyword());
    }
    if (size() > kMaxProcessors || features_.size() > kMaxFeatures) {
      record.fail("a set of processors or features must fit in 64 bits");
    }
  }
  for (size_t i = 0; i < size(); ++i) {
    for (const std::string& name : processors_[i].features) sets_[name] |= ProcessorSet{1} << i;
  }
}

ProcessorTree::Node ProcessorTree::read_node(const Record& record, size_t first_change) {
  Node node{.name = record.word(1), .numbers = {{"generic", 0}}};
  if (const std::string& parent = record.word(2); parent != "-") {
    if (!nodes_.contains(parent)) record.fail("unknown parent '{}'", parent);
    if (!contains(features_, parent)) features_.push_back(parent);
    node.features = nodes_[parent].features;
    node.numbers = nodes_[parent].numbers;
  }
  node.features.insert(node.name);
  for (const std::string& change : record.words(first_change)) apply_change(record, change, node);
  if (!nodes_.emplace(node.name, node).second) record.fail("'{}' stands twice", node.name);
  return node;
}

void ProcessorTree::apply_change(const Record& record, const std::string& change,
                                 Node& node) const {
  const auto [key, value] = split_once(change, '=');
  if (key == "aka") {
    node.old_names = split(value, ',');
  } else if (!value.empty()) {
    node.numbers[key] = record.number(value);
  } else if (!contains(features_, change.substr(1))) {
    record.fail("unknown feature in '{}'", change);
  } else if (change[0] == '+') {
    node.features.insert(change.substr(1));
  } else {
    node.features.erase(change.substr(1));
  }
}

ProcessorSet ProcessorTree::select(const Record& record, const std::string& list) const {
  ProcessorSet set = list.starts_with('!') ? all() : 0;
  for (const std::string& term : split(list, ',')) {
    const bool negated = term.starts_with('!');
    const auto named = sets_.find(term.substr(negated ? 1 : 0));
    if (named == sets_.end()) record.fail("no processor is or has '{}'", term);
    set = negated ? set & ~named->second : set | named->second;
  }
  return set;
}

ProcessorSet ProcessorTree::of_generation(int major) const {
  ProcessorSet set = 0;
  for (size_t i = 0; i < size(); ++i) {
    if (processors_[i].version[0] == std::to_string(major)) set |= ProcessorSet{1} << i;
  }
  return set;
}

std::string ProcessorTree::features_header() const {
  return enum_definition("Feature", "uint8_t", features_);
}

std::string ProcessorTree::processor_row(size_t index) const {
  const Node& node = processors_[index];
  uint64_t features = 0;
  for (size_t i = 0; i < features_.size(); ++i) {
    if (node.features.contains(features_[i])) features |= uint64_t{1} << i;
  }
  std::string numbers;
  for (const char* key : {"elf", "generic", "waves", "sgprs", "vgpr_file", "lds"}) {
    if (!node.numbers.contains(key)) fail("processor {} has no {}=", node.name, key);
    numbers += strformat("{}, ", node.numbers.at(key));
  }
  return strformat("  {{\"{}\", {}, {{{}}}, {}{:#x}}},\n", node.name, index,
                   join(node.version, ", "), numbers, features);
}

std::string ProcessorTree::processor_arrays() const {
  std::string rows;
  std::string old_names;
  for (size_t i = 0; i < size(); ++i) {
    rows += processor_row(i);
    for (const std::string& name : processors_[i].old_names) {
      old_names += strformat("  {{\"{}\", {}}},\n", name, i);
    }
  }
  return strformat(
      "constexpr Processor kProcessors[] = {{\n{}}};\nconstexpr OldName kOldNames[] = {{\n{}}};\n",
      rows, old_names);
}

}  // namespace wavesmith::isagen
