#include <unicode/uchar.h>

#include "llm/bpe/generator/generator.hpp"
#include "llm/bpe/tables.hpp"

namespace sluice::llm::bpe {
namespace {

/// tiktoken 0.12 splits by this version of Unicode, whichever one ICU has.
constexpr int kUnicodeVersion = 16;

struct ClassRange {
  char32_t first;
  char32_t last;
  CharClass kind;
};

/// U+0295, which Unicode 17 made caseless, and what has been added since 15.0, which is ICU 72's.
constexpr auto kUnicode16Ranges = std::to_array<ClassRange>({
    {0x295, 0x295, kLower},        {0x897, 0x897, kMark},         {0x1C89, 0x1C89, kUpper},
    {0x1C8A, 0x1C8A, kLower},      {0xA7CB, 0xA7CC, kUpper},      {0xA7CD, 0xA7CD, kLower},
    {0xA7DA, 0xA7DA, kUpper},      {0xA7DB, 0xA7DB, kLower},      {0xA7DC, 0xA7DC, kUpper},
    {0x105C0, 0x105F3, kCaseless}, {0x10D40, 0x10D49, kNumber},   {0x10D4A, 0x10D4F, kCaseless},
    {0x10D50, 0x10D65, kUpper},    {0x10D69, 0x10D6D, kMark},     {0x10D6F, 0x10D6F, kCaseless},
    {0x10D70, 0x10D85, kLower},    {0x10EC2, 0x10EC4, kCaseless}, {0x10EFC, 0x10EFC, kMark},
    {0x11380, 0x11389, kCaseless}, {0x1138B, 0x1138B, kCaseless}, {0x1138E, 0x1138E, kCaseless},
    {0x11390, 0x113B5, kCaseless}, {0x113B7, 0x113B7, kCaseless}, {0x113B8, 0x113C0, kMark},
    {0x113C2, 0x113C2, kMark},     {0x113C5, 0x113C5, kMark},     {0x113C7, 0x113CA, kMark},
    {0x113CC, 0x113D0, kMark},     {0x113D1, 0x113D1, kCaseless}, {0x113D2, 0x113D2, kMark},
    {0x113D3, 0x113D3, kCaseless}, {0x113E1, 0x113E2, kMark},     {0x116D0, 0x116E3, kNumber},
    {0x11BC0, 0x11BE0, kCaseless}, {0x11BF0, 0x11BF9, kNumber},   {0x11F5A, 0x11F5A, kMark},
    {0x13460, 0x143FA, kCaseless}, {0x16100, 0x1611D, kCaseless}, {0x1611E, 0x1612F, kMark},
    {0x16130, 0x16139, kNumber},   {0x16D40, 0x16D6C, kCaseless}, {0x16D70, 0x16D79, kNumber},
    {0x18CFF, 0x18CFF, kCaseless}, {0x1CCF0, 0x1CCF9, kNumber},   {0x1E5D0, 0x1E5ED, kCaseless},
    {0x1E5EE, 0x1E5EF, kMark},     {0x1E5F0, 0x1E5F0, kCaseless}, {0x1E5F1, 0x1E5FA, kNumber},
    {0x2EBF0, 0x2EE5D, kCaseless},
});

CharClass classOf(UChar32 point) {
  UVersionInfo age;
  u_charAge(point, age);
  if (age[0] > kUnicodeVersion) return kSymbol;
  if (point == '\r' || point == '\n') return kNewline;
  if (u_isUWhiteSpace(point)) return kBlank;
  const std::uint32_t category = U_GET_GC_MASK(point);
  if (category & (U_GC_LU_MASK | U_GC_LT_MASK)) return kUpper;
  if (category & U_GC_LL_MASK) return kLower;
  if (category & U_GC_L_MASK) return kCaseless;
  if (category & U_GC_M_MASK) return kMark;
  return category & U_GC_N_MASK ? kNumber : kSymbol;
}

}  // namespace

std::string characterClassTable() {
  std::string table(kCodePoints, 0);
  for (char32_t point = 0; point < kCodePoints; ++point) {
    table[point] = static_cast<char>(classOf(static_cast<UChar32>(point)));
  }
  for (const auto& [first, last, kind] : kUnicode16Ranges) {
    for (char32_t point = first; point <= last; ++point) table[point] = static_cast<char>(kind);
  }
  return table;
}

}  // namespace sluice::llm::bpe
