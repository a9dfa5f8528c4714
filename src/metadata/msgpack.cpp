// Documents to and from MessagePack.
#include <msgpack.h>

#include <cfloat>
#include <cmath>

#include "metadata/document.h"
#include "support/error.h"

namespace wavesmith::metadata {
namespace {

msgpack_packer packer_for(ByteBuffer& out) {
  const auto write = [](void* buffer, const char* data, size_t size) {
    static_cast<ByteBuffer*>(buffer)->append(as_bytes({data, size}));
    return 0;
  };
  return {&out, write};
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

/// Fills a node that is nil, where it lies.
void convert(const msgpack_object& object, std::string_view unwanted_key, Node& node) {
  const msgpack_object_union& via = object.via;
  const auto set = [&](Kind kind, uint64_t bits, std::string_view text = {}) {
    node.kind = kind;
    node.bits = bits;
    node.text = text;
  };
  switch (object.type) {
    case MSGPACK_OBJECT_NIL: return;
    case MSGPACK_OBJECT_BOOLEAN: return set(Kind::Boolean, via.boolean ? 1 : 0);
    case MSGPACK_OBJECT_POSITIVE_INTEGER: return set(Kind::Unsigned, via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return set(Kind::Negative, via.u64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return set(Kind::Float, std::bit_cast<uint64_t>(via.f64));
    case MSGPACK_OBJECT_STR: return set(Kind::String, 0, {via.str.ptr, via.str.size});
    case MSGPACK_OBJECT_BIN: return set(Kind::Binary, 0, {via.bin.ptr, via.bin.size});
    case MSGPACK_OBJECT_ARRAY:
      node.kind = Kind::Array;
      node.items.resize(via.array.size);
      for (size_t i = 0; i < via.array.size; ++i) {
        convert(via.array.ptr[i], unwanted_key, node.items[i]);
      }
      return;
    case MSGPACK_OBJECT_MAP:
      node.kind = Kind::Map;
      node.entries.reserve(via.map.size);
      for (const auto& entry : std::span(via.map.ptr, via.map.size)) {
        auto& [key, value] = node.entries.emplace_back();
        convert(entry.key, {}, key);
        if (!key.is_scalar()) fail("the metadata has a key that is a collection");
        const bool is_unwanted = !unwanted_key.empty() && key.text == unwanted_key;
        is_unwanted ? node.entries.pop_back() : convert(entry.val, unwanted_key, value);
      }
      node.sort_entries();
      return;
    default: fail("the metadata has a value of a MessagePack extension type");
  }
}

}  // namespace

void append_msgpack(ByteBuffer& out, const Node& node) {
  msgpack_packer packer = packer_for(out);
  pack(&packer, node);
}

void append_msgpack_header(ByteBuffer& out, Kind kind, size_t count) {
  msgpack_packer packer = packer_for(out);
  (kind == Kind::Map ? msgpack_pack_map : msgpack_pack_array)(&packer, count);
}

Bytes to_msgpack(const Node& root) {
  ByteBuffer out;
  append_msgpack(out, root);
  return {out.data(), out.data() + out.size()};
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
  convert(unpacked.data, unwanted_key, document.root);
  return document;
}

}  // namespace wavesmith::metadata
