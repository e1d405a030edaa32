#include "telemetry/filter.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/chars.hpp"
#include "base/error.hpp"
#include "base/number.hpp"
#include "base/wildcard.hpp"
#include "policy/quantity.hpp"

namespace sluice::telemetry {

namespace {

using Test = std::function<bool(const Evidence&, Time)>;

struct Term {
  bool negated = false;
  std::string field;  ///< empty for a bare word
  std::string relation;
  std::string value;
  bool quoted = false;
};

constexpr std::string_view kBlanks = " \t\r\n";

std::string takeQuoted(std::string_view& text) {
  std::string value;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      text.remove_prefix(i + 1);
      return value;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    value += text[i];
  }
  throw Error("a quotation mark is not closed");
}

std::string takeUntil(std::string_view& text, std::size_t end) {
  std::string taken(text.substr(0, end));
  text.remove_prefix(taken.size());
  return taken;
}

Term takeTerm(std::string_view& text) {
  Term term;
  term.negated = text.starts_with('-');
  text.remove_prefix(term.negated ? 1 : 0);
  const auto nameEnd = text.find_first_of(":<>=\" \t\r\n");
  if (nameEnd != 0 && nameEnd != std::string_view::npos && nameEnd == text.find_first_of(":<>=")) {
    term.field = chars::lower(takeUntil(text, nameEnd));
    term.relation = takeUntil(text, text.starts_with(">=") || text.starts_with("<=") ? 2 : 1);
  }
  term.quoted = text.starts_with('"');
  term.value = term.quoted ? takeQuoted(text) : takeUntil(text, text.find_first_of(kBlanks));
  return term;
}

std::vector<std::string> alternatives(const Term& term) {
  if (term.quoted) return {term.value};
  std::vector<std::string> values;
  boost::split(values, term.value, [](char c) { return c == ','; });
  return values;
}

Test anyOf(std::vector<Test> tests) {
  if (tests.size() == 1) return std::move(tests.front());
  return [tests = std::move(tests)](const Evidence& evidence, Time now) {
    return std::ranges::any_of(tests, [&](const Test& test) { return test(evidence, now); });
  };
}

std::function<bool(std::string_view)> textMatcher(std::string value, bool literal) {
  if (literal || value.find('*') == std::string::npos) {
    return [value = std::move(value)](std::string_view text) { return text == value; };
  }
  return [value = std::move(value)](std::string_view text) { return matchesWildcard(value, text); };
}

template <class Names>
[[noreturn]] void rejectValue(const Term& term, std::string_view value, const Names& names) {
  std::vector<std::string_view> known;
  std::ranges::copy_if(names, std::back_inserter(known), [](auto name) { return !name.empty(); });
  throw Error(fmt::format("\"{}\" is no {}; try {}", value, term.field, fmt::join(known, ", ")));
}

template <NamedEnum Enum>
Test isNamed(const Term& term, const std::string& value, Enum Decision::* member) {
  const auto wanted = fromName<Enum>(chars::lower(value));
  if (!wanted) rejectValue(term, value, kNames<Enum>);
  return [member, is = *wanted](const Evidence& e, Time) { return e.decision.*member == is; };
}

Test hasOutcome(const Term& term, const std::string& value) {
  const auto name = chars::lower(value);
  if (fromName<Verdict>(name)) return isNamed(term, name, &Decision::verdict);
  if (name == "waited") return [](const Evidence& e, Time now) { return e.wait(now) >= 1ms; };
  if (name == "error") {
    return [](const Evidence& e, Time) { return e.settlement && isUpstreamError(*e.settlement); };
  }
  if (name == "upstream_429") {
    return [](const Evidence& e, Time) {
      return e.settlement && isOverloadStatus(e.settlement->status);
    };
  }
  if (name == "shadow") {
    return [](const Evidence& e, Time) { return e.decision.failsInShadow(); };
  }
  rejectValue(term, value,
              std::array<std::string_view, 8>{"admitted", "queued", "refused", "abandoned",
                                              "waited", "shadow", "error", "upstream_429"});
}

/// Whether a limit that refused the request, would have, or made it wait has such a name.
template <class Matcher>
bool wasLimitedBy(const Decision& decision, const Matcher& matches) {
  return std::ranges::any_of(decision.checks, [&](const Check& check) {
    return (check.result != CheckResult::Pass || &check == decision.decisiveCheck()) &&
           matches(check.limit->name);
  });
}

std::optional<std::uint64_t> parseRequestId(std::string_view text) {
  if (!text.starts_with("req_")) return std::nullopt;
  return parseNumber<std::uint64_t>(text.substr(4), 16);
}

Test hasId(std::string_view value) {
  const auto id = parseRequestId(value);
  if (!id) throw Error(fmt::format("\"{}\" is no request id: those begin with req_", value));
  return [is = *id](const Evidence& e, Time) { return e.decision.id == is; };
}

Test mentions(std::string word) {
  if (parseRequestId(word)) return hasId(word);
  return [word = std::move(word)](const Evidence& e, Time) {
    const auto holds = [&](std::string_view text) { return text.find(word) != text.npos; };
    const Request& request = e.decision.request;
    return holds(request.tenant) || holds(request.user) || holds(request.model) ||
           wasLimitedBy(e.decision, holds);
  };
}

using Measure = std::optional<std::int64_t> (*)(const Evidence&, Time);

Measure measureNamed(std::string_view field) {
  using Value = std::optional<std::int64_t>;
  if (field == "wait")
    return [](const Evidence& e, Time now) { return Value(e.wait(now).count()); };
  if (field == "status") return [](const Evidence& e, Time) { return Value(e.status()); };
  if (field == "reserved") {
    return [](const Evidence& e, Time) { return Value(e.decision.reserved.total()); };
  }
  if (field != "used") return nullptr;
  return [](const Evidence& e, Time) {
    return e.settlement ? Value(e.settlement->charged.total()) : std::nullopt;
  };
}

Test compares(const Term& term, const std::string& value, Measure measure) {
  const std::int64_t bound =
      term.field == "wait" && value != "0" ? parseDuration(value).count() : parseAmount(value);
  const bool below = term.relation.starts_with('<');
  const bool above = term.relation.starts_with('>');
  const bool equal = term.relation != "<" && term.relation != ">";
  return [=](const Evidence& evidence, Time now) {
    const auto found = measure(evidence, now);
    return found && (*found < bound ? below : *found > bound ? above : equal);
  };
}

std::string Request::* textNamed(std::string_view field) {
  constexpr std::array<std::pair<std::string_view, std::string Request::*>, 6> fields = {
      {{"tenant", &Request::tenant},
       {"user", &Request::user},
       {"key", &Request::key},
       {"ip", &Request::address},
       {"model", &Request::model},
       {"upstream", &Request::upstream}}};
  const auto* found = std::ranges::find(fields, field, [](const auto& f) { return f.first; });
  return found == fields.end() ? nullptr : found->second;
}

Test equals(const Term& term, const std::string& value) {
  if (const auto measure = measureNamed(term.field)) return compares(term, value, measure);
  if (term.field == "id") return hasId(value);
  if (term.field == "outcome") return hasOutcome(term, value);
  if (term.field == "reason") return isNamed(term, value, &Decision::reason);
  if (term.field == "priority") return isNamed(term, value, &Decision::priority);
  const auto matches = textMatcher(value, term.quoted);
  if (const auto text = textNamed(term.field)) {
    return [=](const Evidence& e, Time) { return matches(e.decision.request.*text); };
  }
  if (term.field == "limit") {
    return [=](const Evidence& e, Time) { return wasLimitedBy(e.decision, matches); };
  }
  if (term.field == "endpoint") {
    return [=](const Evidence& e, Time) {
      return matches(e.endpoint()) || matches(pathOf(e.decision.request.endpoint));
    };
  }
  throw Error(fmt::format(
      "\"{}\" is no field; try tenant, user, outcome, limit, reason, status, wait, reserved, used, "
      "model, endpoint, priority, key, ip, upstream or id",
      term.field));
}

Test compile(const Term& term) {
  if (term.field.empty()) return mentions(term.value);
  if (term.value.empty() && !term.quoted) {
    throw Error(fmt::format("{}{} needs a value", term.field, term.relation));
  }
  const auto measure = measureNamed(term.field);
  // A comma in a size separates thousands.
  if (measure && term.field != "status") return compares(term, term.value, measure);
  std::vector<Test> tests;
  for (const auto& value : alternatives(term)) tests.push_back(equals(term, value));
  if (!measure && term.relation != ":" && term.relation != "=") {
    throw Error(fmt::format("{0} is not a number; write {0}:{1}", term.field, term.value));
  }
  return anyOf(std::move(tests));
}

}  // namespace

DecisionFilter::DecisionFilter(std::string_view text) {
  if (text.size() > kMaxLength) {
    throw Error(fmt::format("a filter may have at most {} characters", kMaxLength));
  }
  while (text.find_first_not_of(kBlanks) != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(kBlanks));
    const Term term = takeTerm(text);
    if (term.field.empty() && term.value.empty()) continue;
    Test test = compile(term);
    terms_.push_back(term.negated ? std::not_fn(std::move(test)) : std::move(test));
  }
}

bool DecisionFilter::matches(const Evidence& evidence, Time now) const {
  return std::ranges::all_of(terms_, [&](const Test& test) { return test(evidence, now); });
}

std::string DecisionFilter::term(std::string_view field, std::string_view value) {
  if (!value.empty() && value.find_first_of("\",* \t\r\n") == std::string_view::npos) {
    return fmt::format("{}:{}", field, value);
  }
  std::string text = fmt::format("{}:\"", field);
  for (const char c : value) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace sluice::telemetry
