#pragma once

// One level of start-time fair queueing. The queue has two: tenants within a priority, and users
// within a tenant.

#include <boost/container/small_vector.hpp>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

namespace sluice {

struct Gate;
struct Seat;
using GateList = boost::container::small_vector<Gate*, 2>;
using AutoUnlink = boost::intrusive::link_mode<boost::intrusive::auto_unlink>;

/// Those who share one thing.
struct Circle {
  double clock = 0;   ///< where a newcomer starts, so that idle time earns no credit
  double weight = 0;  ///< of the members with requests waiting
  std::int64_t members = 0;
};

/// A tenant or a user, as a member of its circle.
struct Share {
  Circle* circle = nullptr;
  double weight = 1;
  double served = 0;  ///< cost received, over weight: the lowest goes next
  double owed = 0;    ///< corrections that wait for its next turn
  std::int64_t queued = 0;
  boost::container::small_vector<Seat*, 1> seats;

  void addRequest();
  void removeRequest();

  /// Its turn has come, so nobody who arrives from now on goes before it.
  void takeTurn() const { circle->clock = std::max(circle->clock, served); }

  /// It was served at a guessed cost.
  void charge(double cost);

  /// The guess was short by `cost`, or over if that is negative. A request that is next in line
  /// keeps its place, so that the wait it was let in on stays true.
  void correct(double cost);
};

/// The requests of one share that need the same gates. A seat is in its order while it may be
/// served, and parked at a gate while that is closed.
struct Seat : boost::intrusive::set_base_hook<AutoUnlink>,
              boost::intrusive::list_base_hook<AutoUnlink> {
  struct LeastServed {
    bool operator()(const Seat& a, const Seat& b) const {
      return a.servedOnSitting < b.servedOnSitting;
    }
  };
  /// Equals keep the order in which they sat down.
  using Order = boost::intrusive::multiset<Seat, boost::intrusive::compare<LeastServed>,
                                           boost::intrusive::constant_time_size<false>>;
  using Parked = boost::intrusive::list<Seat, boost::intrusive::constant_time_size<false>>;

  Seat(Share& owner, Order& among, GateList needs);
  ~Seat();
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;

  bool isSeated() const { return set_base_hook::is_linked(); }
  bool isParked() const { return list_base_hook::is_linked(); }
  void sit();
  void takePlace();
  void stand() { set_base_hook::unlink(); }

  double servedOnSitting = 0;  ///< the share's, copied so that a search reads only seats
  Share& share;
  Order& order;
  GateList gates;
};

}  // namespace sluice
