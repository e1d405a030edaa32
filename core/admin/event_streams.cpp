#include "admin/event_streams.hpp"

#include <algorithm>

#include "json/described.hpp"

namespace sluice::admin {

bool EventStreams::add(const net::Responder& responder, std::string_view headers) {
  std::erase_if(streams_, std::not_fn(&net::Responder::isOpen));
  if (streams_.size() >= kMost) return false;
  // The last header tells nginx not to gather the events up.
  responder.start(
      200, std::string(headers) + "content-type: text/event-stream\r\nx-accel-buffering: no\r\n");
  streams_.push_back(responder);

  const auto hand = [this](telemetry::SnapshotPtr snapshot) {
    loop_.post([this, number = ++latest_, snapshot = std::move(snapshot)] {
      if (number == latest_) send(*snapshot);
    });
  };
  monitor_.driver().home().post([this, hand] { monitor_.watch(this, hand); });
  return true;
}

void EventStreams::send(const telemetry::Snapshot& snapshot) {
  std::erase_if(streams_, std::not_fn(&net::Responder::isOpen));
  if (streams_.empty()) monitor_.driver().home().post([this] { monitor_.watch(this, nullptr); });
  if (std::ranges::all_of(streams_, &net::Responder::isCongested)) return;

  std::string event = "event: snapshot\ndata: ";
  appendJson(event, snapshot, JsonStyle::Sparse);
  event += "\n\n";
  for (const auto& stream : streams_) {
    if (!stream.isCongested()) stream.write(event);
  }
}

}  // namespace sluice::admin
