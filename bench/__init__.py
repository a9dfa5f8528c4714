"""Times wavesmith beside LLVM 22."""
