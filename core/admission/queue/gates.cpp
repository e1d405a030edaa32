#include "admission/queue/gates.hpp"

namespace sluice {
namespace {

Gate::Scope scopeOf(Per per) {
  if (per == Per::Global) return Gate::Scope::AllTenants;
  return per == Per::Tenant ? Gate::Scope::OneTenant : Gate::Scope::OneSubject;
}

bool isUnusedHold(const Gate& gate) {
  return !gate.closed && gate.waiting == 0;
}

}  // namespace

Gate* Gates::find(const Line& line) {
  if (scopeOf(line.book->name.per) != Gate::Scope::OneSubject) {
    return line.book->index < byBook_.size() ? byBook_[line.book->index].get() : nullptr;
  }
  const auto found = bySubject_.find({line.book, line.subject});
  return found == bySubject_.end() ? nullptr : &found->second;
}

Gate& Gates::at(const Line& line) {
  if (Gate* gate = find(line)) return *gate;
  const Gate::Scope scope = scopeOf(line.book->name.per);
  Gate* gate = nullptr;
  if (scope == Gate::Scope::OneSubject) {
    gate = &bySubject_[{line.book, line.subject}];
  } else {
    byBook_.resize(std::max(byBook_.size(), line.book->index + 1));
    gate = (byBook_[line.book->index] = std::make_unique<Gate>()).get();
  }
  gate->book = line.book;
  gate->subject = line.subject;
  gate->scope = scope;
  return *gate;
}

Gate* Gates::holdOn(const Request& request) {
  const auto found = holds_.find(std::tie(request.upstream, request.model));
  return found == holds_.end() ? nullptr : &found->second;
}

Gate* Gates::addHold(const Request& request) {
  if (holds_.size() >= kMaxHolds) {
    std::erase_if(holds_, [](const auto& entry) { return isUnusedHold(entry.second); });
  }
  return holds_.size() < kMaxHolds ? &holds_[{request.upstream, request.model}] : nullptr;
}

std::vector<HoldStatus> Gates::holds() const {
  std::vector<HoldStatus> closed;
  for (const auto& [key, gate] : holds_) {
    if (gate.closed) closed.push_back({std::get<0>(key), std::get<1>(key), gate.opensAt});
  }
  return closed;
}

void Gates::close(Gate& gate, Time until) {
  open(gate);
  gate.closed = true;
  gate.opensAt = until;
  if (until != kNever) openings_.emplace(until, &gate);
}

void Gates::open(Gate& gate) {
  if (gate.opensAt != kNever) openings_.erase({gate.opensAt, &gate});
  gate.closed = false;
  gate.opensAt = kNever;
}

void Gates::dropIfUnused(Gate& gate) {
  if (gate.scope != Gate::Scope::OneSubject || gate.waiting > 0) return;
  open(gate);
  bySubject_.erase({gate.book, gate.subject});
}

void Gates::drop(const Book& book) {
  if (book.index >= byBook_.size() || !byBook_[book.index]) return;
  open(*byBook_[book.index]);
  byBook_[book.index].reset();
}

void Gates::tidy() {
  for (const auto& gate : byBook_) {
    if (gate) gate->meter.tidy();
  }
}

}  // namespace sluice
