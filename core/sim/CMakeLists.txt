sluice_library(sim PUBLIC sluice_policy)
