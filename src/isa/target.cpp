#include "isa/target.h"

#include <algorithm>

#include "support/error.h"
#include "support/spelling.h"

namespace wavesmith {
namespace {

/// Removes and returns the text up to the next separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

Setting default_setting(const Processor& processor, Feature feature) {
  return processor.has(feature) ? Setting::Any : Setting::Unsupported;
}

/// Build systems pass -xnack to every processor alike, so a missing feature is no error here.
void request(Setting& setting, bool on) {
  if (setting != Setting::Unsupported) setting = on ? Setting::On : Setting::Off;
}

void request_wave32(Target& target, bool wave32) {
  if (target.has(wave32 ? Feature::Wave32 : Feature::Wave64)) target.wave32 = wave32;
}

void apply_feature(Target& target, std::string_view name, bool on) {
  // These steer a compiler, and change nothing in what an assembler accepts or writes.
  static constexpr PaddedText<32> kCompilerOnly[] = {
      "enable-flat-scratch", "flat-for-global",       "load-store-opt", "precise-memory",
      "promote-alloca",      "unaligned-access-mode", "trap-handler",   "code-object-v3"};
  if (name == "xnack") {
    request(target.xnack, on);
  } else if (name == "sramecc" || name == "sram-ecc") {
    request(target.sramecc, on);
  } else if (name == "wavefrontsize32" || name == "wavefrontsize64") {
    if (on) request_wave32(target, name.ends_with("32"));
  } else if (name == "real-true16") {
    target.true16 = on && target.has(Feature::Gfx11);
  } else if (name == "cumode") {
    target.cu_mode = on;
  } else if (name == "tgsplit") {
    target.tg_split = on;
  } else if (std::ranges::count(kCompilerOnly, name, &PaddedText<32>::view) == 0) {
    NearestName nearest(name);
    for (const char* known : {"xnack", "sramecc", "wavefrontsize32", "wavefrontsize64",
                              "real-true16", "cumode", "tgsplit"}) {
      nearest.consider(known);
    }
    fail("unknown target feature '{}'{}", name, nearest.hint());
  }
}

std::string id_suffix(std::string_view name, Setting setting) {
  if (setting != Setting::On && setting != Setting::Off) return "";
  return strformat(":{}{}", name, setting == Setting::On ? '+' : '-');
}

}  // namespace

Target::Target(const Processor& processor)
    : processor(&processor),
      xnack(default_setting(processor, Feature::Xnack)),
      sramecc(default_setting(processor, Feature::Sramecc)),
      wave32(processor.has(Feature::Wave32)),
      true16(processor.has(Feature::True16ByDefault)),
      cu_mode(processor.has(Feature::Gfx12_5)) {}

Target Target::from_id(std::string_view id) {
  Target target(processor_named(take_until(id, ':')));
  while (!id.empty()) {
    const std::string_view item = take_until(id, ':');
    const std::string_view name = item.substr(0, item.size() - 1);
    if ((!item.ends_with('+') && !item.ends_with('-')) || (name != "xnack" && name != "sramecc")) {
      fail("expected xnack+, xnack-, sramecc+ or sramecc- in the target ID, not '{}'", item);
    }
    Setting& setting = name == "xnack" ? target.xnack : target.sramecc;
    if (setting == Setting::Unsupported) fail("{} has no {}", target.processor->name(), name);
    request(setting, item.ends_with('+'));
  }
  return target;
}

void Target::apply_features(std::string_view list) {
  while (!list.empty()) {
    std::string_view name = take_until(list, ',');
    const bool on = !name.starts_with('-');
    if (name.starts_with('+') || name.starts_with('-')) name.remove_prefix(1);
    if (!name.empty()) apply_feature(*this, name, on);
  }
}

std::string Target::id() const {
  return std::string(processor->name()) + id_suffix("sramecc", sramecc) + id_suffix("xnack", xnack);
}

}  // namespace wavesmith
