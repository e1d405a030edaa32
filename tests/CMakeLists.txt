add_library(sluice_test_main STATIC support/main.cpp support/files.cpp)
set_source_files_properties(support/files.cpp PROPERTIES
  COMPILE_DEFINITIONS SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(sluice_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(sluice_test_main PRIVATE -O0)
target_link_libraries(sluice_test_main PUBLIC sluice_base Catch2::Catch2 rapidcheck)

sluice_add_folders(
  base policy llm net limits admission telemetry control sim storage redis gateway host
  e2e bench fuzz)
if(SLUICE_CONSOLE)
  sluice_add_folders(ui)
endif()
