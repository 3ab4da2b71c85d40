# Plain ctest judges the lab files, one test a stage. With -DSYNCLAB_TESTS=suite it runs the
# project's own tests instead: every tests/*/CMakeLists.txt, written with the functions below.

if(NOT SYNCLAB_TESTS STREQUAL "suite")
  include(../cmake/stages.cmake)
  return()
endif()

find_library(CMOCKA_LIBRARY cmocka)
find_library(JANSSON_LIBRARY jansson)
find_path(CMOCKA_INCLUDE cmocka.h)
find_path(JANSSON_INCLUDE jansson.h)
if(NOT (CMOCKA_LIBRARY AND JANSSON_LIBRARY AND CMOCKA_INCLUDE AND JANSSON_INCLUDE))
  message(FATAL_ERROR "The project's own tests need cmocka and Jansson. On Debian or Ubuntu:\n"
                      "  sudo apt-get install libcmocka-dev libjansson-dev")
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(synclab_test_support STATIC ${support_sources})
target_include_directories(synclab_test_support PUBLIC . "${PROJECT_BINARY_DIR}/generated")
target_include_directories(synclab_test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE} ${JANSSON_INCLUDE})
target_link_libraries(synclab_test_support PUBLIC synclab_util ${CMOCKA_LIBRARY} ${JANSSON_LIBRARY})

# add_test(), labelled with the name of the folder, for `ctest -L FOLDER`. A test runs in its
# source folder, so it names its data files by relative paths.
function(synclab_add_test name)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 600
                       ENVIRONMENT SYNCLAB_REPORTS=none)
endfunction()

# Leaves tests of this folder out of the quick tier, `ctest -LE slow`. They start first, so that
# the quick ones keep every core busy to the end.
function(synclab_slow)
  set_property(TEST ${ARGN} PROPERTY COST 2)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS slow)
endfunction()

# synclab_test(NAME SOURCES file.c... [LIBRARIES synclab_PART...] [NEEDS target...] [NO_TEST])
#
# A cmocka program, with tests/support linked in. NEEDS names what it runs: `synclab`, and targets
# of synclab_program(). Its macro PROGRAM_DIR is the folder that holds those programs. NO_TEST
# leaves the calls of synclab_add_test() to the caller.
function(synclab_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_TEST" "" "SOURCES;LIBRARIES;NEEDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE synclab_test_support ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE PROGRAM_DIR="${CMAKE_CURRENT_BINARY_DIR}")
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
  if(NOT arg_NO_TEST)
    synclab_add_test(${name} ${name})
  endif()
endfunction()

set(SYNCLAB_PROGRAMS_FROM "" CACHE PATH
    "A finished build of the suite, whose CUDA objects this build links instead of compiling its own")

# synclab_program(NAME SOURCES file.cu... [OPTIMISED] [FLAGS nvcc-flag...] [DEPENDS header...])
#
# Builds PROGRAM_DIR/NAME with `synclab nvcc`, for `synclab check`. Its target is program_NAME.
# A change to the checker does not compile it again. (A test that needs no flags can instead give
# the .cu file to `synclab check`, which keeps what it compiles.)
function(synclab_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMISED" "" "SOURCES;FLAGS;DEPENDS")
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  if(arg_OPTIMISED)
    list(PREPEND arg_FLAGS --optimised)
  endif()
  # A third of nvcc's time goes on libstdc++'s special maths functions, which no test calls.
  list(APPEND arg_FLAGS -D_GLIBCXX_BITS_SPECFUN_H)
  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM stem)
    if(SYNCLAB_PROGRAMS_FROM)
      cmake_path(RELATIVE_PATH program BASE_DIRECTORY "${PROJECT_BINARY_DIR}" OUTPUT_VARIABLE inside)
      list(APPEND objects "${SYNCLAB_PROGRAMS_FROM}/${inside}.${stem}.o")
      continue()
    endif()
    list(APPEND objects "${program}.${stem}.o")
    add_custom_command(OUTPUT "${program}.${stem}.o"
      COMMAND synclab nvcc ${arg_FLAGS} -c ${source} -o "${program}.${stem}.o"
      DEPENDS ${source} ${arg_DEPENDS} "${PROJECT_SOURCE_DIR}/common/toolchain/flags.c"
              "${PROJECT_SOURCE_DIR}/common/toolchain/host_hooks.c"
              "${PROJECT_SOURCE_DIR}/common/toolchain/real_build.c"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  endforeach()
  add_custom_command(OUTPUT "${program}"
    COMMAND synclab nvcc ${arg_FLAGS} ${objects} -o "${program}"
    DEPENDS ${objects} synclab_stub
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  add_custom_target(program_${name} ALL DEPENDS "${program}")
endfunction()

# synclab_check(NAME PROGRAM [check's options...] [-- ARGS...])
#
# A test that passes when `synclab check` gives a program of synclab_program() the verdict `pass`
# with no warning, which includes its exiting with status 0. It draws the report too.
function(synclab_check name program)
  synclab_add_test(${name} synclab check "${CMAKE_CURRENT_BINARY_DIR}/${program}" --strict ${ARGN})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "SYNCLAB_REPORTS=${CMAKE_CURRENT_BINARY_DIR}/reports")
endfunction()

file(GLOB SYNCLAB_LAB_NAMES CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/labs" ../labs/*/lab.c)
list(TRANSFORM SYNCLAB_LAB_NAMES REPLACE "/lab.c$" "")
list(JOIN SYNCLAB_LABS "|" chosen_labs)
list(FILTER SYNCLAB_LAB_NAMES INCLUDE REGEX "^(${chosen_labs})")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
set(SYNCLAB_SUITE "" CACHE STRING "Build only these folders of tests/, such as sim;checks")
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  if(NOT SYNCLAB_SUITE OR name IN_LIST SYNCLAB_SUITE)
    add_subdirectory(${name})
  endif()
endforeach()
