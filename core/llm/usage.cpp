#include "llm/usage.hpp"

#include "llm/reply/usage_report.hpp"

namespace sluice::llm {
namespace {

std::optional<Usage> usageInObject(Endpoint endpoint, std::string_view text) {
  const JsonDocument document(text);
  const auto object = document.root() ? as<JsonObject>((*document.root())["usage"]) : std::nullopt;
  if (!object) return std::nullopt;
  const UsageReport report = readUsageReport(endpoint, *object);
  const Usage usage = report.over({});
  if (!report.input || !report.output || usage.total() == 0) return std::nullopt;
  return usage;
}

/// Parses only from `usage` on. That is valid JSON after a brace only if the key is the reply's own
/// and not some inner object's.
std::optional<Usage> usageAtEnd(Endpoint endpoint, std::string_view body) {
  constexpr std::size_t kEndBytes = std::size_t{16} << 10;
  const std::string_view end = body.substr(body.size() - std::min(body.size(), kEndBytes));
  const std::size_t key = end.rfind(R"("usage")");
  if (key == std::string_view::npos || key == 0 || end[key - 1] == '\\') return std::nullopt;
  return usageInObject(endpoint, std::string("{").append(end.substr(key)));
}

}  // namespace

std::optional<Usage> replyUsage(Endpoint endpoint, std::string_view body) {
  if (endpoint == Endpoint::Passed) return std::nullopt;
  // Servers put usage last, or nearly, after what may be megabytes of text or vectors.
  if (const std::optional<Usage> usage = usageAtEnd(endpoint, body)) return usage;
  return usageInObject(endpoint, body);
}

}  // namespace sluice::llm
