#include "ui/pages/policy/fields.hpp"

#include "policy/quantity.hpp"
#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

using Specs = std::vector<FieldSpec>;
using SpecOptions = std::vector<FieldSpec::Option>;

FieldSpec groupTitle(const QString& title, const QString& help = {}) {
  return {.kind = FieldSpec::Kind::Heading, .label = title, .help = help};
}

FieldSpec textField(const QString& label, Path key, const QString& fallback, const QString& help) {
  return {FieldSpec::Kind::Text, label, std::move(key), fallback, help};
}

FieldSpec numberField(const QString& label, Path key, const QString& fallback,
                      const QString& help) {
  return {FieldSpec::Kind::Number, label, std::move(key), fallback, help};
}

FieldSpec flagField(const QString& label, const char* key, const QString& help) {
  return {FieldSpec::Kind::Flag, label, {key}, {}, help};
}

FieldSpec choiceField(const QString& label, const char* key, std::string_view fallback,
                      SpecOptions options, const QString& help) {
  return {FieldSpec::Kind::Choice, label, {key}, qs(fallback), help, std::move(options)};
}

SpecOptions optionsNamed(std::span<const std::string_view> names, const char* ifLeftOut = nullptr) {
  SpecOptions options;
  if (ifLeftOut) options.push_back({{}, ifLeftOut});
  for (const std::string_view name : names) {
    const bool isCode = name.find('_') != std::string_view::npos;
    options.push_back({qs(name), isCode ? qs(name) : capitalised(name).replace('-', ' ')});
  }
  return options;
}

FieldSpec planField(const Tree& policy, const char* ifLeftOut, const QString& help) {
  SpecOptions options = {{{}, ifLeftOut}};
  for (const auto& plan : tableAt(policy, {"plans"})) {
    options.push_back({qs(plan.key()), qs(plan.key())});
  }
  return choiceField("Plan", "plan", {}, std::move(options), help);
}

FieldSpec reserveOutputField() {
  return numberField("Reserve output", {"reserve_output"}, "the whole cap",
                     "The most output that a request reserves.");
}

Specs queueFields() {
  const QueuePolicy usual;
  const LanePolicy& lane = usual.lanes.front();
  Specs specs = {
      textField("Longest wait", {"max_wait"}, qs(spellDuration(lane.maxWait)),
                "A request that would wait longer is refused at once."),
      numberField("Least share", {"min_share"}, QString::number(lane.minShare),
                  "What a priority keeps while higher ones wait."),
      numberField("Most requests", {"max_depth"}, qs(spellAmount(usual.maxDepth)),
                  "Past this, the lowest priority loses its places."),
      numberField("Most bytes", {"max_bytes"}, QString("%1 GiB").arg(usual.maxBytes >> 30),
                  "Of the waiting requests' bodies."),
      textField("Retry after", {"retry_after"}, "from the drain rate",
                "What a request that the queue turns away is told.")};
  for (const std::string_view priority : kNames<Priority>) {
    const std::string key(priority);
    specs.push_back(groupTitle(capitalised(priority)));
    specs.push_back(textField("Longest wait", {key, "max_wait"}, "as above", {}));
    specs.push_back(numberField("Least share", {key, "min_share"}, "as above", {}));
  }
  return specs;
}

Specs modelFields() {
  return {
      choiceField("Tokenizer", "tokenizer", {}, optionsNamed(kNames<TokenizerKind>, "Automatic"),
                  "Automatic counts in o200k_base, corrected by the server's usage."),
      numberField("Default output", {"default_max_tokens"},
                  QString::number(Model().defaultMaxTokens),
                  "The first guess for a request with no cap."),
      reserveOutputField(),
      groupTitle("Price", "US dollars a million tokens"),
      numberField("Input", {"price", "input"}, "no price",
                  "A budget refuses models that have no price."),
      numberField("Cached input", {"price", "cached_input"}, "as input", {}),
      numberField("Cache write", {"price", "cache_write"}, "as input", {}),
      numberField("Output", {"price", "output"}, "as input", {})};
}

Specs tenantFields(const Tree& policy) {
  const Tenant usual;
  return {planField(policy, "No plan", "Its own limits replace the plan's, name by name."),
          choiceField("Priority", "priority", nameOf(usual.priority),
                      optionsNamed(kNames<Priority>), "A higher one leaves the queue first."),
          numberField("Weight", {"weight"}, QString::number(usual.weight),
                      "Its share among the tenants of one priority."),
          reserveOutputField(),
          flagField("Anonymous", "anonymous", "Takes the requests that have no key."),
          flagField("Trust user ids", "trust_user_id", "Believes anonymous callers' ids."),
          flagField("Suspended", "suspended", "Its requests get 403."),
          groupTitle("Boost"),
          numberField("Factor", {"boost", "factor"}, "none", "Multiplies its limits."),
          textField("Until", {"boost", "until"}, {}, "Such as 2027-03-01T18:00:00Z.")};
}

Specs userFields(const Tree& policy) {
  return {planField(policy, "The tenant's", "That plan's limits per user replace the tenant's."),
          flagField("Blocked", "blocked", "Its requests get 403.")};
}

