#pragma once

#include <set>

#include "admission/flight.hpp"
#include "admission/queue/gate_meter.hpp"

namespace sluice {

/// Where requests wait: one balance of a queueing limit, or an upstream's hold on a model.
///
/// A gate closes when the request whose turn it is finds too little there. Until it opens again,
/// nobody who needs it is tried, so smaller requests cannot starve that one; everybody else goes
/// on.
struct Gate {
  enum class Scope : std::uint8_t { AllTenants, OneTenant, OneSubject };

  const Book* book = nullptr;  ///< null for a hold
  Subject subject = kEveryone;
  Scope scope = Scope::AllTenants;

  bool closed = false;
  Time opensAt = kNever;
  std::uint64_t closedFor = 0;    ///< the id of the request that found too little
  std::uint64_t lastRelease = 0;  ///< the count of releases when something last came back here
  std::int64_t waiting = 0;
  Seat::Parked parked;
  GateMeter meter;
};

/// Owns the gates, and the times at which closed ones open.
class Gates {
public:
  /// Null if nobody has needed it.
  Gate* find(const Line& line);
  Gate& at(const Line& line);

  /// The hold that a request's upstream and model have or lately had, or null.
  Gate* holdOn(const Request& request);

  /// Null if there are too many holds already.
  Gate* addHold(const Request& request);

  std::vector<HoldStatus> holds() const;

  /// Closes it until `until`, or kNever for until it is opened.
  void close(Gate& gate, Time until);
  void open(Gate& gate);

  Time nextOpening() const { return openings_.empty() ? kNever : openings_.begin()->first; }
  Gate* due(Time now) const { return nextOpening() <= now ? openings_.begin()->second : nullptr; }

  /// A subject's gate lasts only while somebody waits there.
  void dropIfUnused(Gate& gate);
  void drop(const Book& book);

  void tidy();

private:
  /// A model's name is a client's text, so their number is bounded.
  static constexpr std::size_t kMaxHolds = 64;

  std::vector<std::unique_ptr<Gate>> byBook_;
  std::map<std::pair<const Book*, Subject>, Gate> bySubject_;
  std::map<std::tuple<std::string, std::string>, Gate, std::less<>> holds_;
  std::set<std::pair<Time, Gate*>> openings_;
};

}  // namespace sluice
