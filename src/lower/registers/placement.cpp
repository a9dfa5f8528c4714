// Greedy first fit: each tuple in turn goes at the lowest register that suits it, so only their
// order decides how many registers are used. Wide tuples go first, in the order in which they
// become live, which is optimal if all are single registers with one interval. Each later round
// moves the tuples that landed too high towards the front, and tries again.
#include "lower/registers/placement.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "lower/registers/paths.h"
#include "lower/registers/register_timeline.h"

namespace wavesmith::lower {
namespace {

constexpr int kUnplaced = -1;

/// A live interval of one element, in compressed time: see Problem::number_times.
struct CompressedInterval {
  uint32_t first;
  uint32_t last;
  uint16_t offset;  ///< Of the element in its tuple; for a numbered register, its number.
};

struct Candidate {
  Index tuple;
  uint32_t first_piece;
  uint32_t piece_count;
  uint32_t start;  ///< The first time at which any element is live.
  uint32_t area;   ///< The total length of its elements' intervals.
  bool follows_input = false;
};

/// A union-find of tuples whose parities are tied together by the bank rules of dual instructions.
/// Placing one fixes the parity of all, which spares the search most dead ends.
class ParityClasses {
 public:
  explicit ParityClasses(size_t tuple_count) : parent_(tuple_count), differs_(tuple_count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  /// The class's representative, and whether this tuple's parity differs from it.
  std::pair<Index, bool> find(Index tuple) {
    bool differs = false;
    for (; parent_[tuple] != tuple; tuple = parent_[tuple]) {
      const Index parent = parent_[tuple];
      differs_[tuple] = differs_[tuple] != differs_[parent];
      parent_[tuple] = parent_[parent];
      differs = differs != differs_[tuple];
    }
    return {tuple, differs};
  }

  void link(Index one, Index other, bool differs) {
    const auto [first, first_differs] = find(one);
    const auto [second, second_differs] = find(other);
    if (first == second) return;
    parent_[first] = second;
    differs_[first] = (first_differs != second_differs) != differs;
  }

 private:
  std::vector<Index> parent_;
  std::vector<bool> differs_;
};

/// What stays the same from one round to the next.
class Problem {
 public:
  Problem(const Names& all_names, const LiveRanges& ranges, const Constraints& all_constraints,
          const RegisterBudget& its_budget)
      : names(all_names), constraints(all_constraints), budget(its_budget) {
    number_times(ranges);
    for (unsigned number = 0; number < budget.count; ++number) {
      add_pieces(ranges[first_register(budget.file) + number], number, numbered);
    }
    for (Index tuple = 0; tuple < names.tuples().size(); ++tuple) {
      if (names.tuples()[tuple].file == budget.file) add_candidate(tuple, ranges);
    }
    index_relations();
    find_parities();
  }

  bool is_in_file(Variable variable) const {
    if (is_named(variable)) return names.tuple_of(element_of(variable)).file == budget.file;
    return variable - first_register(budget.file) < file_size_;
  }

  /// The tuple of a variable and its offset there. For a numbered register, kNoIndex and its
  /// number.
  std::pair<Index, int> locate(Variable variable) const {
    if (!is_named(variable)) return {kNoIndex, variable - first_register(budget.file)};
    const Index element = element_of(variable);
    return {names.tuple_index(element), element - names.tuple_of(element).first};
  }

  const Names& names;
  const Constraints& constraints;
  const RegisterBudget& budget;
  size_t time_count = 1;
  std::vector<CompressedInterval> numbered;
  std::vector<CompressedInterval> pieces;
  std::vector<Candidate> candidates;
  Adjacency relations_of;  ///< Indexed by tuple.

  /// For each tuple, its class and whether its parity differs from the class's. The last entry
  /// stands for the constant zero.
  std::vector<std::pair<Index, bool>> parities;

 private:
  template <typename Visit>
  void for_each_interval(const LiveRanges& ranges, Visit visit) const {
    for (Variable variable = 0; variable < variable_of(names.element_count()); ++variable) {
      if (is_in_file(variable)) std::ranges::for_each(ranges[variable], visit);
    }
  }

