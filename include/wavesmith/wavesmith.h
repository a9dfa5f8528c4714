/* wavesmith's C API: AMD GPU machine code assembled, linked, read, checked and run in memory.
 *
 * Each job takes options, which may be null for the defaults, and returns a result that the caller
 * frees. The library never prints or exits, has no global state, and opens no file and starts no
 * thread unless the options say so. Any number of threads may use one handle at once through the
 * functions that take it as const.
 *
 * Strings end with a NUL unless a size goes with them. The library copies whatever it keeps.
 *
 * Later versions add functions, enumerators, and fields at the end of the records that results
 * point to. So never copy such a record or depend on its size.
 */
#ifndef WAVESMITH_WAVESMITH_H
#define WAVESMITH_WAVESMITH_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C. */

#define WAVESMITH_VERSION_MAJOR 0
#define WAVESMITH_VERSION_MINOR 1
#define WAVESMITH_VERSION_PATCH 0

#ifdef __GNUC__
#define WAVESMITH_API __attribute__((visibility("default")))
#else
#define WAVESMITH_API
#endif

/* As in C, an enumeration can hold the values of a later version. */
#ifdef __cplusplus
#define WAVESMITH_OPEN : unsigned
extern "C" {
#else
#define WAVESMITH_OPEN
#endif

/* Of the library in use, such as "0.1.0". */
WAVESMITH_API const char* wavesmith_version(void);

/* The names of the processors, from index 0 until the answer is null. */
WAVESMITH_API const char* wavesmith_processor(size_t index);

/* Treat any value but WAVESMITH_OK as a failure: there may be more. */
typedef enum WAVESMITH_OPEN {
  WAVESMITH_OK = 0,
  WAVESMITH_BAD_INPUT = 1,    /* The source or the binary is at fault. */
  WAVESMITH_BAD_ARGUMENT = 2, /* The call is: an unknown processor, a null pointer. */
  WAVESMITH_CHECK_FAILED = 3, /* The input was read, and the checker found an error in it. */
  WAVESMITH_OUT_OF_MEMORY = 4,
  WAVESMITH_INTERNAL_ERROR = 5,
  WAVESMITH_RUN_FAILED = 6, /* The kernel was launched, and a finding is an error. */
  WAVESMITH_CANCELLED = 7,
} wavesmith_status;

/* ---- Options --------------------------------------------------------------------------------
 *
 * A job ignores the options that are not its concern. A setter that fails spoils the handle: every
 * job that is given it then fails with that status and says why. So it is enough to check results.
 */

typedef struct wavesmith_options wavesmith_options;

typedef enum WAVESMITH_OPEN {
  /* A processor or target ID, such as "gfx90a:xnack-". Source may name its own instead. Of a
   * binary, only the code objects that run there are read. */
  WAVESMITH_TARGET = 0,
  /* Such as "+wavefrontsize64,-cumode". Each call adds to the list. */
  WAVESMITH_FEATURES = 1,
  /* "amdgcn-amd-amdhsa" by default. */
  WAVESMITH_TRIPLE = 2,
  /* Lets .include and .incbin read files: by the path that they give, and then in each directory
   * that was added. It also lets #include read them, beside the including file and then there. */
  WAVESMITH_INCLUDE_DIRECTORY = 3,
  /* Recorded in debug information in place of the working directory. */
  WAVESMITH_DEBUG_DIRECTORY = 4,
  /* "none" (the default), "fast", "md5", "sha1", or "0x" and the ID itself. */
  WAVESMITH_BUILD_ID = 5,
  /* Adds a rule that the checker does not report. "NAME*" stands for several. */
  WAVESMITH_ALLOW_RULE = 6,
  /* Reads only a binary's kernels with this in their name; ^ and $ match its ends. Each call adds
   * an alternative. */
  WAVESMITH_KERNEL = 7,
  /* Adds a symbol that a link takes from an archive and keeps, even if nothing uses it. */
  WAVESMITH_REQUIRED_SYMBOL = 8,
  /* The same for one symbol, whose address also goes into the ELF header. */
  WAVESMITH_ENTRY = 9,
  /* "assembler-with-cpp" runs the C preprocessor first, and "assembler" does not. With "none", the
   * default, it runs if the source's name ends in ".S". */
  WAVESMITH_LANGUAGE = 10,
  /* Defines a macro of the C preprocessor: "NAME", "NAME=VALUE" or "NAME(A,B)=VALUE". */
  WAVESMITH_DEFINE_MACRO = 11,
  /* Removes one that is predefined, or that an earlier call defined. */
  WAVESMITH_UNDEFINE_MACRO = 12,
  /* Adds a header that the C preprocessor reads before the first line. */
  WAVESMITH_FORCED_INCLUDE = 13,
  /* "amd", the default, or "llvm", with which all that llc guards against is an error. */
  WAVESMITH_STANDARD = 14,
  /* "OLD=NEW" has wavesmith_diff compare the function OLD with NEW. Each call adds a pair. */
  WAVESMITH_RENAME = 15,
} wavesmith_text_option;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_CODE_OBJECT_VERSION = 0,
  WAVESMITH_DWARF_VERSION = 1,
  /* For reading binaries: 1 by default, and 0 for one on each core. */
  WAVESMITH_THREADS = 2,
  /* The limits on runaway input. Sizes are in bytes. */
  WAVESMITH_MAX_MACRO_DEPTH = 3,
  WAVESMITH_MAX_INCLUDE_DEPTH = 4,
  WAVESMITH_MAX_EXPRESSION_DEPTH = 5,
  WAVESMITH_MAX_EXPANSION = 6,
  WAVESMITH_MAX_SECTION_SIZE = 7,
  WAVESMITH_MAX_UNPACKED_SIZE = 8,
  WAVESMITH_MAX_PADDING = 9,
  WAVESMITH_MAX_CODE_SIZE = 10,
} wavesmith_number_option;

