#include "analysis/conventions/value_state.h"

#include <algorithm>

namespace wavesmith::analysis {
namespace {

constexpr uint32_t kWordSize = 4;

/// Twice what it takes to save every register. It bounds the work for each block.
constexpr size_t kMostWords = 1024;

Value either(Value left, Value right) {
  if (left == right) return left;
  if (left.base == Value::kUnknown || right.base == Value::kUnknown) return {};
  return left.is_known() && right.is_known() ? Value() : Value{Value::kUnproven};
}

TrackedValue either(TrackedValue left, const TrackedValue& right) {
  left.active = either(left.active, right.active);
  left.inactive = either(left.inactive, right.inactive);
  std::erase_if(left.lanes, [&](const TrackedValue::Lane& lane) {
    return std::ranges::find(right.lanes, lane) == right.lanes.end();
  });
  return left;
}

}  // namespace

ValueState ValueState::blind() {
  ValueState state;
  state.is_blind_ = true;
  return state;
}

TrackedValue ValueState::plain(Register number) const {
  return {touched_.contains(number) ? Value() : Value{number}, Value{number}};
}

const TrackedValue* ValueState::note(Register number) const {
  if (!noted_.contains(number)) return nullptr;
  return &std::ranges::lower_bound(vectors_, number, {}, &TrackedVector::number)->content;
}

TrackedValue ValueState::get(Register number) const {
  if (number < kScalars) return {value(number), Value{number}};
  const TrackedValue* content = note(number);
  return content != nullptr ? *content : plain(number);
}

Value ValueState::vector_value(Register number) const {
  const TrackedValue* content = note(number);
  return content != nullptr ? content->active : plain(number).active;
}

std::span<const TrackedValue::Lane> ValueState::written_lanes(Register number) const {
  const TrackedValue* content = note(number);
  return content != nullptr ? content->lanes : std::span<const TrackedValue::Lane>();
}

void ValueState::set_vector(Register number, TrackedValue content) {
  touched_.insert(number);
  const bool is_plain = content == plain(number);
  if (is_plain && !noted_.contains(number)) return;
  const auto place = std::ranges::lower_bound(vectors_, number, {}, &TrackedVector::number);
  if (is_plain) {
    vectors_.erase(place);
    noted_.erase(number);
  } else if (noted_.contains(number)) {
    place->content = std::move(content);
  } else {
    vectors_.insert(place, {number, std::move(content)});
    noted_.insert(number);
  }
}

void ValueState::spoil(Register number) {
  if (number < kScalars) return set_scalar(number, {});
  if (lanes == Lanes::Active && !noted_.contains(number)) return touched_.insert(number);
  const TrackedValue* old = note(number);
  const Value inactive = old != nullptr ? old->inactive : Value{number};
  set_vector(number, {lanes == Lanes::Inactive ? value(number) : Value(),
                      lanes == Lanes::Active ? inactive : Value()});
}

void ValueState::spoil(const RegisterSet& registers) {
  lanes = Lanes::Active;
  RegisterSet noted = noted_;
  noted.keep(registers);
  for (Register number = 0; number < kScalars; ++number) {
    if (registers.contains(number)) scalars_[number] = {};
  }
  for (Register number = noted.next(); number != reg::kNone; number = noted.next(number + 1)) {
    spoil(number);
  }
  touched_.join(registers);
}

void ValueState::drop_vector_constants() {
  std::erase_if(vectors_, [&](const TrackedVector& noted) {
    const bool is_dropped =
        noted.content.active.is_constant() && noted.content.inactive == Value{noted.number};
    if (is_dropped) noted_.erase(noted.number);
    return is_dropped;
  });
}

std::span<const ValueState::Word> ValueState::words() const {
  return words_ != nullptr ? *words_ : std::span<const Word>();
}

std::vector<ValueState::Word>& ValueState::own_words() {
  if (words_.use_count() != 1) {
    const std::span<const Word> shared = words();
    words_ = std::make_shared<std::vector<Word>>(shared.begin(), shared.end());
  }
  return *words_;
}

const TrackedValue* ValueState::word_at(Value address) const {
  const std::span<const Word> all = words();
  const auto found = std::ranges::lower_bound(all, address, {}, &Word::address);
  return found == all.end() || found->address != address ? nullptr : &found->content;
}

bool ValueState::set_word(Value address, TrackedValue content) {
  forget(address, kWordSize);
  const auto is_of_interest = [](Value value) { return value != Value() && !value.is_constant(); };
  if (!is_of_interest(content.active) && !is_of_interest(content.inactive) &&
      content.lanes.empty()) {
    return true;
  }
  if (words().size() == kMostWords) return false;
  std::vector<Word>& all = own_words();
  all.insert(std::ranges::lower_bound(all, address, {}, &Word::address),
             {address, std::move(content)});
  return true;
}

void ValueState::forget(Value first, uint32_t size) {
  const auto count_below = [&](int64_t offset) {
    const auto is_below = [&](const Word& word) {
      return std::pair(word.address.base, int64_t{word.address.offset}) <
             std::pair(first.base, offset);
    };
    return std::ranges::partition_point(words(), is_below) - words().begin();
  };
  const auto start = count_below(int64_t{first.offset} - kWordSize + 1);
  const auto end = count_below(int64_t{first.offset} + size);
  if (start == end) return;
  std::vector<Word>& all = own_words();
  all.erase(all.begin() + start, all.begin() + end);
}

bool ValueState::is_saved_elsewhere(uint32_t base, const RegisterSet& registers) const {
  const auto is_one = [&](Value value) {
    return value.is_entry_value() && registers.contains(value.base);
  };
  return std::ranges::any_of(words(), [&](const Word& word) {
    return word.address.base != base &&
           (is_one(word.content.active) ||
            std::ranges::any_of(word.content.lanes, is_one, &TrackedValue::Lane::value));
  });
}

bool ValueState::join_scalars(const ValueState& other) {
  bool changed = false;
  for (Register number = 0; number < kScalars; ++number) {
    const Value ours = value(number);
    const Value both = either(ours, other.value(number));
    if (both != ours || other.touched_.contains(number)) set_scalar(number, both);
    changed |= both != ours;
  }
  return changed;
}

bool ValueState::join_vectors(const ValueState& other) {
  RegisterSet noted = noted_;
  noted.join(other.noted_);
  bool changed = false;
  for (Register number = noted.next(); number != reg::kNone; number = noted.next(number + 1)) {
    const TrackedValue* ours = note(number);
    const TrackedValue* theirs = other.note(number);
    if (ours != nullptr && theirs != nullptr && *ours == *theirs) continue;
    const TrackedValue old = get(number);
    TrackedValue both = either(old, other.get(number));
    changed |= both != old;
    set_vector(number, std::move(both));
  }
  return touched_.join(other.touched_) || changed;
}

bool ValueState::join_words(const ValueState& other) {
  if (words_ == other.words_) return false;
  bool changed = false;
  for (Word& word : own_words()) {
    const TrackedValue* theirs = other.word_at(word.address);
    if (theirs != nullptr && *theirs == word.content) continue;
    TrackedValue both = theirs == nullptr ? TrackedValue() : either(word.content, *theirs);
    changed |= both != word.content;
    word.content = std::move(both);
  }
  std::erase_if(*words_, [](const Word& word) { return word.content == TrackedValue(); });
  return changed;
}

bool ValueState::join(const ValueState& other) {
  if (other.is_blind_) return false;
  if (is_blind_) {
    *this = other;
    return true;
  }
  bool changed =
      (lanes != other.lanes && lanes != Lanes::Active) || (other.lost_track && !lost_track);
  if (lanes != other.lanes) lanes = Lanes::Active;
  lost_track |= other.lost_track;
  changed |= stored.join(other.stored);
  changed |= join_scalars(other);
  changed |= join_vectors(other);
  changed |= join_words(other);
  return changed;
}

}  // namespace wavesmith::analysis
