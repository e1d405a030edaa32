sluice_library(base
  PUBLIC fmt::fmt Boost::headers Threads::Threads
  PRIVATE PkgConfig::xxhash tomlplusplus::tomlplusplus)
target_compile_definitions(sluice_base PUBLIC SLUICE_VERSION="${PROJECT_VERSION}")
