# Builds isagen, and runs it over isa/ to make the constant arrays that src/isa includes.
add_library(wavesmith_tables INTERFACE)
