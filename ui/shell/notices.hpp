#pragma once

#include "ui/link/draft.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// A state that lasts, and that the operator must know of whatever page is open.
struct Notice {
  enum class Remedy { None, RetryNow, ConnectAgain, UseFreePort, CopyCurl, Discard };

  Tone tone = Tone::Muted;
  Text text;
  Remedy remedy = Remedy::None;
};

/// The gravest first.
std::vector<Notice> noticesOf(const Session& session, const Draft& draft);

/// A command that sends the gateway its first request.
QString curlLine(const Session& session);

}  // namespace sluice::ui
