#pragma once

#include <bitset>

#include "admission/queue/fair_share.hpp"
#include "policy/limit.hpp"

namespace sluice {

struct Flow;
struct TenantShare;
struct UserShare;

template <class Tag>
using PlaceHook = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>, AutoUnlink>;

/// What a share was charged on a guess, to be corrected on settling.
struct Guess {
  Unit unit = Unit::Concurrency;
  double scale = 1;  ///< from the unit to typical requests
  double cost = 0;   ///< in typical requests
};

/// The queue's part of a request.
struct Place : PlaceHook<struct InLane>, PlaceHook<struct InTenant>, PlaceHook<struct InFlow> {
  /// A gate that the request must pass.
  struct Stop {
    Gate* gate;
    std::size_t line;  ///< unused at an upstream's hold
    std::int64_t need;
  };

  boost::container::small_vector<Stop, 3> stops;
  Flow* flow = nullptr;  ///< set while it is in the queue

  // Set while it is in the queue, and if dispatched from there, until it settles.
  TenantShare* tenantShare = nullptr;
  UserShare* userShare = nullptr;
  Guess tenantGuess;
  Guess userGuess;
  std::bitset<kCountOf<Priority>> lanesPassed;  ///< lower ones that were waiting, and earned credit
  bool wentOnCredit = false;                    ///< it went before a higher priority
};

template <class Tag>
using PlaceList = boost::intrusive::list<Place, boost::intrusive::base_hook<PlaceHook<Tag>>,
                                         boost::intrusive::constant_time_size<false>>;

}  // namespace sluice
