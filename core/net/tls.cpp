#include "net/tls.hpp"

#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/error.hpp"
#include "net/tls_session.hpp"
#include "policy/address.hpp"

namespace sluice::net {
namespace {

/// The root cause in OpenSSL's queue of errors, which this empties.
std::string takeTlsError() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::system_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason ? reason : "unknown error";
}

void requireLoaded(int returned, std::string_view what, const std::filesystem::path& file) {
  if (returned == 1) return;
  throw Error(fmt::format("cannot use the TLS {} {}: {}", what, file.string(), takeTlsError()));
}

std::shared_ptr<SSL_CTX> makeContext() {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (!context) throw Error("cannot set up TLS: " + takeTlsError());
  // OpenSSL sends with write(), which raises this signal when the peer has gone.
  std::signal(SIGPIPE, SIG_IGN);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE |
                                      SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                      SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context.get(), 1);
  return context;
}

}  // namespace

struct TlsContext::State {
  std::filesystem::path certificateChain;
  std::filesystem::path privateKey;
  std::mutex mutex;
  std::shared_ptr<SSL_CTX> context;  ///< under `mutex`
};

TlsContext::TlsContext(State* state) : state_(state) {}

TlsContext TlsContext::server(const std::filesystem::path& certificateChain,
                              const std::filesystem::path& privateKey) {
  TlsContext tls(new State{certificateChain, privateKey});
  tls.renew();
  return tls;
}

TlsContext TlsContext::client(const std::filesystem::path& caFile) {
  const auto context = makeContext();
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  requireLoaded(caFile.empty() ? SSL_CTX_set_default_verify_paths(context.get())
                               : SSL_CTX_load_verify_file(context.get(), caFile.c_str()),
                "roots", caFile);
  return TlsContext(new State{.context = context});
}

void TlsContext::renew() const {
  const std::filesystem::path& chain = state_->certificateChain;
  const std::filesystem::path& key = state_->privateKey;
  const auto context = makeContext();
  // Left alone, OpenSSL would wait at the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  requireLoaded(SSL_CTX_use_certificate_chain_file(context.get(), chain.c_str()), "certificate",
                chain);
  requireLoaded(SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM), "key",
                key);
  requireLoaded(SSL_CTX_check_private_key(context.get()), "key", key);

  const std::scoped_lock lock(state_->mutex);
  state_->context = context;
}

std::shared_ptr<ssl_ctx_st> TlsContext::native() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->context;
}

TlsSession::TlsSession(const TlsContext& context, int descriptor, const std::string& serverName)
    : ssl_(SSL_new(context.native().get()), SSL_free) {
  if (!ssl_) throw std::bad_alloc();
  SSL_set_fd(ssl_.get(), descriptor);
  if (serverName.empty()) {
    SSL_set_accept_state(ssl_.get());
    return;
  }
  SSL_set_connect_state(ssl_.get());
  if (SSL_set1_host(ssl_.get(), serverName.c_str()) != 1) throw std::bad_alloc();
  if (parseIp(serverName)) return;  // SNI takes names only
  SSL_ctrl(ssl_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
           const_cast<char*>(serverName.c_str()));
}

IoResult TlsSession::handshake() {
  return resultOf(SSL_do_handshake(ssl_.get()), 0);
}

IoResult TlsSession::read(std::span<char> buffer) {
  std::size_t bytes = 0;
  const int returned = SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &bytes);
  return resultOf(returned, bytes);
}

IoResult TlsSession::write(std::string_view bytes) {
  std::size_t written = 0;
  const int returned = SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &written);
  return resultOf(returned, written);
}

bool TlsSession::hasInput() const {
  return SSL_has_pending(ssl_.get()) == 1;
}

void TlsSession::sayGoodbye() {
  SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

IoResult TlsSession::resultOf(int returned, std::size_t bytes) {
  using enum IoResult::Status;
  if (returned == 1) return {Done, bytes};
  const int systemError = errno;
  switch (SSL_get_error(ssl_.get(), returned)) {
    case SSL_ERROR_WANT_READ: return {WantsRead};
    case SSL_ERROR_WANT_WRITE: return {WantsWrite};
    case SSL_ERROR_ZERO_RETURN: return {Ended};
    case SSL_ERROR_SYSCALL:
      ERR_clear_error();
      return {Failed, 0, std::system_category().message(systemError)};
    default: break;
  }
  std::string cause = "TLS: " + takeTlsError();
  if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
    cause += fmt::format(" ({})", X509_verify_cert_error_string(verdict));
  }
  return {Failed, 0, std::move(cause)};
}

}  // namespace sluice::net
