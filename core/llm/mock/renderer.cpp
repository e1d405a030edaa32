#include "llm/mock/renderer.hpp"

namespace sluice::llm {

std::string_view mockWord(std::int64_t position) {
  static constexpr auto kWords = std::to_array<std::string_view>(
      {" This",   " is",  " the",   " mock", " server", " speaking", ".", " It",
       " writes", " one", " token", " at",   " a",      " time",     ",", " as",
       " fast",   " as",  " its",   " load", " allows", "."});
  const std::string_view word = kWords[static_cast<std::size_t>(position) % kWords.size()];
  return position == 0 ? word.substr(1) : word;
}

std::string mockText(std::int64_t tokens) {
  std::string text;
  for (std::int64_t position = 0; position < tokens; ++position) text += mockWord(position);
  return text;
}

void appendTypedEvent(std::string& out, std::string_view type, std::string_view rest) {
  fmt::format_to(std::back_inserter(out), "event: {0}\ndata: {{\"type\":\"{0}\"{1}}}\n\n", type,
                 rest);
}

}  // namespace sluice::llm
