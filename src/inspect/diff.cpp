// Each side is first reduced to a digest for each item, and only the items whose digests differ are
// read again, so that a whole library's text is never held at once.
#include "inspect/diff.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "inspect/contents.h"
#include "inspect/diff_lines.h"
#include "inspect/image_facts.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/pool.h"
#include "support/printable.h"

namespace wavesmith::inspect {
namespace {

using container::Member;

/// A kernel, function or data object.
struct Entry {
  std::string name;
  const Member* member;
  size_t item;
  uint64_t digest;  ///< Of all but its name.
  bool is_kernel;
  const Entry* twin = nullptr;  ///< On the other side.
  bool is_renamed = false;      ///< The twin has another name, and nobody said so.
};

/// The members of one file that have no exact copy in the same place of the other.
struct Side {
  std::vector<const Member*> members;
  std::vector<Entry> entries;
};

std::vector<Entry> list_entries(const Member& member, const disassemble::SymbolFilter& wanted) {
  const Contents contents(member.bytes);
  std::vector<Entry> entries;
  for (size_t index = 0; index < contents.items().size(); ++index) {
    const Item& item = contents.items()[index];
    if (!wanted(item.name)) continue;
    const std::string all = item.facts.text() + item.details.text();  // These cover its lines.
    entries.push_back(
        {item.name, &member, index, XXH3_64bits(all.data(), all.size()), item.is_kernel});
  }
  return entries;
}

bool is_copy(const Member& left, const Member& right) {
  return std::ranges::equal(left.bytes, right.bytes) &&
         (left.id == right.id || left.id.empty() || right.id.empty());
}

std::array<Side, 2> list_sides(std::span<const Member> before, std::span<const Member> after,
                               const disassemble::SymbolFilter& wanted, unsigned threads) {
  std::array<Side, 2> sides;
  run_in_order(before.size() + after.size(), threads, [&](size_t job) -> Delivery {
    const bool is_old = job < before.size();
    const size_t index = is_old ? job : job - before.size();
    const Member& member = (is_old ? before : after)[index];
    const std::span<const Member> others = is_old ? after : before;
    if (index < others.size() && is_copy(member, others[index])) return [] {};
    return [&side = sides[is_old ? 0 : 1], &member, found = list_entries(member, wanted)] {
      side.members.push_back(&member);
      side.entries.insert(side.entries.end(), found.begin(), found.end());
    };
  });
  return sides;
}

/// Gives entries their twins.
class Matcher {
 public:
  Matcher(Side& before, Side& after, bool by_target)
      : before_(before.entries), after_(after.entries), by_target_(by_target) {}

  void run(const std::map<std::string, std::string>& renamed) {
    const auto name = [](const Entry& entry) { return entry.name; };
    const auto stated_name = [&](const Entry& entry) {
      const auto found = renamed.find(entry.name);
      return found != renamed.end() ? found->second : entry.name;
    };
    match(stated_name, name, false);
    const auto digest = [](const Entry& entry) { return std::to_string(entry.digest); };
    match(digest, digest, true);
    match_last_kernels();
  }

 private:
  std::string_view scope(const Entry& entry) const {
    return by_target_ ? entry.member->target : std::string_view();
  }

  static void join(Entry& before, Entry& after, bool is_renamed) {
    before.twin = &after;
    after.twin = &before;
    after.is_renamed = is_renamed;
  }

  /// Entries with equal keys are paired in their order.
  template <typename OldKey, typename NewKey>
  void match(OldKey old_key, NewKey new_key, bool is_renamed) {
    std::multimap<std::pair<std::string_view, std::string>, Entry*> waiting;
    for (Entry& entry : before_) {
      if (entry.twin == nullptr) waiting.emplace(std::pair(scope(entry), old_key(entry)), &entry);
    }
    for (Entry& entry : after_) {
      if (entry.twin != nullptr) continue;
      const auto key = std::pair(scope(entry), new_key(entry));
      const auto found = waiting.lower_bound(key);
      if (found == waiting.end() || found->first != key) continue;
      join(*found->second, entry, is_renamed);
      waiting.erase(found);
    }
  }

  /// One kernel gone and one new are taken for the same, though it has changed too.
  void match_last_kernels() {
    std::map<std::string_view, std::array<std::vector<Entry*>, 2>> left;
    for (std::vector<Entry>* entries : {&before_, &after_}) {
      for (Entry& entry : *entries) {
        if (entry.twin == nullptr && entry.is_kernel) {
          left[scope(entry)][entries == &before_ ? 0 : 1].push_back(&entry);
        }
      }
    }
    for (const auto& [target, sides] : left) {
      if (sides[0].size() == 1 && sides[1].size() == 1) join(*sides[0][0], *sides[1][0], true);
    }
  }

