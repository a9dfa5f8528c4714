// Documents to and from MessagePack.
#include <msgpack.h>

#include <cfloat>
#include <cmath>

#include "metadata/document.h"
#include "support/error.h"

namespace wavesmith::metadata {
namespace {

int append_to_bytes(void* bytes, const char* data, size_t size) {
  append(*static_cast<Bytes*>(bytes), as_bytes({data, size}));
  return 0;
}

/// LLVM narrows whatever lies in the range of a float, even if that loses precision.
void pack_real(msgpack_packer* packer, double value) {
  if (std::abs(value) >= FLT_MIN && std::abs(value) <= FLT_MAX) {
    msgpack_pack_float(packer, static_cast<float>(value));
  } else {
    msgpack_pack_double(packer, value);
  }
}

void pack(msgpack_packer* packer, const Node& node) {
  switch (node.kind) {
    case Kind::Negative: msgpack_pack_int64(packer, static_cast<int64_t>(node.bits)); break;
    case Kind::Unsigned: msgpack_pack_uint64(packer, node.bits); break;
    case Kind::Nil: msgpack_pack_nil(packer); break;
    case Kind::Boolean: (node.bits != 0 ? msgpack_pack_true : msgpack_pack_false)(packer); break;
    case Kind::Float: pack_real(packer, node.as_real()); break;
    case Kind::String:
      msgpack_pack_str_with_body(packer, node.text.data(), node.text.size());
      break;
    case Kind::Binary:
      msgpack_pack_bin_with_body(packer, node.text.data(), node.text.size());
      break;
    case Kind::Array:
      msgpack_pack_array(packer, node.items.size());
      for (const Node& item : node.items) pack(packer, item);
      break;
    case Kind::Map:
      msgpack_pack_map(packer, node.entries.size());
      for (const auto& [key, value] : node.entries) {
        pack(packer, key);
        pack(packer, value);
      }
      break;
  }
}

Node convert(const msgpack_object& object, std::string_view unwanted_key) {
  const msgpack_object_union& via = object.via;
  Node node;
  switch (object.type) {
    case MSGPACK_OBJECT_NIL: return node;
    case MSGPACK_OBJECT_BOOLEAN: return Node::boolean(via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER: return Node::integer(via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return {.kind = Kind::Negative, .bits = via.u64};
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return Node::real(via.f64);
    case MSGPACK_OBJECT_STR: return Node::string({via.str.ptr, via.str.size});
    case MSGPACK_OBJECT_BIN: return {.kind = Kind::Binary, .text = {via.bin.ptr, via.bin.size}};
    case MSGPACK_OBJECT_ARRAY:
      node.kind = Kind::Array;
      node.items.reserve(via.array.size);
      for (const auto& item : std::span(via.array.ptr, via.array.size)) {
        node.items.push_back(convert(item, unwanted_key));
      }
      return node;
    case MSGPACK_OBJECT_MAP:
      node.kind = Kind::Map;
      node.entries.reserve(via.map.size);
      for (const auto& entry : std::span(via.map.ptr, via.map.size)) {
        Node key = convert(entry.key, {});
        if (!key.is_scalar()) fail("the metadata has a key that is a collection");
        if (!unwanted_key.empty() && key.text == unwanted_key) continue;
        node.entries.push_back({std::move(key), convert(entry.val, unwanted_key)});
      }
      node.sort_entries();
      return node;
    default: fail("the metadata has a value of a MessagePack extension type");
  }
}

}  // namespace

Bytes to_msgpack(const Node& root) {
  constexpr size_t kTypicalSize = 1024;
  Bytes bytes;
  bytes.reserve(kTypicalSize);
  msgpack_packer packer;
  msgpack_packer_init(&packer, &bytes, append_to_bytes);
  pack(&packer, root);
  return bytes;
}

Document from_msgpack(ByteView bytes, std::string_view unwanted_key) {
  msgpack_unpacked unpacked;
  msgpack_unpacked_init(&unpacked);
  const std::unique_ptr<msgpack_unpacked, void (*)(msgpack_unpacked*)> guard(
      &unpacked, msgpack_unpacked_destroy);
  size_t offset = 0;
  const msgpack_unpack_return status = msgpack_unpack_next(
      &unpacked, reinterpret_cast<const char*>(bytes.data()), bytes.size(), &offset);
  if (status != MSGPACK_UNPACK_SUCCESS) {
    fail("the MessagePack metadata is {} at offset {:#x} of its note",
         status == MSGPACK_UNPACK_CONTINUE ? "cut short" : "corrupt or nested too deeply", offset);
  }
  Document document;
  document.root = convert(unpacked.data, unwanted_key);
  return document;
}

}  // namespace wavesmith::metadata
