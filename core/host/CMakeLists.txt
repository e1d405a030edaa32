sluice_library(host PUBLIC sluice_admin sluice_redis PRIVATE spdlog::spdlog)