/* All are off by default. */
typedef enum WAVESMITH_OPEN {
  WAVESMITH_WARNINGS_ARE_ERRORS = 0,
  WAVESMITH_NO_WARNINGS = 1, /* Outranks the one above. */

  WAVESMITH_RELOCATABLE = 2,    /* Assemble, and do not link. */
  WAVESMITH_CHECK = 3,          /* Check while assembling; an error gives no code. */
  WAVESMITH_DEBUG_INFO = 4,     /* Describe the source's lines in DWARF. */
  WAVESMITH_RELAX_BRANCHES = 5, /* Rewrite a branch that cannot reach, in place of an error. */

  WAVESMITH_NO_UNDEFINED = 6, /* When linking, refuse symbols that no object defines. */
  WAVESMITH_SYMBOLIC = 7,     /* Bind references to the definitions in these objects. */
  WAVESMITH_STRIP_DEBUG = 8,

  WAVESMITH_LISTING = 9,     /* Disassemble to addresses and words, not to source. */
  WAVESMITH_RAW = 10,        /* Disassemble bare code, which needs a target. */
  WAVESMITH_KEEP_DEBUG = 11, /* Keep debug sections in the source, as data. */
  WAVESMITH_PORTABLE = 12,   /* Keep unused bits as data, so that LLVM rebuilds them too. */

  WAVESMITH_STRIP_ALL = 13,     /* When linking, leave out debug sections and .symtab. */
  WAVESMITH_GC_SECTIONS = 14,   /* Leave out sections that no exported symbol leads to. */
  WAVESMITH_WHOLE_ARCHIVE = 15, /* Take every member of each archive, needed or not. */
  WAVESMITH_PARTIAL_LINK = 16,  /* Link to a relocatable object, as ld -r does. */
  WAVESMITH_BIND_NOW = 17,      /* Set the flags of ld -z now. */

  WAVESMITH_PREPROCESS_ONLY = 18, /* wavesmith_assemble gives the C preprocessor's text. */

  WAVESMITH_NEEDLESS = 19, /* The checker also warns of surplus nops and waits. */
  WAVESMITH_SARIF = 20,    /* The data of a check is its findings in SARIF 2.1.0. */
  WAVESMITH_EXPAND = 21,   /* wavesmith_fix expands macros, and gives each its own waits. */
  WAVESMITH_BRIEF = 22,    /* wavesmith_diff leaves out the instructions. */
} wavesmith_flag;

