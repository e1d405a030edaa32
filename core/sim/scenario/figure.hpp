#pragma once

// The numbers that captions, scorecards and charts take from a run.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"

namespace sluice::sim {

enum class Measure : std::uint8_t {
  // Over the scenario's window.
  OfferedRate,
  AdmittedRate,
  AnsweredRate,
  RefusedRate,
  TokenRate,
  Growth,
  Served,
  RefusedShare,
  SlotShare,
  WaitP95,
  FirstTokenP95,
  AnswerP95,
  // Since the start.
  Offered,
  Admitted,
  Answered,
  Unanswered,
  Refused,
  RefusedBy,
  Spent,
  // Now, or of the latest request.
  InFlight,
  Queued,
  KvLoad,
  Left,
  Reserved,
  Refunded,
  RetryAfter,
};
constexpr std::array<std::string_view, 26> namesOf(Measure) {
  return {"offered_rate",    "admitted_rate", "answered_rate", "refused_rate", "token_rate",
          "growth",          "served",        "refused_share", "slot_share",   "wait_p95",
          "first_token_p95", "answer_p95",    "offered",       "admitted",     "answered",
          "unanswered",      "refused",       "refused_by",    "spent",        "in_flight",
          "queued",          "kv_load",       "left",          "reserved",     "refunded",
          "retry_after"};
}

/// How a measure's value reads. Times are in seconds and money in dollars.
enum class Scale : std::uint8_t { Count, PerSecond, Share, Times, Seconds, Usd };
Scale scaleOf(Measure measure);

/// A dash for an unknown value.
std::string formatFigure(Scale scale, std::optional<double> value);

/// Written `[VARIANT:][SUBJECT.]MEASURE[(LIMIT)]`, as in `no-limits:helpdesk.served`.
struct Figure {
  std::string variant;  ///< empty: the file's own policy, or the side that shows the figure
  std::string subject;  ///< a traffic source, else a tenant; empty: all traffic
  Measure measure = Measure::OfferedRate;
  std::string limit;  ///< for `left` and `refused_by`
};

/// Written `FIGURE > NUMBER` or `FIGURE < NUMBER`. An unknown figure meets neither.
struct Condition {
  Figure figure;
  bool above = true;
  double bound = 0;
};

/// Words, then perhaps a figure: a text is a run of these, with each figure written in braces.
struct Phrase {
  std::string words;
  std::optional<Figure> figure;
};

/// Each throws an Error that says what to write.
Figure parseFigure(std::string_view text);
Condition parseCondition(std::string_view text);
std::vector<Phrase> parsePhrases(std::string_view text);

}  // namespace sluice::sim
