cmake_minimum_required(VERSION 3.22)
project(SyncLab VERSION 0.1.0 LANGUAGES C)

include(cmake/test_options.cmake)
set(SYNCLAB_PROGRAM "${PROJECT_BINARY_DIR}/synclab")
option(SYNCLAB_WERROR "Treat compiler warnings as errors" OFF)
option(SYNCLAB_SANITIZE "Build the checker with its assertions, AddressSanitizer and UBSan" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
                    $<$<BOOL:${SYNCLAB_WERROR}>:-Werror>)
find_package(Threads REQUIRED)
include(cmake/toolkit.cmake)

# What nvcc links into a student's program, and so comes before the sanitizers' flags.
function(synclab_program_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PRIVATE common)
  target_link_libraries(${name} PRIVATE synclab_toolkit)
endfunction()

# The stub takes the place of libcudart. The agent drives a lab's function on a real GPU.
synclab_program_library(synclab_stub common/runtime/stub)
synclab_program_library(synclab_agent common/judge/gpu/agent)
include(common/runtime/stub/toolkit_lists.cmake)
synclab_toolkit_lists(synclab_stub "${SYNCLAB_TOOLKIT_INCLUDE}")
configure_file(common/runtime/stub/include/crt/host_runtime.h include/crt/host_runtime.h COPYONLY)

# The parent of each program that the checker starts, in a sandbox or out of one.
file(GLOB_RECURSE supervisor_sources CONFIGURE_DEPENDS common/runtime/supervisor/*.c)
add_executable(synclab-supervisor ${supervisor_sources})
target_include_directories(synclab-supervisor PRIVATE common)

if(SYNCLAB_SANITIZE)
  add_compile_options(-g -O1 -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# One library for each folder of common/, depending only on those named. The sub-folders that are
# left out are programs and libraries of their own.
function(synclab_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" common/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$|/(stub|supervisor|agent|instructor|dap|adapter)/")
  add_library(synclab_${name} STATIC ${sources})
  target_include_directories(synclab_${name} PUBLIC common)
  target_link_libraries(synclab_${name} PUBLIC ${ARGN})
endfunction()

synclab_part(util m Threads::Threads)
synclab_part(ptx synclab_util)
synclab_part(sim synclab_ptx)
synclab_part(checks synclab_sim)
synclab_part(runtime synclab_checks synclab_toolkit)
synclab_part(toolchain synclab_runtime)
synclab_part(lab synclab_runtime ${CMAKE_DL_LIBS})
synclab_part(judge synclab_toolchain synclab_lab ${CMAKE_DL_LIBS})
synclab_part(course synclab_judge)
synclab_part(report synclab_judge)
synclab_part(debug synclab_judge)
include(cmake/assets.cmake)
synclab_part(cli synclab_report synclab_course synclab_debug)
include(common/debug/dap/dap.cmake)
include(common/grading/grading.cmake OPTIONAL)

# A lab is loaded at run time, and calls these functions in the program. The linker must keep them
# all, so it is asked for one from each file that nothing else needs.
target_link_options(synclab_lab INTERFACE
  "-Wl,--dynamic-list=${PROJECT_SOURCE_DIR}/common/lab/exports.list"
  -Wl,-u,expect_int,-u,size_of,-u,hidden_case)

# These two hold the loops over 32 lanes that the compiler should vectorise.
if(NOT SYNCLAB_SANITIZE)
  target_compile_options(synclab_sim PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O3>)
  target_compile_options(synclab_checks PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O3>)
endif()

configure_file(cmake/config.h.in generated/config.h)
target_include_directories(synclab_runtime PUBLIC "${PROJECT_BINARY_DIR}/generated")
add_dependencies(synclab_runtime synclab-supervisor)

add_executable(synclab common/cli/main.c)
target_link_libraries(synclab PRIVATE synclab_cli)
add_dependencies(synclab synclab_stub synclab_agent)
include(cmake/install.cmake)

enable_testing()
add_subdirectory(tests)
