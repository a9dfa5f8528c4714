#include "help/directives.h"

#include <algorithm>

#include "object/descriptor.h"

namespace wavesmith::help {
namespace {

// Each line has three columns: the names, with blanks between; the operands; and the meaning.

constexpr std::string_view kDirectives = R"(
.set .equ|NAME, VALUE|Gives a symbol a value. It may be given another later.
.equiv|NAME, VALUE|Gives a symbol a value, once only.
.globl .global|NAME, ...|Makes symbols visible to other objects.
.weak|NAME, ...|Makes symbols global, unless another object defines them too.
.local|NAME, ...|Keeps symbols within this object.
.hidden .protected .internal|NAME, ...|Sets the ELF visibility of symbols.
.type|NAME, @function or @object|Sets the ELF type of a symbol.
.size|NAME, BYTES|Sets the size of a symbol. The value may use later labels.
.comm .common|NAME, SIZE[, EXPONENT]|Declares a common symbol.
.lcomm|NAME, SIZE[, EXPONENT]|Reserves room in .bss for a local symbol.
.weakref|ALIAS, NAME|Refers to a symbol without requiring it.
.reloc|PLACE, TYPE, SYMBOL|Writes a relocation, such as R_AMDGPU_ABS32.
.extern .no_dead_strip .addrsig .addrsig_sym .line||Is accepted, and has no effect.
.section|NAME[, "FLAGS"[, @TYPE]]|Switches to a section, and makes it if it is new.
.text .data .rodata .bss .tdata .tbss|[SUBSECTION]|Switches to the section of this name.
.subsection|N|Switches to a subsection. They are joined in order of number.
.pushsection|NAME[, "FLAGS"[, @TYPE]]|Switches to a section until .popsection.
.popsection||Returns to the section that .pushsection left.
.previous||Returns to the section before this one.
.ident|"TEXT"|Adds a line to the .comment section.
.version|"TEXT"|Writes a version note.
.byte .dc.b|VALUE, ...|Writes 8-bit integers.
.short .2byte .value .dc .dc.w|VALUE, ...|Writes 16-bit integers.
.long .int .4byte .dc.l|VALUE, ...|Writes 32-bit integers.
.quad .8byte .dc.a|VALUE, ...|Writes 64-bit integers.
.octa|VALUE, ...|Writes 128-bit integers.
.float .single .dc.s|VALUE, ...|Writes 32-bit floats.
.double .dc.d|VALUE, ...|Writes 64-bit floats.
.ascii|"TEXT", ...|Writes strings.
.asciz .string|"TEXT", ...|Writes strings, each with a zero byte at its end.
.base64|"TEXT"|Writes the bytes that the text encodes.
.uleb128 .sleb128|VALUE, ...|Writes integers of variable length.
.incbin|"FILE"[, SKIP[, COUNT]]|Writes the bytes of a file.
.zero .space .skip|BYTES[, FILLER]|Writes so many bytes.
.fill|COUNT[, SIZE[, VALUE]]|Writes a value so many times.
.dcb .dcb.b .dcb.w .dcb.l .dcb.s .dcb.d|COUNT, VALUE|Writes a value so many times. The suffix gives its type.
.ds .ds.b .ds.w .ds.l .ds.s .ds.d .ds.p .ds.x|COUNT|Writes so many zeros. The suffix gives their size.
.org|OFFSET[, FILLER]|Pads up to an offset in the section.
.p2align .p2alignw .p2alignl|EXPONENT[, FILLER[, MOST]]|Pads to a multiple of 2^EXPONENT bytes. Code is padded with s_nop 0.
.balign .align .align32 .balignw .balignl|BYTES[, FILLER[, MOST]]|Pads to a multiple of so many bytes. Code is padded with s_nop 0.
.macro|NAME [PARAMETER[:req or :vararg][=DEFAULT], ...]|Defines a macro, up to .endm. In its body, \PARAMETER is an argument and \@ counts calls.
.endm .endmacro||Ends a macro.
.exitm||Leaves the innermost macro or repeat.
.purgem|NAME|Forgets a macro.
.altmacro||From here on, parameters need no backslash, %X passes the value of X, and <...> quotes.
.noaltmacro||Ends the effect of .altmacro.
.rept .rep|COUNT|Repeats the lines up to .endr. In them, \+ counts the turns.
.irp|PARAMETER, VALUE, ...|Repeats the lines up to .endr, once for each value.
.irpc|PARAMETER, WORD|Repeats the lines up to .endr, once for each character.
.endr||Ends a repeat.
.if .ifne|VALUE|Assembles the following lines if the value is not zero.
.ifeq .iflt .ifle .ifgt .ifge|VALUE|Assembles the following lines if the value compares so with zero.
.ifdef|NAME|Assembles the following lines if the symbol is defined so far.
.ifndef .ifnotdef|NAME|Assembles the following lines unless the symbol is defined so far.
.ifb .ifnb|TEXT|Assembles the following lines if the text is blank (.ifb), or is not (.ifnb).
.ifc .ifnc|TEXT, TEXT|Assembles the following lines if two texts are equal (.ifc), or differ (.ifnc).
.ifeqs .ifnes|"TEXT", "TEXT"|Assembles the following lines if two strings are equal (.ifeqs), or differ (.ifnes).
.elseif|VALUE|Starts a further branch of a conditional.
.else||Starts the last branch of a conditional.
.endif||Ends a conditional.
.include|"FILE"|Reads a file here. It is sought in the working directory, and then in each -I.
.error .err|["TEXT"]|Reports an error.
.warning|["TEXT"]|Reports a warning.
.print|"TEXT"|Writes a line to standard output.
.abort|[TEXT]|Reports an error, and stops.
.end||Ignores the rest of the input.
.file|N ["DIRECTORY"] "NAME"|Names a source file for the DWARF line table.
.loc|FILE [LINE [COLUMN]]|Gives the source line of the next instruction.
.loc_label|NAME|Starts a new sequence in the line table, and labels it.
.cfi_sections|SECTION, ...|Chooses where call frame information goes: .debug_frame, .eh_frame or both.
.cfi_startproc|[simple]|Starts the call frame information of a function.
.cfi_endproc||Ends the call frame information of a function.
.cfi_def_cfa|REGISTER, OFFSET|Says that the frame's address is a register plus an offset.
.cfi_llvm_def_aspace_cfa|REGISTER, OFFSET, SPACE|Gives the frame's address, and its address space.
.cfi_def_cfa_register|REGISTER|Changes the register of the frame's address.
.cfi_def_cfa_offset .cfi_adjust_cfa_offset|OFFSET|Sets the offset of the frame's address, or adds to it.
.cfi_offset .cfi_rel_offset .cfi_val_offset|REGISTER, OFFSET|Says where in the frame a register's old value is.
.cfi_register|REGISTER, REGISTER|Says that the first register's old value is in the second.
.cfi_restore .cfi_same_value .cfi_undefined|REGISTER|Says that a register is as on entry, is unchanged, or is lost.
.cfi_return_column|REGISTER|Names the register that holds the return address.
.cfi_remember_state .cfi_restore_state||Pushes or pops the rules for all registers.
.cfi_signal_frame .cfi_window_save||Marks a signal handler's frame, or a saved register window.
.cfi_personality .cfi_lsda|ENCODING, SYMBOL|Names the routine or the table that handles exceptions.
.cfi_escape|BYTE, ...|Adds raw bytes to the call frame information.
.cfi_label|NAME|Labels this place in the call frame information.
.amdgcn_target|"amdgcn-amd-amdhsa--ID"|Chooses the processor, or must agree with -mcpu.
.amdhsa_code_object_version|N|Chooses the version of the code object, from 2 to 6.
.amdhsa_kernel|NAME|Starts the descriptor that tells the hardware how to launch a kernel. It is written at NAME.kd.
.end_amdhsa_kernel||Ends a kernel descriptor.
.amdgpu_metadata||Starts the YAML that tells the runtime of the kernels and their arguments.
.amdgpu_pal_metadata||Starts the YAML that describes a PAL pipeline.
.amd_amdgpu_hsa_metadata||Starts the YAML metadata of code object v2.
.end_amdgpu_metadata .end_amdgpu_pal_metadata .end_amd_amdgpu_hsa_metadata||Ends a block of metadata.
.amd_amdgpu_pal_metadata|REGISTER, VALUE, ...|Writes PAL's legacy note of registers.
.amdgpu_lds|NAME, SIZE[, ALIGN]|Declares a variable in LDS, for a loader to place.
.amd_kernel_code_t||Starts the kernel header of code object v2 and Mesa, with lines of FIELD = VALUE.
.end_amd_kernel_code_t||Ends a kernel header.
.amdgpu_hsa_kernel|NAME|Marks a symbol as a kernel of code object v2.
.hsa_code_object_version|MAJOR, MINOR|Writes the version note, and selects code object v2.
.hsa_code_object_isa|[MAJOR, MINOR, STEPPING, "VENDOR", "ARCH"]|Writes the ISA note of code object v2.
.amd_amdgpu_isa|"TARGET"|Writes the target's name as a note.
.wavesmith_wave_size|32 or 64|Sets the wave size of the code that follows.
.wavesmith_encoding|WORD, ...|Gives the exact words of the next instruction, with bits that no operand shows.
.wavesmith_descriptor_bits|OFFSET, BITS|Sets reserved bits of the next kernel descriptor.
.wavesmith_symbol_name|SYMBOL, "NAME"|Gives a symbol another name in the object.
.wavesmith_section_name|"NAME"|Gives the current section another name in the object.
.wavesmith_elf_flags|NUMBER|Sets e_flags in the ELF header.
.function|NAME, CONVENTION[, OPTION=VALUE, ...]|Starts a function whose frame, register counts and descriptor the assembler works out. The convention is kernel, c, amdgpu_gfx, or a PAL stage such as amdgpu_cs. The options are group_size, max_vgprs, waits, lds_size and input_sgprs.
.end_function||Ends a function.
.vgpr|NAME[[COUNT]], ...|Declares VGPRs that the assembler places. A tuple such as tile[8] is used as tile, tile[3] or tile[2:3].
.sgpr|NAME[[COUNT]], ...|Declares SGPRs that the assembler places.
.agpr|NAME[[COUNT]], ...|Declares AGPRs that the assembler places.
.argument|NAME, TYPE|Declares the next kernel argument: buffer, u32, f32, u64 and so on. NAME is the SGPRs that hold it.
.lds|NAME, BYTES[, ALIGN]|Reserves room in LDS. NAME is its offset.
.frame_object|NAME, SIZE[, ALIGN]|Reserves room in the function's stack frame.
.incoming_argument|NAME, OFFSET, SIZE|Names an argument that the caller left on the stack.
.outgoing_argument|NAME, OFFSET, SIZE|Names a stack argument of the next call.
.clobbers|REGISTERS, ...|Declares registers that the body changes without naming them.
)";

constexpr std::string_view kDescriptorFields = R"(
.amdhsa_group_segment_fixed_size|BYTES|The LDS that each workgroup needs.
.amdhsa_private_segment_fixed_size|BYTES|The scratch that each work-item needs.
.amdhsa_kernarg_size|BYTES|The size of the kernel's arguments.
.amdhsa_user_sgpr_count|N|How many user SGPRs there are. By default, as many as the enabled inputs fill.
.amdhsa_user_sgpr_private_segment_buffer|0 or 1|Puts the buffer descriptor of scratch in 4 SGPRs.
.amdhsa_user_sgpr_dispatch_ptr|0 or 1|Puts the address of the dispatch packet in 2 SGPRs.
.amdhsa_user_sgpr_queue_ptr|0 or 1|Puts the address of the queue in 2 SGPRs.
.amdhsa_user_sgpr_kernarg_segment_ptr|0 or 1|Puts the address of the arguments in 2 SGPRs.
.amdhsa_user_sgpr_dispatch_id|0 or 1|Puts the number of the dispatch in 2 SGPRs.
.amdhsa_user_sgpr_flat_scratch_init|0 or 1|Puts the value for flat_scratch in 2 SGPRs.
.amdhsa_user_sgpr_kernarg_preload_length|DWORDS|How much of the arguments is loaded into SGPRs before the kernel starts.
.amdhsa_user_sgpr_kernarg_preload_offset|DWORDS|Where in the arguments the preloaded part starts.
.amdhsa_user_sgpr_private_segment_size|0 or 1|Puts the size of a work-item's scratch in an SGPR.
.amdhsa_wavefront_size32|0 or 1|Runs in waves of 32 lanes, not 64.
.amdhsa_uses_dynamic_stack|0 or 1|Says that the stack's size is not known in advance.
.amdhsa_system_sgpr_private_segment_wavefront_offset|0 or 1|Enables scratch, and puts the wave's offset in an SGPR.
.amdhsa_enable_private_segment|0 or 1|Enables scratch.
.amdhsa_system_sgpr_workgroup_id_x .amdhsa_system_sgpr_workgroup_id_y .amdhsa_system_sgpr_workgroup_id_z|0 or 1|Passes the workgroup's ID in this dimension, after the user SGPRs; from gfx12, in trap registers.
.amdhsa_system_sgpr_workgroup_info|0 or 1|Puts the workgroup's count of waves, and more, in an SGPR.
.amdhsa_system_vgpr_workitem_id|0 to 2|Passes the work-item's ID in x; in x and y; or in all three.
.amdhsa_next_free_vgpr|N|One past the highest VGPR. From gfx90a to gfx950 it counts the AGPRs too.
.amdhsa_next_free_sgpr|N|One past the highest numbered SGPR.
.amdhsa_accum_offset|N|Where the AGPRs start among the vector registers: a multiple of 4.
.amdhsa_named_barrier_count|N|How many named barriers there are, in blocks of four.
.amdhsa_reserve_vcc .amdhsa_reserve_flat_scratch .amdhsa_reserve_xnack_mask|0 or 1|Allocates SGPRs for this special register.
.amdhsa_float_round_mode_32 .amdhsa_float_round_mode_16_64|0 to 3|Rounds floats of this size to the nearest, up, down, or toward zero.
.amdhsa_float_denorm_mode_32 .amdhsa_float_denorm_mode_16_64|0 to 3|Flushes denormals of this size in sources and results; in results; in sources; or not at all.
.amdhsa_dx10_clamp|0 or 1|Makes clamp turn a NaN into 0.
.amdhsa_ieee_mode|0 or 1|Quiets signalling NaNs, as IEEE 754 asks.
.amdhsa_fp16_overflow|0 or 1|Gives the largest f16 on overflow, and not infinity.
.amdhsa_tg_split|0 or 1|Lets the waves of a workgroup run on different compute units.
.amdhsa_workgroup_processor_mode|0 or 1|Lets a workgroup span the two compute units of a WGP.
.amdhsa_memory_ordered|0 or 1|Makes loads and samples report their completion in order.
.amdhsa_forward_progress|0 or 1|Schedules waves so that each makes progress.
.amdhsa_shared_vgpr_count|N|The VGPRs that the halves of a wave64 share, in blocks of 8.
.amdhsa_inst_pref_size|N|How much code is fetched ahead at the launch, in blocks of 128 bytes.
.amdhsa_round_robin_scheduling|0 or 1|Schedules the waves in turn, and not the oldest first.
.amdhsa_exception_fp_ieee_invalid_op .amdhsa_exception_fp_denorm_src .amdhsa_exception_fp_ieee_div_zero .amdhsa_exception_fp_ieee_overflow .amdhsa_exception_fp_ieee_underflow .amdhsa_exception_fp_ieee_inexact .amdhsa_exception_int_div_zero|0 or 1|Traps on this exception.
)";

