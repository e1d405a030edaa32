#include "support/certificate.hpp"

#include <memory>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace sluice::test {
namespace {

template <class T, class Free>
std::unique_ptr<T, Free> owned(T* object, Free free) {
  if (!object) throw std::runtime_error("cannot make a test certificate");
  return {object, free};
}

}  // namespace

Certificate::Certificate(const char* names) {
  constexpr long kDay = 86'400;
  const auto key = owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto certificate = owned(X509_new(), X509_free);
  X509* x509 = certificate.get();
  X509_set_version(x509, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(x509), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(x509), kDay);
  X509_set_pubkey(x509, key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("test"), -1, -1, 0);
  X509_set_issuer_name(x509, X509_get_subject_name(x509));
  const auto alternatives = owned(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names), X509_EXTENSION_free);
  X509_add_ext(x509, alternatives.get(), -1);
  X509_sign(x509, key.get(), EVP_sha256());

  PEM_write_bio_X509(owned(BIO_new_file(file().c_str(), "w"), BIO_free).get(), x509);
  PEM_write_bio_PrivateKey(owned(BIO_new_file(keyFile().c_str(), "w"), BIO_free).get(), key.get(),
                           nullptr, nullptr, 0, nullptr, nullptr);
}

}  // namespace sluice::test
