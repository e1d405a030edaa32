#include "sim/scenario/story_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "policy/spelling.hpp"
#include "sim/scenario/setup_reader.hpp"

namespace sluice::sim {
namespace {

constexpr std::string_view kStockAnswer =
    "Yes. This reply comes from the mock backend, one token at a time, at the pace of the batch "
    "that it shares with all of the simulated traffic. When that batch grows, so does the time "
    "between these words.";

class StoryReader {
public:
  explicit StoryReader(Scenario& scenario) : scenario_(scenario) {}

  void read(Table& top) {
    if (canCheck()) {
      const auto& sources = scenario_.own().sources;
      const auto people = std::ranges::find(sources, 0, &Source::workers);
      if (people != sources.end())
        scenario_.client.source = static_cast<std::size_t>(people - sources.begin());
    }
    top.table("scenario", [this](Table& table) { readHeading(table); });
    top.eachListed("captions", [this](Table& table) { readCaption(table); });
    fillDefaults();
  }

private:
  bool canCheck() const { return !scenario_.variants.empty(); }

  void readHeading(Table& table) {
    assignIf(scenario_.title, table.text("title"));
    assignIf(scenario_.lesson, table.text("lesson"));
    scenario_.duration = table.duration("duration", 1s);
    assignIf(scenario_.warmUp, table.duration("warm_up", 0s, 1h));
    assignIf(scenario_.window, table.duration("window", 500ms, 1min));
    if (const auto label = table.text("label"); label && canCheck()) {
      scenario_.variants.front().label = *label;
    }
    scenario_.compare = table.parsed("compare", [this](std::string_view name) {
      return canCheck() ? static_cast<std::size_t>(&scenario_.variant(name) - &scenario_.own()) : 0;
    });
    table.eachListed("scorecard",
                     [this](Table& entry) { scenario_.scorecard.push_back(readLabelled(entry)); });
    table.eachListed("charts", [this](Table& entry) { readChart(entry); });
    table.table("client", [this](Table& client) { readClient(client); });
  }

  LabelledFigure readLabelled(Table& table) {
    table.require("label");
    table.require("figure");
    const auto figure = table.parsed("figure", [this](std::string_view text) {
      Figure parsed = parseFigure(text);
      if (!parsed.variant.empty()) throw Error("each side shows its own figure: name no variant");
      check(parsed);
      return parsed;
    });
    return {table.text("label").value_or(""), figure.value_or(Figure{})};
  }

  void readChart(Table& table) {
    table.require("title");
    Chart chart{table.text("title").value_or("")};
    table.eachListed("lines", [&](Table& line) { chart.lines.push_back(readLabelled(line)); });
    if (chart.lines.empty()) return table.fail("a chart needs lines");
    scenario_.charts.push_back(std::move(chart));
  }

  void readClient(Table& table) {
    ClientScript& client = scenario_.client;
    assignIf(client.source, table.parsed("source", [this](std::string_view name) -> std::size_t {
      if (!canCheck()) return 0;
      const auto& sources = scenario_.own().sources;
      const auto found = std::ranges::find(sources, name, &Source::name);
      if (found == sources.end()) throw Error(fmt::format("there is no [traffic.{}]", name));
      return static_cast<std::size_t>(found - sources.begin());
    }));
    assignIf(client.title, table.text("title"));
    assignIf(client.user, table.text("user"));
    assignIf(client.question, table.text("question"));
    assignIf(client.answer, table.text("answer"));
    client.every = table.duration("every", 1s);
  }

  void readCaption(Table& table) {
    Caption& caption = scenario_.captions.emplace_back();
    caption.at = table.duration("at").value_or(0s);
    table.require("text");
    assignIf(caption.text, table.parsed("text", [this](std::string_view text) {
      auto phrases = parsePhrases(text);
      for (const Phrase& phrase : phrases) {
        if (phrase.figure) check(*phrase.figure);
      }
      return phrases;
    }));
    try {
      for (const auto& text : table.texts("when").value_or(std::vector<std::string>{})) {
        check(caption.when.emplace_back(parseCondition(text)).figure);
      }
    } catch (const Error& error) {
      table.fail("when", error.what());
    }
  }

  void check(const Figure& figure) const {
    if (!canCheck()) return;
    if (!figure.variant.empty()) scenario_.variant(figure.variant);
    std::vector<std::string_view> subjects;
    for (const Source& source : scenario_.own().sources) {
      subjects.emplace_back(source.name);
      subjects.emplace_back(source.request.tenant);
    }
    checkName(figure.subject, subjects, "source or tenant with traffic");

    const Policy& policy = *scenario_.own().policy;
    std::vector<std::string_view> limits;
    limits.reserve(policy.limits.size());
    for (const Limit& limit : policy.limits) limits.emplace_back(limit.name);
    for (const auto& [name, tenant] : policy.tenants) {
      for (const Limit& limit : tenant.limits) limits.emplace_back(limit.name);
    }
    checkName(figure.limit, limits, "limit");
  }

  static void checkName(std::string_view name, std::span<const std::string_view> known,
                        std::string_view kind) {
    if (name.empty() || std::ranges::find(known, name) != known.end()) return;
    throw Error(fmt::format("there is no {} \"{}\"{}", kind, name, didYouMean(name, known)));
  }

  void fillDefaults() {
    const auto all = [](const char* label, Measure measure) {
      return LabelledFigure{label, {.measure = measure}};
    };
    if (scenario_.scorecard.empty()) {
      scenario_.scorecard = {all("Answered", Measure::AnsweredRate),
                             all("First token, p95", Measure::FirstTokenP95),
                             all("Refused", Measure::RefusedShare)};
    }
    if (scenario_.charts.empty()) {
      scenario_.charts = {
          {"Requests/s",
           {all("offered", Measure::OfferedRate), all("answered", Measure::AnsweredRate),
            all("refused", Measure::RefusedRate)}},
          {"Time to first token", {all("p95", Measure::FirstTokenP95)}}};
    }
    if (scenario_.client.answer.empty()) scenario_.client.answer = kStockAnswer;
  }

  Scenario& scenario_;
};

}  // namespace

void readStory(Table& top, Scenario& scenario) {
  StoryReader(scenario).read(top);
}

}  // namespace sluice::sim
