#include "admin/exchange.hpp"

namespace sluice::admin {

Exchange::Exchange(Request request, Caller caller, Completion done)
    : shared_(std::make_shared<const Shared>(
          Shared{std::move(request), std::move(caller), std::move(done)})) {}

void Exchange::then(net::Loop& loop, int errorStatus, std::function<void()> step) const {
  loop.post([self = *this, errorStatus, step = std::move(step)] {
    try {
      step();
    } catch (const Error& error) {
      self.answer(failure(errorStatus, error.what()));
    } catch (const std::exception& error) {
      self.answer(failure(500, error.what()));
    }
  });
}

}  // namespace sluice::admin
