#include "admission/queue/fair_share.hpp"

#include <algorithm>
#include <utility>

namespace sluice {

void Share::addRequest() {
  if (queued++ > 0) return;
  circle->weight += weight;
  ++circle->members;
}

void Share::removeRequest() {
  if (--queued > 0) return;
  served += std::exchange(owed, 0);
  circle->weight = --circle->members == 0 ? 0 : circle->weight - weight;
}

void Share::charge(double cost) {
  boost::container::small_vector<Seat*, 2> seated;
  for (Seat* seat : seats) {
    if (seat->isSeated()) seated.push_back(seat);
    seat->stand();
  }
  served += cost / weight + std::exchange(owed, 0);
  for (Seat* seat : seated) seat->takePlace();

  // The clock moves on by an equal round, or a stream of newcomers would starve those who have had
  // a turn; and never past this member, or those who stay would starve the newcomers.
  circle->clock = std::max(circle->clock, std::min(circle->clock + cost / circle->weight, served));
}

void Share::correct(double cost) {
  (queued > 0 ? owed : served) += cost / weight;
}

Seat::Seat(Share& owner, Order& among, GateList needs)
    : share(owner), order(among), gates(std::move(needs)) {
  share.seats.push_back(this);
}

Seat::~Seat() {
  share.seats.erase(std::find(share.seats.begin(), share.seats.end(), this));
}

void Seat::sit() {
  if (isSeated() || isParked()) return;
  if (std::ranges::none_of(share.seats, &Seat::isSeated)) {
    share.served = std::max(share.served, share.circle->clock);
  }
  takePlace();
}

void Seat::takePlace() {
  servedOnSitting = share.served;
  order.insert(*this);
}

}  // namespace sluice
