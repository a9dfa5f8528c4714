// Metadata: reads the input as each kind of YAML block and of note, and writes it back.
#include "fuzzing.h"
#include "metadata/compiler_yaml.h"
#include "metadata/hsa.h"
#include "metadata/pal.h"
#include "metadata/yaml.h"

namespace wavesmith::fuzz {
namespace {

using namespace metadata;

void test_writers(const Node& root) {
  const Bytes packed = to_msgpack(root);
  Document again;
  require(attempt([&] { again = from_msgpack(packed); }), "a written note can be read");
  require(to_msgpack(again.root).size() == packed.size(), "a note is written as it was read");
  attempt([&] { from_yaml(to_yaml(root, Radix::Hexadecimal)); });
}

void test_quick_reader(std::string_view text) {
  const std::optional<Document> quick = read_compiler_yaml(text);
  if (!quick) return;
  Document slow;
  require(attempt([&] { slow = from_any_yaml(text); }), "libyaml takes what is read quickly");
  require(to_msgpack(slow.root) == to_msgpack(quick->root), "both YAML readers agree");
  const std::optional<ByteBuffer> packed = pack_hsa_metadata(slow.keep(text, kYamlPadding));
  if (!packed) return;
  require(attempt([&] { check_hsa_metadata(slow.root); }), "the schema allows what is packed");
  require(std::ranges::equal(packed->view(), to_msgpack(slow.root)), "a tree gives the same note");
}

void test_pal(PalMetadata& pal) {
  pal.set_entry_point(Stage::Cs, "main");
  pal.set_resource(Stage::Cs, Resource::Vgprs, 8);
  pal.set_function_resource("helper", Resource::ScratchBytes, 16);
  pal.set_register(rsrc1_register(Stage::Cs), 1);
  pal.write_note();
  pal.write_directive();
}

}  // namespace

void test_one(ByteView input) {
  const std::string_view text = as_text(input);
  test_quick_reader(text);
  attempt([&] { test_writers(from_msgpack(input).root); });
  attempt([&] {
    PalMetadata pal = PalMetadata::from_legacy_note(input);
    test_pal(pal);
  });
  if (!attempt([&] { test_writers(from_yaml(text).root); })) return;
  attempt([&] { read_hsa_metadata(text); });
  attempt([&] { write_hsa_v2_metadata(read_hsa_v2_metadata(text).root); });
  attempt([&] {
    PalMetadata pal;
    pal.read_yaml(text);
    test_pal(pal);
  });
}

}  // namespace wavesmith::fuzz