/* Null if memory has run out. */
WAVESMITH_API wavesmith_options* wavesmith_options_new(void);
WAVESMITH_API void wavesmith_options_free(wavesmith_options* options);

WAVESMITH_API wavesmith_status wavesmith_options_set_text(wavesmith_options* options,
                                                          wavesmith_text_option which,
                                                          const char* text);
WAVESMITH_API wavesmith_status wavesmith_options_set_number(wavesmith_options* options,
                                                            wavesmith_number_option which,
                                                            uint64_t number);
WAVESMITH_API wavesmith_status wavesmith_options_set_flag(wavesmith_options* options,
                                                          wavesmith_flag which, int on);

/* Gives a symbol its value before the first line, in place of any that an earlier call gave. */
WAVESMITH_API wavesmith_status wavesmith_options_define(wavesmith_options* options,
                                                        const char* symbol, int64_t value);

/* One request for a file, valid until the callback returns. */
typedef struct wavesmith_include wavesmith_include;

/* Asked for each name in .include and .incbin, on the thread of the job and in the "C" locale. It
 * answers with one of the two functions below, or with neither to leave the name to the include
 * directories. For #include it is asked too: first for the name joined to the including file's
 * folder, and then for the name alone. It may start other jobs, but must return: no longjmp. */
typedef void (*wavesmith_include_callback)(void* context, const char* name,
                                           wavesmith_include* request);

WAVESMITH_API wavesmith_status wavesmith_options_set_include_callback(
    wavesmith_options* options, wavesmith_include_callback callback, void* context);

/* `path` names the file in messages; null stands for the name that was asked for. */
WAVESMITH_API void wavesmith_include_provide(wavesmith_include* request, const char* path,
                                             const void* data, size_t size);

/* Makes the directive an error, with this message. */
WAVESMITH_API void wavesmith_include_refuse(wavesmith_include* request, const char* message);

/* ---- Results --------------------------------------------------------------------------------
 *
 * A result owns all that it points to, and never changes. A job returns null only if memory has run
 * out, and the functions below read null as an empty result with that status.
 */

typedef struct wavesmith_result wavesmith_result;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_NOTE = 0,
  WAVESMITH_WARNING = 1,
  WAVESMITH_ERROR = 2,
} wavesmith_severity;

/* Where in a run a finding first showed. */
typedef struct wavesmith_occurrence {
  uint32_t workgroup[3];
  uint32_t wave;
  int32_t lane; /* -1 if it is about no lane. */
  int has_address;
  uint64_t address;     /* As the kernel saw it. */
  const char* argument; /* The buffer or other memory that the address is in or near, or empty. */
  uint64_t count;       /* How often it showed at this instruction. */
} wavesmith_occurrence;

/* No string is null: one that does not apply is empty. */
typedef struct wavesmith_diagnostic {
  wavesmith_severity severity;
  const char* message;
  const char* file;
  uint32_t line;       /* From 1, or 0 if the place is not a line of source. */
  uint32_t column;     /* From 1, in bytes; 0 if debug information does not state it. */
  const char* excerpt; /* The line after macro substitution, or a binary's instruction. */

  /* Of a finding of the checker. */
  const char* rule;
  const char* code_object; /* Which one of a fat binary, such as "bundle 3, gfx90a". */
  const char* symbol;
  uint64_t offset;    /* Of the instruction, from the symbol. */
  const char* remedy; /* Lines to insert before it. */

  /* The macro calls and includes that led here, innermost first, and then the earlier instruction
   * that a finding involves. */
  const struct wavesmith_diagnostic* const* notes;
  size_t note_count;

  const wavesmith_occurrence* occurrence; /* Null unless wavesmith_run found it. */

  const char* basis; /* Of a finding: "certain", "possible", "llvm" or "needless". */
  int64_t cycles;    /* The fewest issue cycles from the earlier instruction, or -1. */
} wavesmith_diagnostic;

