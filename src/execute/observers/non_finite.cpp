#include "execute/observers/non_finite.h"

#include <cmath>
#include <thread>

#include "execute/finding_log.h"
#include "execute/lane_bits.h"
#include "execute/observer.h"
#include "execute/observers/float_flow.h"
#include "execute/observers/value_text.h"
#include "execute/registers.h"

namespace wavesmith::execute {
namespace {

/// True if the result only carries on what the source already was.
bool explains(double source, double result) {
  return std::isnan(source) || (std::isinf(source) && std::isinf(result));
}

std::string text_of(const LaneElement& place, double value) {
  return float_text(value, is_float(place.element) ? bits_of(place.element) : 64);
}

/// The flows that one thread has worked out.
class FlowCache {
 public:
  explicit FlowCache(const Machine& machine) : machine_(machine) {}

  uint32_t* constants() const { return constants_.words(); }

  /// Valid until the next call.
  const FloatFlow& flow_of(const Site& site, const Wave& wave) {
    constexpr size_t kMaxFlows = 1 << 16;
    const BlockKey key{site.pc, wave.mode, wave.index};
    if (const auto found = flows_.find(key); found != flows_.end()) return found->second;
    if (flows_.size() == kMaxFlows || constants_.is_nearly_full()) {
      flows_.clear();
      constants_.clear();
    }
    return flows_.emplace(key, float_flow(machine_, constants_, site, wave)).first->second;
  }

 private:
  const Machine& machine_;
  ConstantPool constants_;
  std::map<BlockKey, FloatFlow> flows_;
};

/// An operand of a matrix product, by the positions of matrix/layout.h.
class MatrixElements {
 public:
  MatrixElements(const Machine& machine, const Packing& packing, const Row* rows)
      : packing_(packing),
        rows_(rows),
        format_(format_of(packing.element, *machine.target.processor)) {}

  unsigned lane(unsigned position) const { return position % packing_.lanes; }

  /// An xf32 is read as the whole f32 that holds it.
  LaneElement place(unsigned position) const {
    const unsigned first = packing_.element == Element::Xf32 ? 0 : packing_.first_bit;
    return {packing_.element, format_, first + position / packing_.lanes * packing_.slot_bits};
  }

  bool is_finite(unsigned position) const {
    return place(position).is_finite(rows_, lane(position));
  }
  double operator[](unsigned position) const {
    return place(position).value(rows_, lane(position));
  }
  std::string text(unsigned position) const { return text_of(place(position), (*this)[position]); }

 private:
  const Packing& packing_;
  const Row* rows_;
  FloatFormat format_;
};

/// Looks through the result of one matrix product.
class MatrixSearch {
 public:
  MatrixSearch(const Machine& machine, const MatrixFlow& flow, const Row* inputs, const Row* result)
      : a(machine, flow.product.a, inputs + flow.a),
        b(machine, flow.product.b, inputs + flow.b),
        c(machine, flow.product.c, inputs + flow.c),
        d(machine, flow.product.d, result),
        product_(flow.product),
        indices_(inputs + flow.index) {}

  /// Positions in the operands.
  struct Origin {
    unsigned sum;
    unsigned a;  ///< These two have the largest product, where 0 times infinity counts as such.
    unsigned b;
  };

  std::optional<Origin> find() const {
    for (const MatrixLayout::RowPlace& row : product_.layout.rows) {
      for (unsigned column = 0; column < product_.layout.columns; ++column) {
        if (d.is_finite(row.sum + column)) continue;
        if (const std::optional<Origin> origin = origin_of(row, column)) return origin;
      }
    }
    return std::nullopt;
  }

  MatrixElements a;
  MatrixElements b;
  MatrixElements c;
  MatrixElements d;

