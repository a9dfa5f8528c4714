#include "codec/counters.h"

#include <gtest/gtest.h>

#include "syntax/instruction_printer.h"
#include "syntax/one_instruction.h"
#include "syntax/specimens.h"

namespace wavesmith {
namespace {

Instruction parsed(const Target& target, std::string_view text) {
  const OneInstruction one(target, text);
  EXPECT_EQ(one.error, "") << text;
  return one.parsed.instruction;
}

/// "NAME=COUNT " for each counter that the instruction waits for.
std::string awaited(std::string_view processor, std::string_view text) {
  const Target target = target_of(processor);
  const Counters counters(*target.processor);
  const Wait wait = counters.wait_of(parsed(target, text)).value_or(Wait());
  std::string all;
  for (size_t i = 0; i < kCounterCount; ++i) {
    const auto counter = static_cast<Counter>(i);
    if (wait[counter] >= counters.capacity(counter)) continue;
    all += strformat("{}={} ", counters.name(counter), wait[counter]);
  }
  return all;
}

Counter raised(std::string_view processor, std::string_view text) {
  const Target target = target_of(processor);
  return counter_events(target, parsed(target, text)).done.counter;
}

TEST(Counters, ReadEachKindOfWait) {
  EXPECT_EQ(awaited("gfx900", "s_waitcnt vmcnt(17) lgkmcnt(2)"), "vmcnt=17 lgkmcnt=2 ");
  EXPECT_EQ(awaited("gfx1030", "s_waitcnt_vscnt null, 3"), "vscnt=3 ");
  EXPECT_EQ(awaited("gfx1200", "s_wait_storecnt_dscnt 0x102"), "storecnt=1 dscnt=2 ");
  EXPECT_EQ(awaited("gfx1200", "s_wait_alu depctr_va_vdst(4)"), "va_vdst=4 ");
  EXPECT_EQ(awaited("gfx1200", "v_interp_p10_f32 v0, v1, v2, v3 wait_exp:2"), "expcnt=2 ");
  EXPECT_EQ(awaited("gfx1200", "s_nop 0"), "");
}

TEST(Counters, HaveAWaitThatIsReadBackAsItWasWritten) {
  for (size_t i = 0; i < kCounterCount; ++i) {
    const auto counter = static_cast<Counter>(i);
    const bool is_new = counter >= Counter::Translation && counter <= Counter::Tensor;
    const char* processor = is_new ? "gfx1250" : "gfx1200";
    const Counters counters(processor_named(processor));
    Wait wait;
    wait.require(counter, 2);
    EXPECT_EQ(awaited(processor,
                      instructions_text(target_of(processor), counters.instructions_for(wait))),
              strformat("{}=2 ", counters.name(counter)));
  }
}

TEST(Counters, AreAwaitedByEveryWaitInTheTablesAndRaisedByNone) {
  for (const char* processor : {"gfx600", "gfx1030", "gfx1100", "gfx1200", "gfx1250"}) {
    const Target target = target_of(processor);
    const Counters counters(*target.processor);
    for (const Instruction& instruction : specimens(target)) {
      const std::string_view name = instruction.form->name().view();
      if (!name.starts_with("s_wait") || name == "s_wait_event") continue;
      EXPECT_FALSE(counters.wait_of(instruction).value_or(Wait()).empty()) << name;
      EXPECT_FALSE(counter_events(target, instruction).done) << name;
    }
  }
}

TEST(Counters, AreRaisedByTheUnitUnlessTheRowNamesOne) {
  EXPECT_EQ(raised("gfx900", "global_store_dword v0, v1, s[0:1]"), Counter::Load);
  EXPECT_EQ(raised("gfx1100", "global_store_b32 v0, v1, s[0:1]"), Counter::Store);
  EXPECT_EQ(raised("gfx1100", "ds_nop"), Counter::None);
  EXPECT_EQ(raised("gfx1100", "s_sendmsg_rtn_b32 s0, 0x80"), Counter::Share);
  EXPECT_EQ(raised("gfx1200", "s_sendmsg_rtn_b32 s0, 0x80"), Counter::Scalar);
  EXPECT_EQ(raised("gfx1200", "global_inv"), Counter::Load);
  EXPECT_EQ(raised("gfx1200", "global_wb"), Counter::Store);
  EXPECT_EQ(raised("gfx1250", "global_load_async_to_lds_b32 v1, v0, s[0:1]"), Counter::Async);
  EXPECT_EQ(raised("gfx1250", "ds_atomic_async_barrier_arrive_b64 v0"), Counter::Async);
  EXPECT_EQ(raised("gfx1250", "tensor_load_to_lds s[0:3], s[4:11]"), Counter::Tensor);
}

}  // namespace
}  // namespace wavesmith
