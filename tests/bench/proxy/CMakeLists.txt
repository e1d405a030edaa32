# The programs that stand on either side of, and in place of, the proxy under test.
add_executable(bench_upstream EXCLUDE_FROM_ALL upstream.cpp)
target_link_libraries(bench_upstream PRIVATE sluice_gateway sluice_warnings)
add_executable(bench_relay EXCLUDE_FROM_ALL relay.cpp)
target_link_libraries(bench_relay PRIVATE sluice_warnings)
add_dependencies(benchmarks bench_upstream bench_relay)