/* An HSA kernel, or one of PAL's hardware stages or functions. The names are HSA metadata's. */
typedef struct wavesmith_kernel {
  const char* name;
  const char* target;
  uint64_t vgpr_count;
  uint64_t agpr_count;
  uint64_t sgpr_count;
  uint64_t group_segment_fixed_size;
  uint64_t private_segment_fixed_size;
  uint64_t kernarg_segment_size;
  uint64_t code_size;
  uint64_t wavefront_size; /* These three are 0 if they are not known. */
  uint64_t max_flat_workgroup_size;
  uint64_t occupancy; /* Waves on one SIMD. */
  int uses_dynamic_stack;
} wavesmith_kernel;

WAVESMITH_API void wavesmith_result_free(wavesmith_result* result);

WAVESMITH_API wavesmith_status wavesmith_result_status(const wavesmith_result* result);

/* What the job made. Never null, and followed by a NUL that the size leaves out. It is empty after
 * a failure, unless the job says otherwise. Code objects are aligned as malloc aligns. */
WAVESMITH_API const char* wavesmith_result_data(const wavesmith_result* result);
WAVESMITH_API size_t wavesmith_result_size(const wavesmith_result* result);

/* All the diagnostics, as the command prints them. Never empty after a failure. */
WAVESMITH_API const char* wavesmith_result_messages(const wavesmith_result* result);

/* What .print wrote. */
WAVESMITH_API const char* wavesmith_result_printed(const wavesmith_result* result);

/* Three lists, each from index 0 until the answer is null: the diagnostics, the files that .include
 * and .incbin read, and the kernels that wavesmith_inspect found. */
WAVESMITH_API const wavesmith_diagnostic* wavesmith_result_diagnostic(
    const wavesmith_result* result, size_t index);
WAVESMITH_API const char* wavesmith_result_included(const wavesmith_result* result, size_t index);
WAVESMITH_API const wavesmith_kernel* wavesmith_result_kernel(const wavesmith_result* result,
                                                              size_t index);

/* ---- Jobs -----------------------------------------------------------------------------------
 *
 * `name` is what messages call the input, and may be null. A binary is a code object or anything
 * that holds some: an offload bundle, a host program, library or object, or an archive.
 */

/* Source to a loadable code object, or a relocatable one. */
WAVESMITH_API wavesmith_result* wavesmith_assemble(const wavesmith_options* options,
                                                   const char* name, const char* source,
                                                   size_t size);

/* Source to plain assembly, as `as -S` writes it: macros are expanded, named registers have
 * numbers, and all generated code is there. */
WAVESMITH_API wavesmith_result* wavesmith_expand(const wavesmith_options* options, const char* name,
                                                 const char* source, size_t size);

/* Unlike the records above, this one will never grow. */
typedef struct wavesmith_input {
  const char* name;
  const void* data;
  size_t size;
} wavesmith_input;

/* Relocatable objects and archives to a loadable code object. A thin archive is refused. */
WAVESMITH_API wavesmith_result* wavesmith_link(const wavesmith_options* options,
                                               const wavesmith_input* objects, size_t count);

/* A binary to source that rebuilds it, with a warning if it would not, or to a listing. */
WAVESMITH_API wavesmith_result* wavesmith_disassemble(const wavesmith_options* options,
                                                      const char* name, const void* binary,
                                                      size_t size);

/* Lists the kernels of source or of a binary. The data is the JSON of `wavesmith info --json
 * --args`. */
WAVESMITH_API wavesmith_result* wavesmith_inspect(const wavesmith_options* options,
                                                  const char* name, const void* binary,
                                                  size_t size);

/* The instructions of source or of a binary. The data is a JSON array with an object for each,
 * which has its place, its text, and the registers that it reads and writes. */
WAVESMITH_API wavesmith_result* wavesmith_list_instructions(const wavesmith_options* options,
                                                            const char* name, const void* input,
                                                            size_t size);

/* What `wavesmith help` says of an instruction, a directive, a rule, or a pattern of them, for the
 * target of the options if they have one. `flags` is 0 for text, or an OR of these. */
enum { WAVESMITH_HELP_JSON = 1, WAVESMITH_HELP_ELEMENTS = 2 };
WAVESMITH_API wavesmith_result* wavesmith_help(const wavesmith_options* options, const char* topic,
                                               unsigned flags);

