#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace wavesmith {

std::string demangle(std::string_view name) {
  // Without the prefix, a kernel named "f" would be read as the type float.
  if (!name.starts_with("_Z")) return std::string(name);

  // Half precision is common in kernels, and GCC before 13 knows only its older spelling.
  constexpr std::string_view kFloat16 = "DF16_";
  std::string mangled(name);
  for (size_t at = 0; (at = mangled.find(kFloat16, at)) != std::string::npos;) {
    mangled.replace(at, kFloat16.size(), "Dh");
  }
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? std::string(text.get()) : std::string(name);
}

}  // namespace wavesmith