  /// Compresses time: it advances only where an interval starts after another has ended, which
  /// preserves all overlaps.
  void number_times(const LiveRanges& ranges) {
    constexpr uint32_t kStarts = 1;
    constexpr uint32_t kEnds = 2;
    for_each_interval(ranges, [&](Interval interval) {
      if (times_.size() <= interval.end) times_.resize(2 * size_t{interval.end});
      times_[interval.start] |= kStarts;
      times_[interval.end] |= kEnds;
    });
    bool has_ended = false;
    for (uint32_t& time : times_) {
      has_ended |= (time & kEnds) != 0;
      if ((time & kStarts) != 0 && std::exchange(has_ended, false)) ++time_count;
      time = time_count - 1;
    }
  }

  void add_pieces(std::span<const Interval> intervals, unsigned offset,
                  std::vector<CompressedInterval>& to) {
    const size_t first = to.size();
    for (const auto [start, end] : intervals) {
      if (to.size() > first && times_[start] <= to.back().last + 1) {
        to.back().last = times_[end - 1];
      } else {
        to.push_back({times_[start], times_[end - 1], static_cast<uint16_t>(offset)});
      }
    }
  }

  void add_candidate(Index index, const LiveRanges& ranges) {
    const Tuple& tuple = names.tuples()[index];
    Candidate candidate{index, static_cast<uint32_t>(pieces.size()), 0, UINT32_MAX, 0};
    for (unsigned offset = 0; offset < tuple.count; ++offset) {
      add_pieces(ranges[variable_of(tuple.first + offset)], offset, pieces);
    }
    for (const CompressedInterval& piece : std::span(pieces).subspan(candidate.first_piece)) {
      ++candidate.piece_count;
      candidate.start = std::min(candidate.start, piece.first);
      candidate.area += piece.last - piece.first + 1;
    }
    if (constraints.placements[index].length != 0) candidates.push_back(candidate);
  }

  void index_relations() {
    std::vector<std::pair<Index, Index>> pairs;
    std::vector<bool> follows_input(names.tuples().size());
    for (Index index = 0; index < constraints.relations.size(); ++index) {
      const Relation& relation = constraints.relations[index];
      if (!is_in_file(relation.first) || !is_in_file(relation.second)) continue;
      for (const Variable variable : {relation.first, relation.second}) {
        if (is_named(variable)) pairs.emplace_back(locate(variable).first, index);
      }
      if (relation.kind == Relation::Kind::Alike && !is_named(relation.second)) {
        follows_input[pairs.back().first] = true;
      }
    }
    relations_of = Adjacency(names.tuples().size(), pairs);
    for (Candidate& one : candidates) one.follows_input = follows_input[one.tuple];
  }

  void find_parities() {
    constexpr uint8_t kEven = 0b01010101;
    const auto zero = static_cast<Index>(names.tuples().size());
    ParityClasses classes(zero + 1);
    for (const Candidate& candidate : candidates) {
      const uint8_t remainders = constraints.placements[candidate.tuple].remainders;
      if ((remainders & ~kEven) == 0) classes.link(candidate.tuple, zero, false);
      if ((remainders & kEven) == 0) classes.link(candidate.tuple, zero, true);
    }
    for (const Relation& relation : constraints.relations) {
      if (relation.kind != Relation::Kind::OtherBank || relation.size != 2) continue;
      if (!is_in_file(relation.first) || !is_in_file(relation.second)) continue;
      const auto [one, one_offset] = locate(relation.first);
      const auto [other, other_offset] = locate(relation.second);
      classes.link(std::min(one, zero), std::min(other, zero),
                   (one_offset + other_offset) % 2 == 0);
    }
    for (Index tuple = 0; tuple <= zero; ++tuple) parities.push_back(classes.find(tuple));
  }

