// The instructions whose rows state an expression.
#include <cfenv>

#include "execute/expressions.h"
#include "execute/lane_bits.h"
#include "execute/lane_loops.h"
#include "execute/mode.h"
#include "execute/translate/modifiers.h"
#include "execute/translate/translators.h"

namespace wavesmith::execute {
namespace {

/// How many of the expression's sources are operands that the text names as sources.
size_t stated_sources(const Operation& operation) {
  const auto count =
      std::ranges::count_if(operation.sources, [](DataType type) { return bool{type}; });
  return count - (operation.is(Qualifier::ReadsOld, Qualifier::ReadsExec) ? 1 : 0);
}

void translate_scalar(const Operands& operands, StepFunction run) {
  const Operation& operation = operands.operation();
  Emitter& emitter = operands.emitter();
  Step step{.run = run};
  const size_t count = stated_sources(operation);
  for (size_t i = 0; i < count; ++i) {
    step.sources[i] =
        operands.scalars(operands.source(i), operation.sources[i].element == Element::I64);
  }
  if (!operation.result) return emitter.add(step);

  const ScalarSlot result = operands.scalar_result(*operands.result());
  if (operation.is(Qualifier::ReadsOld)) step.sources[count] = result;
  if (!operation.is(Qualifier::SavesExec, Qualifier::SetsExec)) {
    step.result = result;
    return emitter.add(step);
  }
  const ScalarSlot value = emitter.temporary_scalars();
  step.sources[count] = slots::kExec;
  step.result = value;
  emitter.add(step);
  emitter.call([=, saves = operation.is(Qualifier::SavesExec),
                words = operation.result.dwords()](Wave& wave) {
    for (unsigned word = 0; word < words; ++word) {
      wave[result + word] = wave[(saves ? slots::kExec : value) + word];
      wave[slots::kExec + word] = wave[value + word];
    }
  });
}

/// Vector instructions, and the scalar ones on floats, which run as lane 0 of a vector one.
class VectorTranslator {
 public:
  explicit VectorTranslator(const Operands& operands)
      : operands_(operands),
        operation_(operands.operation()),
        emitter_(operands.emitter()),
        modifiers_(operands) {}

  void translate(std::optional<RowSlot> redirect) {
    const Operand* result = operands_.result();
    const bool is_scalar =
        result == nullptr ? operands_.shape().is(Trait::Salu) : !operands_.is_vector(*result);
    if (is_scalar) emitter_.set_mask(emitter_.constant_scalar(1));
    if (result == nullptr) return compare();
    if (!is_scalar) return compute(redirect ? *redirect : operands_.rows(*result));

    const RowSlot value = emitter_.temporary_rows();
    compute(value);
    emitter_.call(
        [value, to = operands_.scalar_result(*result)](Wave& wave) { wave[to] = wave[value][0]; });
  }

 private:
  RowSlot read_old(unsigned half) {
    const Operand& result = *operands_.result();
    if (operands_.is_vector(result)) return modifiers_.read(result, operation_.result, half);
    Operand as_source = result;
    as_source.flags &= ~set_of(OperandFlag::Out);
    return modifiers_.read(as_source, operation_.result, half);
  }

  Step make_step(unsigned half) {
    const ExpressionSteps& steps = steps_of(operation_);
    const bool saturates = steps.saturating != nullptr && operands_.get(Field::Clamp) != 0;
    Step step{.run = saturates ? steps.saturating : steps.on(emitter_.machine().host)};
    const size_t count = stated_sources(operation_);
    if (operation_.result.count > operation_.sources[0].count) {
      step.sources[0] = modifiers_.read(operands_.source(half), operation_.sources[half]);
    } else {
      for (size_t i = 0; i < count; ++i) {
        step.sources[i] = modifiers_.read(operands_.source(i), operation_.sources[i], half);
      }
    }
    if (operation_.is(Qualifier::ReadsOld)) step.sources[count] = read_old(half);
    if (operation_.is(Qualifier::ReadsFlag)) {
      const bool names_mask = !operands_.shape().reads(ImplicitRegister::Vcc);
      step.flag_in = names_mask ? operands_.scalars(Field::Src2) : slots::kVcc;
    }
    if (operation_.is(Qualifier::WritesFlag)) step.flag_out = flag_destination();
    const bool is_ieee = !emitter_.has(Feature::Gfx12) && emitter_.mode(mode::kIeee) != 0;
    step.immediate =
        immediate::kTable.with(0, operands_.get(Field::Bitop3)) |
        immediate::kIeee.with(0, is_ieee ? 1 : 0) |
        immediate::kSaturatedElement.with(0, static_cast<unsigned>(operation_.result.element));
    return step;
  }

