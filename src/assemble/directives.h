// The families of directives that are not particular to AMD GPUs.
#pragma once

namespace wavesmith::assemble {

class Assembler;

void install_data_directives(Assembler& assembler);
void install_message_directives(Assembler& assembler);
void install_padding_directives(Assembler& assembler);
void install_section_directives(Assembler& assembler);
void install_symbol_directives(Assembler& assembler);

}  // namespace wavesmith::assemble
