// Metadata blocks. An HSA block becomes a note at once, unless it names a symbol that is defined
// later or lowering is to complete it. PAL's directives add up to one note, which is written last.
#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "assemble/amdgpu/common.h"
#include "assemble/amdgpu/declaration_places.h"
#include "assemble/amdgpu/directives.h"
#include "assemble/amdgpu/metadata_values.h"
#include "assemble/lowering.h"
#include "metadata/hsa.h"
#include "metadata/pal.h"
#include "metadata/yaml.h"
#include "support/bits.h"

namespace wavesmith::assemble {
namespace {

constexpr std::string_view kHsaCloser = ".end_amdgpu_metadata";

/// An HSA block that has been turned into its note without being read line by line.
struct PackedBlock {
  ByteBuffer note;
  Cursor after_closer;
};

/// Nothing unless the rest of the block lies in one piece, in the layout that compilers print. Its
/// lines then start with a key or a dash, so only the last two could be calls of macros.
std::optional<PackedBlock> pack_where_it_lies(const Preprocessor& input) {
  constexpr std::string_view kDots = "...";
  const std::string_view rest = input.following_lines();
  const auto* closer = static_cast<const char*>(
      memmem(rest.data(), rest.size(), kHsaCloser.data(), kHsaCloser.size()));
  if (closer == nullptr) return std::nullopt;
  const std::string_view yaml(rest.data(), closer);
  std::optional<ByteBuffer> note = metadata::pack_hsa_metadata(yaml);
  Cursor after(closer);
  if (!note || !after.accept_word(kHsaCloser) || !after.at_end() ||
      input.acts_on({closer, kHsaCloser.size()}) ||
      input.acts_on(yaml.substr(yaml.rfind(kDots), kDots.size()))) {
    return std::nullopt;
  }
  return PackedBlock{std::move(*note), after};
}

/// The lines of a block, which may come from many macros, joined into one text.
class YamlBlock {
 public:
  YamlBlock(Assembler& assembler, Cursor& cursor, std::string_view closer)
      : reporter_(assembler.reporter()) {
    cursor.expect_end();
    Block block(assembler, closer);
    opening_ = block.opening();
    Budget& budget = assembler.sources().budget();
    while (const std::optional<BlockLine> line = block.next()) {
      // One line may hold any number of values.
      if (budget.is_expanding())
        budget.charge(cost::kRecord * std::ranges::count(line->text(), ','));
      add(*line);
    }
    budget.charge(cost::kSection);
  }

  const char* opening() const { return opening_; }

  /// Calls `reader` with the text. An error from there is reported at its place in the source, and
  /// the result is then false.
  template <typename Reader>
  bool attempt(Reader reader) const {
    try {
      reader(text_);
      return true;
    } catch (const FatalError&) {
      throw;
    } catch (const SourceError& error) {
      reporter_.error(locate(error.where()), error.what());
      return false;
    }
  }

  /// For use within `attempt`.
  metadata::Evaluator evaluator(MetadataValues& values) const {
    return [this, &values](metadata::Node& scalar, metadata::Kind kind) {
      values.evaluate(scalar, kind, locate(scalar.where));
    };
  }

  /// For a document that was read from the text.
  void record_places(Assembler& assembler, const metadata::Node& root) const {
    if (DeclarationPlaces* places = DeclarationPlaces::of(assembler)) {
      places->add_metadata(root, [this](const char* where) { return locate(where); });
    }
  }

 private:
  struct LineOrigin {
    size_t offset;
    const char* source;
  };

  void add(const BlockLine& line) {
    // The cursor is past any block comment that opens the line, which counts as indentation.
    const char* const first = line.cursor.position();
    const std::string_view lead(line.start, first);
    const std::string_view rest = BlockLine{first, line.cursor}.text();
    if (lead.find('/') == lead.npos) {
      lines_.push_back({text_.size(), line.start});
      text_.append(lead);
    } else {
      text_.append(lead.size() - (lead.rfind('\n') + 1), ' ');
      lines_.push_back({text_.size(), first});
    }
    text_.append(rest).push_back('\n');
    line.cursor.seek(rest.end());
  }