  std::vector<Entry>& before_;
  std::vector<Entry>& after_;
  bool by_target_;
};

/// The code object that a thread last read on one side.
class LastRead {
 public:
  const std::shared_ptr<const Contents>& open(const Member& member) {
    if (member_ != &member) contents_ = std::make_shared<Contents>(member.bytes);
    member_ = &member;
    return contents_;
  }

 private:
  const Member* member_ = nullptr;
  std::shared_ptr<const Contents> contents_;
};

struct Readers {
  LastRead before;
  LastRead after;
};

bool has_changed(const Entry& entry) {
  return entry.twin != nullptr && entry.twin->digest != entry.digest;
}

/// How an entry of the new side differs from its twin; nothing if it has none, or if nothing shows.
std::optional<std::string> describe_change(const Entry& entry, Readers& readers, bool brief) {
  if (!has_changed(entry)) return std::nullopt;
  const Contents& left = *readers.before.open(*entry.twin->member);
  const Contents& right = *readers.after.open(*entry.member);
  const Item& old_item = left.items()[entry.twin->item];
  const Item& new_item = right.items()[entry.item];
  const std::vector<disassemble::TextLine> old_lines = left.lines_of(old_item);
  const std::vector<disassemble::TextLine> new_lines = right.lines_of(new_item);
  const std::string lines = diff_lines(old_lines, new_lines);
  std::string text = diff_facts(old_item.facts, new_item.facts);
  if (text.empty() && lines.empty()) text = diff_facts(old_item.details, new_item.details);
  if (!lines.empty() && new_item.piece != nullptr && new_item.piece->is_code) {
    text += strformat("  Instructions: {} -> {}\n", old_lines.size(), new_lines.size());
  }
  if (text.empty() && lines.empty()) return std::nullopt;
  return brief ? text : text + lines;
}

class Report {
 public:
  Report(const DiffOptions& options, const disassemble::Sink& sink)
      : options_(options), sink_(sink) {}

  bool is_empty() const { return changed_ + added_ + removed_ + renamed_ == 0; }

  void add(std::string_view name, const Member& member) { announce("added", name, member, added_); }
  void remove(std::string_view name, const Member& member) {
    announce("removed", name, member, removed_);
  }
  void change(std::string_view name, const Member& member, const std::string& text) {
    if (text.empty()) return;
    announce("changed", name, member, changed_);
    sink_(text);
  }

  /// The entries of the new side.
  void compare(std::span<const Entry> entries) {
    constexpr size_t kChangesInBatch = 32;
    const auto batches = batches_of(entries, kChangesInBatch, has_changed);
    run_in_order(batches.size(), options_.threads, [&](size_t index) -> Delivery {
      auto changes = readers_.with_one([&](Readers& readers) {
        std::vector<std::optional<std::string>> texts;
        for (const Entry& entry : batches[index]) {
          texts.push_back(describe_change(entry, readers, options_.brief));
        }
        return texts;
      });
      return [this, batch = batches[index], changes = std::move(changes)] {
        for (size_t i = 0; i < batch.size(); ++i) tell(batch[i], changes[i]);
      };
    });
  }

  /// What belongs to no item, for each new code object and its old one.
  void compare(const std::map<const Member*, const Member*>& old_of) {
    const std::vector<std::pair<const Member*, const Member*>> pairs(old_of.begin(), old_of.end());
    run_in_order(pairs.size(), options_.threads, [&](size_t index) {
      return readers_.with_one([&](Readers& readers) -> Delivery {
        const Member* after = pairs[index].first;
        return [this, after, left = readers.before.open(*pairs[index].second),
                right = readers.after.open(*after)] {
          change(kWhole, *after, describe_whole(*left, *right));
        };
      });
    });
  }

  bool finish() {
    if (is_empty()) return false;
    sink_(strformat("{} changed, {} added, {} removed{}\n", changed_, added_, removed_,
                    renamed_ == 0 ? "" : strformat(", {} renamed", renamed_)));
    return true;
  }

  static constexpr std::string_view kWhole = "the code object";

 private:
  void tell(const Entry& entry, const std::optional<std::string>& change) {
    if (entry.twin == nullptr) return add(demangle(entry.name), *entry.member);
    if (entry.is_renamed) {
      announce("renamed", demangle(entry.twin->name) + " -> " + demangle(entry.name), *entry.member,
               renamed_);
    }
    if (!change) return;
    announce("changed", demangle(entry.name), *entry.member, changed_);
    sink_(*change);
  }

  /// A choice of kernels leaves out the structure of the file.
  std::string describe_whole(const Contents& left, const Contents& right) const {
    std::string text = diff_facts(left.target_facts(), right.target_facts());
    if (options_.wanted) return text;
    text += diff_facts(left.structure_facts(), right.structure_facts());
    // These would follow from most other differences, and say less.
    const auto is_first = [&] { return text.empty() && is_empty(); };
    if (is_first()) text = diff_facts(left.layout_facts(), right.layout_facts());
    if (is_first() && options_.renamed.empty() && left.layout() == right.layout()) {
      text = first_different_byte(left.file(), right.file());
    }
    return text;
  }

