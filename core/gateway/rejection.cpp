#include "gateway/rejection.hpp"

#include "llm/errors.hpp"

namespace sluice::gateway {

void reject(const net::Responder& responder, Endpoint dialect, const Rejection& rejection,
            std::string headers) {
  headers += kJsonType;
  if (rejection.status == 401) headers += "www-authenticate: Bearer\r\n";
  if (rejection.status == 503) headers += "retry-after: 1\r\n";
  const llm::ApiError error{rejection.status, rejection.message, rejection.code, rejection.field};
  responder.send(rejection.status, headers, llm::errorBody(dialect, error));
}

}  // namespace sluice::gateway
