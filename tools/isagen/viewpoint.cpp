#include "viewpoint.h"

namespace wavesmith::isagen {

bool Viewpoint::is_among(const std::string& processors) {
  const ProcessorSet set = tables_.processors.select(record_, processors);
  const bool among = (set & processor_) != 0;
  alike_ &= among ? set : ~set;
  return among;
}

bool Viewpoint::holds(const std::string& condition, const std::set<std::string>& tags) {
  bool result = condition.starts_with('!');
  for (const std::string& term : split(condition, ',')) {
    const bool negated = term.starts_with('!');
    const std::string tag = term.substr(negated ? 1 : 0);
    if (!tables_.tags.contains(tag)) return is_among(condition);
    if (tags.contains(tag)) result = !negated;
  }
  return result;
}

std::optional<std::string> Viewpoint::admit(const std::string& word,
                                            const std::set<std::string>& tags) {
  const Words parts = split(word, '@');
  for (size_t i = 1; i < parts.size(); ++i) {
    if (!holds(parts[i], tags)) return std::nullopt;
  }
  return parts[0];
}

}  // namespace wavesmith::isagen