 private:
  unsigned position_in_b(const MatrixLayout::RowPlace& row, const MatrixLayout::TermPlace& term,
                         unsigned column) const {
    const unsigned lanes = product_.layout.lanes;
    const unsigned position = row.b + term.b + column;
    if (product_.shape.is_sparse) {
      const Packing& index = product_.index;
      const unsigned at = row.a + term.index;
      return position + lanes * get_bits(indices_, at % lanes,
                                         index.first_bit + at / lanes * index.slot_bits,
                                         index.slot_bits);
    }
    return position - position % lanes + lane_for_b(position % lanes, product_.b_lane_pattern);
  }

  std::optional<Origin> origin_of(const MatrixLayout::RowPlace& row, unsigned column) const {
    Origin origin{row.sum + column};
    const double result = d[origin.sum];
    if (explains(c[origin.sum], result)) return std::nullopt;
    double largest = -1;
    for (const MatrixLayout::TermPlace& term : product_.layout.terms) {
      const Origin here{origin.sum, unsigned{row.a} + term.a, position_in_b(row, term, column)};
      if (explains(a[here.a], result) || explains(b[here.b], result)) return std::nullopt;
      const double size = std::fabs(a[here.a] * b[here.b]);
      if (std::isnan(largest) || size <= largest) continue;
      largest = size;
      origin = here;
    }
    return origin;
  }

  const MatrixProduct& product_;
  const Row* indices_;
};

class NonFiniteFinder final : public Observer {
 public:
  NonFiniteFinder(const ObserverContext& context, std::shared_ptr<FlowCache> flows)
      : machine_(context.dispatch.machine()), log_(context.log), flows_(std::move(flows)) {}

  void start(uint64_t workgroup, std::span<Wave> waves) override {
    workgroup_ = workgroup;
    Observer::start(workgroup, waves);
  }

  void execute(Wave& wave, const Site& site) override {
    place_ = site.place;
    if (!computes_floats(site)) return Observer::execute(wave, site);
    const FloatFlow& flow = flows_->flow_of(site, wave);
    const LaneMask lanes = read_inputs(wave, flow);
    Observer::execute(wave, site);
    if (flow.matrix) return search_matrix(wave, *flow.matrix);
    for (const LaneFlow& each : flow.lanes) {
      if (search_lanes(wave, each, lanes)) return;
    }
  }

  void update(Wave& wave, const Access& access, const Atomic& atomic,
              const AtomicRows& rows) override {
    if (atomic.kind != AtomicKind::Add || !is_float(atomic.type.element))
      return Observer::update(wave, access, atomic, rows);
    inputs_.assign(rows.first, rows.first + atomic.type.dwords());
    Observer::update(wave, access, atomic, rows);
    for (const unsigned lane : LanesOf(access.lanes & ~access.clipped)) {
      if (search_sum(wave, access, atomic.type, rows.old, lane)) return;
    }
  }

 private:
  /// Keeps the sources, which the instruction may overwrite. Gives the lanes that it computes.
  LaneMask read_inputs(const Wave& wave, const FloatFlow& flow) {
    Wave reader = wave;
    reader.storage[1] = flows_->constants();
    reader.observer = nullptr;
    for (const Step& step : flow.reading.steps) step.run(reader, step);
    inputs_.clear();
    for (const RowSlot row : flow.inputs) inputs_.push_back(reader[row]);
    return reader.mask(flow.mask);
  }

  void report(const Wave& wave, unsigned lane, const std::function<void(Finding&)>& describe) {
    log_.add({rule::kNonFinite, place_, workgroup_, wave.number}, [&](Finding& finding) {
      finding.lane = lane;
      describe(finding);
    });
  }

  std::string register_of(Slot slot) const {
    const bool is_temporary =
        slot.index >= slots::kFirstScalarTemporary.index && slot.index < slots::kFirstVgpr.index;
    return is_temporary ? "null" : name_of(machine_, slot);
  }

  // These give true once they have reported.

