// Triples, target strings and e_flags, in both directions.
#include "object/format.h"

#include <algorithm>
#include <optional>

#include "object/notes.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/spelling.h"

namespace wavesmith::object {
namespace {

struct OsFacts {
  std::string_view name;
  uint8_t abi;
};

/// In the order of Os.
constexpr OsFacts kSystems[] = {{"unknown", 0}, {"amdhsa", 64}, {"amdpal", 65}, {"mesa3d", 66}};

const OsFacts& facts(Os os) { return kSystems[static_cast<size_t>(os)]; }

// The fields of e_flags. Before v4, and outside HSA, xnack and sramecc have one bit each.
constexpr BitField kMachine{0, 8};
constexpr BitField kXnackBit{8, 1};
constexpr BitField kSrameccBit{9, 1};
constexpr BitField kXnackSetting{8, 2};
constexpr BitField kSrameccSetting{10, 2};
constexpr BitField kGenericVersion{24, 8};

bool has_setting_fields(const Format& format) {
  return format.os == Os::Hsa && format.version >= 4;
}

bool may_be_on(Setting setting) { return setting == Setting::On || setting == Setting::Any; }

/// The setting that one bit stands for. Outside HSA, a set bit is what the default gives.
Setting from_bit(bool set, Setting initial, Os os) {
  if (initial == Setting::Unsupported) return initial;
  if (!set) return Setting::Off;
  return os == Os::Hsa ? Setting::On : Setting::Any;
}

/// Takes the text before the next dash off `rest`.
std::string_view take_part(std::string_view& rest) {
  const std::string_view part = rest.substr(0, rest.find('-'));
  rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  return part;
}

std::optional<Os> find_os(std::string_view name) {
  const auto* found = std::ranges::find(kSystems, name, &OsFacts::name);
  if (found == std::end(kSystems)) return std::nullopt;
  return static_cast<Os>(found - kSystems);
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// v2 numbers gfx900 to gfx906 with xnack as the next, odd, stepping.
bool has_xnack_twin(uint32_t major, uint32_t minor, uint32_t stepping) {
  return major == 9 && minor == 0 && stepping <= 7;
}

std::string processor_name(IsaVersion version) {
  return strformat("gfx{}{}{:x}", version.major, version.minor, version.stepping);
}

Target v2_target(std::string name) {
  const bool twin = name.size() == 6 && name.starts_with("gfx90") &&
                    std::string_view("1357").find(name.back()) != std::string_view::npos;
  if (twin) --name.back();
  Target target = Target::from_id(name);
  const auto [major, minor, stepping] = target.processor->version;
  if (has_xnack_twin(major, minor, stepping) && name.find(':') == std::string::npos) {
    target.xnack = twin ? Setting::On : Setting::Off;
  }
  return target;
}

}  // namespace

Format Format::from_triple(std::string_view triple) {
  std::string_view rest = triple;
  if (take_part(rest) != "amdgcn") fail("the triple '{}' does not start with 'amdgcn'", triple);
  std::string_view vendor = take_part(rest);
  std::string_view system = take_part(rest);
  if (system.empty() && find_os(vendor).value_or(Os::Unknown) != Os::Unknown) {
    std::swap(vendor, system);
  }
  const std::optional<Os> os = find_os(system);
  if (!os && !system.empty() && system != "none") {
    NearestName nearest(system);
    for (const OsFacts& known : kSystems) nearest.consider(known.name);
    fail("unknown operating system '{}' in the triple '{}'{}", system, triple, nearest.hint());
  }
  return {.os = os.value_or(Os::Unknown),
          .vendor = std::string(vendor.empty() && !system.empty() ? "unknown" : vendor),
          .environment = std::string(rest)};
}

std::string Format::triple() const {
  return strformat("amdgcn-{}-{}", vendor, vendor.empty() ? "" : facts(os).name);
}

void Format::set_version(int64_t number) {
  if (number < kOldestVersion || number > kNewestVersion) {
    fail("there is no code object version {}; they run from {} to {}", number, kOldestVersion,
         kNewestVersion);
  }
  version = static_cast<unsigned>(number);
}

uint32_t v2_stepping(uint32_t major, uint32_t minor, uint32_t stepping, Setting xnack) {
  return has_xnack_twin(major, minor, stepping) && may_be_on(xnack) ? stepping | 1 : stepping;
}

std::string target_string(const Format& format, const Target& target) {
  std::string id;
  if (format.is_hsa_up_to(2)) {
    const auto [major, minor, stepping] = target.processor->version;
    id = processor_name(
        {major, minor, static_cast<uint8_t>(v2_stepping(major, minor, stepping, target.xnack))});
  } else if (format.is_hsa_up_to(3)) {
    id = strformat("{}{}{}", target.processor->name(), may_be_on(target.xnack) ? "+xnack" : "",
                   may_be_on(target.sramecc) ? "+sram-ecc" : "");
  } else if (target.processor->elf_machine == 0) {
    id = processor_name(target.processor->version);
  } else {
    id = format.os == Os::Hsa ? target.id() : std::string(target.processor->name());
  }
  return strformat("{}-{}-{}", format.triple(), format.environment, id);
}

Identity parse_target_string(std::string_view text, unsigned version) {
  std::string_view id = text;
  for (int part = 0; part < 4; ++part) take_part(id);
  if (id.empty()) fail("'{}' is not a target such as 'amdgcn-amd-amdhsa--gfx906'", text);
  Format format = Format::from_triple(text.substr(0, text.size() - id.size() - 1));
  format.version = version;

  const bool sramecc = take_suffix(id, "+sram-ecc");
  const bool xnack = take_suffix(id, "+xnack");
  if (sramecc || xnack) format.version = 3;
  if (id == "gfx901" || id == "gfx903" || id == "gfx905" || id == "gfx907") format.version = 2;

  Target target = format.is_hsa_up_to(2) ? v2_target(std::string(id)) : Target::from_id(id);
  if (format.version == 3 && format.os == Os::Hsa && id.find(':') == std::string_view::npos) {
    target.xnack = from_bit(xnack, target.xnack, format.os);
    target.sramecc = from_bit(sramecc, target.sramecc, format.os);
  }
  return {format, target};
}

uint32_t elf_flags(const Format& format, const Target& target) {
  uint64_t flags = target.processor->elf_machine;
  if (has_setting_fields(format)) {
    flags = kXnackSetting.with(flags, static_cast<uint64_t>(target.xnack));
    flags = kSrameccSetting.with(flags, static_cast<uint64_t>(target.sramecc));
    if (format.version >= 6) flags = kGenericVersion.with(flags, target.processor->generic_version);
  } else {
    flags = kXnackBit.with(flags, may_be_on(target.xnack));
    flags = kSrameccBit.with(flags, may_be_on(target.sramecc));
  }
  return static_cast<uint32_t>(flags);
}

void set_header(elf::Object& object, const Format& format, const Target& target) {
  const bool hsa = format.os == Os::Hsa;
  object.os_abi = facts(format.os).abi;
  object.abi_version = static_cast<uint8_t>(hsa ? format.version - kOldestVersion : 0);
  object.flags = elf_flags(format, target);
  object.addends_in_place = !hsa;
}

Identity identify(uint8_t os_abi, uint8_t abi_version, uint32_t flags) {
  const auto* system = std::ranges::find(kSystems, os_abi, &OsFacts::abi);
  if (system == std::end(kSystems)) fail("the ELF header has the unknown OS ABI {}", os_abi);
  Format format{.os = static_cast<Os>(system - kSystems)};
  if (format.os == Os::Hsa) format.set_version(abi_version + kOldestVersion);
  if (format.os == Os::Mesa) format.vendor = "mesa";

  const auto machine = static_cast<unsigned>(kMachine.get(flags));
  const Processor* processor = find_processor_by_machine(machine);
  if (processor == nullptr) fail("the ELF header has the unknown processor number {:#x}", machine);
  Target target(*processor);
  if (has_setting_fields(format)) {
    target.xnack = static_cast<Setting>(kXnackSetting.get(flags));
    target.sramecc = static_cast<Setting>(kSrameccSetting.get(flags));
  } else {
    target.xnack = from_bit(kXnackBit.get(flags) != 0, target.xnack, format.os);
    target.sramecc = from_bit(kSrameccBit.get(flags) != 0, target.sramecc, format.os);
  }
  return {format, target};
}

Identity identify(const elf::Object& object) {
  if (kMachine.get(object.flags) == 0) {
    if (const std::optional<IsaVersion> version = find_isa_version(object)) {
      return {{.version = 2}, v2_target(processor_name(*version))};
    }
  }
  return identify(object.os_abi, object.abi_version, object.flags);
}

std::optional<uint32_t> join_flags(const elf::Object& left, const elf::Object& right) {
  if (left.os_abi != right.os_abi || left.abi_version != right.abi_version) return std::nullopt;
  if (left.flags == right.flags) return left.flags;
  uint64_t joined = left.flags;
  uint64_t other = right.flags;
  if (has_setting_fields(identify(left).format)) {
    constexpr auto kAny = static_cast<uint64_t>(Setting::Any);
    for (const BitField setting : {kXnackSetting, kSrameccSetting}) {
      if (setting.get(joined) == kAny) joined = setting.with(joined, setting.get(other));
      if (setting.get(other) == kAny) other = setting.with(other, setting.get(joined));
    }
  }
  if (joined != other) return std::nullopt;
  return static_cast<uint32_t>(joined);
}

std::string describe(const elf::Object& object) {
  const auto [format, target] = identify(object);
  const std::string text = target_string(format, target);
  if (format.os == Os::Hsa) return strformat("{} (code object v{})", text, format.version);
  return strformat("{} (flags {:#x})", text, object.flags);
}

}  // namespace wavesmith::object
