#include "runner/source_lines.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "assemble/assembler.h"
#include "check/allow_comments.h"

namespace wavesmith::runner {
namespace {

using assemble::Assembler;
using program::Program;
using program::Routine;

/// Enough for an instruction with its waits and nops.
constexpr size_t kMostRecent = 8;

struct Search {
  const Program& linked;
  const std::function<bool(uint64_t)>& is_wanted;
  SourceLines found;
};

class LineFinder final : public assemble::Extension {
 public:
  explicit LineFinder(Assembler& assembler) : assembler_(assembler) { assembler.watch(*this); }

  void serve(Search& search) { search_ = &search; }

  /// A `.rept` may read the same text again, which gives the same instruction again.
  void on_instruction(const char* where, const ParsedInstruction& parsed) override {
    const auto& bits = parsed.instruction.bits;
    const bool continues = !statements_.empty() && statements_.back().where == where &&
                           std::ranges::count(recent_, bits, &Instruction::bits) == 0;
    if (!continues) recent_.clear();
    if (recent_.size() == kMostRecent) recent_.erase(recent_.begin());
    recent_.push_back(parsed.instruction);
    statements_.push_back({assembler_.output().here(), assembler_.keep(where),
                           std::exchange(next_names_, {}), continues});
  }

  void on_names(const lower::PlacedNames& names) override { next_names_ = names; }

  /// Linking moves sections, so a place is found again by its function and its offset in that.
  void finish(elf::Object& object) override {
    const Program own(object, program::Detail::Code, &assembler_.target());
    std::unordered_map<std::string_view, uint64_t> starts;
    for (const Routine& routine : search_->linked.routines())
      starts.emplace(routine.name, search_->linked.address_of(routine));
    for (const Statement& statement : statements_) {
      const Location& location = statement.location;
      const program::Place place{location.anchor->section, location.section_offset()};
      const Routine* const routine = own.routine_holding(place);
      const auto start = routine == nullptr ? starts.end() : starts.find(routine->name);
      if (start != starts.end()) add(start->second + place.offset - routine->offset, statement);
    }
  }

 private:
  struct Statement {
    Location location;
    const char* where;
    lower::PlacedNames names;
    bool continues;
  };

  void add(uint64_t address, const Statement& statement) const {
    if (search_->is_wanted && !search_->is_wanted(address)) return;
    const assemble::Sources& sources = assembler_.sources();
    search_->found[address] = {sources.describe(Severity::Error, statement.where, ""),
                               check::rules_allowed_at(sources, statement.where), statement.names,
                               statement.continues};
  }

  Assembler& assembler_;
  Search* search_ = nullptr;
  std::vector<Statement> statements_;
  lower::PlacedNames next_names_;
  std::vector<Instruction> recent_;  ///< The last few of the current statement.
};

}  // namespace

SourceLines source_lines(const Program& linked, const Source& source,
                         const std::function<bool(uint64_t)>& is_wanted) {
  Search search{linked, is_wanted};
  assemble::assemble(source.file, source.options,
                     [&](Assembler& assembler) { assembler.install<LineFinder>().serve(search); });
  return std::move(search.found);
}

}  // namespace wavesmith::runner
