#include "policy/keys.hpp"

#include <array>
#include <memory>
#include <span>

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/error.hpp"

namespace sluice {
namespace {

std::string inHex(std::span<const unsigned char> bytes) {
  std::string text(2 * bytes.size(), '0');
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), text.data());
  return text;
}

}  // namespace

std::string makeSecret(std::string_view prefix) {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error("the system gives no random bytes");
  return std::string(prefix) + inHex(bytes);
}

std::string sha256Hex(std::string_view text) {
  // Every request comes here, and OpenSSL's one-call form looks the algorithm up each time.
  thread_local const std::unique_ptr<EVP_MD, void (*)(EVP_MD*)> algorithm(
      EVP_MD_fetch(nullptr, "SHA256", nullptr), EVP_MD_free);
  thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                EVP_MD_CTX_free);
  std::array<unsigned char, 32> digest{};
  if (EVP_DigestInit_ex2(context.get(), algorithm.get(), nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), text.data(), text.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
    throw Error("OpenSSL cannot compute SHA-256");
  }
  return inHex(digest);
}

}  // namespace sluice
