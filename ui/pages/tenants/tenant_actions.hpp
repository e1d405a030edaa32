#pragma once

// The operator's levers. Each is a revision of its own, made at once and apart from the draft.

#include "ui/pages/console.hpp"

namespace sluice::ui {

void askToAddTenant(Console& console, QWidget* parent);
void askToRemoveTenant(Console& console, QWidget* parent, const Tenant& tenant);
void setSuspended(Console& console, const std::string& tenant, bool suspended);

void askToBoost(Console& console, QWidget* parent, const std::string& tenant);
void endBoost(Console& console, const std::string& tenant);

/// Shows the key, once, when it has been stored.
void askToMakeKey(Console& console, QWidget* parent, const std::string& tenant);
void askToRevokeKey(Console& console, QWidget* parent, const std::string& tenant,
                    const std::string& key);

void askToBlockUser(Console& console, QWidget* parent, const std::string& tenant);
void setBlocked(Console& console, const std::string& tenant, const std::string& user, bool blocked);

}  // namespace sluice::ui