  unsigned file_size_ = budget.file == RegisterFile::Sgpr   ? reg::kVcc
                        : budget.file == RegisterFile::Vgpr ? reg::kAgpr - reg::kVgpr
                                                            : reg::kCount - reg::kAgpr;
  std::vector<uint32_t> times_;  ///< The compressed time of each program point.
};

/// One pass over the tuples.
template <size_t RegisterCount>
class Round {
 public:
  explicit Round(const Problem& problem)
      : problem_(problem),
        timeline_(problem.time_count),
        places_(problem.names.tuples().size(), kUnplaced),
        class_parities_(problem.parities.size()) {
    const RegisterBudget& budget = problem.budget;
    for (const CompressedInterval& piece : problem.numbered)
      timeline_.take(piece.first, piece.last, piece.offset);
    for (unsigned number = 0; number < budget.count; ++number) {
      reserved_[number] = budget.reserved.contains(first_register(budget.file) + number);
      costly_[number] = budget.costly.contains(first_register(budget.file) + number);
    }
    const auto [zero_class, differs] = problem.parities.back();
    class_parities_[zero_class] = differs;
  }

  /// Places a tuple. Returns one past its highest register, or nothing if it does not fit.
  std::optional<unsigned> place(const Candidate& candidate) {
    const auto pieces =
        std::span(problem_.pieces).subspan(candidate.first_piece, candidate.piece_count);
    Set blocked;
    Set dear;
    for (const CompressedInterval& piece : pieces) {
      blocked |= (timeline_.taken(piece.first, piece.last) | reserved_) >> piece.offset;
      if (costly_.any()) dear |= costly_ >> piece.offset;
    }
    int first = wished_place(candidate.tuple, blocked);
    if (first == kUnplaced) first = lowest_place(candidate.tuple, blocked | dear);
    if (first == kUnplaced && dear.any()) first = lowest_place(candidate.tuple, blocked);
    if (first == kUnplaced) return std::nullopt;

    places_[candidate.tuple] = first;
    const auto [its_class, differs] = problem_.parities[candidate.tuple];
    class_parities_[its_class] = (first % 2 != 0) != differs;
    for (const CompressedInterval& piece : pieces)
      timeline_.take(piece.first, piece.last, first + piece.offset);
    return first + problem_.constraints.placements[candidate.tuple].length;
  }

  int place_of(Index tuple) const { return places_[tuple]; }

 private:
  using Set = std::bitset<RegisterCount>;

  /// Where a variable is if `tuple` starts at `first`; kUnplaced if that is not known yet.
  int number_of(Variable variable, Index tuple, int first) const {
    const auto [its_tuple, offset] = problem_.locate(variable);
    if (its_tuple == kNoIndex) return offset;
    if (its_tuple == tuple) return first + offset;
    return places_[its_tuple] == kUnplaced ? kUnplaced : places_[its_tuple] + offset;
  }

  bool suits(Index tuple, int first) const {
    const StartConstraint& placement = problem_.constraints.placements[tuple];
    const auto [its_class, differs] = problem_.parities[tuple];
    if ((placement.remainders >> first % StartConstraint::kPeriod & 1) == 0 ||
        class_parities_[its_class] == ((first % 2 == 0) != differs)) {
      return false;
    }
    return std::ranges::all_of(problem_.relations_of[tuple], [&](Index index) {
      const Relation& relation = problem_.constraints.relations[index];
      const int one = number_of(relation.first, tuple, first);
      const int other = number_of(relation.second, tuple, first);
      return one == kUnplaced || other == kUnplaced || relation.holds(one, other);
    });
  }

  int highest_place(Index tuple) const {
    const StartConstraint& placement = problem_.constraints.placements[tuple];
    return std::min(placement.highest, static_cast<int>(problem_.budget.count) - placement.length);
  }

  int lowest_place(Index tuple, const Set& blocked) const {
    for (int first = 0, highest = highest_place(tuple); first <= highest; ++first) {
      if (!blocked[first] && suits(tuple, first)) return first;
    }
    return kUnplaced;
  }

  int wished_place(Index tuple, const Set& blocked) const {
    for (const Index index : problem_.relations_of[tuple]) {
      const Relation& relation = problem_.constraints.relations[index];
      if (relation.kind != Relation::Kind::Alike) continue;
      const bool is_first = problem_.locate(relation.first).first == tuple;
      const int other = number_of(is_first ? relation.second : relation.first, tuple, 0);
      const int first = other - problem_.locate(is_first ? relation.first : relation.second).second;
      if (other != kUnplaced && first >= 0 && first <= highest_place(tuple) && !blocked[first] &&
          suits(tuple, first)) {
        return first;
      }
    }
    return kUnplaced;
  }

