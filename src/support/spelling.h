// "Did you mean" for misspelt names.
#pragma once

#include <string>
#include <string_view>

namespace wavesmith {

/// Keeps, of the names it is shown, the one nearest to a word. The names must outlive it.
class NearestName {
 public:
  explicit NearestName(std::string_view word);

  void consider(std::string_view name);

  /// Empty if no name was near enough to be a likely slip.
  std::string_view best() const { return best_; }

  /// "; did you mean 'NAME'?", or nothing: the tail of an error message.
  std::string hint() const;

 private:
  std::string_view word_;
  std::string_view best_;
  size_t distance_to_beat_;
};

}  // namespace wavesmith
