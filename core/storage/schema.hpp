#pragma once

#include <filesystem>

#include "storage/database.hpp"

namespace sluice::storage {

/// Opens the database, with its tables made if it is new; in memory if `file` is empty. One from a
/// newer release is refused before SQLite can touch it.
Database openDatabase(const std::filesystem::path& file);

}  // namespace sluice::storage
