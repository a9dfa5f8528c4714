#include "assemble/functions/recording.h"

#include <algorithm>

#include "lower/registers/rewrite.h"

namespace wavesmith::assemble::functions {

using lower::Item;
using lower::Origin;

bool Recording::continues_last_run() const {
  if (runs_.empty()) return false;
  const Run& last = runs_.back();
  return as_.output().is_right_after(last.gap) && as_.target() == last.target &&
         (as_.listing() == nullptr || as_.listing()->is_right_after(last.listing_gap));
}

void Recording::open_run() {
  const size_t index = runs_.size();
  as_.sources().budget().charge(2 * cost::kRecord);
  if (index < forecast_.generated_counts.size()) as_.count(forecast_.generated_counts[index]);
  const bool has_end = index < forecast_.run_ends.size();
  runs_.push_back({.gap = as_.output().open_gap(has_end ? std::optional(forecast_.run_ends[index])
                                                        : std::nullopt),
                   .listing_gap = as_.listing() != nullptr ? as_.listing()->open_gap() : 0,
                   .target = as_.target(),
                   .first_recorded = static_cast<Index>(items_.size())});
}

void Recording::add(Item item) {
  as_.sources().keep();
  if (!continues_last_run()) open_run();
  item.run = runs_.size() - 1;
  items_.push_back(item);
}

void Recording::discard_from(size_t run) {
  if (run >= runs_.size()) return;
  items_.resize(runs_[run].first_recorded);
  runs_.erase(runs_.begin() + static_cast<ptrdiff_t>(run), runs_.end());
}

void Recording::finish() {
  for (size_t index = 0; index < runs_.size(); ++index) {
    const size_t end = index + 1 < runs_.size() ? runs_[index + 1].first_recorded : items_.size();
    runs_[index].items = {items_.data() + runs_[index].first_recorded, items_.data() + end};
  }
}

void Recording::follow(lower::Routine& routine) {
  for (const Index run : routine.runs) {
    runs_[run].items = {};
    runs_[run].routine = &routine;
  }
  for (Item& item : routine.items) {
    if (item.origin == Origin::Data) continue;
    std::span<Item>& items = runs_[item.run].items;
    items = {items.empty() ? &item : items.data(), &item + 1};
  }
}

void Recording::lay_out() {
  for (const Run& run : runs_) {
    uint64_t bytes = 0;
    for (const Item& item : run.items) bytes += item.instruction.size;
    run.gap.expect_size(bytes);
  }
  as_.output().lay_out_provisionally();
}

void Recording::emit(const Run& run) {
  const lower::FunctionDeclaration* declaration =
      run.routine != nullptr ? run.routine->declaration : nullptr;
  const bool shows_names =
      declaration != nullptr && (as_.listing() != nullptr || !as_.watchers().empty());
  as_.output().enter_gap(run.gap);
  for (const Item& item : run.items) {
    ParsedInstruction parsed{item.instruction, item.fixup};
    if (parsed.fixup.where == nullptr) parsed.fixup.where = item.where;
    if (item.callee) {
      const Convention callee = *item.callee;
      for (Extension* watcher : as_.watchers()) watcher->on_call(callee);
    }
    as_.emit_lowered(run.target, item.where, parsed,
                     shows_names ? names_in(*declaration, item) : lower::PlacedNames());
    if (item.label_after == nullptr) continue;
    as_.reporter().attempt(item.where, [&] { as_.define_label(*item.label_after, item.where); });
  }
}

void Recording::emit() {
  const Output::Destination last = as_.output().destination();
  for (const Run& run : runs_) {
    const auto write = [&] { emit(run); };
    as_.listing() != nullptr ? as_.listing()->fill_gap(run.listing_gap, write) : write();
  }
  as_.output().switch_to(last);
  as_.output().lay_out_provisionally();
}

std::vector<uint64_t> Recording::run_ends() const {
  std::vector<uint64_t> ends;
  ends.reserve(runs_.size());
  for (const Run& run : runs_) ends.push_back(run.gap.after->offset);
  return ends;
}

std::vector<RegisterCounts> Recording::generated_counts() const {
  namespace reg = analysis::reg;
  std::vector<RegisterCounts> all;
  for (const Run& run : runs_) {
    std::vector<analysis::Access> accesses;
    analysis::AccessReader reader(run.target);
    for (const Item& item : run.items) {
      if (item.is_generated() || item.has_names()) reader.append(item.instruction, accesses);
    }
    RegisterCounts& counts = all.emplace_back();
    for (const analysis::Access& access : accesses) {
      const auto past = [&](analysis::Register first) {
        return static_cast<uint16_t>(access.end() - first);
      };
      if (access.first < run.target.processor->sgprs) counts.include({.sgprs = past(0)});
      if (reg::is_vgpr(access.first)) counts.include({.vgprs = past(reg::kVgpr)});
      if (reg::is_agpr(access.first)) counts.include({.agprs = past(reg::kAgpr)});
    }
  }
  return all;
}

}  // namespace wavesmith::assemble::functions
