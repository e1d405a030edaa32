#pragma once

// The bodies that exist only to wrap others, for both sides of the API.

#include "admin/message.hpp"
#include "control/revision.hpp"
#include "json/described.hpp"
#include "telemetry/record.hpp"
#include "telemetry/usage.hpp"

namespace sluice::admin {

struct DecisionList {
  std::vector<telemetry::DecisionRecord> decisions;
};
BOOST_DESCRIBE_STRUCT(DecisionList, (), (decisions))

struct UsageList {
  std::vector<telemetry::UsageRow> usage;
};
BOOST_DESCRIBE_STRUCT(UsageList, (), (usage))

struct RevisionList {
  std::vector<control::Revision> revisions;
};
BOOST_DESCRIBE_STRUCT(RevisionList, (), (revisions))

struct Cause {
  std::string message;
};
BOOST_DESCRIBE_STRUCT(Cause, (), (message))

struct Failure {
  Cause error;
};
BOOST_DESCRIBE_STRUCT(Failure, (), (error))

inline Response failure(int status, std::string message) {
  return {.status = status, .body = toJson(Failure{{std::move(message)}})};
}

/// Throws an Error with the gateway's own words unless the call succeeded.
const std::string& successfulBody(const Response& response);

template <class T>
T readBody(const Response& response) {
  return fromJson<T>(successfulBody(response));
}

/// A revision as an ETag, and back. `revisionIn` takes it with or without its quotes.
std::string etagOf(std::int64_t revision);
std::optional<std::int64_t> revisionIn(std::string_view etag);

}  // namespace sluice::admin
