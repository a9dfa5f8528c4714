// The tree of isa/processors.isa, and the sets of processors that other tables name by it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "records.h"

namespace wavesmith::isagen {

using ProcessorSet = uint64_t;

class ProcessorTree {
 public:
  explicit ProcessorTree(const std::vector<Record>& records);

  size_t size() const { return processors_.size(); }
  ProcessorSet all() const { return (ProcessorSet{1} << size()) - 1; }
  const std::string& name(size_t index) const { return processors_[index].name; }

  /// Nodes and features with commas between, each adding to the set or, after '!', taking from
  /// it: "gfx8,!gfx10" is gfx8 and gfx9. A list that opens with '!' starts from all.
  ProcessorSet select(const Record& record, const std::string& list) const;

  bool knows(const std::string& name) const { return sets_.contains(name); }
  ProcessorSet of_generation(int major) const;

  std::string features_header() const;
  std::string processor_arrays() const;

 private:
  struct Node {
    std::string name;
    std::set<std::string> features;  ///< With its own name and those of its ancestors.
    std::map<std::string, int64_t> numbers;
    Words version;
    Words old_names;
  };

  Node read_node(const Record& record, size_t first_change);
  void apply_change(const Record& record, const std::string& change, Node& node) const;
  std::string processor_row(size_t index) const;

  Words features_;
  std::map<std::string, Node> nodes_;
  std::vector<Node> processors_;
  std::map<std::string, ProcessorSet> sets_;
};

}  // namespace wavesmith::isagen