  ScalarSlot flag_destination() const {
    if (operands_.shape().is(Trait::Salu)) return slots::kScc;
    return operands_.has(Field::Sdst) ? operands_.scalar_result(operands_[Field::Sdst])
                                      : slots::kExec;
  }

  void compare() {
    const Step step = make_step(0);
    emitter_.add(step);
    if (operands_.shape().writes(ImplicitRegister::Exec) && step.flag_out != slots::kExec) {
      emitter_.call(
          [from = step.flag_out](Wave& wave) { wave.set_mask(slots::kExec, wave.mask(from)); });
    }
  }

  void set_host_rounding(Rounding rounding) {
    constexpr int kHostModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    emitter_.call(
        [mode = kHostModes[static_cast<size_t>(rounding)]](Wave&) { std::fesetround(mode); });
  }

  void evaluate(Step step, RowSlot into) {
    const Element element = operation_.result.element;
    const Rounding rounding =
        modifiers_.rounding_of(operation_.is(Qualifier::MixedPrecision) ? Element::F32 : element);
    step.result = into;
    if (rounding != Rounding::Nearest) set_host_rounding(rounding);
    emitter_.add(step);
    modifiers_.adjust_result(into, element);
    if (rounding != Rounding::Nearest) set_host_rounding(Rounding::Nearest);
  }

  void compute(RowSlot destination) {
    const DataType type = operation_.result;
    if (type.count == 2) return compute_pair(destination);
    if (operation_.is(Qualifier::Slides)) return compute_sliding(destination);
    const Step step = make_step(0);
    const RowSlot old = operands_.is_vector(*operands_.result())
                            ? operands_.rows(*operands_.result())
                            : destination;
    const bool is_direct = modifiers_.writes_plainly(type);
    const RowSlot value = is_direct ? destination : emitter_.temporary_rows(type.dwords());
    evaluate(step, value);
    if (is_direct) return;
    modifiers_.write(destination, value, type.element, modifiers_.result_part(type),
                     modifiers_.result_background(old, type));
  }

  void compute_pair(RowSlot destination) {
    const Element element = operation_.result.element;
    const Step low_step = make_step(0);
    const Step high_step = make_step(1);
    const bool are_words = bits_of(element) == 32;
    const auto is_source = [&](RowSlot row) {
      return std::ranges::count(high_step.sources, Slot{row}) != 0;
    };
    if (are_words && modifiers_.writes_plainly({element}) && !is_source(destination)) {
      evaluate(low_step, destination);
      return evaluate(high_step, destination + 1);
    }
    if (!modifiers_.result_part(operation_.result).is_whole())
      operands_.refuse("SDWA on a packed operand is not documented");
    const RowSlot values = emitter_.temporary_rows(2);
    evaluate(low_step, values);
    evaluate(high_step, values + 1);
    for (unsigned half = 0; half < 2; ++half) {
      const RowSlot to = destination + (are_words ? half : 0);
      modifiers_.write(to, values + half, element, are_words ? Part{} : Part{16 * half, 16}, to);
    }
  }

  void compute_sliding(RowSlot destination) {
    constexpr unsigned kResults = 4;
    const unsigned width = operation_.result.bits();
    const RowSlot windows = emitter_.temporary_rows(kResults);
    const RowSlot values = emitter_.temporary_rows(kResults);
    emitter_.call([=, bytes = modifiers_.rows(operands_.source(0)),
                   addends = modifiers_.rows(operands_.source(2))](Wave& wave) {
      for (const unsigned lane : LanesOf(wave.exec())) {
        for (unsigned index = 0; index < kResults; ++index) {
          wave[windows + index][lane] = get_bits(wave.rows(bytes), lane, 8 * index, 32);
          wave[values + index][lane] = get_bits(wave.rows(addends), lane, index * width, width);
        }
      }
    });
    Step step = make_step(0);
    for (unsigned index = 0; index < kResults; ++index) {
      step.sources[0] = windows + index;
      step.sources[2] = values + index;
      evaluate(step, values + index);
    }
    for (unsigned index = 0; index < kResults; ++index) {
      const RowSlot to = destination + index * width / 32;
      modifiers_.write(to, values + index, operation_.result.element, {index * width % 32, width},
                       to);
    }
  }

  const Operands& operands_;
  const Operation& operation_;
  Emitter& emitter_;
  Modifiers modifiers_;
};

}  // namespace

void translate_compute(const Operands& operands, std::optional<RowSlot> redirect) {
  const ExpressionSteps& steps = steps_of(operands.operation());
  if (steps.is_scalar) return translate_scalar(operands, steps.portable);
  VectorTranslator(operands).translate(redirect);
}

}  // namespace wavesmith::execute