  bool search_lanes(const Wave& wave, const LaneFlow& flow, LaneMask lanes) {
    Row scalar;
    if (flow.is_scalar) scalar[0] = *wave.words(flow.result);
    const Row* const rows = flow.is_scalar ? &scalar : wave.rows({flow.result});
    for (const unsigned lane : LanesOf(lanes)) {
      if (flow.made.is_finite(rows, lane)) continue;
      const double result = flow.made.value(rows, lane);
      const auto is_cause = [&](const LaneElement& source) {
        return explains(source.value(inputs_.data(), lane), result);
      };
      if (std::ranges::any_of(flow.sources, is_cause)) continue;
      report(wave, lane, [&](Finding& finding) {
        if (flow.is_scalar) finding.lane.reset();
        finding.subject = register_of(RowSlot{flow.result} + flow.made.first_bit / 32);
        finding.message = strformat("this produces {} in {}, from {}", text_of(flow.made, result),
                                    finding.subject, sources_text(flow, lane));
      });
      return true;
    }
    return false;
  }

  bool search_sum(const Wave& wave, const Access& access, DataType type, const Row* old,
                  unsigned lane) {
    LaneElement place{type.element, format_of(type.element, *machine_.target.processor)};
    for (; place.first_bit < type.bits(); place.first_bit += bits_of(type.element)) {
      const double before = place.value(old, lane);
      const double added = place.value(inputs_.data(), lane);
      double sum = before + added;
      if (type.element != Element::F64)
        sum = decode_float(encode_float(sum, place.format), place.format);
      if (std::isfinite(sum) || explains(before, sum) || explains(added, sum)) continue;
      report(wave, lane, [&](Finding& finding) {
        finding.address = access.address[lane];
        finding.argument = wave.memory->region_at(access.address[lane]).name;
        finding.message =
            strformat("this produces {} in {}, from {} and {}", text_of(place, sum),
                      finding.argument, text_of(place, before), text_of(place, added));
      });
      return true;
    }
    return false;
  }

  void search_matrix(const Wave& wave, const MatrixFlow& flow) {
    const MatrixSearch search(machine_, flow, inputs_.data(), wave.rows(flow.d));
    const std::optional<MatrixSearch::Origin> found = search.find();
    if (!found) return;
    report(wave, search.d.lane(found->sum), [&, origin = *found](Finding& finding) {
      finding.subject = register_of(flow.d + search.d.place(origin.sum).first_bit / 32);
      finding.message = strformat(
          "this produces {} in {}, from the addend {} and products of which the largest is {} "
          "times {}",
          search.d.text(origin.sum), finding.subject, search.c.text(origin.sum),
          search.a.text(origin.a), search.b.text(origin.b));
    });
  }

  std::string sources_text(const LaneFlow& flow, unsigned lane) const {
    std::string text;
    for (const LaneElement& source : flow.sources) {
      if (!text.empty()) text += &source == &flow.sources.back() ? " and " : ", ";
      text += text_of(source, source.value(inputs_.data(), lane));
    }
    return text;
  }

  const Machine& machine_;
  FindingLog& log_;
  std::shared_ptr<FlowCache> flows_;
  uint64_t workgroup_ = 0;
  uint64_t place_ = 0;
  std::vector<Row> inputs_;
};

/// The workgroups of a thread share a cache, since thousands of them may be resident.
class FlowCaches {
 public:
  std::shared_ptr<FlowCache> for_this_thread(const Machine& machine) {
    const std::scoped_lock lock(mutex_);
    std::weak_ptr<FlowCache>& known = caches_[std::this_thread::get_id()];
    std::shared_ptr<FlowCache> cache = known.lock();
    if (!cache) known = cache = std::make_shared<FlowCache>(machine);
    return cache;
  }

 private:
  std::mutex mutex_;
  std::map<std::thread::id, std::weak_ptr<FlowCache>> caches_;
};

}  // namespace

ObserverFactory non_finite_finder() {
  return [caches = std::make_shared<FlowCaches>()](const ObserverContext& context) {
    return std::make_unique<NonFiniteFinder>(context,
                                             caches->for_this_thread(context.dispatch.machine()));
  };
}

}  // namespace wavesmith::execute
