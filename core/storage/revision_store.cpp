#include "storage/revision_store.hpp"

#include "json/described.hpp"

namespace sluice::storage {

std::optional<control::State> RevisionStore::loadIfNewer(std::int64_t known) {
  Rows rows = database_.query("SELECT json FROM policy WHERE revision > ?", known);
  return rows.next() ? std::optional(control::decodeState(rows.text(0))) : std::nullopt;
}

bool RevisionStore::commit(std::int64_t expected, const control::State& state,
                           std::span<const control::Revision> revisions) {
  // The directory's lock leaves no other writer to come between this and the write.
  if (storedRevision() != expected) return false;
  database_.write([&] {
    database_.run("REPLACE INTO policy VALUES (1, ?, ?)", state.revision, encode(state));
    database_.run("DELETE FROM revisions WHERE number > ?", state.revision);
    for (const control::Revision& revision : revisions) {
      database_.run("REPLACE INTO revisions VALUES (?, ?)", revision.number, toJson(revision));
    }
  });
  return true;
}

std::vector<control::Revision> RevisionStore::revisions(std::int64_t upTo, std::size_t limit) {
  std::vector<control::Revision> found;
  Rows rows =
      database_.query("SELECT json FROM revisions WHERE number <= ? ORDER BY number DESC", upTo);
  while (found.size() < limit && rows.next()) {
    found.push_back(fromJson<control::Revision>(rows.text(0)));
  }
  return found;
}

std::int64_t RevisionStore::storedRevision() {
  Rows rows = database_.query("SELECT revision FROM policy");
  return rows.next() ? rows.integer(0) : 0;
}

}  // namespace sluice::storage
