sluice_library(host PUBLIC sluice_gateway sluice_storage sluice_redis PRIVATE spdlog::spdlog)
