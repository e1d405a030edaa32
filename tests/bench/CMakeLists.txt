# Each NAME_bench.cpp is a program; the target `benchmarks` builds them all.
add_custom_target(benchmarks)
get_property(libraries GLOBAL PROPERTY SLUICE_CORE_LIBRARIES)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
if(NOT SLUICE_CONSOLE)
  list(FILTER sources EXCLUDE REGEX /console_bench)
endif()
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${libraries})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  add_dependencies(benchmarks ${name})
endforeach()
<<<<<<< HEAD

add_subdirectory(proxy)
=======
if(SLUICE_CONSOLE)
  target_link_libraries(console_bench PRIVATE sluice_ui sluice_test_http sluice_test_main)
  add_dependencies(console_bench sluiced)
endif()
>>>>>>> 5a9bd63 (Add What-if and Suggest, the window's tests and benchmark, and its manual page)
