# How the emulator is compiled. Its arithmetic must be the GPU's: integers wrap, and a product is
# fused with a sum only where the code says so. The other flags let its loops vectorise, as does
# joining conditions with & and |. A loop that cannot be vectorised is no fault.
file(GLOB_RECURSE emulator_sources CONFIGURE_DEPENDS src/execute/*.cpp src/isa/folding.cpp)
set(emulator_options -fwrapv -ffp-contract=off -fno-math-errno -fno-trapping-math
                     -Wno-bitwise-instead-of-logical -Wno-pass-failed)
if(NOT WAVESMITH_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  list(APPEND emulator_options -O3)
endif()
wavesmith_add_part(wavesmith_emulator ${emulator_sources})
target_compile_options(wavesmith_emulator PRIVATE ${emulator_options})
# A precompiled header changes what g++ inlines at -O3, and draws a false warning of an overflow.
if(WAVESMITH_SANITIZE)
  wavesmith_precompile(wavesmith_emulator)
endif()