  const char* locate(const char* where) const {
    if (where == nullptr || lines_.empty()) return opening_;
    const size_t offset = std::min<size_t>(where - text_.data(), text_.size() - 1);
    const auto after = std::ranges::upper_bound(lines_, offset, {}, &LineOrigin::offset);
    if (after == lines_.begin()) return opening_;
    return after[-1].source + (offset - after[-1].offset);
  }

  Reporter& reporter_;
  const char* opening_;
  std::string text_;
  std::vector<LineOrigin> lines_;
};

struct HsaBlock {
  std::unique_ptr<YamlBlock> yaml;  ///< The document's places point into it.
  bool is_v2;
  metadata::Document document;
  std::optional<size_t> listing_gap;
};

class MetadataDirectives : public Extension {
 public:
  explicit MetadataDirectives(Assembler& as) : as_(as), values_(as) {
    const auto add = [&](std::string_view name, void (MetadataDirectives::*read)(Cursor&)) {
      as.add_directive(name, [this, read](Cursor& c) { (this->*read)(c); }, Echo::ByHandler);
    };
    add(".amdgpu_metadata", &MetadataDirectives::read_hsa);
    add(".amd_amdgpu_hsa_metadata", &MetadataDirectives::read_hsa_v2);
    add(".amdgpu_pal_metadata", &MetadataDirectives::read_pal);
    add(".amd_amdgpu_pal_metadata", &MetadataDirectives::read_pal_pairs);
  }

  /// Lowering reads what the metadata states, and so cannot wait for layout.
  void end_of_source() override {
    Lowering* lowering = as_.lowering();
    if (lowering == nullptr) return;
    settle_late_values();
    for (const HsaBlock& block : waiting_) {
      if (!block.is_v2) lowering->state_hsa_metadata(block.document);
    }
    lowering->state_pal_metadata(pal_);
  }

  void after_layout() override {
    Lowering* lowering = as_.lowering();
    lowering != nullptr ? lowering->complete_pal_metadata(pal_) : settle_late_values();
    for (HsaBlock& block : waiting_) {
      const auto write = [&] { write_hsa_block(block); };
      block.listing_gap ? as_.listing()->fill_gap(*block.listing_gap, write) : write();
    }
    if (pal_.empty()) return;
    emit_note(as_, pal_.is_legacy() ? object::kPalRegistersNote : object::kMetadataNote,
              pal_.write_note());
    if (Listing* listing = as_.listing()) listing->line(pal_.write_directive());
  }

 private:
  void read_hsa(Cursor& cursor) {
    cursor.expect_end();
    if (!needs_tree() && !has_packed_in_vain_) {
      if (const std::optional<PackedBlock> packed = pack_where_it_lies(as_.input())) {
        cursor = packed->after_closer;
        require(as_, Needs::HsaFromV3, as_.statement());
        as_.has_plain_description = true;
        return emit_note(as_, object::kMetadataNote, packed->note.view());
      }
      has_packed_in_vain_ = true;
    }
    read_hsa_block({std::make_unique<YamlBlock>(as_, cursor, kHsaCloser), false});
  }

  /// True if the next block may be changed, printed or pointed at, or counts against the budget.
  bool needs_tree() const {
    return as_.lowering() != nullptr || values_.has_late_values() || as_.listing() != nullptr ||
           DeclarationPlaces::of(as_) != nullptr || as_.sources().budget().is_expanding();
  }

  void read_hsa_v2(Cursor& cursor) {
    read_hsa_block(
        {std::make_unique<YamlBlock>(as_, cursor, ".end_amd_amdgpu_hsa_metadata"), true});
  }

