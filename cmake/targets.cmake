add_library(sluice_warnings INTERFACE)
target_compile_options(sluice_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
  -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
  # Designated initialisers leave fields at their defaults on purpose.
  -Wno-missing-field-initializers
  # g++ 12 reports these inside std::string and std::optional once it has inlined them.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # Later ones report this of any function that is given a temporary and returns a reference.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>
  # In a unity build g++ takes every source for a header.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Adds each of the named folders that has a CMakeLists.txt.
function(sluice_add_folders)
  foreach(folder IN LISTS ARGN)
    file(GLOB found CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
    if(found)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# The library sluice_NAME, from every source in and below the calling folder.
function(sluice_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  add_library(sluice_${name} STATIC ${sources})
  target_include_directories(sluice_${name} PUBLIC ${PROJECT_SOURCE_DIR}/core)
  target_link_libraries(sluice_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} sluice_warnings)
  if(EXISTS ${PROJECT_SOURCE_DIR}/core/${name})
    set_property(GLOBAL APPEND PROPERTY SLUICE_CORE_LIBRARIES sluice_${name})
  endif()
endfunction()

# The program NAME_tests, from every source in the calling folder, linked to the other arguments.
function(sluice_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE sluice_test_main ${ARGN})
  # Test bodies take far longer to optimise than to run.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# Links FILE's bytes into TARGET as `std::string_view sluice::embedded::FUNCTION()`, 64-byte aligned.
function(sluice_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
