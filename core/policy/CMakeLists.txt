sluice_library(policy
  PUBLIC sluice_json
  PRIVATE Boost::url OpenSSL::Crypto tomlplusplus::tomlplusplus)
sluice_embed(sluice_policy starterPolicy ${PROJECT_SOURCE_DIR}/resources/configs/starter.toml)
