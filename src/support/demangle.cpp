#include "support/demangle.h"

// Without this, libiberty declares a basename() at odds with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <stdexcept>

namespace wavesmith {
namespace {

/// A mangled name refers back to its own parts, so a short one can stand for terabytes. That is why
/// this uses libiberty, which hands over its text in pieces, and not __cxa_demangle.
constexpr size_t kLongestName = 64 << 10;

void append_piece(const char* piece, size_t size, void* to) {
  std::string& text = *static_cast<std::string*>(to);
  if (text.size() + size > kLongestName) throw std::length_error("demangled name");
  text.append(piece, size);
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string mangled(name);
  std::string text;
  try {
    const int done = cplus_demangle_v3_callback(mangled.c_str(), DMGL_PARAMS, append_piece, &text);
    return done != 0 ? text : mangled;
  } catch (const std::length_error&) {
    return mangled;
  }
}

}  // namespace wavesmith