  void read_hsa_block(HsaBlock block) {
    require(as_, block.is_v2 ? Needs::HsaV2 : Needs::HsaFromV3, block.yaml->opening());
    const bool is_read = block.yaml->attempt([&](std::string_view yaml) {
      const metadata::Evaluator evaluate = block.yaml->evaluator(values_);
      block.document = block.is_v2 ? metadata::read_unchecked_hsa_v2_metadata(yaml, evaluate)
                                   : metadata::read_unchecked_hsa_metadata(yaml, evaluate);
    });
    if (!is_read) return;
    const bool awaits_lowering = as_.lowering() != nullptr && !block.is_v2;
    as_.has_plain_description |= as_.lowering() == nullptr;
    if (!values_.has_late_values() && !awaits_lowering) return write_hsa_block(block);
    note_section(as_);  // It takes its place among the sections now.
    if (awaits_lowering && as_.listing() != nullptr) block.listing_gap = as_.listing()->open_gap();
    waiting_.push_back(std::move(block));
  }

  void write_hsa_block(HsaBlock& block) {
    metadata::Node& root = block.document.root;
    const bool is_valid = block.yaml->attempt([&](std::string_view /*yaml*/) {
      if (block.is_v2) return metadata::check_hsa_v2_metadata(root);
      if (Lowering* lowering = as_.lowering()) lowering->complete_hsa_metadata(block.document);
      metadata::check_hsa_metadata(root);
    });
    if (!is_valid) return;
    block.yaml->record_places(as_, root);
    if (!block.is_v2) return emit_hsa_metadata(as_, root);
    const std::string text = metadata::write_hsa_v2_metadata(root);
    emit_note(as_, object::kYamlMetadataNote, as_bytes(text));
    if (Listing* listing = as_.listing()) {
      listing->line(
          strformat("\t.amd_amdgpu_hsa_metadata\n{}\t.end_amd_amdgpu_hsa_metadata", text));
    }
  }

  void settle_late_values() {
    for (HsaBlock& block : waiting_) values_.settle(block.document.root);
    values_.settle(pal_.stated());
  }

  void read_pal(Cursor& cursor) {
    const YamlBlock block(as_, cursor, ".end_amdgpu_pal_metadata");
    block.attempt([&](std::string_view yaml) { pal_.read_yaml(yaml, block.evaluator(values_)); });
    block.record_places(as_, pal_.stated());
  }

  uint32_t to_word(Value value, const char* where) {
    const int64_t number = as_.expressions().absolute(value, where);
    if (!fits(number, 32)) {
      as_.reporter().warn(where, strformat("only the low 32 bits of {:#x} are kept", number));
    }
    return static_cast<uint32_t>(number);
  }

  void read_pal_pairs(Cursor& cursor) {
    require(as_, Needs::Pal, as_.statement());
    pal_.set_legacy();
    do {
      const char* where = cursor.position();
      const uint32_t number = to_word(as_.parse_value(cursor), where);
      if (!cursor.accept(',')) fail_at(cursor.position(), "expected ',' and the register's value");
      where = as_.keep(cursor.position());
      const Value value = as_.parse_value(cursor);
      pal_.set_register(number, metadata::Deferred([=, this] { return to_word(value, where); }));
    } while (cursor.accept(','));
  }

  Assembler& as_;
  MetadataValues values_;
  std::vector<HsaBlock> waiting_;
  metadata::PalMetadata pal_;
  bool has_packed_in_vain_ = false;  ///< Each attempt may search the rest of the file.
};

}  // namespace

void emit_hsa_metadata(Assembler& assembler, const metadata::Node& root) {
  emit_note(assembler, object::kMetadataNote, metadata::to_msgpack(root));
  if (Listing* listing = assembler.listing()) {
    listing->line(
        strformat("\t.amdgpu_metadata\n{}\t.end_amdgpu_metadata", metadata::to_yaml(root)));
  }
}

void install_metadata_directives(Assembler& assembler) { assembler.install<MetadataDirectives>(); }

}  // namespace wavesmith::assemble
