sluice_library(redis
  PUBLIC sluice_net sluice_limits sluice_control sluice_telemetry
  PRIVATE PkgConfig::hiredis Boost::url OpenSSL::Crypto)

set(lua ${PROJECT_SOURCE_DIR}/resources/lua)
set(parts exact rates sliding_log leases account books batch)
list(TRANSFORM parts REPLACE ".+" "${lua}/ledger/\\0.lua")
add_custom_command(OUTPUT ledger.lua COMMAND ${CMAKE_COMMAND} -E cat ${parts} > ledger.lua
  DEPENDS ${parts})
sluice_embed(sluice_redis ledgerLua ${CMAKE_CURRENT_BINARY_DIR}/ledger.lua)
sluice_embed(sluice_redis policyLua ${lua}/policy.lua)
sluice_embed(sluice_redis presenceLua ${lua}/presence.lua)
