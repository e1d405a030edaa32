#pragma once

#include "control/store.hpp"
#include "storage/database.hpp"

namespace sluice::storage {

class RevisionStore final : public control::Store {
public:
  explicit RevisionStore(Database& database) : database_(database) {}

  std::optional<control::State> loadIfNewer(std::int64_t known) override;
  bool commit(std::int64_t expected, const control::State& state,
              std::span<const control::Revision> revisions) override;
  std::vector<control::Revision> revisions(std::int64_t upTo, std::size_t limit) override;

private:
  std::int64_t storedRevision();

  Database& database_;
};

}  // namespace sluice::storage
