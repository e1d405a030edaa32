sluice_library(policy PUBLIC sluice_base Boost::json PRIVATE tomlplusplus::tomlplusplus)
