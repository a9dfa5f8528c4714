cmake_minimum_required(VERSION 3.22)
project(wavesmith VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Assembler, linker, disassembler and checker for AMD GPU machine code")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# One set of objects serves the program and a shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(WAVESMITH_TESTS "Build the tests" OFF)
option(WAVESMITH_STATIC "Link the program statically, which makes it start faster" ON)
option(WAVESMITH_LIBRARY "Build the shared and static libraries, and the Python package" ON)
option(WAVESMITH_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${WAVESMITH_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
include(cmake/tables.cmake)
include(cmake/sanitizers.cmake)
include(cmake/precompiled_headers.cmake)

include(cmake/core.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(wavesmith ${cli_sources})
target_compile_definitions(wavesmith PRIVATE WAVESMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavesmith PRIVATE wavesmith_core $<$<BOOL:${WAVESMITH_STATIC}>:-static>)
target_link_options(wavesmith PRIVATE LINKER:--gc-sections)
wavesmith_precompile(wavesmith)
include(cmake/size.cmake)
include(cmake/start_up.cmake)
# For builds that take the assembler or the linker as a single path.
foreach(name wavesmith-as wavesmith-ld wavesmith-mc)
  file(CREATE_LINK wavesmith ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
add_executable(wavesmith::program ALIAS wavesmith)
include(cmake/add_code_object.cmake)

file(GLOB api_sources CONFIGURE_DEPENDS src/capi/*.cpp)
add_library(wavesmith_api OBJECT ${api_sources})
target_include_directories(wavesmith_api PUBLIC include)
target_compile_definitions(wavesmith_api PRIVATE WAVESMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavesmith_api PRIVATE wavesmith_core)

# Under the sanitizers only the tests call the API, and they link its objects.
if(WAVESMITH_LIBRARY AND NOT WAVESMITH_SANITIZE)
  include(cmake/library.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT WAVESMITH_SANITIZE)
  include(cmake/install.cmake)
endif()

if(WAVESMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/library_tests.cmake)
endif()
if(WAVESMITH_TESTS OR WAVESMITH_FUZZ)
  add_subdirectory(fuzz)
endif()
