#pragma once

// The commands that use a running gateway's admin API. Each throws an Error that names the cause.

#include <filesystem>
#include <optional>
#include <string>

namespace sluice::app {

struct Remote {
  std::string url = "http://127.0.0.1:8081";
  std::filesystem::path tokenFile;  ///< left out: the environment has the token
  std::filesystem::path caFile;
  bool allowHttp = false;
  std::string note;  ///< for the revision that a command makes
};

struct KeyOptions {
  std::string tenant;
  std::string name;
  std::string priority;
};
void makeKey(const Remote& remote, const KeyOptions& options);
void revokeKey(const Remote& remote, const KeyOptions& options);

void getPolicy(const Remote& remote, bool json);
void applyPolicy(const Remote& remote, const std::filesystem::path& file, bool dryRun);
void showHistory(const Remote& remote, std::size_t limit);
void undoRevision(const Remote& remote, std::int64_t revision);

void showStatus(const Remote& remote, bool json);

struct UsageOptions {
  std::string by = "day";
  std::string from;
  std::string to;
  std::string tenant;
  bool perModel = false;
  bool csv = false;
};
void showUsage(const Remote& remote, const UsageOptions& options);

}  // namespace sluice::app
