#include "forms.h"

#include <algorithm>
#include <bit>

#include "array.h"

namespace wavesmith::isagen {
namespace {

std::string words_initializer(const InstructionBits& bits) {
  return "{" + braced(hex(bits.words[0]), hex(bits.words[1])) + "}";
}

std::string encoding_initializer(const Shape& shape) {
  return braced(words_initializer(shape.blank), words_initializer(shape.identity),
                words_initializer(shape.identity_mask), initializer(shape.opcode));
}

std::string shape_initializer(const Shape& shape, const Vocabulary& vocabulary, size_t encoding,
                              size_t first_operand) {
  return braced(hex(mask_of(shape.traits, vocabulary.traits)), first_operand, encoding,
                shape.positional, shape.operands.size(), shape.size,
                "Suffix::" + camel_case(shape.suffix.empty() ? "none" : shape.suffix), shape.reads,
                shape.writes, shape.passes);
}

bool is_usual(const Shape& shape) {
  return std::ranges::none_of(std::array{"uses_dpp", "uses_sdwa", "true16", "image_access"},
                              [&](const char* trait) { return shape.traits.contains(trait); });
}

}  // namespace

Forms::Forms(const Tables& tables) : tables_(tables) {
  for (size_t index = 0; index < tables.rows.size(); ++index) add_row(index);
  std::ranges::stable_sort(forms, {}, &Form::spelling);
}

Forms::Naming Forms::read_naming(const Row& row, Viewpoint& view) {
  Naming naming{.family = row.family, .name = row.record.keyword()};
  for (const std::string& word : row.record.words(1)) {
    const auto [key, value] = split_once(split(word, '@')[0], '=');
    if (key == "alias" || key == "rename" || key == "replace") {
      const auto [named, conditions] = split_once(word, '@');
      const auto [processors, encodings] = split_once(conditions, '@');
      if (!processors.empty() && !view.is_among(processors)) continue;
      if (key == "replace") naming.aliases.clear();
      if (key == "rename") naming.aliases.push_back(naming.name);
      if (key == "alias")
        naming.aliases.push_back(encodings.empty() ? value : join({value, encodings}, "@"));
      if (key != "alias") naming.name = value;
    } else if (value.empty() || !view.tables().processors.knows(split(key, ',')[0])) {
      naming.body.push_back(word);
    } else if (view.is_among(key)) {
      const Words parts = split(value, ':');
      naming.family = parts.size() > 1 ? parts[0] : row.family;
      naming.opcode.reset();
      if (value != "none") naming.opcode = row.record.number(parts.back(), 16);
    }
  }
  return naming;
}

void Forms::add_row(size_t index) {
  const Row& row = tables_.rows[index];
  std::vector<std::pair<size_t, Form>> ranked;
  for_each_viewpoint(tables_, row.record, tables_.processors.all(), [&](Viewpoint& view) {
    Naming naming = read_naming(row, view);
    if (!naming.opcode) return;
    naming.aliases.push_back(naming.name);
    for (const auto& [processors, shape, recipe, rank, types] :
         shapes_for(naming, row.record, view.alike())) {
      if (operand_types.size() == index) operand_types.push_back(types);
      const int64_t opcode = *naming.opcode + shapes[shape].opcode_base;
      if (!shapes[shape].opcode.holds(opcode)) row.record.fail("opcode {:#x} is too wide", opcode);
      for (const std::string& alias : naming.aliases) {
        if (const auto spelling = view.admit(alias, recipe->tags)) {
          ranked.push_back({rank, {processors, shape, index, opcode, naming.name, *spelling}});
        }
      }
    }
  });
  if (ranked.empty()) row.record.fail("no processor has this instruction");

  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  for (auto entry = ranked.begin(); entry != ranked.end(); ++entry) {
    Form& form = entry->second;
    const auto twin = std::find_if(entry + 1, ranked.end(), [&](const auto& other) {
      return other.first == entry->first && other.second.shape == form.shape &&
             other.second.opcode == form.opcode && other.second.name == form.name &&
             other.second.spelling == form.spelling;
    });
    if (twin == ranked.end()) {
      forms.push_back(form);
    } else {
      twin->second.processors |= form.processors;
    }
  }
}

const std::vector<Forms::ShapeOn>& Forms::shapes_for(const Naming& naming, const Record& record,
                                                     ProcessorSet among) {
  constexpr size_t kMaxVariants = 64;
  const auto [entry, added] = shapes_by_body_.try_emplace({naming.family, naming.body, among});
  if (!added) return entry->second;
  const auto family = tables_.families.find(naming.family);
  if (family == tables_.families.end()) record.fail("unknown family '{}'", naming.family);
  for (size_t recipe = 0; recipe < family->second.size(); ++recipe) {
    for_each_viewpoint(tables_, record, among, [&](Viewpoint& view) {
      size_t rank = 1 + recipe * kMaxVariants;
      for (const auto& [shape, types] : variants_of(family->second[recipe], naming.body, view)) {
        const bool is_preferred = shapes[shape].traits.contains("preferred");
        entry->second.push_back(
            {view.alike(), shape, &family->second[recipe], is_preferred ? 0 : rank, types});
        ++rank;
      }
    });
  }
  return entry->second;
}

/// A description that names variants is read again with every combination of them as tags.
std::vector<std::pair<size_t, OperandTypes>> Forms::variants_of(const EncodingRecipe& recipe,
                                                                const Words& body,
                                                                Viewpoint& view) {
  std::vector<std::pair<size_t, OperandTypes>> found;
  const auto describe = [&](const std::set<std::string>& tags) {
    Description description(view, tags);
    description.apply(recipe.words);
    description.apply(body);
    return description;
  };
  Description plain = describe(recipe.tags);
  Words variants(plain.lists["variant"].begin(), plain.lists["variant"].end());
  if (has_halves(plain, view)) variants.emplace_back("true16");
  for (size_t chosen = 0; chosen < size_t{1} << variants.size(); ++chosen) {
    std::set<std::string> tags = recipe.tags;
    for (size_t i = 0; i < variants.size(); ++i) {
      if ((chosen >> i & 1) != 0) tags.insert(variants[i]);
    }
    const Description& description = chosen == 0 ? plain : describe(tags);
    const auto shape = make_shape(description, view, tags.contains("true16"));
    if (shape) found.emplace_back(intern(*shape), types_of(description));
  }
  return found;
}

size_t Forms::intern(const Shape& shape) {
  const std::string key = encoding_initializer(shape) + join(shape.operands, "") +
                          shape_initializer(shape, tables_.vocabulary, shape.opcode_base, 0);
  const auto [entry, added] = shape_indices_.try_emplace(key, shapes.size());
  if (added) shapes.push_back(shape);
  return entry->second;
}

std::string Forms::opcode_enum() const {
  Words names;
  for (const Row& row : tables_.rows) {
    if (contains(names, row.record.keyword())) row.record.fail("this row's name stands twice");
    names.push_back(row.record.keyword());
  }
  return enum_definition("Opcode", "uint16_t", names);
}

std::string Forms::arrays() const {
  Words spellings;
  Array mnemonics("Mnemonic", "kMnemonics");
  for (auto first = forms.begin(); first != forms.end();) {
    const auto last = std::ranges::upper_bound(forms, first->spelling, {}, &Form::spelling);
    spellings.push_back(first->spelling);
    mnemonics.add(braced(quote(first->spelling), first - forms.begin(), last - first));
    first = last;
  }
  Array operands("Operand", "kOperands");
  Array encodings("Encoding", "kEncodings");
  Array shape_rows("Shape", "kShapes");
  Array form_rows("Form", "kForms");
  const auto row_of = [&](const Shape& shape) {
    const size_t encoding = encodings.intern({encoding_initializer(shape)});
    return shape_rows.intern(
        {shape_initializer(shape, tables_.vocabulary, encoding, operands.intern(shape.operands))});
  };
  // The shapes that a run of the program needs lie together, so that it maps few pages of them.
  std::vector<Form> by_locality = forms;
  std::ranges::stable_sort(by_locality, {}, [&](const Form& form) {
    return std::pair(!is_usual(shapes[form.shape]), std::countr_zero(form.processors));
  });
  for (const Form& form : by_locality) row_of(shapes[form.shape]);
  for (const Form& form : forms) {
    const size_t shape_row = row_of(shapes[form.shape]);
    const auto name = std::ranges::lower_bound(spellings, form.name) - spellings.begin();
    form_rows.add(braced(hex(form.processors), shape_row, name, form.opcode,
                         strformat("Opcode{{{}}}", form.row)));
  }
  return operands.definition() + encodings.definition() + shape_rows.definition() +
         form_rows.definition() + mnemonics.definition() + name_table("kMnemonicSlots", spellings) +
         row_mnemonics(spellings);
}

std::string Forms::row_mnemonics(const Words& spellings) const {
  std::vector<std::set<ptrdiff_t>> by_row(tables_.rows.size());
  for (const Form& form : forms) {
    by_row[form.row].insert(std::ranges::lower_bound(spellings, form.spelling) - spellings.begin());
  }
  Array starts("uint16_t", "kRowMnemonicStarts");
  Array names("uint16_t", "kRowMnemonics");
  for (const std::set<ptrdiff_t>& row : by_row) {
    starts.add(std::to_string(names.size()));
    for (const ptrdiff_t name : row) names.add(std::to_string(name));
  }
  starts.add(std::to_string(names.size()));
  return starts.definition() + names.definition();
}

}  // namespace wavesmith::isagen
