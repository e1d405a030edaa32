#include "llm/stream_meter.hpp"

#include <algorithm>
#include <utility>

#include "base/utf8.hpp"
#include "llm/reply/event.hpp"

namespace sluice::llm {
namespace {

constexpr std::size_t kNoEventEnd = std::string_view::npos;

/// Just past the first blank line whose preceding line break is at or after `from`.
std::size_t eventEnd(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find('\n', from); at != kNoEventEnd; at = text.find('\n', at + 1)) {
    const std::string_view next = text.substr(at + 1);
    if (next.starts_with('\n')) return at + 2;
    if (next.starts_with("\r\n")) return at + 3;
  }
  return kNoEventEnd;
}

/// The event's `data` lines. If there are several, they are joined in `joined`.
std::string_view dataOfEvent(std::string_view event, std::string& joined) {
  constexpr std::string_view kField = "data:";
  std::string_view data;
  for (event = withoutByteOrderMark(event); event.size() > kField.size();) {
    std::string_view line = event.substr(0, event.find('\n'));
    event.remove_prefix(std::min(line.size() + 1, event.size()));
    if (!line.starts_with(kField)) continue;
    line.remove_prefix(kField.size());
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (data.empty()) {
      data = line;
    } else {
      if (joined.empty()) joined = data;
      data = joined.append("\n").append(line);
    }
  }
  return data;
}

bool isDoneMarker(std::string_view data) {
  return data.starts_with("[DONE]");
}

/// The chunk that `include_usage` adds. Some servers give it an empty choice, after the last one.
bool isUsageChunk(const StreamEvent& event, bool afterFinishReason) {
  if (!event.usage || event.isError) return false;
  return !event.hasChoices ||
         (afterFinishReason && event.outputTokens == 0 && !event.hasFinishReason);
}

}  // namespace

std::string_view StreamMeter::feed(std::string_view bytes, std::string& scratch) {
  if (state_ == State::Oversized) return {};
  std::size_t end = 0;
  if (partial_.empty()) {
    end = eventEnd(bytes, 0);
  } else {
    const std::size_t searched = partial_.size() - std::min<std::size_t>(partial_.size(), 2);
    end = eventEnd(partial_.append(bytes), searched);
    if (end == kNoEventEnd) return holdBack({}, {});
    std::exchange(partial_, {}).swap(scratch);
    bytes = scratch;
  }

  std::size_t start = 0;
  for (; end != kNoEventEnd; end = eventEnd(bytes, start)) {
    if (meterEvent(bytes.substr(start, end - start))) {
      start = end;
    } else {
      if (bytes.data() != scratch.data()) scratch = bytes;
      bytes = scratch.erase(start, end - start);
    }
  }
  return holdBack(bytes.substr(0, start), bytes.substr(start));
}

std::string_view StreamMeter::finish(std::string& scratch) {
  std::string last = std::exchange(partial_, {});
  std::string joined;
  const std::string_view data = dataOfEvent(last, joined);
  const bool isWhole = isDoneMarker(data) || JsonDocument(data).root();
  const bool passes = isWhole && meterData(data);
  // Some servers end a chat stream with no marker.
  if (state_ == State::Open && sawFinishReason_) state_ = State::Finished;
  if (!passes) return {};
  scratch = std::move(last);
  return scratch.append(scratch.ends_with('\n') ? "\n" : "\n\n");
}

std::optional<Usage> StreamMeter::usage() const {
  return reportIsCurrent_ && reported_.input > 0 ? std::optional(reported_) : std::nullopt;
}

Usage StreamMeter::seen() const {
  Usage seen = reported_;
  seen.output = std::max(seen.output, countedOutput_);
  return seen;
}

bool StreamMeter::meterEvent(std::string_view event) {
  std::string joined;
  return meterData(dataOfEvent(event, joined));
}

bool StreamMeter::meterData(std::string_view data) {
  if (isDoneMarker(data)) {
    if (state_ == State::Open) state_ = State::Finished;
    return true;
  }
  const JsonDocument document(data);
  if (!document.root()) return true;
  const StreamEvent event = readStreamEvent(endpoint_, tokenizer_, *document.root());
  countedOutput_ += event.outputTokens;
  if (event.outputTokens > 0) reportIsCurrent_ = false;
  if (event.usage) {
    reported_ = event.usage->over(reported_);
    if (event.usage->output && (event.outputTokens == 0 || event.hasFinishReason))
      reportIsCurrent_ = true;
  }
  if (event.hasFinishReason) sawFinishReason_ = true;
  if (state_ == State::Open && event.isLast) state_ = State::Finished;
  if (state_ == State::Open && event.isError) state_ = State::Failed;
  return !(hidesUsage_ && isUsageChunk(event, sawFinishReason_));
}

std::string_view StreamMeter::holdBack(std::string_view ready, std::string_view rest) {
  if (partial_.size() + rest.size() > kMaxEventBytes) {
    state_ = State::Oversized;
    std::string().swap(partial_);
  } else if (!rest.empty()) {
    partial_ = rest;
  }
  return ready;
}

}  // namespace sluice::llm