/* How `input` differs from `before`, as `wavesmith diff` writes it. Each is source or a binary. The
 * data is empty if a loader could not tell them apart. */
WAVESMITH_API wavesmith_result* wavesmith_diff(const wavesmith_options* options,
                                               const wavesmith_input* before, const char* name,
                                               const void* input, size_t size);

/* Checks source or a binary. The findings are diagnostics. The only data is WAVESMITH_SARIF's,
 * which is there even with WAVESMITH_CHECK_FAILED. */
WAVESMITH_API wavesmith_result* wavesmith_check(const wavesmith_options* options, const char* name,
                                                const void* input, size_t size);

/* The same, but gives only the findings that are new or worse since `baseline`, an older version
 * as source or as a binary. */
WAVESMITH_API wavesmith_result* wavesmith_check_against(const wavesmith_options* options,
                                                        const wavesmith_input* baseline,
                                                        const char* name, const void* input,
                                                        size_t size);

/* Source to source, with the missing waits and nops inserted. The findings that remain are
 * diagnostics, and the data is there even with WAVESMITH_CHECK_FAILED. */
WAVESMITH_API wavesmith_result* wavesmith_fix(const wavesmith_options* options, const char* name,
                                              const char* source, size_t size);

/* One instruction to its bytes. It needs a target, and takes no symbols but the options' own. */
WAVESMITH_API wavesmith_result* wavesmith_encode(const wavesmith_options* options, const char* text,
                                                 size_t size);

/* The instruction at the start of `code` to its text. It needs a target. Unless `length` is null,
 * it receives the instruction's size in bytes, or 0 after a failure. */
WAVESMITH_API wavesmith_result* wavesmith_decode(const wavesmith_options* options, const void* code,
                                                 size_t size, size_t* length);

/* ---- Running a kernel -----------------------------------------------------------------------
 *
 * A launch is a grid and a list of arguments. It may be run any number of times. As with options, a
 * setter that fails spoils the handle.
 */

typedef struct wavesmith_launch wavesmith_launch;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_LAUNCH_LDS = 0,   /* Dynamic LDS in bytes, beyond what the kernel states. */
  WAVESMITH_LAUNCH_STACK = 1, /* Bytes for each lane, where the size of its stack is dynamic. */
  WAVESMITH_LAUNCH_JOBS = 2,  /* Threads: 1 by default, and 0 for one on each core. */
  WAVESMITH_LAUNCH_INSTRUCTION_LIMIT = 3, /* For each workgroup. */
  WAVESMITH_LAUNCH_MEMORY_LIMIT = 4,      /* Bytes for the code object, and for waves. */
  WAVESMITH_LAUNCH_ADVERSE = 5,           /* A seed: delays every access and shuffles the waves. */
  WAVESMITH_LAUNCH_CHECKS = 6,       /* 1 by default. With 0, only what stops a run is found. */
  WAVESMITH_LAUNCH_NON_FINITE = 7,   /* 1 reports what makes a NaN or an infinity. */
  WAVESMITH_LAUNCH_TRACE = 8,        /* 1 writes each instruction, with what it changed. */
  WAVESMITH_LAUNCH_TRACE_WAVES = 9,  /* A bit for each wave of a workgroup to trace and print. */
  WAVESMITH_LAUNCH_TRACE_LANES = 10, /* Likewise for each lane. */
} wavesmith_launch_option;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_BUFFER_IN = 0, /* Never written: a store to it is a finding. */
  WAVESMITH_BUFFER_INOUT = 1,
  WAVESMITH_BUFFER_OUT = 2, /* Its contents count as unwritten. */
} wavesmith_buffer_use;

/* It starts as one workgroup of one work-item. Null if memory has run out. */
WAVESMITH_API wavesmith_launch* wavesmith_launch_new(void);
WAVESMITH_API void wavesmith_launch_free(wavesmith_launch* launch);

WAVESMITH_API wavesmith_status wavesmith_launch_set_groups(wavesmith_launch* launch, uint32_t x,
                                                           uint32_t y, uint32_t z);