  void announce(std::string_view what, std::string_view name, const Member& member, size_t& count) {
    ++count;
    sink_(strformat("{}: {} ({})\n", what, printable(name), printable(member.target)));
  }

  const DiffOptions& options_;
  const disassemble::Sink& sink_;
  Pool<Readers> readers_;
  size_t changed_ = 0;
  size_t added_ = 0;
  size_t removed_ = 0;
  size_t renamed_ = 0;
};

bool has_one_target(std::span<const Member> members) {
  return std::ranges::adjacent_find(members, std::not_equal_to(), &Member::target) == members.end();
}

/// A code object is the twin of the one that had its first item; the rest go in their order.
std::map<const Member*, const Member*> match_members(const Side& before, const Side& after,
                                                     bool by_target) {
  std::map<const Member*, const Member*> old_of;
  std::set<const Member*> free(before.members.begin(), before.members.end());
  for (const Entry& entry : after.entries) {
    if (entry.twin == nullptr || old_of.contains(entry.member)) continue;
    if (free.erase(entry.twin->member) != 0) old_of[entry.member] = entry.twin->member;
  }
  for (const Member* member : after.members) {
    if (old_of.contains(member)) continue;
    const auto found = std::ranges::find_if(
        free, [&](const Member* old) { return !by_target || old->target == member->target; });
    if (found != free.end()) old_of[member] = free.extract(found).value();
  }
  return old_of;
}

/// The runtime finds code by the ID of its entry in a bundle, and the host program by the bundle.
std::string diff_places(const Member& before, const Member& after, bool compare_bundles) {
  if (before.id.empty() || after.id.empty()) return {};
  const auto facts_of = [&](const Member& member) {
    Facts facts;
    facts.add("Bundle entry", member.id);
    if (compare_bundles) facts.add("Bundle", std::to_string(member.bundle));
    return facts;
  };
  return diff_facts(facts_of(before), facts_of(after));
}

void report_members(const Side& before, const Side& after, bool by_target, bool is_excerpt,
                    Report& report) {
  const std::map<const Member*, const Member*> old_of = match_members(before, after, by_target);
  std::set<const Member*> gone(before.members.begin(), before.members.end());
  for (const auto& [member, old] : old_of) gone.erase(old);
  report.compare(old_of);
  if (is_excerpt) return;
  for (const Member* member : after.members) {
    if (!old_of.contains(member)) report.add(Report::kWhole, *member);
  }
  for (const Member* member : gone) report.remove(Report::kWhole, *member);
  if (!report.is_empty()) return;

  for (const auto& [member, old] : old_of) {
    report.change(Report::kWhole, *member, diff_places(*old, *member, old_of.size() > 1));
  }
  for (const Entry& entry : after.entries) {
    if (old_of.at(entry.member) == entry.twin->member) continue;
    report.change(demangle(entry.name), *entry.member, "  It is in another code object.\n");
  }
}

void check_renamed(const DiffOptions& options, const Side& before, const Side& after) {
  for (const auto& [old_name, new_name] : options.renamed) {
    for (const auto& [side, name] : {std::pair(&before, &old_name), {&after, &new_name}}) {
      if (side->members.empty() || std::ranges::count(side->entries, *name, &Entry::name) != 0)
        continue;
      fail("the {} file has no '{}' to pair", side == &before ? "old" : "new", printable(*name));
    }
  }
}

}  // namespace

bool write_diff(std::span<const Member> before, std::span<const Member> after,
                const DiffOptions& options, const disassemble::Sink& sink) {
  // A kernel that is chosen by either of its names is chosen on both sides.
  const auto wanted = [&](std::string_view name) {
    if (!options.wanted || options.wanted(name)) return true;
    return std::ranges::any_of(options.renamed, [&](const auto& names) {
      return (name == names.first && options.wanted(names.second)) ||
             (name == names.second && options.wanted(names.first));
    });
  };
  auto [old_side, new_side] = list_sides(before, after, wanted, options.threads);
  check_renamed(options, old_side, new_side);

  // Two files with a target each are compared even if the targets differ.
  const bool by_target = !has_one_target(before) || !has_one_target(after);
  Matcher(old_side, new_side, by_target).run(options.renamed);

  Report report(options, sink);
  report.compare(new_side.entries);
  for (const Entry& entry : old_side.entries) {
    if (entry.twin == nullptr) report.remove(demangle(entry.name), *entry.member);
  }
  report_members(old_side, new_side, by_target, options.wanted != nullptr, report);
  return report.finish();
}

}  // namespace wavesmith::inspect
