#pragma once

// The API's calls. Each begins on the reply loop, where an Error is the caller's fault.

#include "admin/exchange.hpp"

namespace sluice::admin::routes {

void status(const Services& services, const Target& target, const Exchange& exchange);
void tenant(const Services& services, const Target& target, const Exchange& exchange);
void series(const Services& services, const Target& target, const Exchange& exchange);
void decisions(const Services& services, const Target& target, const Exchange& exchange);
void usage(const Services& services, const Target& target, const Exchange& exchange);
void metrics(const Services& services, const Target& target, const Exchange& exchange);

void policy(const Services& services, const Target& target, const Exchange& exchange);
void revisions(const Services& services, const Target& target, const Exchange& exchange);
void replacePolicy(const Services& services, const Target& target, const Exchange& exchange);
void patchPolicy(const Services& services, const Target& target, const Exchange& exchange);
void undo(const Services& services, const Target& target, const Exchange& exchange);
void makeKey(const Services& services, const Target& target, const Exchange& exchange);
void revokeKey(const Services& services, const Target& target, const Exchange& exchange);

/// A body in JSON or TOML. Throws an Error.
Tree treeIn(const Request& request);

/// With the status that it calls for, and its revision as the ETag.
Response responseTo(const control::Result& result);

}  // namespace sluice::admin::routes
