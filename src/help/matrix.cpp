#include "help/matrix.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "execute/matrix/product.h"
#include "help/meaning.h"
#include "support/error.h"

namespace wavesmith::help {
namespace {

using execute::MatrixLayout;
using execute::MatrixProduct;
using execute::Packing;

constexpr unsigned kRegisterBits = 32;

/// The position of execute/matrix/layout.h, given the place of the block's row, and a column. B has
/// no rows of its own there, so it gets its block's first, and both of its indices.
using Locate = std::function<unsigned(const MatrixLayout::RowPlace* block, unsigned, unsigned)>;

MatrixHelp filled(MatrixHelp matrix, const MatrixProduct& product, const Packing& packing,
                  const Locate& locate) {
  // An xf32 fills its register, though only the top bits are read.
  const unsigned first_bit = packing.element == Element::Xf32 ? 0 : packing.first_bit;
  if (matrix.type.empty()) matrix.type = type_name({packing.element});
  matrix.bits = std::min(bits_of(packing.element), packing.slot_bits);
  matrix.blocks = product.shape.size.blocks;
  for (unsigned block = 0; block < matrix.blocks; ++block) {
    const MatrixLayout::RowPlace* rows = &product.layout.rows[size_t{block} * product.shape.size.m];
    for (unsigned row = 0; row < matrix.rows; ++row) {
      for (unsigned column = 0; column < matrix.columns; ++column) {
        const unsigned position = locate(rows, row, column);
        const unsigned lane = position % packing.lanes;
        matrix.elements.push_back({block, row, column,
                                   matrix.copies > 1 ? lane % MatrixHelp::kCopyLanes : lane,
                                   first_bit + position / packing.lanes * packing.slot_bits});
      }
    }
  }
  return matrix;
}

std::vector<MatrixHelp> matrices_of(const MatrixProduct& product) {
  const auto& [m, n, k, blocks] = product.shape.size;
  const bool is_sparse = product.shape.is_sparse;
  const std::vector<MatrixLayout::TermPlace>& terms = product.layout.terms;
  const unsigned lanes = product.layout.lanes;
  const unsigned copies =
      product.shape.family == execute::MatrixFamily::Gfx11Wmma ? lanes / MatrixHelp::kCopyLanes : 1;
  MatrixHelp a{.name = "A", .operand = "src0", .rows = m, .column_letter = 'k', .copies = copies};
  a.columns = terms.size();
  const MatrixHelp b{
      .name = "B", .operand = "src1", .rows = k, .columns = n, .row_letter = 'k', .copies = copies};
  const Locate in_a = [&](auto* rows, unsigned i, unsigned term) {
    return rows[i].a + terms[term].a;
  };
  const Locate in_index = [&](auto* rows, unsigned i, unsigned term) {
    return rows[i].a + terms[term].index;
  };
  const Locate in_b = [&](auto* rows, unsigned term, unsigned j) {
    const unsigned position =
        rows->b + j + (is_sparse ? terms[term / 2].b + term % 4 * lanes : terms[term].b);
    return position / lanes * lanes + execute::lane_for_b(position % lanes, product.b_lane_pattern);
  };
  const Locate in_sum = [](auto* rows, unsigned i, unsigned j) { return rows[i].sum + j; };

  std::vector<MatrixHelp> matrices;
  matrices.push_back(filled(a, product, product.a, in_a));
  matrices.push_back(filled(b, product, product.b, in_b));
  if (is_sparse) {
    a.name = "index";
    a.operand = "src2";
    a.type = "u2";
    matrices.push_back(filled(a, product, product.index, in_index));
  } else {
    matrices.push_back(filled({.name = "C", .operand = "src2", .rows = m, .columns = n}, product,
                              product.c, in_sum));
  }
  matrices.push_back(filled({.name = "D", .operand = "vdst", .rows = m, .columns = n}, product,
                            product.d, in_sum));
  return matrices;
}

using Measure = int (*)(const ElementPlace&);

/// Each bit of an index adds a fixed amount to a lane or to a bit's number. Adjacent bits whose
/// amounts double make one term, such as "4*(i/8%2)".
void add_terms(const MatrixHelp& matrix, Measure measure, char letter, unsigned count,
               size_t stride, std::vector<std::string>& terms) {
  const auto amount = [&](unsigned index) {
    return measure(matrix.elements[index * stride]) - measure(matrix.elements[0]);
  };
  for (unsigned low = 1, high = 2; low < count; low = high, high *= 2) {
    while (high < count && amount(high) == 2 * amount(high / 2)) high *= 2;
    if (amount(low) == 0) continue;
    std::string term(1, letter);
    if (low > 1) term += strformat("/{}", low);
    if (high < count) term += strformat("%{}", high / low);
    if (amount(low) != 1) {
      term = term.size() > 1 ? strformat("{}*({})", amount(low), term)
                             : strformat("{}*{}", amount(low), term);
    }
    terms.push_back(term);
  }
}

std::string formula(const MatrixHelp& matrix, Measure measure) {
  std::vector<std::string> terms;
  if (const int first = measure(matrix.elements[0])) terms.push_back(std::to_string(first));
  add_terms(matrix, measure, matrix.row_letter, matrix.rows, matrix.columns, terms);
  add_terms(matrix, measure, matrix.column_letter, matrix.columns, 1, terms);
  add_terms(matrix, measure, 'b', matrix.blocks, size_t{matrix.rows} * matrix.columns, terms);
  return terms.empty() ? "0" : join(terms, " + ");
}

std::string element_name(const MatrixHelp& matrix) {
  return strformat("{}{}[{}][{}]", matrix.name, matrix.blocks > 1 ? "[b]" : "", matrix.row_letter,
                   matrix.column_letter);
}

Page::Row formula_row(const MatrixHelp& matrix) {
  Page::Row row{element_name(matrix), std::string(matrix.operand),
                strformat("{}x{} {}", matrix.rows, matrix.columns, matrix.type),
                formula(matrix, [](const ElementPlace& at) { return static_cast<int>(at.lane); })};
  if (!std::has_single_bit(matrix.bits)) {  // Such elements run on from one register to the next.
    row.emplace_back("0");
    row.push_back(formula(matrix, [](const ElementPlace& at) { return static_cast<int>(at.bit); }));
    return row;
  }
  row.push_back(formula(
      matrix, [](const ElementPlace& at) { return static_cast<int>(at.bit / kRegisterBits); }));
  row.push_back(formula(
      matrix, [](const ElementPlace& at) { return static_cast<int>(at.bit % kRegisterBits); }));
  return row;
}

std::vector<Page::Row> lane_table(const MatrixHelp& matrix) {
  std::map<unsigned, size_t> columns;  // By bit.
  unsigned lanes = 0;
  for (const ElementPlace& place : matrix.elements) {
    columns[place.bit];
    lanes = std::max(lanes, place.lane + 1);
  }
  std::vector<Page::Row> rows(lanes + 1, Page::Row(columns.size() + 1));
  rows[0][0] = "lane";
  for (size_t next = 1; auto& [bit, column] : columns) {
    column = next++;
    rows[0][column] = strformat("v{}", bit / kRegisterBits);
    if (matrix.bits < kRegisterBits) rows[0][column] += strformat(".{}", bit % kRegisterBits);
  }
  for (unsigned lane = 0; lane < lanes; ++lane) rows[lane + 1][0] = std::to_string(lane);
  for (const ElementPlace& place : matrix.elements) {
    rows[place.lane + 1][columns[place.bit]] = strformat(
        "{}{},{}", matrix.blocks > 1 ? strformat("{},", place.block) : "", place.row, place.column);
  }
  return rows;
}

}  // namespace

std::vector<MatrixHelp> matrices_of(const Target& target, const Instruction& instruction) {
  if (operation_of(instruction.form->opcode).action != Action::Matrix) return {};
  try {
    return matrices_of(MatrixProduct(instruction, target, execute::HostCode::Portable));
  } catch (const Error&) {
    return {};
  }
}

Page layout_formulas(std::span<const MatrixHelp> matrices) {
  Page page;
  std::vector<Page::Row> rows{{"element", "operand", "size", "lane", "register", "lowest bit"}};
  std::ranges::transform(matrices, std::back_inserter(rows), formula_row);
  page.table(std::move(rows));
  std::string notes = "Registers count from the operand's first, and division rounds down.";
  if (matrices[0].blocks > 1) notes += " b is the block.";
  if (matrices[0].copies > 1) {
    notes += strformat(" Each group of {} lanes needs the same copy of A and of B.",
                       MatrixHelp::kCopyLanes);
  }
  if (matrices[0].columns != matrices[1].rows) {
    notes += " A is shown as it is stored: A[i][k] multiplies row 4*(k/2) + index[i][k] of B.";
  }
  page.paragraph(notes);
  return page;
}

Page layout_tables(std::span<const MatrixHelp> matrices) {
  Page page;
  for (const MatrixHelp& matrix : matrices) {
    page.heading(strformat("{} in each lane and register of {}{}", element_name(matrix),
                           matrix.operand,
                           matrix.bits < kRegisterBits ? " (v1.16 is v1 from bit 16)" : ""));
    page.table(lane_table(matrix));
  }
  return page;
}

}  // namespace wavesmith::help
