#include "telemetry/counters.hpp"

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

namespace sluice::telemetry {

namespace {

using CounterFields = boost::describe::describe_members<Counters, boost::describe::mod_public>;

}  // namespace

std::optional<double> Counters::refusedShare() const {
  if (admitted + refused == 0) return std::nullopt;
  return static_cast<double>(refused) / static_cast<double>(admitted + refused);
}

Counters& Counters::operator+=(const Counters& other) {
  boost::mp11::mp_for_each<CounterFields>(
      [&](auto field) { this->*field.pointer += other.*field.pointer; });
  return *this;
}

Counters& Counters::operator-=(const Counters& other) {
  boost::mp11::mp_for_each<CounterFields>(
      [&](auto field) { this->*field.pointer -= other.*field.pointer; });
  return *this;
}

}  // namespace sluice::telemetry
