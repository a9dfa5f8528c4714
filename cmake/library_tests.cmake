# The tests of the API: in C++, from Python, and as installed.

target_link_libraries(capi_test wavesmith_api)
if(NOT TARGET wavesmith_shared)
  return()
endif()

# Built with the tests so that they are kept warning-free, and so that the linter knows them.
enable_language(C)
set_target_properties(in_process PROPERTIES EXCLUDE_FROM_ALL OFF)
add_executable(example_assemble examples/embedding/assemble.c)
set_target_properties(example_assemble PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(example_assemble PRIVATE -pedantic)
target_link_libraries(example_assemble PRIVATE wavesmith::wavesmith)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(tests ${PROJECT_SOURCE_DIR}/tests)
add_test(NAME Python COMMAND Python3::Interpreter -B ${tests}/python/package_test.py)
# Debian's NumPy is for Debian's Python, which may not be the first on the PATH.
execute_process(COMMAND /usr/bin/python3 -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
set(numpy_python ${Python3_EXECUTABLE})
if(lacks_numpy EQUAL 0)
  set(numpy_python /usr/bin/python3)
endif()
add_test(NAME PythonRun COMMAND ${numpy_python} -B ${tests}/python/run_test.py)
add_test(NAME PythonDebugging COMMAND ${numpy_python} -B ${tests}/python/debugging_test.py)
add_test(NAME PythonProfile COMMAND Python3::Interpreter -B ${tests}/python/profile_test.py)
add_test(NAME Examples COMMAND ${numpy_python} -B ${tests}/python/examples_test.py)
add_test(NAME PythonGenerators COMMAND Python3::Interpreter -B ${tests}/python/generators_test.py)
add_test(NAME NamedKernels WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND Python3::Interpreter -B
         -m conformance.named_kernels gfx942 gfx1201 --seeds 1 --suites random,cooperative)
find_program(CLANG_22 clang-22)
set_tests_properties(NamedKernels PROPERTIES DISABLED $<NOT:$<BOOL:${CLANG_22}>>)
set_tests_properties(Python PythonRun PythonDebugging PythonProfile PythonGenerators NamedKernels Examples
  PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;WAVESMITH=$<TARGET_FILE:wavesmith>")
add_test(NAME Installed COMMAND Python3::Interpreter -B ${tests}/packaging/installed_test.py
                                --build ${PROJECT_BINARY_DIR})