constexpr std::string_view kPseudoInstructions = R"(
call|NAME or SGPRS[, CONVENTION]|Calls a function, and passes the special inputs that it needs.
return||Restores the saved registers and returns. In a kernel or a shader, it ends the wave.
frame_load|REGISTERS, PLACE|Loads 1 to 4 vector registers from the stack frame.
frame_store|PLACE, REGISTERS|Stores 1 to 4 vector registers to the stack frame.
frame_address|REGISTER, NAME[+OFFSET]|Gives the private address of an object in the frame.
frame_alloca|REGISTER, SIZE[, ALIGN]|Takes more stack until the function returns, and gives its address.
)";

constexpr std::string_view kFunctionOptions = R"(
group_size|=N|The work-items of each workgroup. It bounds the registers that the kernel may have.
max_vgprs|=N|The most VGPRs that the function may use. Needing more is an error.
waits|=auto or manual|With auto, inserts the weakest waits and the fewest nops that the body needs.
lds_size|=BYTES|The LDS that the function uses.
input_sgprs|=N|How many SGPRs a PAL shader gets as inputs.
)";

constexpr std::string_view kInputs = R"(
item_id_x item_id_y item_id_z||The work-item's ID within its workgroup, in a VGPR that can only be read.
group_id_x group_id_y group_id_z||The workgroup's ID, in an SGPR that can only be read.
)";

