// Data among a function's instructions is read as code, since the hardware would run it.
#include "assemble/functions/import.h"

#include <algorithm>

#include "codec/decoder.h"

namespace wavesmith::assemble::functions {
namespace {

using analysis::DecodedInstruction;
using lower::Item;
using lower::Origin;

constexpr uint32_t kWord = 4;

class RoutineBuilder {
 public:
  RoutineBuilder(const CodeRange& range, Image& image, Reporter& reporter)
      : range_(range), image_(image), reporter_(reporter) {
    steps_.reserve(range.code.bytes.size() / kWord);
  }

  void add(const Run& run) {
    const uint32_t start = image_.address_of(run) - range_.code.address;
    if (!read_data(start) && range_.declaration != nullptr) {
      // What an instruction writes must be saved, so none may go unseen.
      reporter_.error(
          run.items.front().where,
          "data before this runs into it as code would; put the data in another section");
    }
    offset_ = start;
    for (const Item& item : run.items) {
      if (item.fixup.kind != FixupKind::None) {
        image_.add_fixup(range_.code.address + offset_, run.section(), item.fixup);
      }
      add_step(item.instruction, &item);
    }
  }

  std::vector<Item> finish() && {
    read_data(range_.code.bytes.size());
    analysis::find_targets(*range_.target, range_.code, steps_);
    std::vector<Item> items;
    items.reserve(steps_.size());
    std::vector<Index> item_of(steps_.size());
    const std::vector<bool> is_kept = find_kept_steps();
    const char* where = range_.declaration != nullptr ? range_.declaration->where : nullptr;
    for (Index index = 0; index < steps_.size(); ++index) {
      if (!is_kept[index]) continue;
      const DecodedInstruction& step = steps_[index];
      item_of[index] = items.size();
      Item& item = items.emplace_back(
          recorded_[index] != nullptr
              ? *recorded_[index]
              : Item{.instruction = step.instruction, .where = where, .origin = Origin::Data});
      where = item.where;
      item.target = step.target;
      item.is_before_data =
          index + 1 < steps_.size() && steps_[index + 1].offset != step.end_offset();
    }
    for (Item& item : items) {
      if (item.target != kNoIndex) item.target = item_of[item.target];
    }
    return items;
  }

 private:
  void add_step(const Instruction& instruction, const Item* recorded) {
    steps_.push_back({.instruction = instruction, .offset = offset_});
    recorded_.push_back(recorded);
    offset_ += instruction.size;
  }

  /// False if an instruction in the data reaches beyond `end`.
  bool read_data(uint32_t end) {
    while (offset_ + kWord <= end) {
      Instruction instruction;
      if (!decode(*range_.target, range_.code.bytes.subspan(offset_), instruction)) {
        offset_ += kWord;
      } else if (offset_ + instruction.size > end) {
        return false;
      } else {
        add_step(instruction, nullptr);
      }
    }
    return offset_ == end;
  }

  /// A .fill may repeat one instruction without end. No hazard spans more copies than are kept.
  std::vector<bool> find_kept_steps() const {
    constexpr unsigned kMostCopies = 64;
    std::vector<bool> is_target(steps_.size());
    for (const DecodedInstruction& step : steps_) {
      if (step.target != kNoIndex) is_target[step.target] = true;
    }
    const auto repeats = [&](Index index) {
      return recorded_[index] == nullptr && !is_target[index] && steps_[index].target == kNoIndex &&
             steps_[index].offset == steps_[index - 1].end_offset() &&
             steps_[index].instruction.bits == steps_[index - 1].instruction.bits;
    };
    std::vector<bool> is_kept(steps_.size(), true);
    unsigned copies = 0;
    for (Index index = 1; index + 1 < steps_.size(); ++index) {
      copies = repeats(index) ? copies + 1 : 0;
      is_kept[index] = copies < kMostCopies || !repeats(index + 1);
    }
    return is_kept;
  }

  const CodeRange& range_;
  Image& image_;
  Reporter& reporter_;
  uint32_t offset_ = 0;
  std::vector<DecodedInstruction> steps_;
  std::vector<const Item*> recorded_;  ///< By step; null for data.
};

}  // namespace

Importer::Importer(Image& image, Recording& recording, Reporter& reporter)
    : image_(image), recording_(recording), reporter_(reporter) {
  for (const Run& run : recording.runs()) {
    if (!run.items.empty())
      runs_.emplace_back(image.address_of(run), &run - recording.runs().data());
  }
  std::ranges::sort(runs_);
}

lower::Routine Importer::routine_of(const CodeRange& range) {
  image_.check_size(range);
  lower::Routine routine{*range.target, range.code.is_kernel, range.code.is_callable,
                         range.declaration};
  RoutineBuilder builder(range, image_, reporter_);
  for (auto run = std::ranges::lower_bound(runs_, std::pair(range.code.address, Index{0}));
       run != runs_.end() && range.contains(run->first); ++run) {
    builder.add(recording_.runs()[run->second]);
    routine.runs.push_back(run->second);
  }
  routine.items = std::move(builder).finish();
  return routine;
}

}  // namespace wavesmith::assemble::functions
