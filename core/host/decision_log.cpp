#include "host/decision_log.hpp"

#include <span>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/file.hpp"
#include "host/log.hpp"
#include "json/described.hpp"

namespace sluice::host {

namespace {

constexpr Duration kGatherFor = 100ms;
constexpr int kLogFormat = 1;

}  // namespace

DecisionLog::DecisionLog(std::filesystem::path file)
    : path_(std::move(file)), file_(nullptr, std::fclose) {
  open();
  writer_.start("decision-log");
}

DecisionLog::~DecisionLog() {
  writer_.stop();
  write();
}

void DecisionLog::open() {
  // It names users and addresses, so it is not for everyone to read.
  const int descriptor = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
  std::FILE* opened = descriptor < 0 ? nullptr : ::fdopen(descriptor, "a");
  if (opened == nullptr) throw fileError("open the decision log", path_);
  file_.reset(opened);
}

void DecisionLog::reopen() {
  writer_.loop().post([this] {
    try {
      open();
    } catch (const Error& error) {
      logWarning(error.what());
    }
  });
}

void DecisionLog::add(const telemetry::Evidence& evidence) {
  const std::scoped_lock lock(mutex_);
  if (pending_.used == kMostPending) {
    ++pending_.dropped;
    return;
  }
  if (pending_.used == pending_.places.size()) pending_.places.emplace_back();
  pending_.places[pending_.used++] = evidence;
  if (pending_.used > 1) return;
  writer_.loop().post([this] { writer_.loop().after(kGatherFor, [this] { write(); }); });
}

void DecisionLog::write() {
  {
    const std::scoped_lock lock(mutex_);
    std::swap(pending_, writing_);
  }
  // A write that failed may have left half a line.
  std::string lines = failing_ ? "\n" : "";
  for (auto& evidence : std::span(writing_.places).first(std::exchange(writing_.used, 0))) {
    const auto record = toJson(describe(evidence, evidence.decision.decidedAt));
    lines.append(fmt::format("{{\"version\":{},", kLogFormat)).append(record, 1) += '\n';
    evidence.decision.policy.reset();
  }
  const bool failed = std::fwrite(lines.data(), 1, lines.size(), file_.get()) < lines.size() ||
                      std::fflush(file_.get()) != 0;
  if (failed && !failing_) logWarning(fileError("write the decision log", path_).what());
  failing_ = failed;
  if (const auto dropped = std::exchange(writing_.dropped, 0); dropped > 0) {
    logWarning(fmt::format("the decision log fell behind and left out {} lines", dropped));
  }
}

}  // namespace sluice::host
