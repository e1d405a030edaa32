sluice_library(admin PUBLIC sluice_gateway sluice_control sluice_storage PRIVATE Boost::url)
