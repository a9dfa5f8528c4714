# Makes the program quick to start. Linux maps it 64 KiB at a time as it runs, which for a small
# source takes longer than assembling it. So the object files that the usual commands run through
# are linked side by side. A name here that matches no file costs only speed.

# What the C and C++ libraries need to start, allocate, copy, and read and write a file.
set(c_library
  libc-start libc-tls libc_early_init libc-cleanup init-first init-misc ctype-info elision-conf
  cleanup_compat res_hconf dl-debug dl-early_allocate dl-find_object dl-load dl-lookup dl-object
  dl-setup_hash dl-origin dl-reloc dl-support dl-tls dl-tls_init_tp dl-tunables varshift setjmp
  bsd-_setjmp sigjmp malloc brk sbrk mmap64 munmap mprotect madvise getpagesize getrandom
  getrlimit64 getenv sysconf exit _exit cxa_atexit genops iofwrite signal sigaction libc_sigaction
  sigfillset getpid clock_gettime sched_getaffinity sched_cpucount pthread_once pthread_sigmask
  pthread_mutex_* stat64 fstat64 lstat64 fstatat64 open64 read write close rename renameat2 unlink
  isatty tcgetattr mem??? mem???? rawmemchr stp*cpy str??? str???? str????? str*case*mp
  strcasecmp_l strncase_l strchrnul wcs??? wcs???? wmem??? mem*-avx2* mem*-avx-* mem*-evex*
  strchr*-avx2 strchr*-evex strlen-avx2 strlen-evex str*cmp-avx2 str*cmp-evex strrchr-avx2
  strrchr-evex str*spn-sse4 strstr-sse2-unaligned)
set(math_library s_ceil* s_expm1 s_fma s_fmaf s_nearbyint* s_round* s_sin e_exp2f e_log2f)
set(cxx_library
  new_op* del_op* guard tree list hash_bytes hashtable_c++0x chrono mutex future system_error
  memory_resource cxx11-ios_failure fs_path fs_ops)
set(runtime *crt1.o *crtbeginT.o *:unwind-dw2-fde-dip.o *:_popcountsi2.o)

set(every_command
  form main commands options files draft heap format parallel registers operand_size control lanes)
set(assembling
  mc_command source_options as_command as_plan as_request dependency_file link_options
  run_arguments c_preprocessor declaration_places metadata_values directives frame_directives
  frames line_directives file_table register_counts hot_passes hot_assembler hot_declarations
  hot_metadata hot_basics)
set(disassembling
  dis_command extract_command binary_reader progress_line archive bundle region selection metadata
  hot_reader hot_disassembler hot_checker hot_source)
set(linking
  load_warnings input_list members linker layout sections merged_section symbols symbol_tables
  relocation relocations compressed schema faults notes descriptors kernel_metadata)

list(TRANSFORM c_library REPLACE .+ "*libc.a:\\0.o")
list(TRANSFORM math_library REPLACE .+ "*libm*.a:\\0.o")
list(TRANSFORM cxx_library REPLACE .+ "*libstdc++.a:\\0.o")
set(own_files ${every_command} ${assembling} ${disassembling} ${linking})
list(TRANSFORM own_files REPLACE .+ "*/cli/\\0.cpp.o;*libwavesmith_core.a:\\0.cpp.o")
set(usual_files ${runtime} ${c_library} ${math_library} ${cxx_library} ${own_files})
list(JOIN usual_files "(.text .text.*)\n    " usual_code)
list(JOIN usual_files "(.rodata .rodata.*)\n    " usual_data)

# The linker keeps the first copy of an inline function, and sees the program's own files first.
set(link_order ${PROJECT_BINARY_DIR}/link_order.ld)
file(CONFIGURE OUTPUT ${link_order} CONTENT [[
SECTIONS {
  .text.usual : {
    *(.text.startup .text.startup.*)
    */cli/*.cpp.o(.text._Z*)
    ${usual_code}(.text .text.*)
  }
} INSERT BEFORE .text;
SECTIONS {
  .rodata.usual : {
    ${usual_data}(.rodata .rodata.*)
  }
} INSERT BEFORE .rodata;
]])

# gold and mold cannot add to their own layout.
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:-T,${link_order} WAVESMITH_LINKER_TAKES_ORDER)
if(WAVESMITH_STATIC AND WAVESMITH_LINKER_TAKES_ORDER)
  target_link_options(wavesmith PRIVATE LINKER:-T,${link_order})
  set_property(TARGET wavesmith APPEND PROPERTY LINK_DEPENDS ${link_order})
endif()

# Recent kernels cache a file in pieces as large as the writes that made it, and the linker's are
# small. One large write makes the program cheaper to map for as long as it stays in the cache, which
# helps a build that goes on to run it for each kernel. The bytes are the same.
set(program $<TARGET_FILE:wavesmith>)
add_custom_command(TARGET wavesmith POST_BUILD VERBATIM
  COMMAND dd if=${program} of=${program}.new bs=16M status=none
  COMMAND chmod +x ${program}.new
  COMMAND ${CMAKE_COMMAND} -E rename ${program}.new ${program})
