#pragma once

// Every field of the policy, as forms show it.

#include "ui/pages/policy/form.hpp"
#include "ui/pages/policy/sections.hpp"

namespace sluice::ui {

/// All but its limits, keys and users.
std::vector<FieldSpec> fieldsOf(const Section& section, const Tree& policy);
/// Those that make sense for its unit and its place.
std::vector<FieldSpec> fieldsOf(const Limit& limit);
std::vector<FieldSpec> keyFields();

std::vector<FieldSpec::Option> unitOptions();
/// What a limit set at such a place can count by; the first is the default.
std::vector<FieldSpec::Option> perOptions(Origin::Kind origin);
/// A value that a limit in this unit could have, to show the form.
QString exampleValue(Unit unit);

}  // namespace sluice::ui