WAVESMITH_API wavesmith_status wavesmith_launch_set_group_size(wavesmith_launch* launch, uint32_t x,
                                                               uint32_t y, uint32_t z);
WAVESMITH_API wavesmith_status wavesmith_launch_set_number(wavesmith_launch* launch,
                                                           wavesmith_launch_option which,
                                                           uint64_t number);

/* Each of the next five adds an argument. Arguments follow the metadata's order, or else natural
 * alignment. */

/* The one thing that the library does not copy: the kernel works on this memory in place, so it
 * must stay valid until the last run. Buffers may overlap. */
WAVESMITH_API wavesmith_status wavesmith_launch_add_buffer(wavesmith_launch* launch,
                                                           const void* data, size_t size,
                                                           wavesmith_buffer_use use);
WAVESMITH_API wavesmith_status wavesmith_launch_add_value(wavesmith_launch* launch,
                                                          const void* data, size_t size);

/* These two take the size that the metadata gives, or else 32 bits. */
WAVESMITH_API wavesmith_status wavesmith_launch_add_integer(wavesmith_launch* launch,
                                                            int64_t value);
WAVESMITH_API wavesmith_status wavesmith_launch_add_real(wavesmith_launch* launch, double value);

/* Room in LDS, for a pointer such as OpenCL's `local`. */
WAVESMITH_API wavesmith_status wavesmith_launch_add_lds(wavesmith_launch* launch, uint32_t size);

/* These move the argument that was added last: to its name in the metadata, or to a byte offset.
 * Once one is moved, those that are not given are zero. */
WAVESMITH_API wavesmith_status wavesmith_launch_place_by_name(wavesmith_launch* launch,
                                                              const char* name);
WAVESMITH_API wavesmith_status wavesmith_launch_place_at_offset(wavesmith_launch* launch,
                                                                uint64_t offset);

/* Called on the thread of the job, soon after the start and then at most 50 times a second, with
 * counts of workgroups. If it returns 0, the run ends with WAVESMITH_CANCELLED. */
typedef int (*wavesmith_progress_callback)(void* context, uint64_t done, uint64_t total);

WAVESMITH_API wavesmith_status wavesmith_launch_set_progress_callback(
    wavesmith_launch* launch, wavesmith_progress_callback callback, void* context);

/* Gets the trace and the prints, whole lines at a time, on the thread of the job. A launch that
 * asks for either needs one, and without one `wavesmith: print` comments are ignored. If it returns
 * 0, the run ends with WAVESMITH_CANCELLED. */
typedef int (*wavesmith_output_callback)(void* context, const char* text, size_t size);

WAVESMITH_API wavesmith_status wavesmith_launch_set_output_callback(
    wavesmith_launch* launch, wavesmith_output_callback callback, void* context);

/* As the command's --trace-at, --trace-group and --print: "10-20" is code to trace, and
 * ".Lloop=v3:f32,exec" a print. Each call adds one. */
WAVESMITH_API wavesmith_status wavesmith_launch_trace_at(wavesmith_launch* launch,
                                                         const char* code);
WAVESMITH_API wavesmith_status wavesmith_launch_trace_group(wavesmith_launch* launch, uint32_t x,
                                                            uint32_t y, uint32_t z);
WAVESMITH_API wavesmith_status wavesmith_launch_print(wavesmith_launch* launch,
                                                      const char* request);

typedef enum WAVESMITH_OPEN {
  WAVESMITH_PROFILE_NONE = 0,
  WAVESMITH_PROFILE_JSON = 1,
  WAVESMITH_PROFILE_TABLE = 2,
  WAVESMITH_PROFILE_PAGE = 3, /* HTML, with heat beside the code and a timeline. */
} wavesmith_profile_form;

/* Makes a profile the data of the run's result: exact counts, and an estimate of the cycles. Its
 * timeline is of the workgroup with that number, in which x counts fastest. A session makes none.
 */
WAVESMITH_API wavesmith_status wavesmith_launch_set_profile(wavesmith_launch* launch,
                                                            wavesmith_profile_form form,
                                                            uint64_t timeline_group);

