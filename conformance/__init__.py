"""Compares wavesmith with LLVM 22. Run each module from the project's root: see docs/testing.md."""
