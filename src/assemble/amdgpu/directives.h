// The families of directives that make an AMD GPU code object of an ELF file.
#pragma once

namespace wavesmith::assemble {

class Assembler;

/// .amdgcn_target, the code object's version, and the notes that repeat them.
void install_target_directives(Assembler& assembler);

/// .amdhsa_kernel and .amdgpu_lds.
void install_kernel_directives(Assembler& assembler);

/// .amd_kernel_code_t and .amdgpu_hsa_kernel, of code object v2 and Mesa.
void install_kernel_code_directives(Assembler& assembler);

/// The metadata of HSA and PAL.
void install_metadata_directives(Assembler& assembler);

/// The .wavesmith_ directives that `dis` writes where LLVM's syntax falls short.
void install_exact_directives(Assembler& assembler);

}  // namespace wavesmith::assemble
