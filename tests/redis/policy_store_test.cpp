#include "redis/policy_store.hpp"

#include "redis/support/server.hpp"
#include "storage/storage.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

TEST_CASE("of two edits by one actor in one microsecond, only the stored one is told so") {
  const RedisServer server;
  redis::BlockingClient client(server.target());
  const auto addsTenant = [&](const char* name) {
    storage::Storage own;
    const Tree policy = patchAt({"tenants", name, "weight"}, 2);
    const control::Revision revision{.number = 1, .actor = "admin", .patch = policy};
    return redis::PolicyStore(client, own.policyStore(), true)
        .commit(0, {.revision = 1, .policy = policy}, {&revision, 1});
  };
  CHECK(addsTenant("acme"));
  CHECK_FALSE(addsTenant("globex"));
  CHECK(addsTenant("acme"));  // as when a reply was lost, and the write is sent again
}

}  // namespace
}  // namespace sluice::test
