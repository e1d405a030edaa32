sluice_library(sim PUBLIC sluice_base)
