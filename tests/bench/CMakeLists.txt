# Each NAME_bench.cpp is a program; the target `benchmarks` builds them all.
add_custom_target(benchmarks)
get_property(libraries GLOBAL PROPERTY SLUICE_CORE_LIBRARIES)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${libraries})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  add_dependencies(benchmarks ${name})
endforeach()

add_subdirectory(proxy)
