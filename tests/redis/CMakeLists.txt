add_library(sluice_test_redis STATIC support/server.cpp)
target_link_libraries(sluice_test_redis PUBLIC sluice_test_http sluice_redis PRIVATE sluice_warnings)

add_library(sluice_test_fleet STATIC support/relay.cpp support/replicas.cpp)
target_compile_options(sluice_test_fleet PRIVATE -O0)
target_link_libraries(sluice_test_fleet
  PUBLIC sluice_test_redis sluice_test_daemon PRIVATE sluice_warnings)

add_library(hour_ahead MODULE support/hour_ahead.cpp)
target_compile_options(hour_ahead PRIVATE -fno-sanitize=all)

sluice_tests(redis sluice_test_fleet)
target_compile_definitions(redis_tests PRIVATE HOUR_AHEAD="$<TARGET_FILE:hour_ahead>")
add_dependencies(redis_tests hour_ahead)

set_tests_properties(redis PROPERTIES COST 1)  # a long suite, so it starts first
