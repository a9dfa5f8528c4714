#include "support/spelling.h"

#include <gtest/gtest.h>

namespace wavesmith {
namespace {

TEST(NearestName, PicksTheClosest) {
  NearestName nearest("v_ad_f32");
  for (const char* name : {"v_and_b32", "v_add_f32", "v_add_f16"}) nearest.consider(name);
  EXPECT_EQ(nearest.hint(), "; did you mean 'v_add_f32'?");
}

TEST(NearestName, OffersNothingForAStranger) {
  NearestName nearest("banana");
  nearest.consider("v_add_f32");
  EXPECT_EQ(nearest.hint(), "");
}

}  // namespace
}  // namespace wavesmith
