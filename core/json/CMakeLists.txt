sluice_library(json PUBLIC sluice_base Boost::json)
