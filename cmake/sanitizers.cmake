# Builds every target defined after this file under AddressSanitizer and UndefinedBehaviorSanitizer.
option(WAVESMITH_SANITIZE "Build under ASan and UBSan" OFF)
option(WAVESMITH_FUZZ "Link fuzz/ with libFuzzer; needs clang, and implies WAVESMITH_SANITIZE" OFF)
if(NOT (WAVESMITH_SANITIZE OR WAVESMITH_FUZZ))
  return()
endif()

set(WAVESMITH_SANITIZE ON)
set(WAVESMITH_STATIC OFF) # The sanitizers' run-time libraries need the dynamic loader.
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
                    -UNDEBUG)
add_compile_definitions(_GLIBCXX_ASSERTIONS WAVESMITH_SANITIZED)
add_link_options(-fsanitize=address,undefined)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Clang objects to what std::stable_sort calls in libstdc++ 12.
  add_compile_options(-Wno-deprecated-declarations)
endif()

# The tests take longer to compile than to run, and the fuzzers the reverse.
if(WAVESMITH_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
  # Tracing the search for "did you mean" would take most of the source fuzzer's time.
  set_source_files_properties(src/support/spelling.cpp PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-sanitize=fuzzer-no-link" SKIP_PRECOMPILE_HEADERS ON)
else()
  add_compile_options(-O0)
endif()
