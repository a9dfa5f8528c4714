// Sets the program's heap up for a short life, of which page faults could take a third.
#pragma once

#include <cstddef>

namespace wavesmith::cli {

/// Freed memory is used again, and not given back to the system. To be called before any work.
void keep_heap();

/// After a large input, the heap goes on in huge pages, where the system has them.
void fit_heap_to_input(size_t bytes);

}  // namespace wavesmith::cli