  const Problem& problem_;
  RegisterTimeline<RegisterCount> timeline_;
  Set reserved_;
  Set costly_;
  std::vector<int> places_;
  std::vector<std::optional<bool>> class_parities_;
};

template <size_t RegisterCount>
class Search {
 public:
  explicit Search(const Problem& problem) : problem_(problem), order_(problem.candidates) {
    std::ranges::stable_sort(order_, {}, [&](const Candidate& candidate) {
      const StartConstraint& placement = problem.constraints.placements[candidate.tuple];
      return std::tuple(!candidate.follows_input, placement.highest, -placement.length,
                        candidate.start);
    });
  }

  Assignment run() && {
    best_ = try_order();
    for (size_t round = 1; round < most_rounds() && !is_good_enough(); ++round) {
      reorder();
      Assignment next = try_order();
      if (next.is_complete() && (!best_.is_complete() || next.count < best_.count)) {
        best_ = std::move(next);
      }
    }
    return std::move(best_);
  }

 private:
  bool is_good_enough() const {
    return best_.is_complete() && best_.count <= problem_.budget.enough;
  }

  /// Gives every function about the same time, and a huge one at least a few rounds. Allows more
  /// while no assignment fits.
  size_t most_rounds() const {
    constexpr size_t kPiecesToPlace = 200'000;
    constexpr size_t kMostRounds = 400;
    constexpr size_t kEffortWithoutResult = 10;
    const size_t rounds =
        std::clamp<size_t>(kPiecesToPlace / (problem_.pieces.size() + 1), 2, kMostRounds);
    if (problem_.budget.is_optional) return rounds / kEffortWithoutResult;
    return best_.is_complete() ? rounds : rounds * kEffortWithoutResult;
  }

  Assignment try_order() {
    Round<RegisterCount> round(problem_);
    Assignment assignment;
    assignment.places.reserve(order_.size());
    ends_.clear();
    for (const Candidate& candidate : order_) {
      const std::optional<unsigned> end = round.place(candidate);
      ends_.push_back(end.value_or(UINT32_MAX));
      if (!end) {
        if (assignment.is_complete()) assignment.unplaced = candidate.tuple;
        continue;
      }
      assignment.count = std::max(assignment.count, *end);
      assignment.places.emplace_back(
          candidate.tuple, first_register(problem_.budget.file) + round.place_of(candidate.tuple));
    }
    return assignment;
  }

  /// Moves each tuple that prevents a better result a random distance towards the front, so that
  /// the search does not cycle. The random sequence is the same in every run.
  void reorder() {
    const unsigned wanted = best_.is_complete() ? best_.count - 1 : problem_.budget.count;
    std::vector<std::pair<size_t, Candidate>> ranked;
    ranked.reserve(order_.size());
    for (size_t rank = 0; rank < order_.size(); ++rank) {
      const bool is_too_high = ends_[rank] > wanted;
      ranked.emplace_back(is_too_high ? 2 * (random_() % (rank + 1)) : 2 * rank + 1, order_[rank]);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<size_t, Candidate>::first);
    std::ranges::transform(ranked, order_.begin(), &std::pair<size_t, Candidate>::second);
  }

  const Problem& problem_;
  std::vector<Candidate> order_;
  std::vector<unsigned> ends_;  ///< One past each tuple's top register in the last round.
  Assignment best_;
  std::minstd_rand random_{1};  // NOLINT(*-msc32-c, *-msc51-cpp, *-random-generator-seed)
};

}  // namespace

Assignment place_tuples(const Names& names, const LiveRanges& ranges,
                        const Constraints& constraints, const RegisterBudget& budget) {
  const Problem problem(names, ranges, constraints, budget);
  if (problem.candidates.empty()) return {};
  if (budget.count <= code::kVectorCount) return Search<code::kVectorCount>(problem).run();
  return Search<reg::kAgpr - reg::kVgpr>(problem).run();
}

}  // namespace wavesmith::lower
