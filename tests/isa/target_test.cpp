#include "isa/target.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace wavesmith {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Processor, InheritsFromItsFamily) {
  const Processor& mi300 = processor_named("gfx942");
  EXPECT_TRUE(mi300.has(Feature::Gfx90a));
  EXPECT_TRUE(mi300.has(Feature::Agprs));
  EXPECT_FALSE(mi300.has(Feature::Image));
  EXPECT_FALSE(mi300.has(Feature::Gfx10));
  EXPECT_EQ(find_processor_by_machine(0x4c), &mi300);
}

TEST(Processor, AnswersToItsOldName) { EXPECT_EQ(processor_named("fiji").name(), "gfx803"); }

TEST(Processor, UnknownNameSuggestsTheNearest) {
  EXPECT_THAT([] { processor_named("gxf1030"); }, ThrowsMessage<Error>(HasSubstr("'gfx1030'")));
}

TEST(Target, IdIsWrittenInCanonicalOrder) {
  EXPECT_EQ(Target::from_id("gfx90a:xnack-:sramecc+").id(), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(Target::from_id("gfx90a").xnack, Setting::Any);
}

TEST(Target, IdCannotSetWhatTheProcessorLacks) {
  EXPECT_THROW(Target::from_id("gfx1030:xnack+"), Error);
  EXPECT_THROW(Target::from_id("gfx900:xnack"), Error);
  EXPECT_THROW(Target::from_id("gfx900::"), Error);
}

TEST(Target, FeaturesChangeModes) {
  Target target = Target::from_id("gfx1100");
  EXPECT_EQ(target.wave_size(), 32);
  target.apply_features("-wavefrontsize32,+wavefrontsize64,-real-true16,-xnack");
  EXPECT_EQ(target.wave_size(), 64);
  EXPECT_FALSE(target.true16);
  EXPECT_EQ(target.xnack, Setting::Unsupported);
  EXPECT_THROW(target.apply_features("+xnak"), Error);
}

}  // namespace
}  // namespace wavesmith