/* States what the estimate takes as given, such as "memory_latency" or "compute_units". */
WAVESMITH_API wavesmith_status wavesmith_launch_assume(wavesmith_launch* launch, const char* name,
                                                       uint64_t value);

/* Runs a kernel of source or of a binary on the CPU. WAVESMITH_KERNEL and WAVESMITH_TARGET choose
 * among several. A launch that does not suit the kernel is WAVESMITH_BAD_INPUT. The findings are
 * diagnostics, and the only data is a profile. After a failure the buffers may be partly
 * written. */
WAVESMITH_API wavesmith_result* wavesmith_run(const wavesmith_options* options, const char* name,
                                              const void* code, size_t size,
                                              const wavesmith_launch* launch);

/* ---- Stepping a kernel ----------------------------------------------------------------------
 *
 * A session is a launch that runs only as far as it is asked to, on the caller's thread. One thread
 * may use it at a time, and its callbacks may not. A call that fails with WAVESMITH_BAD_ARGUMENT or
 * WAVESMITH_CANCELLED leaves it fit for the next.
 *
 * After a finding that stops a run, each call that would move a wave gives WAVESMITH_RUN_FAILED
 * with the findings. Registers and LDS can still be read.
 */

typedef struct wavesmith_session wavesmith_session;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_WAVE_READY = 0,
  WAVESMITH_WAVE_WAITING = 1, /* It has run a barrier instruction that others have yet to reach. */
  WAVESMITH_WAVE_ENDED = 2,
} wavesmith_wave_state;

typedef struct wavesmith_wave {
  wavesmith_wave_state state;

  /* Its next instruction, or the one that stopped the run. What is not known is empty, or 0. */
  const char* symbol;
  uint64_t offset;
  const char* file;
  uint32_t line;
  const char* instruction;

  uint64_t instruction_count; /* How many it has run. */
  uint32_t lane_count;
  uint32_t wave_count; /* These two are its workgroup's. */
  uint32_t lds_size;
} wavesmith_wave;

/* As wavesmith_run, but it stops before the first instruction, with wave 0 of workgroup 0,0,0
 * selected. `*session` is null after a failure. The options and the launch may be freed, but their
 * buffers and callbacks must stay valid until the session is. */
WAVESMITH_API wavesmith_result* wavesmith_start(const wavesmith_options* options, const char* name,
                                                const void* code, size_t size,
                                                const wavesmith_launch* launch,
                                                wavesmith_session** session);
WAVESMITH_API void wavesmith_session_free(wavesmith_session* session);

/* Chooses the wave that the functions below act on. That starts its workgroup, if need be. */
WAVESMITH_API wavesmith_result* wavesmith_session_select(wavesmith_session* session, uint32_t x,
                                                         uint32_t y, uint32_t z, uint32_t wave);

/* Valid until the next call with the session. Null if that is, or if memory has run out. */
WAVESMITH_API const wavesmith_wave* wavesmith_session_wave(wavesmith_session* session);

/* Runs so many of the wave's instructions, or up to its end. If it is waiting before one of them,
 * the other waves of its workgroup first run as far as that barrier. */
WAVESMITH_API wavesmith_result* wavesmith_session_step(wavesmith_session* session, uint64_t count);

/* Steps until the wave ends, or its next instruction is the first of a place such as ".Lloop",
 * "42", "k.s:42" or "k+0x1c". It does not stay where the last of these two calls has left it. */
WAVESMITH_API wavesmith_result* wavesmith_session_run_to(wavesmith_session* session,
                                                         const char* place);

/* Runs the rest of the launch, and gives what wavesmith_run would. */
WAVESMITH_API wavesmith_result* wavesmith_session_finish(wavesmith_session* session);

/* Those so far, as diagnostics. */
WAVESMITH_API wavesmith_result* wavesmith_session_findings(wavesmith_session* session);

/* For registers such as "v3", "s[4:7]" or "exec". The data has four bytes for each; those of vector
 * registers come lane after lane, for all lanes. The checks count what is written here as written.
 */
WAVESMITH_API wavesmith_result* wavesmith_session_read(wavesmith_session* session,
                                                       const char* registers);
