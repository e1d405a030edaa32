#pragma once

// Link sluice_test_http.

#include "support/files.hpp"

namespace sluice::test {

/// A new self-signed certificate and its key, as PEM files. It serves as its own root.
class Certificate {
public:
  /// `names` as OpenSSL spells alternative names.
  explicit Certificate(const char* names = "DNS:localhost,IP:127.0.0.1");

  std::filesystem::path file() const { return folder_.path() / "certificate.pem"; }
  std::filesystem::path keyFile() const { return folder_.path() / "key.pem"; }

private:
  TempDir folder_;
};

}  // namespace sluice::test
