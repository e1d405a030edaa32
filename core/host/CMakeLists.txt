sluice_library(host PUBLIC sluice_gateway sluice_storage PRIVATE spdlog::spdlog)
