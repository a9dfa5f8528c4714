#include "object/container/walk.h"

#include <algorithm>
#include <set>

#include "elf/reader.h"
#include "object/container/bundle.h"
#include "object/container/region.h"
#include "object/format.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::container {
namespace {

/// A member, or with `damage` the place where one should have been.
struct Candidate {
  Member member;
  std::string damage;
  bool compressed = false;  ///< The member's bytes are a whole bundle, still to be unpacked.
};

bool is_for_host(std::string_view id) { return id.starts_with("host-"); }

bool is_machine_code(const Member& member) {
  return is_code_object(member.bytes) || (!member.target.empty() && !is_bitcode(member.bytes));
}

bool has_wanted_kernel(const Member& member, const Selection& selection) {
  if (selection.kernels.empty()) return true;
  if (!is_machine_code(member)) return false;
  return std::ranges::any_of(elf::read_object(member.bytes).symbols, [&](const auto& symbol) {
    return (symbol.type == STT_FUNC || symbol.type == elf::kSymbolTypeHsaKernel) &&
           selection.wants_kernel(symbol.name);
  });
}

void add_entries(std::vector<Candidate>& to, Member origin) {
  for (const BundleEntry& entry : read_bundle(origin.bytes).entries) {
    origin.id = entry.id;
    origin.target = target_of_entry(entry.id);
    origin.bytes = entry.data;
    if (!entry.data.empty() || !entry.damage.empty()) to.push_back({origin, entry.damage});
    ++origin.entry;
  }
}

class Walk {
 public:
  Walk(const WalkOptions& options, const Visitor& visitor) : options_(options), visitor_(visitor) {}

  void run(ByteView file) {
    const std::vector<Candidate> jobs = list_jobs(find_regions(file, options_.size_limit));
    double total = 0;
    double done = 0;
    for (const Candidate& job : jobs) total += static_cast<double>(job.member.bytes.size());
    const unsigned threads = threads_for_each(jobs);
    run_in_order(jobs.size(), options_.threads, [&](size_t index) -> Delivery {
      std::vector<Delivery> deliveries;
      for (Candidate& candidate : unpacked(jobs[index])) {
        candidate.member.threads = threads;
        deliveries.push_back(visit(candidate));
      }
      return [&, index, deliveries = std::move(deliveries)] {
        for (const Delivery& deliver : deliveries) deliver();
        done += static_cast<double>(jobs[index].member.bytes.size());
        if (visitor_.progress && total > 0) visitor_.progress(done / total);
      };
    });
    if (!delivered_) fail("{}", why_nothing());
  }

 private:
  unsigned threads_for_each(std::span<const Candidate> jobs) const {
    const size_t wanted = std::ranges::count_if(jobs, [&](const Candidate& job) {
      const Member& member = job.member;
      return !is_for_host(member.id) &&
             (member.target.empty() || options_.selection.wants_target(member.target));
    });
    const size_t threads = options_.threads != 0 ? options_.threads : usable_cores();
    return std::max<size_t>(threads / std::max<size_t>(wanted, 1), 1);
  }

  std::vector<Candidate> list_jobs(const std::vector<Region>& regions) const {
    const std::optional<size_t> only = options_.selection.bundle;
    if (only && *only >= regions.size()) {
      fail("there is no bundle {}: the file has {}, counted from 0", *only, regions.size());
    }
    std::vector<Candidate> jobs;
    for (size_t index = 0; index < regions.size(); ++index) {
      if (only && index != *only) continue;
      const Region& region = regions[index];
      const Member member{.bundle = index,
                          .archive_file = region.archive_file,
                          .id = std::string(region.id),
                          .target = std::string(target_of_entry(region.id)),
                          .bytes = region.bytes};
      if (region.kind == Region::Kind::Bundle) {
        add_entries(jobs, member);
      } else {
        jobs.push_back({member, region.damage, region.kind == Region::Kind::CompressedBundle});
      }
    }
    // Many compressed bundles are unpacked side by side. A lone one shares out its members.
    return jobs.size() == 1 ? unpacked(jobs[0]) : jobs;
  }

  std::vector<Candidate> unpacked(const Candidate& job) const {
    if (!job.compressed) return {job};
    try {
      const SharedBytes plain =
          decompress(read_compressed_bundle(job.member.bytes, options_.size_limit));
      Member origin = job.member;
      origin.bytes = plain.bytes;
      origin.storage = plain.storage;
      std::vector<Candidate> entries;
      add_entries(entries, origin);
      return entries;
    } catch (const Error& error) {
      return {{job.member, strformat("bundle {}: {}", job.member.bundle, error.what())}};
    }
  }

  Delivery visit(Candidate& candidate) {
    Member& member = candidate.member;
    try {
      if (is_for_host(member.id)) return [] {};
      if (member.target.empty() && is_code_object(member.bytes)) {
        member.target = object::identify(elf::read_object(member.bytes)).target.id();
      }
      const bool target_unknown = member.target.empty() && !candidate.damage.empty();
      if (!target_unknown && !options_.selection.wants_target(member.target)) {
        return [this, target = member.target] { other_targets_.insert(target); };
      }
      if (!candidate.damage.empty()) throw Error(candidate.damage);
      if (!options_.other_code && !is_machine_code(member)) {
        return [this] { saw_other_code_ = true; };
      }
      if (!has_wanted_kernel(member, options_.selection)) {
        return [this] { saw_other_kernels_ = true; };
      }
      return [this, deliver = visitor_.work(member), storage = member.storage] {
        delivered_ = true;
        deliver();
      };
    } catch (const Error& error) {
      const std::string place = member.place();
      return [this, message = place + (place.empty() ? "" : ": ") + error.what()] {
        delivered_ = true;
        visitor_.report(message);
      };
    }
  }

  std::string why_nothing() const {
    if (saw_other_kernels_) return "no kernel has a name that matches";
    if (saw_other_code_) return "the device code is not machine code yet, but bitcode or SPIR-V";
    std::string targets;
    for (const std::string& target : other_targets_) {
      if (!target.empty()) targets += (targets.empty() ? "" : ", ") + printable(target);
    }
    if (targets.empty()) return "the file holds no AMD GPU code";
    return "no code object is for that target; the file has " + targets;
  }

  const WalkOptions& options_;
  const Visitor& visitor_;

  // Only deliveries change these, so they need no lock.
  bool delivered_ = false;
  bool saw_other_code_ = false;
  bool saw_other_kernels_ = false;
  std::set<std::string> other_targets_;
};

std::string harmless(std::string_view text) {
  constexpr size_t kLongest = 100;
  std::string name(text.substr(0, kLongest));
  for (char& c : name) {
    const bool joins = &c != name.data() && (c == '.' || c == '-' || c == '+');
    if (!joins && std::isalnum(static_cast<unsigned char>(c)) == 0) c = '_';
  }
  return name;
}

}  // namespace

std::string Member::place() const {
  std::string text = printable(archive_file);
  if (!id.empty()) {
    text += strformat("{}bundle {}, {}", text.empty() ? "" : ", ", bundle,
                      printable(target.empty() ? id : target));
  }
  return text;
}

std::string Member::file_name(std::string_view stem, std::string_view extension) const {
  return strformat("{}.{}.{}.{}", harmless(stem), bundle, harmless(target.empty() ? id : target),
                   extension);
}

void walk(ByteView file, const WalkOptions& options, const Visitor& visitor) {
  Walk(options, visitor).run(file);
}

}  // namespace wavesmith::container
