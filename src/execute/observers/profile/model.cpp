#include "execute/observers/profile/model.h"

#include <algorithm>

#include "execute/launch/dispatch.h"
#include "object/registers.h"
#include "support/error.h"

namespace wavesmith::execute::profile {
namespace {

/// In the order of object::Limit.
constexpr std::string_view kLimitNames[] = {"wave slots", "VGPRs", "SGPRs", "LDS"};

}  // namespace

Model::Model(const Dispatch& dispatch, const Options& options)
    : target(dispatch.machine().target),
      costs(costs_of(*target.processor)),
      groups_run(dispatch.group_count()),
      timeline_group(options.timeline_group),
      group_waves(dispatch.group_waves()),
      vector_registers(dispatch.machine().vector_registers),
      simds(object::simds_of_workgroup(target)) {
  if (timeline_group >= groups_run)
    fail("the timeline's workgroup must be from 0 to {}, not {}", groups_run - 1, timeline_group);
  const unsigned cluster_units = simds / costs.simds;
  assumed = options.applied_to({.memory_latency = costs.memory_latency,
                                .lds_latency = costs.lds_latency,
                                .scalar_latency = costs.scalar_latency,
                                .branch_latency = costs.branch_latency,
                                .memory_bandwidth = costs.memory_bandwidth,
                                .compute_units = cluster_units,
                                .workgroups = groups_run});
  const uint64_t clusters = std::max<uint64_t>(assumed.compute_units / cluster_units, 1);
  groups_in_turn = (assumed.workgroups - 1) / clusters + 1;

  const object::Residence residence =
      object::resident_workgroups(target, {.sgprs = dispatch.descriptor().sgprs,
                                           .vgprs = dispatch.descriptor().vgprs,
                                           .lds_bytes = dispatch.lds_bytes(),
                                           .workgroup_size = dispatch.group_items()});
  room = residence.workgroups;
  room_limit = kLimitNames[static_cast<size_t>(residence.limit)];
  resident = std::min<uint64_t>(room, groups_in_turn);
}

// A workgroup is simulated as `resident` copies of itself, so one in as many is enough, and keeps
// the work in proportion to the run's. The one is picked by a hash, since a fixed stride could meet
// only the edge of a two-dimensional grid.
bool Model::samples(uint64_t workgroup) const {
  constexpr uint64_t kFewestSamples = 16;
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t stride = std::clamp<uint64_t>(groups_run / kFewestSamples, 1, resident);
  const uint64_t stretch = workgroup / stride;
  if (stretch == timeline_group / stride) return workgroup == timeline_group;
  return workgroup % stride == (stretch * kGoldenRatio >> 32) % stride;
}

}  // namespace wavesmith::execute::profile