constexpr std::string_view kSymbols = R"(
.amdgcn.gfx_generation_number .amdgcn.gfx_generation_minor .amdgcn.gfx_generation_stepping||A part of the processor's version: 9, 0 and 10 for gfx90a.
.amdgcn.next_free_vgpr .amdgcn.next_free_sgpr||One past the highest such register so far. Assign 0 to start again.
.option.machine_version_major .option.machine_version_minor .option.machine_version_stepping||A part of the processor's version, outside HSA and before code object v3.
.kernel.vgpr_count .kernel.sgpr_count .kernel.agpr_count||The registers used in this kernel so far, outside HSA and before code object v3.
)";

/// Removes and returns the text before the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

void read_table(std::string_view table, WordKind kind, std::vector<WordHelp>& words) {
  while (!table.empty()) {
    std::string_view line = take_until(table, '\n');
    std::string_view names = take_until(line, '|');
    const std::string_view operands = take_until(line, '|');
    while (!names.empty()) words.push_back({kind, take_until(names, ' '), operands, line});
  }
}

}  // namespace

std::vector<WordHelp> words() {
  std::vector<WordHelp> all;
  read_table(kDirectives, WordKind::Directive, all);
  read_table(kDescriptorFields, WordKind::DescriptorField, all);
  read_table(kPseudoInstructions, WordKind::PseudoInstruction, all);
  read_table(kFunctionOptions, WordKind::FunctionOption, all);
  read_table(kInputs, WordKind::Input, all);
  read_table(kSymbols, WordKind::Symbol, all);
  return all;
}

std::string_view kind_name(WordKind kind) {
  switch (kind) {
    case WordKind::Directive: return "directive";
    case WordKind::DescriptorField: return "descriptor field";
    case WordKind::PseudoInstruction: return "pseudo-instruction";
    case WordKind::FunctionOption: return "function option";
    case WordKind::Input: return "kernel input";
    case WordKind::Symbol: break;
  }
  return "predefined symbol";
}

bool is_on(const WordHelp& word, const Processor& processor) {
  if (word.kind != WordKind::DescriptorField) return true;
  const auto field = object::find_field(word.name.substr(object::kFieldPrefix.size()));
  return field && object::has_field(processor, *field);
}

}  // namespace wavesmith::help
