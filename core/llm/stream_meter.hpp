#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/traffic.hpp"

namespace sluice::llm {

/// The last event of a Responses stream repeats the whole reply, generated images included.
inline constexpr std::size_t kMaxEventBytes = std::size_t{32} << 20;

/// Reads a reply of server-sent events, in any dialect, as it passes through. The stream may be cut
/// at any byte. Only whole events are passed on, so an error event can always follow.
class StreamMeter {
public:
  enum class State : std::uint8_t {
    Open,
    Finished,   ///< the dialect's last event came
    Failed,     ///< the server sent an error event, which was passed on
    Oversized,  ///< an event outgrew `kMaxEventBytes`; nothing more is passed on
  };

  /// `tokenizer` and `hidesUsage` are the metered request's.
  StreamMeter(Endpoint endpoint, TokenizerKind tokenizer, bool hidesUsage)
      : endpoint_(endpoint), tokenizer_(tokenizer), hidesUsage_(hidesUsage) {}

  /// Takes the next bytes of the body and gives those to send on, which may be none. The result
  /// points into `bytes` or, if events had to be joined or left out, into `scratch`, which streams
  /// may share.
  std::string_view feed(std::string_view bytes, std::string& scratch);

  /// Call when the body has ended. Gives a last event that lacks only its blank line. A stream that
  /// is still `Open` afterwards was cut short.
  std::string_view finish(std::string& scratch);

  State state() const { return state_; }

  /// The server's own report, if it has come and covers all of the output.
  std::optional<Usage> usage() const;

  /// The input if the server has told it, else zero, and the output so far: text, reasoning and
  /// tool calls. The output is above zero from the first token on.
  Usage seen() const;

private:
  /// Whether the event is passed on.
  bool meterEvent(std::string_view event);
  bool meterData(std::string_view data);
  std::string_view holdBack(std::string_view ready, std::string_view rest);

  std::string partial_;  ///< the start of an event whose end has not come
  Usage reported_;
  std::int64_t countedOutput_ = 0;
  Endpoint endpoint_;
  TokenizerKind tokenizer_;
  bool hidesUsage_;
  State state_ = State::Open;
  bool reportIsCurrent_ = false;  ///< `reported_` has an output count, and no output came after it
  bool sawFinishReason_ = false;
};

}  // namespace sluice::llm