/// The value carries over between token rates. Fields that the new unit cannot have are removed.
Tree changeUnit(const Tree& limit, const std::string& chosen) {
  const Unit unit = *fromName<Unit>(chosen);
  Tree patch = {{chosen, exampleValue(unit).toStdString()}, {"adaptive", nullptr}};
  bool carriesOver = false;
  for (const std::string_view name : kNames<Unit>) {
    if (!limit.contains(name)) continue;
    patch[name] = nullptr;
    carriesOver = countsTokensOverTime(*fromName<Unit>(name)) && countsTokensOverTime(unit);
    if (carriesOver) patch[chosen] = limit.at(name);
  }
  if (!carriesOver) patch["burst"] = nullptr;
  if (isHeld(unit)) patch["algorithm"] = nullptr;
  if (!canFreeCached(unit)) patch["cached"] = nullptr;
  return patch;
}

Tree changeAlgorithm(const Tree&, const std::string& chosen) {
  Tree patch = {{"algorithm", chosen}};
  if (chosen != nameOf(Algorithm::TokenBucket)) patch["burst"] = nullptr;
  return patch;
}

void addRateFields(Specs& specs, const Limit& limit) {
  const auto algorithms = std::span(kNames<Algorithm>).first(indexOf(Algorithm::Held));
  specs.push_back(choiceField("Algorithm", "algorithm", nameOf(limit.quota.algorithm),
                              optionsNamed(algorithms), "How what was used comes back."));
  specs.back().rewrite = changeAlgorithm;
  if (limit.quota.algorithm == Algorithm::TokenBucket) {
    specs.push_back(numberField("Burst", {"burst"}, qs(spellAmount(limit.quota.amount, limit.unit)),
                                "The most that can be used at once."));
  }
  if (canFreeCached(limit.unit)) {
    specs.push_back(choiceField("Cached input", "cached", "count",
                                {{"count", "Counts"}, {"free", "Is free"}},
                                "Free cache reads come back when a request settles."));
  }
}

}  // namespace

std::vector<FieldSpec> fieldsOf(const Section& section, const Tree& policy) {
  switch (section.kind) {
    case Section::Kind::Queue: return queueFields();
    case Section::Kind::Model: return modelFields();
    case Section::Kind::Tenant: return tenantFields(policy);
    case Section::Kind::User: return userFields(policy);
    default: return {};
  }
}

std::vector<FieldSpec> fieldsOf(const Limit& limit) {
  const std::string unit(nameOf(limit.unit));
  const SpecOptions pers = perOptions(limit.origin.kind);
  // The unit is no field of its own: it is the key that the value stands under.
  FieldSpec counts = choiceField("Counts", "", unit, unitOptions(), "A new unit starts afresh.");
  counts.rewrite = changeUnit;
  Specs specs = {
      counts,
      numberField("Value", {unit}, {},
                  "Such as " + exampleValue(limit.unit) + ". Zero means zero."),
      choiceField("Per", "per", nameOf(limit.per), pers, "Each has a balance of its own.")};
  if (!isHeld(limit.unit)) addRateFields(specs, limit);
  specs.push_back(choiceField("When exceeded", "on_exceed", nameOf(limit.onExceed),
                              optionsNamed(kNames<OnExceed>), "Refuse at once, or wait for room."));
  specs.push_back(choiceField("Mode", "mode", nameOf(limit.mode), optionsNamed(kNames<Mode>),
                              "In shadow it only counts what it would refuse."));
  if (limit.canAdapt()) {
    specs.push_back(flagField("Adaptive", "adaptive",
                              "The value is a ceiling, and the limit follows the server's knee."));
  }
  specs.push_back(groupTitle("Only for", "* is a wildcard"));
  specs.push_back(textField("Endpoint", {"endpoint"}, "any", "A path, such as /v1/embeddings."));
  specs.push_back(textField("Model", {"model"}, "any", "Such as gpt-4o*."));
  specs.push_back(textField("Upstream", {"upstream"}, "any", "Its name in the config file."));
  specs.push_back(textField("Priority", {"priority"}, "any", "interactive, standard or batch."));
  return specs;
}

std::vector<FieldSpec> keyFields() {
  return {choiceField("Priority", "priority", {}, optionsNamed(kNames<Priority>, "The tenant's"),
                      "Of the requests that come with this key."),
          textField("SHA-256", {"sha256"}, {}, "Another hash revokes the old key for good.")};
}

std::vector<FieldSpec::Option> unitOptions() {
  SpecOptions options;
  for (const std::string_view name : kNames<Unit>) {
    options.push_back({qs(name), capitalised(unitText(*fromName<Unit>(name)).toStdString())});
  }
  return options;
}

std::vector<FieldSpec::Option> perOptions(Origin::Kind origin) {
  if (origin == Origin::Kind::User) return {{"user", "User"}};
  SpecOptions options = {{"tenant", "Tenant"}, {"key", "Key"}, {"user", "User"}, {"ip", "Address"}};
  if (origin == Origin::Kind::Global) options.insert(options.begin(), {"global", "All traffic"});
  return options;
}

QString exampleValue(Unit unit) {
  switch (unit) {
    case Unit::Requests: return "60/min";
    case Unit::Usd: return "500/month";
    case Unit::Concurrency: return "16";
    case Unit::TokensInFlight: return "200k";
    default: return "100k/min";
  }
}

}  // namespace sluice::ui