WAVESMITH_API wavesmith_result* wavesmith_session_write(wavesmith_session* session,
                                                        const char* registers, const void* data,
                                                        size_t size);
WAVESMITH_API wavesmith_result* wavesmith_session_read_lds(wavesmith_session* session,
                                                           uint64_t offset, size_t size);
WAVESMITH_API wavesmith_result* wavesmith_session_write_lds(wavesmith_session* session,
                                                            uint64_t offset, const void* data,
                                                            size_t size);

/* ---- PAL metadata ---------------------------------------------------------------------------
 *
 * A builder for one pipeline's metadata, which puts each fact where the chosen version keeps it. As
 * with options, a setter that fails spoils the handle.
 */

typedef struct wavesmith_pal wavesmith_pal;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_PAL_LS = 0,
  WAVESMITH_PAL_HS = 1,
  WAVESMITH_PAL_ES = 2,
  WAVESMITH_PAL_GS = 3,
  WAVESMITH_PAL_VS = 4,
  WAVESMITH_PAL_PS = 5,
  WAVESMITH_PAL_CS = 6,
} wavesmith_pal_stage;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_PAL_VGPRS = 0,
  WAVESMITH_PAL_SGPRS = 1,
  WAVESMITH_PAL_AGPRS = 2,
  WAVESMITH_PAL_SCRATCH_BYTES = 3,
  WAVESMITH_PAL_LDS_BYTES = 4,
} wavesmith_pal_resource;

typedef enum WAVESMITH_OPEN {
  WAVESMITH_PAL_DIRECTIVE = 0, /* Text to append to a source. */
  WAVESMITH_PAL_NOTE = 1,      /* The data of the ELF note. */
} wavesmith_pal_form;

/* For a version such as 2.6, 3.0 or 3.6. Version 0.0 is the legacy note of register pairs, which
 * has a place only for registers and the stages' VGPRs, SGPRs and scratch, and drops the rest.
 * Null if memory has run out. */
WAVESMITH_API wavesmith_pal* wavesmith_pal_new(uint32_t major, uint32_t minor);
WAVESMITH_API void wavesmith_pal_free(wavesmith_pal* pal);

/* Adds these bits to those that the register has. The other setters replace an earlier value. */
WAVESMITH_API wavesmith_status wavesmith_pal_add_register_bits(wavesmith_pal* pal, uint32_t number,
                                                               uint32_t bits);
WAVESMITH_API wavesmith_status wavesmith_pal_set_entry_point(wavesmith_pal* pal,
                                                             wavesmith_pal_stage stage,
                                                             const char* symbol);
WAVESMITH_API wavesmith_status wavesmith_pal_set_resource(wavesmith_pal* pal,
                                                          wavesmith_pal_stage stage,
                                                          wavesmith_pal_resource resource,
                                                          uint64_t amount);
WAVESMITH_API wavesmith_status wavesmith_pal_set_function_resource(wavesmith_pal* pal,
                                                                   const char* function,
                                                                   wavesmith_pal_resource resource,
                                                                   uint64_t amount);

/* A stage's field by its key: a number such as ".wavefront_size", a flag such as ".scratch_en". */
WAVESMITH_API wavesmith_status wavesmith_pal_set_field(wavesmith_pal* pal,
                                                       wavesmith_pal_stage stage, const char* key,
                                                       uint64_t value);
WAVESMITH_API wavesmith_status wavesmith_pal_set_flag(wavesmith_pal* pal, wavesmith_pal_stage stage,
                                                      const char* key, int on);

/* Merges in anything else, as the YAML of an .amdgpu_pal_metadata block. It outranks the setters,
 * and is read by wavesmith_pal_write. The legacy note refuses it. */
WAVESMITH_API wavesmith_status wavesmith_pal_add_yaml(wavesmith_pal* pal, const char* yaml,
                                                      size_t size);

WAVESMITH_API wavesmith_result* wavesmith_pal_write(const wavesmith_pal* pal,
                                                    wavesmith_pal_form form);

#ifdef __cplusplus
}
#endif

#undef WAVESMITH_OPEN

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#endif
