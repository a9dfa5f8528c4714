# One test program for each folder.
find_package(GTest)
find_library(RAPIDCHECK rapidcheck)
find_package(Python3 COMPONENTS Interpreter)
if(NOT (TARGET GTest::gmock_main AND RAPIDCHECK AND Python3_FOUND))
  message(FATAL_ERROR
    "The tests need GoogleTest, RapidCheck and Python. On Debian or Ubuntu, run `make test`, or:\n"
    "  sudo apt-get install libgtest-dev libgmock-dev librapidcheck-dev python3")
endif()
include(GoogleTest)

# The frameworks are parsed once for all the programs.
function(wavesmith_share_test_headers target)
  if(NOT TARGET test_headers)
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_executable(test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    target_compile_options(test_headers PRIVATE -O0)
    target_link_libraries(test_headers GTest::gmock_main)
    wavesmith_precompile(test_headers <gmock/gmock.h> <random>)
  endif()
  wavesmith_precompile(${target} REUSE_FROM test_headers)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_include_directories(${folder}_test PRIVATE .)
    target_compile_options(${folder}_test PRIVATE -O0)
    target_compile_definitions(${folder}_test PRIVATE WAVESMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${folder}_test wavesmith_core GTest::gmock_main ${RAPIDCHECK})
    wavesmith_share_test_headers(${folder}_test)
    gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endforeach()

# The tests of tests/cli run the program itself.
if(TARGET cli_test)
  add_dependencies(cli_test wavesmith)
  target_compile_definitions(cli_test PRIVATE WAVESMITH_PROGRAM="$<TARGET_FILE:wavesmith>")
endif()

add_test(NAME Layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
add_test(NAME Mnemonics COMMAND Python3::Interpreter -B
                                ${CMAKE_CURRENT_SOURCE_DIR}/mnemonics_test.py)
add_test(NAME PreprocessedSources WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m conformance.c_preprocessor recorded
                 $<TARGET_FILE:wavesmith>)
find_program(CLANG_22 clang-22)
add_test(NAME RandomKernels WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m conformance.random_kernels $<TARGET_FILE:wavesmith>
                 --count 2)
add_test(NAME CooperativeKernels WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m conformance.cooperative $<TARGET_FILE:wavesmith>
                 gfx942 gfx1201 --levels 2 --seeds 1)
add_test(NAME NamedPrograms WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m conformance.named_programs $<TARGET_FILE:wavesmith>
                 --count 10)
set_tests_properties(RandomKernels CooperativeKernels PROPERTIES DISABLED $<NOT:$<BOOL:${CLANG_22}>>)
foreach(part Command Browser)
  add_test(NAME Profile${part} COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/profile_test.py $<TARGET_FILE:wavesmith> ${part})
endforeach()
# The sanitizers' build writes the same page, so a browser need not draw it again.
find_program(CHROMIUM chromium)
if(NOT CHROMIUM OR WAVESMITH_SANITIZE)
  set_tests_properties(ProfileBrowser PROPERTIES DISABLED ON)
endif()
add_test(NAME Format1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m tests.format1_test $<TARGET_FILE:wavesmith>)
add_test(NAME Tutorial COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py
                               $<TARGET_FILE:wavesmith>)
add_test(NAME Isagen COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/isagen_test.py
                             $<TARGET_FILE:isagen>)
add_test(NAME Chains COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/chains_test.py
                             $<TARGET_FILE:wavesmith>)
# Under the sanitizers it takes minutes, so it starts first.
set_tests_properties(Chains PROPERTIES COST 200)
add_test(NAME HelpTopics COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/help_test.py
                                 $<TARGET_FILE:wavesmith>)
add_test(NAME LanguageServer WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m tests.lsp.server_test $<TARGET_FILE:wavesmith>)
add_test(NAME LanguageFeatures WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m tests.lsp.features_test $<TARGET_FILE:wavesmith>)
find_program(NEOVIM nvim)
add_test(NAME Neovim WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${CMAKE_COMMAND} -E env WAVESMITH=$<TARGET_FILE:wavesmith>
                 XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR} XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}
                 nvim --headless -u NONE -i NONE -n -c "luafile tests/neovim_test.lua")
set_tests_properties(Neovim PROPERTIES DISABLED $<NOT:$<BOOL:${NEOVIM}>> TIMEOUT 300)
